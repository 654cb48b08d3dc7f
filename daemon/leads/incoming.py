"""What mail means for the leads as soon as it is read, whatever becomes of it afterwards."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from draftd.daemon.core.company_mail import CompanyMail
from draftd.daemon.core.context import Context
from draftd.daemon.core.leads import ASKED_TO_STOP, heard_from, opt_out
from draftd.daemon.inbox.collect import find_news
from draftd.daemon.inbox.mail import ParsedMail, parse_mail
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.types import Screen
from draftd.errors import MessageFault
from draftd.providers.engines.engine import Turn
from draftd.providers.engines.wording.mail import asks_to_stop
from draftd.state.jobs import JobKind
from draftd.state.leads import Lead

_MAX_UNREAD = 500  # many more could not be read under Gmail's quota
_SEARCHED = timedelta(days=730)
_LATEST_SENT = 5
_OPENING_CHARACTERS = 500


def update_lead_from_mail(parsed: ParsedMail, context: Context) -> None:
    """Cancel the follow-up of a lead who has written, or whose mail bounced. It can be repeated."""
    if parsed.message.key in context.store.handled:
        return
    with context.store.transaction():
        if _is_surely_theirs(parsed) and (lead := context.store.leads.at(_author(parsed))):
            context.store.leads.put(heard_from(lead, parsed.message.arrived, context.now()))
        _stop_without_a_model(parsed, context)


def unsorted_mail_of(lead: Lead, sent: Sequence[CompanyMail], context: Context) -> tuple[Turn, ...]:
    """Search every folder for what the lead wrote and triage never saw, and return it.

    It may have been filed before a pass came, or be older than draftd's first run. A bounce or an
    answer among it takes effect at once.
    """
    store, unsorted = context.store, []
    for parsed in reversed(_answers_of(lead, sent, context)):
        message, receipt = parsed.message, store.receipts.latest_for(parsed.message.key)
        is_interested = receipt and receipt.category == "prospect"
        if is_interested or (lead.resumed_at and message.arrived <= lead.resumed_at):
            break  # whatever they said before, it no longer stands
        is_latest = lead.written_at and message.arrived > lead.written_at
        with store.transaction():
            if is_latest and _is_surely_theirs(parsed):
                store.leads.put(
                    heard_from(store.leads.get(lead.id) or lead, message.arrived, context.now())
                )
            is_current = not parsed.bounced or all(m.at <= message.arrived for m in sent[-1:])
            if message.key not in store.handled and is_current:
                _stop_without_a_model(parsed, context)
        if not parsed.mail.screened and not (receipt and receipt.category_reason):
            unsorted.append(Turn(message.subject, message.text))
    return tuple(reversed(unsorted))


def update_leads_from_new_mail(context: Context) -> None:
    """Read the mail that no pass has read yet, so that outreach never overtakes an answer."""
    news = find_news(context)
    untried = (job for job in context.store.queue.all() if not job.attempts and not job.readable)
    refs = [job.target for job in (*untried, *news.jobs) if job.kind is JobKind.MAIL]
    for ref in refs[-_MAX_UNREAD:]:
        with suppress(MessageFault):  # its receipt will tell of it
            if (stored := context.mailbox.fetch(ref)) and stored.arrived >= news.position.horizon:
                update_lead_from_mail(parse_mail(stored, context), context)


def _answers_of(lead: Lead, sent: Sequence[CompanyMail], context: Context) -> list[ParsedMail]:
    # Whoever answers a mail to several speaks only for themselves.
    to_them_alone = [mail for mail in sent if len(mail.readers) == 1][-_LATEST_SENT:]
    threads = {mail.ref: mail.message_id for mail in to_them_alone if mail.message_id}
    found = context.mailbox.answers_from(lead.email or "", threads, context.now() - _SEARCHED)
    company, mails = Company(context.identity), []
    for stored in found:
        with suppress(MessageFault):
            mails.append(parse_mail(stored, context))
    return [
        each
        for each in mails
        if (each.bounced or not company.is_insider(each.sender or ""))
        and not context.store.forgotten.covers(each.message.person, each.message.arrived)
    ]


def _stop_without_a_model(parsed: ParsedMail, context: Context) -> None:
    """Stop outreach for a bounce, or for a request in screened mail, which no model is shown."""
    leads, mail = context.store.leads, parsed.mail
    # A bounce names the owner too, and others who were on the mail.
    for address in filter(leads.at, parsed.bounced):
        opt_out(address, "mail to them bounced", context.store, context.now())
    is_unseen = mail.screened and mail.screened.kind not in (Screen.BOUNCE, Screen.OWN)
    author = parsed.sender if is_unseen else None
    # Further down, a newsletter of theirs tells its own readers how to stop.
    if author and leads.at(author) and asks_to_stop(mail.subject, mail.text[:_OPENING_CHARACTERS]):
        opt_out(author, ASKED_TO_STOP, context.store, context.now())


def _author(parsed: ParsedMail) -> str | None:
    if (screened := parsed.mail.screened) is None:
        return parsed.message.person
    # A lead's answer goes to the address that wrote to them, which `only_to` may leave out.
    return parsed.sender if screened.kind is Screen.IGNORED else None


def _is_surely_theirs(parsed: ParsedMail) -> bool:
    mail = parsed.mail
    return _author(parsed) is not None and not mail.fails_dmarc and not mail.may_be_automatic
