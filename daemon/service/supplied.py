"""Turns a text that the owner's assistant wrote, or that the owner releases, into a request."""

from collections.abc import Sequence
from dataclasses import replace

from draftd.daemon.core.context import Context
from draftd.daemon.core.plan import Plan
from draftd.daemon.core.request import Reply, Request, Supplied, audience_again
from draftd.daemon.inbox.mail import PRIVATE, ParsedMail, parse_mail, to_request
from draftd.daemon.leads.incoming import update_lead_from_mail
from draftd.daemon.leads.outreach import outreach_to
from draftd.daemon.reading.report_mail import is_a_report
from draftd.daemon.reading.types import Screen
from draftd.daemon.service.attachments import attachments_named
from draftd.errors import DraftdError
from draftd.printable import printable
from draftd.state.receipts import Origin, Receipt

MAX_BODY_CHARACTERS = 10_000
# What the owner has told draftd to leave alone, and sign-in codes, are for no model's eyes.
_PRIVATE = (*PRIVATE, Screen.OWN)


def supplied(body: str, names: Sequence[str], context: Context) -> Supplied:
    if not 0 < len(text := printable(body).strip()) <= MAX_BODY_CHARACTERS:
        raise DraftdError(
            f"The body is empty, or over {MAX_BODY_CHARACTERS:,} characters", remedy="correct it"
        )
    return Supplied(text, attachments_named(names, context.config.attachments))


def shown_mail(ref: str, context: Context) -> ParsedMail | None:
    stored = context.mailbox.fetch(ref)
    if stored is None or is_a_report(stored.raw):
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
