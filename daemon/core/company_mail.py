"""The company's side of a correspondence: a mail by the owner or a teammate, or a waiting draft."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from email import message_from_bytes

from draftd.daemon.config.schema import Config, Owner
from draftd.daemon.core.context import Context
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity, Mail, Route, Screen
from draftd.errors import MessageFault
from draftd.providers.engines.engine import Turn
from draftd.providers.mail.mailbox import RawMail
from draftd.providers.text import topic_stems
from draftd.state.drafts import OPEN
from draftd.state.handled import Message

CLOCK_SKEW = timedelta(hours=1)
_TELLING_WORDS = 2
_BRIDGE_ID = "@protonmail.internalid>"  # Proton Bridge makes every mail refer to itself


@dataclass(frozen=True)
class CompanyMail:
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
    is_from_a_teammate: bool = False

    @property
    def turn(self) -> Turn:
        return Turn(self.subject, self.text, by_owner=True)

    def answers(self, asked: Message, owner: Owner) -> bool:
        """Tell whether it replies to a message. A new mail has to be about what was asked."""
        if self.is_auto_reply or (asked.person and asked.person not in self.readers):
            return False
        if asked.message_id in self.references:
            return self.at > asked.arrived - CLOCK_SKEW  # some forms reuse a Message-ID
        if not asked.person or self.at < asked.arrived or self.message_id in asked.references:
            return False
        if self.references or self.is_from_a_teammate:
            return asked.is_chat and not self.is_from_a_teammate
        return asked.is_chat or self.is_about(asked, owner)

    def is_about(self, asked: Message, owner: Owner) -> bool:
        """Tell whether it has a message's subject or some of its words, as an invoice has not."""
        theirs, ours = (topic_stems(f"{each.subject} {each.text}") for each in (asked, self))
        names = f"{asked.name} {owner.name} {owner.signature or ''} {owner.business.split()[0]}"
        is_named = bool(asked.subject) and self.subject.endswith(asked.subject)
        return is_named or len(theirs & ours - topic_stems(names)) >= _TELLING_WORDS


def sent_to(address: str, since: datetime, context: Context) -> list[CompanyMail]:
    """Return the owner's mail to an address, oldest first and without auto-replies."""
    found = context.mailbox.sent_to(address, since)
    mails = (read_own_mail(each, context.config) for each in found)
    return [mail for mail in mails if not mail.is_auto_reply]


def with_team_mail(
    own: Iterable[CompanyMail], address: str, since: datetime, context: Context
) -> list[CompanyMail]:
    """Add what teammates wrote to an address with this mailbox in copy, and sort by time."""
    identity, found = replace(context.identity, only_to=(), ignore=()), list(own)
    company = Company(identity)
    for stored in context.mailbox.copied_to(address, since) if company.has_a_team else ():
        with suppress(MessageFault):
            if is_by_a_teammate(mail := read(stored.raw, identity), company):
                found.append(as_company_mail(mail, stored.ref, stored.arrived, by_teammate=True))
    return sorted(found, key=lambda mail: mail.at)


def company_mail_to(address: str, since: datetime, context: Context) -> list[CompanyMail]:
    return with_team_mail(sent_to(address, since, context), address, since, context)


def drafts_to(address: str, context: Context) -> list[CompanyMail]:
    found = (read_own_mail(each, context.config) for each in context.mailbox.drafts_to(address))
    return [each if each.references else _in_its_thread(each, address, context) for each in found]


def _in_its_thread(draft: CompanyMail, person: str, context: Context) -> CompanyMail:
    """Give a draft of ours, edited or not, the thread back that a server has taken from it."""
    store = context.store
    records = [each for each in store.drafts.to(person)[::-1] if each.status in OPEN]
    same = [r for r in records if r.fingerprint == draft.fingerprint or r.ref == draft.ref]
    for record in same or [each for each in records if draft.ref not in each.earlier]:
        asked = store.handled.get(record.answers[-1]) if record.answers else None
        if asked and (same or (asked.subject and draft.subject.endswith(asked.subject))):
            thread = filter(None, [*asked.references, asked.message_id])
            return replace(draft, references=tuple(thread))
    return draft


def is_by_a_teammate(mail: Mail, company: Company) -> bool:
    """Tell whether a teammate typed it, as far as can be known, and sent it to someone outside."""
    is_mailing = mail.may_be_automatic and not mail.references
    is_typed = not (mail.screened or mail.is_generated or is_mailing or mail.fails_dmarc)
    goes_out = any(company.is_outsider(party.address) for party in (*mail.to, *mail.cc))
    is_theirs = mail.sender is not None and company.is_teammate(mail.sender.address)
    return is_typed and goes_out and is_theirs and mail.route is Route.DIRECT


def read_own_mail(stored: RawMail, config: Config) -> CompanyMail:
    try:
        mail = read(stored.raw, Identity(config.owner.addresses))
    except MessageFault:
        return CompanyMail(stored.ref, stored.arrived)  # unreadable, but written all the same
    known = as_company_mail(mail, stored.ref, stored.arrived)
    return replace(known, fingerprint=fingerprint(stored.raw))


def as_company_mail(
    mail: Mail, ref: str, at: datetime, *, by_teammate: bool = False
) -> CompanyMail:
    return CompanyMail(
        ref,
        at,
        mail.message_id,
        tuple(each for each in mail.references if not each.endswith(_BRIDGE_ID)),
        frozenset(party.address for party in (*mail.to, *mail.cc)),
        mail.subject,
        mail.text,
        is_auto_reply=mail.screened is not None and mail.screened.kind is Screen.AUTO_REPLY,
        sender=mail.sender.address if mail.sender else "",
        whole=mail.whole,
        is_from_a_teammate=by_teammate,
    )


def fingerprint(raw: bytes) -> str:
    """Return a digest that changes when the owner edits a draft.

    It covers the sender, recipients, subject and every part. Line ends and folding do not count.
    It is stored, so a change here makes every waiting draft count as edited.
    """
    digest = hashlib.sha256()
    try:
        message = message_from_bytes(raw)
        for name in ("From", "To", "Cc", "Bcc", "Reply-To", "Subject"):
            digest.update(ascii([str(each).split() for each in message.get_all(name, [])]).encode())
        for part in message.walk():
            payload = part.get_payload(decode=True)
            lines = payload.rstrip().splitlines() if isinstance(payload, bytes) else []
            digest.update(ascii([part.get_content_type(), lines]).encode())
    except RecursionError:
        return ""  # nested without end, so none of ours
    return digest.hexdigest()
