"""Finds more of the owner's addresses in the headers of recent mail.

An address that is missed ends up in Cc of drafts. One that is wrongly taken is worse, since drafts
would come from it. So whatever could be a colleague's or a customer's is left out.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from email.message import Message

from draftd.daemon.reading.addresses import takes_no_replies, usable
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.types import Identity
from draftd.providers.mail.headers import addresses_in
from draftd.providers.mail.imap.mailbox import ImapMailbox

_LATEST = 300
_HEADERS = "FROM SENDER RESENT-FROM TO CC MESSAGE-ID IN-REPLY-TO"
_MAILS_FROM_ELSEWHERE = 2
_ROLES = (
    "accounts, admin, billing, bookings, ciao, contact, contacto, enquiries, feedback, founders, "
    "hallo, hello, help, helpdesk, hey, hi, hilfe, hola, info, inquiries, invoices, kontakt, mail, "
    "office, orders, partners, press, privacy, sales, security, service, shop, soporte, support, "
    "team"
)


def missing_aliases(mailbox: ImapMailbox, known: Collection[str]) -> list[str]:
    sent, received = mailbox.latest_headers(_HEADERS, _LATEST)
    senders = list(_written_from(sent, known))
    found = [*senders, *_reached_at(received, sent, [*known, *senders])]
    return [each for each in dict.fromkeys(found) if usable(each) and not takes_no_replies(each)]


def _written_from(sent: Sequence[Message], known: Collection[str]) -> Iterator[str]:
    """Yield the senders in Sent, but not of mail that was filed there, passed on or delegated."""
    counts = Counter(
        address
        for mail in sent
        for address in addresses_in(mail, "From")
        if addresses_in(mail, "From", "Sender", "Resent-From") == {address}
        and addresses_in(mail, "To", "Cc").isdisjoint(known)
    )
    company, written_to = _company(known), _recipients(sent)
    for address, count in counts.most_common():
        is_likely = company.is_teammate(address) or count >= _MAILS_FROM_ELSEWHERE
        is_someone_else = address in written_to and not _is_a_role(address)
        if is_likely and not is_someone_else and not company.is_owner(address):
            yield address


def _reached_at(
    received: Sequence[Message], sent: Sequence[Message], known: Collection[str]
) -> Iterator[str]:
    """Yield the company's role addresses that alone brought an outsider's mail here.

    A person's name is never taken: a colleague's mail looks the same when it is forwarded.
    """
    company, own_ids = _company(known), {str(mail["Message-ID"]) for mail in sent}
    replies = (m for m in received if m["In-Reply-To"] and str(m["Message-ID"]) not in own_ids)
    answered_by_others = {address for mail in replies for address in addresses_in(mail, "From")}
    for mail in received:
        readers = addresses_in(mail, "To", "Cc")
        ours = [each for each in readers if company.is_teammate(each)]
        is_from_outside = any(map(company.is_outsider, addresses_in(mail, "From")))
        if is_from_outside and len(ours) == 1 and not any(map(company.is_owner, readers)):
            yield from (a for a in ours if _is_a_role(a) and a not in answered_by_others)


def _recipients(mails: Sequence[Message]) -> set[str]:
    return {address for mail in mails for address in addresses_in(mail, "To", "Cc")}


def _company(addresses: Collection[str]) -> Company:
    return Company(Identity(tuple(addresses)))


def _is_a_role(address: str) -> bool:
    return address.partition("@")[0] in _ROLES.split(", ")
