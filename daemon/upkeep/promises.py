"""Keeps on the waiting list what a sent reply has promised, until a later one keeps it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import CompanyMail, read_own_mail
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import CloseObligations, PutObligations, UseKey
from draftd.daemon.core.plan import Outcome, Plan, owners_plan, side_plan
from draftd.daemon.core.waiting import open_questions, share_a_thread, unmarking
from draftd.daemon.upkeep.waiting import asked_in
from draftd.errors import MessageFault
from draftd.printable import one_line, shortened
from draftd.prompts.promise import PromiseReading
from draftd.providers.days import day_meant
from draftd.providers.engines.engine import SentReplyFile
from draftd.providers.engines.wording.promises import promise_by_wording
from draftd.state.drafts import DraftStatus
from draftd.state.handled import Message
from draftd.state.jobs import Job
from draftd.state.journal import IdempotencyKey
from draftd.state.obligations import Obligation, Owed
from draftd.state.receipts import Origin, Reason
from draftd.state.store import Store

_REPLY_CHARACTERS = 6_000
_PROMISE_CHARACTERS = 300

Reader = Callable[[SentReplyFile], PromiseReading]


def read_for_promises(job: Job, applier: Applier) -> None:
    context = applier.context
    applier.run_job(
        job, lambda: _plan_for(job, lambda file: context.engine.writer.read_promise(file), context)
    )


def promise_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    """Go by the reply's wording, since no model could read it."""
    with suppress(MessageFault):
        if plan := _plan_for(job, promise_by_wording, context):
            return plan
    reason = f"a reply of yours could not be read for promises: {outcome.reason}"
    return owners_plan("Your sent mail", replace(outcome, reason=reason), context.now())


def _plan_for(job: Job, read: Reader, context: Context) -> Plan | None:
    if (found := _reply_and_question(job, context)) is None:
        return None
    sent, asked = found
    store, key = context.store, IdempotencyKey(f"promise {sent.message_id or sent.ref}")
    if store.idempotency_keys.get(key.key):
        return None
    owed = store.obligations.to(asked.person)
    earlier = [each for each in owed if _is_earlier_promise(each, sent, asked, store)]
    plan = _plan(_reading(sent, asked, earlier, read, context), sent, asked, earlier, context)
    return plan.adding(UseKey(key)) if plan else None


def _reply_and_question(job: Job, context: Context) -> tuple[CompanyMail, Message] | None:
    stored = context.mailbox.fetch(job.target)
    sent = read_own_mail(stored, context.config) if stored else None
    asked = asked_in(sent, context) if sent else None
    return (sent, asked) if sent and asked else None


def _is_earlier_promise(owed: Obligation, sent: CompanyMail, asked: Message, store: Store) -> bool:
    message = store.handled.get(owed.key) if owed.kind is Owed.PROMISE else None
    return message is not None and owed.since <= sent.at and share_a_thread(message, asked)


def _reading(
    sent: CompanyMail, asked: Message, earlier: Sequence[Obligation], read: Reader, context: Context
) -> PromiseReading:
    """Read a reply. No model is needed for a draft of draftd's own that was sent as it stood."""
    store = context.store
    drafts = (d for d in store.drafts.answering(asked) if d.reply and d.reply.ref == sent.ref)
    draft = next((each for each in drafts if each.status is DraftStatus.SENT), None)
    receipt = store.receipts.get(draft.receipt) if draft and not draft.is_steered else None
    is_ours = receipt and receipt.origin not in (Origin.ASSISTANT, Origin.RELEASE)
    if receipt and is_ours and all(each.key == asked.key for each in earlier):
        holding = " ".join(said.text for said in receipt.sentences if said.finding == "holding")
        return PromiseReading(keeps_earlier=True, promise=holding, day="", is_about_questions=True)
    file = SentReplyFile(
        sent.text[:_REPLY_CHARACTERS],
        context.config.day_of(sent.at),
        tuple(each.text for each in open_questions(asked.key, store)),
        " ".join(each.promise for each in earlier),
    )
    return read(file)


def _plan(
    reading: PromiseReading,
    sent: CompanyMail,
    asked: Message,
    earlier: Sequence[Obligation],
    context: Context,
) -> Plan | None:
    kept = tuple(earlier) if reading.keeps_earlier else ()
    if not reading.promise and not kept:
        return None
    reason = "your reply promises to come back" if reading.promise else "you kept your promise"
    plan = side_plan(asked, f"promise {asked.key}", Outcome(Reason.PROMISE, reason), context.now())
    plan = plan.adding(*unmarking(kept, context.store), CloseObligations(kept))
    if not reading.promise:
        return plan
    promise = Obligation(
        key=asked.key,
        kind=Owed.PROMISE,
        person=asked.person,
        since=sent.at,
        promise=shortened(one_line(reading.promise), _PROMISE_CHARACTERS),
        due=day_meant(reading.day, context.config.day_of(sent.at)) if reading.day else None,
        is_about_questions=reading.is_about_questions,
    )
    standing = next((each for each in earlier if each.key == asked.key and each not in kept), None)
    return plan.adding(PutObligations((_joined(standing, promise) if standing else promise,)))


def _joined(old: Obligation, new: Obligation) -> Obligation:
    """Return one obligation for two promises on the same mail, due on the earlier of their days."""
    days = [each.due for each in (old, new) if each.due and each.due >= new.since.date()]
    return replace(
        old,
        promise=shortened(f"{new.promise} {old.promise}", 2 * _PROMISE_CHARACTERS),
        due=min(days, default=old.due),
        snoozed_until=None,
        is_about_questions=old.is_about_questions or new.is_about_questions,
    )
