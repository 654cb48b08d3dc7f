"""The company's side of a correspondence: a mail by the owner or a teammate, or a waiting draft."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from draftd.daemon.drafts.fingerprint import fingerprint
from draftd.daemon.parts import Parts
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity, Mail, Route, Screen
from draftd.errors import MessageFault
from draftd.providers.engines.engine import Turn
from draftd.providers.mail.mailbox import Stored

CLOCK_SKEW = timedelta(hours=1)


@dataclass(frozen=True)
class OwnerMail:
    ref: str
    at: datetime
    message_id: str | None = None
    references: tuple[str, ...] = ()
    readers: frozenset[str] = frozenset()
    subject: str = ""
    text: str = ""
    is_auto_reply: bool = False
    sender: str = ""
    fingerprint: str = ""
    whole: str = ""
    """All of the text, with quotes and signature."""
    is_a_teammates: bool = False

    @property
    def turn(self) -> Turn:
        return Turn(self.subject, self.text, by_owner=True)


def sent_to(address: str, since: datetime, parts: Parts) -> list[OwnerMail]:
    """Oldest first, without auto-replies."""
    found = parts.mailbox.sent_to(address, since)
    mails = (read_owner_mail(each, parts.config.owner.addresses) for each in found)
    return [mail for mail in mails if not mail.is_auto_reply]


def team_mail_to(address: str, since: datetime, parts: Parts) -> list[OwnerMail]:
    """Return what teammates wrote to an address with this mailbox in copy, oldest first."""
    identity = replace(parts.identity, only_to=(), ignore=())
    if not (company := Company(identity)).has_a_team:
        return []
    found = []
    for stored in parts.mailbox.copied_to(address, since):
        with suppress(MessageFault):
            if is_by_a_teammate(mail := read(stored.raw, identity), company):
                found.append(as_teammates(mail, stored.ref, stored.arrived))
    return found


def company_mail_to(address: str, since: datetime, parts: Parts) -> list[OwnerMail]:
    mails = sent_to(address, since, parts) + team_mail_to(address, since, parts)
    return sorted(mails, key=lambda mail: mail.at)


def is_by_a_teammate(mail: Mail, company: Company) -> bool:
    """Tell whether a teammate typed it, as far as can be known, and sent it to someone outside."""
    is_typed = not (mail.screened or mail.may_be_automatic or mail.fails_dmarc)
    goes_out = any(company.is_outsider(party.address) for party in (*mail.to, *mail.cc))
    is_theirs = mail.sender is not None and company.is_teammate(mail.sender.address)
    return is_typed and goes_out and is_theirs and mail.route is Route.DIRECT


def as_teammates(mail: Mail, ref: str, at: datetime) -> OwnerMail:
    return replace(_as_owner_mail(mail, ref, at), is_a_teammates=True)


def read_owner_mail(stored: Stored, addresses: tuple[str, ...]) -> OwnerMail:
    try:
        mail = read(stored.raw, Identity(addresses))
    except MessageFault:
        return OwnerMail(stored.ref, stored.arrived)  # unreadable, but written all the same
    known = _as_owner_mail(mail, stored.ref, stored.arrived)
    return replace(known, fingerprint=fingerprint(stored.raw))


def _as_owner_mail(mail: Mail, ref: str, at: datetime) -> OwnerMail:
    return OwnerMail(
        ref,
        at,
        mail.message_id,
        mail.references,
        frozenset(party.address for party in (*mail.to, *mail.cc)),
        mail.subject,
        mail.text,
        is_auto_reply=mail.screened is not None and mail.screened.kind is Screen.AUTO_REPLY,
        sender=mail.sender.address if mail.sender else "",
        whole=mail.whole,
    )
