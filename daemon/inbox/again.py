"""Takes up once more a mail that has been handled before."""

from dataclasses import replace

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import MarkHandled, RemoveDrafts, SaveDraft
from draftd.daemon.core.plan import Outcome, Plan, left_to_owner, plan_for
from draftd.daemon.core.request import Reply, audience_again
from draftd.daemon.inbox.mail import parse_mail, to_request
from draftd.daemon.pipeline.decide import decide
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN
from draftd.state.handled import Message, chat_ref
from draftd.state.jobs import Job, JobKind
from draftd.state.receipts import Origin, Reason
from draftd.state.store import Store

# Whatever a mail that has left the inbox may carry.
_OUR_LABELS = frozenset(Label) - {Label.REDRAFT, Label.DONE}


def request_again(message: Message, origin: Origin, context: Context) -> Reply | Plan:
    """Read the mail afresh while it is in the inbox, and after that go by what was stored."""
    stored = None if message.is_chat else context.mailbox.fetch(message.ref)
    parsed = stored and parse_mail(stored, context, past_a_note=message.person is not None)
    if parsed and parsed.message.key == message.key:
        taken = to_request(parsed.without_redraft, context)
        return replace(taken, origin=origin) if isinstance(taken, Reply) else taken
    if not message.text or not message.person:
        reason = "the mail has left the inbox, and its text is not kept"
        return plan_for(message, left_to_owner(Reason.FOR_THE_OWNER, reason), context.now())
    audience = audience_again(message, context.identity, context.aliases)
    return Reply(audience=audience, message=message, origin=origin, labels=_OUR_LABELS)


def plan_again(message: Message, origin: Origin, context: Context) -> Plan:
    taken = request_again(message, origin, context)
    return decide(taken, context) if isinstance(taken, Reply) else taken


def as_second_decision(plan: Plan, origin: Origin, cause: str, store: Store) -> Plan:
    """Have a plan say why it was made, and keep the label Drafted if the old draft still waits."""
    plan = plan.with_receipt(origin=origin, reason=f"{cause}; {plan.receipt.reason}")
    handled = plan.find(MarkHandled)
    if not handled or plan.find(SaveDraft) or plan.find(RemoveDrafts):
        return plan
    waits = any(draft.status in OPEN for draft in store.drafts.answering(handled.message))
    return plan.relabelled({Label.DRAFTED}, {Label.SKIPPED}) if waits else plan


def failure_plan(message: Message | None, job: Job, outcome: Outcome, context: Context) -> Plan:
    """Return the plan for a job that was given up, whose mail may not even have been read."""
    ref = job.target if job.kind in (JobKind.MAIL, JobKind.NOTE) else ""
    ref = chat_ref(job.target) if job.kind is JobKind.CHAT else ref
    subject = "A note to draftd" if job.kind is JobKind.NOTE else ""
    unread = Message(
        key=f"unread:{ref or job.target}", ref=ref, arrived=context.now(), subject=subject
    )
    return plan_for(message or unread, outcome, context.now(), had={Label.REDRAFT})
