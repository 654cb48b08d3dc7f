"""What the path starts from: a reply or an outreach that is wanted, and who would get it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from draftd.daemon.core.company_mail import CompanyMail
from draftd.daemon.reading.company import Company, untagged
from draftd.daemon.reading.types import Identity, Mail, Party, Route
from draftd.providers.engines.engine import Turn
from draftd.providers.mail.mailbox import Alias, Label
from draftd.state.drafts import DraftRecord
from draftd.state.forgotten import NOBODY
from draftd.state.handled import Message
from draftd.state.leads import Lead
from draftd.state.obligations import Obligation
from draftd.state.receipts import Origin


@dataclass(frozen=True)
class Audience:
    to: Party
    """The recipient. If a visitor or a lead has no address, the path stops short of a draft."""
    cc: tuple[str, ...]
    alias: Alias
    """The owner's address that the draft is from."""

    @property
    def readers(self) -> frozenset[str]:
        return frozenset({self.to.address, *self.cc})


@dataclass(frozen=True)
class Attachment:
    name: str
    """Its name in the config."""
    filename: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Supplied:
    """A body that is not for draftd to write."""

    body: str
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reply:
    """A request to answer a mail or a chat."""

    audience: Audience
    message: Message
    origin: Origin = Origin.MAIL
    supplied: Supplied | None = None
    first_hand: bool = True
    """Whether it came from the person's own mail program, so that its threading is theirs."""
    labels: frozenset[Label] = frozenset()
    older: tuple[Message, ...] = ()
    """Their other new mail to the same audience, which the same draft is to answer."""
    instruction: str = ""
    """What the owner has told draftd to say. It is evidence for this draft alone."""
    instead_of: DraftRecord | None = None
    """The waiting draft that it replaces, since the docs have changed."""
    promise: Obligation | None = None
    """The owner's promise that it is to keep, if the mail has been answered with one."""
    current_draft: str = ""
    """The text of the waiting draft that the instruction is to change."""

    @property
    def redraft(self) -> bool:
        return Label.REDRAFT in self.labels or bool(self.instead_of or self.promise)


@dataclass(frozen=True, kw_only=True)
class Outreach:
    """A request to write to a lead who has not asked for it."""

    audience: Audience
    lead: Lead
    origin: Origin = Origin.LEAD
    supplied: Supplied | None = None
    parent: Message | CompanyMail | None = None
    """The mail whose thread it joins."""
    subject: str = ""
    """The subject of a new thread. Without one, the writer gives it."""
    unsorted: tuple[Turn, ...] = ()
    """The lead's mail that triage has not seen, which may ask to stop."""


Request = Reply | Outreach


def audience_of(mail: Mail, identity: Identity, allowed: Sequence[Alias]) -> Audience | None:
    """Choose the recipients of a reply. Only this module chooses any, and no model has a say."""
    if mail.person is None:
        return None
    company = Company(identity)
    written_to = [party.address for party in (*mail.to, *mail.cc)]
    own = [each for each in (*written_to, *mail.delivered_to) if company.is_owner(each)]
    catch_all = _catch_all(mail, company)
    others = [
        address
        for address in dict.fromkeys(
            written_to if mail.route in (Route.DIRECT, Route.GROUP) else []
        )
        if company.can_be_answered(address)
        and address not in (mail.person.address, *mail.delivered_to, *catch_all)
    ]
    return Audience(mail.person, tuple(others), _alias([*catch_all, *own], identity, allowed))


def _catch_all(mail: Mail, company: Company) -> list[str]:
    """Return the address by which a mail came here, if it names none that the config has."""
    written_to = [party.address for party in (*mail.to, *mail.cc)]
    if mail.route not in (Route.DIRECT, Route.GROUP) or any(map(company.is_owner, written_to)):
        return []
    possible = list(filter(company.may_be_the_owner, written_to))
    return ([each for each in possible if each in mail.delivered_to] or possible)[:1]


def audience_again(message: Message, identity: Identity, allowed: Sequence[Alias]) -> Audience:
    """Restore the audience of a stored chat, or of a mail that has left the inbox."""
    others = sorted(message.readers - {message.person, NOBODY})
    to = Party(message.person or "", message.name)
    return Audience(to, tuple(others), _alias([message.alias], identity, allowed))


def audience_of_lead(
    lead: Lead, senders: Sequence[str], identity: Identity, allowed: Sequence[Alias]
) -> Audience:
    address = lead.email if lead.email and Company(identity).is_outsider(lead.email) else ""
    return Audience(Party(address, lead.name), (), _alias(senders, identity, allowed))


def _alias(wanted: Sequence[str], identity: Identity, allowed: Sequence[Alias]) -> Alias:
    """Return the first sender that the mailbox allows, without a tag that it may refuse."""
    if allowed:  # Gmail would replace any other sender, and leave the wrong signature below it
        own = {each.address: each for each in allowed}
    else:
        catch_alls = filter(Company(identity).may_be_the_owner, map(untagged, wanted))
        own = {address: Alias(address) for address in (*identity.addresses, *catch_alls)}
    candidates = (each for address in wanted for each in (address, untagged(address)))
    return next(own[each] for each in (*candidates, *identity.addresses, *own) if each in own)
