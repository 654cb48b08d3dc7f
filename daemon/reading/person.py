"""Decides who a reply would go to. A doubt is always better than a wrong name."""

from dataclasses import dataclass, replace

from draftd.daemon.reading import addresses, headers
from draftd.daemon.reading.addresses import Named
from draftd.daemon.reading.body import MailContent
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.forms import form, without_footer
from draftd.daemon.reading.forwards import forwarded
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.quotes import new_words
from draftd.daemon.reading.types import Party, Route

_GROUP_HEADERS = ("list-post", "mailing-list", "x-beenthere", "sender")


@dataclass(frozen=True)
class Authorship:
    """A mail's author, their words, and the route by which it came."""

    route: Route
    content: MailContent
    text: str
    """The new words, without quotes or signature."""
    person: Party | None = None
    doubt: str | None = None
    is_unlisted_form: bool = False
    is_quotable: bool = True
    """Whether `text` is free of a form's own words."""


def authorship_of(
    message: Part, outer: MailContent, company: Company, *, fails_dmarc: bool
) -> Authorship:
    # A list that directs replies to itself is not the person.
    lists = addresses.in_text(message.header("list-post"))
    outer = replace(outer, reply_to=_without(outer.reply_to, lists))
    if _is_outgoing(message, company):
        return _direct(outer, company)

    if groups_of(message, company):
        posted = replace(outer, senders=headers.named(message, "x-original-from") or outer.senders)
        if _outsiders(posted.senders, company):
            return _from_headers(Route.GROUP, posted, company)
        if _is_from_relay(posted, company) or _outsiders(posted.reply_to, company):
            return _from_form(Route.RELAY, posted, company)
    is_own_form = is_from_owner(message, company) and _outsiders(outer.reply_to, company)
    if _is_from_relay(outer, company) or is_own_form:
        return _from_form(Route.RELAY, outer, company)
    if not fails_dmarc and (inner := forwarded(message, outer, company)):
        return _from_forward(inner, company)
    return _direct(outer, company)


def is_from_owner(message: Part, company: Company) -> bool:
    return any(map(company.is_owner, headers.senders(message)))


def _is_outgoing(message: Part, company: Company) -> bool:
    """Tell whether it is a draft or sent mail, which is no relay even with an outside Reply-To."""
    recipients = headers.destinations(message)
    went_out = bool(recipients) and all(map(company.is_outsider, recipients))
    return is_from_owner(message, company) and went_out


def groups_of(message: Part, company: Company) -> list[str]:
    """Return the company's groups that passed the mail on, rewriting From or not."""
    groups = [one for name in _GROUP_HEADERS for one in addresses.in_text(message.header(name))]
    if "x-original-from" in message:
        groups += headers.named(message, "from")
    return [one.address for one in groups if one and not company.is_outsider(one.address)]


def _is_from_relay(mail: MailContent, company: Company) -> bool:
    return any(one and company.is_relay(one.address) for one in mail.senders)


def _direct(mail: MailContent, company: Company) -> Authorship:
    found = _from_headers(Route.DIRECT, mail, company)
    fields = form(mail.text)
    named = _without(_outsiders(fields.senders or [], company), [found.person])
    if fields.message and named:
        # Otherwise the form's robot would get the reply, or the customer be screened out unseen.
        doubt = "it looks like a form, but its sender is not in mailbox.relays"
        return replace(_with_doubt(found, doubt), is_unlisted_form=True)
    return found


def _from_form(route: Route, mail: MailContent, company: Company) -> Authorship:
    fields = form(mail.text)
    text = new_words(fields.message or without_footer(mail.text))
    named = _outsiders(mail.reply_to, company)
    if _is_from_relay(mail, company):
        # An address inside the message is as likely to be someone else's.
        unlabelled = _without(addresses.in_text(mail.text), addresses.in_text(fields.message))
        in_body = unlabelled if fields.senders is None else fields.senders
        # Form services put their own no-reply address in Reply-To, and in their footers.
        named = _without_no_reply(named) or _without_no_reply(_outsiders(in_body, company))
    found = _with_sole_person(named, Authorship(route, mail, text, is_quotable=fields.is_bounded))
    if found.person and fields.name:
        return replace(found, person=addresses.party(found.person.address, fields.name))
    return found


def _from_forward(inner: MailContent, company: Company) -> Authorship:
    from_insider = any(one and company.is_insider(one.address) for one in inner.senders)
    if from_insider or _is_from_relay(inner, company):
        found = _from_form(Route.FORWARD, inner, company)
    else:
        found = _from_headers(Route.FORWARD, inner, company)
    if not found.person or not _without_no_reply(_outsiders([found.person], company)):
        return _with_doubt(found, "it is a forward that names no single customer to answer")
    return found


def _from_headers(route: Route, mail: MailContent, company: Company) -> Authorship:
    """Take the person from Reply-To, or from From if that leads only to the owner or a relay."""
    found = Authorship(route, mail, new_words(mail.text))
    if len(mail.senders) > 1:
        return _with_doubt(found, "it has several senders")
    reply_to, senders = (
        _without_owner_or_relays(mail.reply_to, company),
        _without_owner_or_relays(mail.senders, company),
    )
    return _with_sole_person(reply_to or senders, found)


def _with_sole_person(named: Named, found: Authorship) -> Authorship:
    match named:
        case []:
            return _with_doubt(found, "it names no address to answer")
        case [None]:
            return _with_doubt(found, "the address to answer is not one that can be written to")
        case [person]:
            return replace(found, person=person)
        case _:
            return _with_doubt(found, "it names several addresses to answer")


def _with_doubt(found: Authorship, doubt: str) -> Authorship:
    return replace(found, person=None, doubt=doubt)


def _without(named: Named, unwanted: Named) -> Named:
    taken = {one.address for one in unwanted if one}
    return [one for one in named if one is None or one.address not in taken]


def _without_owner_or_relays(named: Named, company: Company) -> Named:
    return [one for one in named if one is None or company.can_be_answered(one.address)]


def _outsiders(named: Named, company: Company) -> Named:
    return [one for one in named if one is None or company.is_outsider(one.address)]


def _without_no_reply(named: Named) -> Named:
    return [one for one in named if one is None or not addresses.takes_no_replies(one.address)]
