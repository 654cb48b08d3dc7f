"""Turns a text that the owner's assistant wrote, or that the owner releases, into a request."""

from collections.abc import Sequence
from dataclasses import replace

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import SaveDraft, UseKey
from draftd.daemon.core.own_mail import Item, Response, as_placed
from draftd.daemon.core.plan import Outcome, Plan, failed
from draftd.daemon.core.request import Reply, Request, Supplied, audience_again
from draftd.daemon.inbox.mail import PRIVATE, ParsedMail, parse_mail, to_request
from draftd.daemon.leads.incoming import update_lead_from_mail
from draftd.daemon.leads.outreach import outreach_to
from draftd.daemon.pipeline.decide import decide
from draftd.daemon.reading.own_mail import is_own_mail
from draftd.daemon.reading.types import Screen
from draftd.daemon.service.attachments import attachments_named
from draftd.errors import DraftdError, MessageFault, Outage
from draftd.printable import as_sentence, printable
from draftd.state.jobs import Job
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Origin, Receipt

MAX_BODY_CHARACTERS = 10_000
# What the owner has told draftd to leave alone, and sign-in codes, are for no model's eyes.
_PRIVATE = (*PRIVATE, Screen.NOTICE, Screen.OWN)


def supplied(body: str, names: Sequence[str], context: Context) -> Supplied:
    if not 0 < len(text := printable(body).strip()) <= MAX_BODY_CHARACTERS:
        raise DraftdError(
            f"The body is empty, or over {MAX_BODY_CHARACTERS:,} characters", remedy="correct it"
        )
    return Supplied(text, attachments_named(names, context.config.attachments))


def shown_mail(ref: str, context: Context) -> ParsedMail | None:
    stored = context.mailbox.fetch(ref)
    if stored is None or is_own_mail(stored.raw):
        return None
    parsed = parse_mail(stored, context)
    return None if parsed.mail.screened and parsed.mail.screened.kind in _PRIVATE else parsed


def known_mail(ref: str, context: Context) -> ParsedMail:
    if (parsed := shown_mail(ref, context)) is None:
        raise DraftdError("That mail is not in the inbox", remedy="list the inbox to see its ids")
    return parsed


def reply_to(ref: str, origin: Origin, body: Supplied, context: Context) -> Reply:
    parsed = known_mail(ref, context)
    update_lead_from_mail(parsed, context)
    if isinstance(taken := to_request(parsed.without_redraft, context), Plan):
        raise DraftdError(
            f"That mail gets no draft: {taken.receipt.reason}", remedy="the owner can reply by hand"
        )
    return replace(taken, origin=origin, supplied=body)


def release_of(held: Receipt, body: Supplied, context: Context) -> Request:
    request: Request
    if held.lead_id:
        request = outreach_to(held.lead_id, Origin.RELEASE, context, held.subject, body)
    elif (message := context.store.handled.get(held.key)) and message.is_chat:
        audience = audience_again(message, context.identity, context.aliases)
        request = Reply(audience=audience, message=message, origin=Origin.RELEASE, supplied=body)
    else:
        request = reply_to(
            message.ref if message else held.ref or "", Origin.RELEASE, body, context
        )
    if request.audience.to.address != held.person:
        raise DraftdError(
            f"It was written for {held.person}, and the lead's address has changed",
            remedy="have it drafted afresh",
        )
    return request


def run_release(job: Job, applier: Applier) -> None:
    """Save the held text that a note has released."""
    context, key = applier.context, IdempotencyKey(f"release {job.target}")

    def plan() -> Plan | None:
        if context.store.idempotency_keys.get(key.key):
            return None
        held = context.store.receipts.require(int(job.target))
        try:
            request = release_of(
                held, supplied(held.draft or "", held.attachments, context), context
            )
        except (Outage, MessageFault):
            raise
        except DraftdError as fault:
            return release_failure(job, failed(str(fault)), context)
        plan = decide(request, context).adding(UseKey(key))
        return plan if plan.find(SaveDraft) else _with_response(plan, job, context)

    applier.run_job(job, plan)


def release_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    held = context.store.receipts.require(int(job.target))
    receipt = outcome.receipt(context.now(), f"release {held.id}", held.person, held.subject)
    return _with_response(Plan(replace(receipt, origin=Origin.OWNER)), job, context)


def _with_response(plan: Plan, job: Job, context: Context) -> Plan:
    response = Response(
        f"Not released: {plan.receipt.subject}", [Item(as_sentence(plan.receipt.reason))]
    )
    return plan.adding(as_placed(response, f"release {job.target}", context))
