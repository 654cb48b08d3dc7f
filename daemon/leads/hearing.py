"""What mail means for the leads as soon as it is read, whatever becomes of it afterwards."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from draftd.daemon.intake.collect import look
from draftd.daemon.intake.mail import Arrival, admit
from draftd.daemon.leads.stops import ASKED_TO_STOP
from draftd.daemon.leads.tracking import heard_from, stop
from draftd.daemon.parts import Parts
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.types import Screen
from draftd.daemon.steps.owner_mail import OwnerMail
from draftd.errors import MessageFault
from draftd.providers.engines.engine import Turn
from draftd.providers.engines.wording.mail import asks_to_stop
from draftd.state.handled import CHAT_PREFIX
from draftd.state.leads import Lead

_MAX_UNREAD = 500  # many more could not be read under Gmail's quota
_SEARCHED = timedelta(days=730)
_LATEST_SENT = 5


def hear(arrival: Arrival, parts: Parts) -> None:
    """Cancel the follow-up of a lead who has written, or whose mail bounced. It can be repeated."""
    if arrival.message.key in parts.store.handled:
        return
    with parts.store.transaction():
        if _is_surely_theirs(arrival) and (lead := parts.store.leads.at(_author(arrival))):
            parts.store.leads.put(heard_from(lead, arrival.message.arrived, parts))
        _stop_without_a_model(arrival, parts)


def unsorted_mail_of(lead: Lead, sent: Sequence[OwnerMail], parts: Parts) -> tuple[Turn, ...]:
    """Search every folder for what the lead wrote and triage never saw, and return it.

    It may have been filed before a pass came, or be older than draftd's first run. A bounce or an
    answer among it takes effect at once.
    """
    store, unsorted = parts.store, []
    for arrival in reversed(_answers_of(lead, sent, parts)):
        message, receipt = arrival.message, store.receipts.latest_for(arrival.message.key)
        is_interested = receipt and receipt.category == "prospect"
        if is_interested or (lead.resumed_at and message.arrived <= lead.resumed_at):
            break  # whatever they said before, it no longer stands
        is_latest = lead.written_at and message.arrived > lead.written_at
        with store.transaction():
            if is_latest and _is_surely_theirs(arrival):
                store.leads.put(
                    heard_from(store.leads.get(lead.id) or lead, message.arrived, parts)
                )
            is_current = not arrival.bounced or all(m.at <= message.arrived for m in sent[-1:])
            if message.key not in store.handled and is_current:
                _stop_without_a_model(arrival, parts)
        if not arrival.mail.screened and not (receipt and receipt.category_reason):
            unsorted.append(Turn(message.subject, message.text))
    return tuple(reversed(unsorted))


def hear_new_mail(parts: Parts) -> None:
    """Outreach must not overtake an answer that no pass has read yet."""
    news = look(parts)
    refs = [
        ref for ref in (*parts.store.queue.untried(), *news.mail) if not ref.startswith(CHAT_PREFIX)
    ]
    for ref in refs[-_MAX_UNREAD:]:
        with suppress(MessageFault):  # its receipt will tell of it
            if (stored := parts.mailbox.fetch(ref)) and stored.arrived >= news.position.horizon:
                hear(admit(stored, parts), parts)


def _answers_of(lead: Lead, sent: Sequence[OwnerMail], parts: Parts) -> list[Arrival]:
    # Whoever answers a mail to several speaks only for themselves.
    to_them_alone = [mail for mail in sent if len(mail.readers) == 1][-_LATEST_SENT:]
    threads = {mail.ref: mail.message_id for mail in to_them_alone if mail.message_id}
    found = parts.mailbox.answers_from(lead.email or "", threads, parts.now() - _SEARCHED)
    company, arrivals = Company(parts.identity), []
    for stored in found:
        with suppress(MessageFault):
            arrivals.append(admit(stored, parts))
    return [
        each
        for each in arrivals
        if (each.bounced or not company.is_insider(each.sender or ""))
        and not parts.store.forgotten.covers(each.message.person, each.message.arrived)
    ]


def _stop_without_a_model(arrival: Arrival, parts: Parts) -> None:
    """No model is shown a bounce, or mail that the config says to ignore."""
    leads, mail = parts.store.leads, arrival.mail
    # A bounce names the owner too, and others who were on the mail.
    for address in filter(leads.at, arrival.bounced):
        stop(address, "mail to them bounced", parts)
    author = _author(arrival) if mail.screened else None
    if author and leads.at(author) and asks_to_stop(mail.subject, mail.text):
        stop(author, ASKED_TO_STOP, parts)


def _author(arrival: Arrival) -> str | None:
    if (screened := arrival.mail.screened) is None:
        return arrival.message.person
    # A lead's answer goes to the address that wrote to them, which `only_to` may leave out.
    return arrival.sender if screened.kind is Screen.IGNORED else None


def _is_surely_theirs(arrival: Arrival) -> bool:
    mail = arrival.mail
    return _author(arrival) is not None and not mail.fails_dmarc and not mail.may_be_automatic
