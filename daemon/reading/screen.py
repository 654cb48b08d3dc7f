"""Decides which mail stops before any model sees it."""

from collections.abc import Iterator

from draftd.daemon.reading import addresses, headers, machines, subjects
from draftd.daemon.reading.company import Company, matches
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.person import Origin, is_from_owner
from draftd.daemon.reading.types import Identity, Route, Screen, Screened

_Signs = Iterator[tuple[Screen, str | None]]


def screen(
    message: Part, origin: Origin, identity: Identity, *, fails_dmarc: bool
) -> Screened | None:
    is_direct = origin.route is Route.DIRECT and not origin.is_unlisted_form
    is_own = is_direct and is_from_owner(message, Company(identity)) and not fails_dmarc
    signs = _of_own_mail(message) if is_own else _of_received_mail(message, origin, identity)
    return next((Screened(kind, reason) for kind, reason in signs if reason), None)


def may_be_automatic(message: Part, origin: Origin) -> bool:
    return origin.route is Route.DIRECT and bool(
        machines.bulk(message) or machines.generated(message)
    )


def _of_own_mail(message: Part) -> _Signs:
    """`only_to` does not apply: it would hide which of the sent mail the owner really wrote."""
    yield Screen.BOUNCE, machines.bounce(message, "")
    yield Screen.AUTO_REPLY, machines.auto_reply(message) or machines.generated(message)
    yield Screen.OWN, "your own mail"


def _of_received_mail(message: Part, origin: Origin, identity: Identity) -> _Signs:
    yield Screen.IGNORED, _unwanted(message, origin, identity)
    yield Screen.BOUNCE, machines.bounce(message, origin.letter.text)
    yield Screen.AUTO_REPLY, machines.auto_reply(message)
    yield Screen.NOTICE, machines.sign_in(origin.letter.subject, origin.text)
    # Forms and groups put these on people's mail, forwards among it.
    if origin.route is Route.DIRECT:
        yield Screen.BOUNCE, machines.no_return_path(message)
        if _are_signs_clear(message, origin, identity):
            yield Screen.BULK, next(iter(machines.bulk(message)), None)
            is_reply = "in-reply-to" in message
            yield Screen.AUTO_REPLY if is_reply else Screen.NOTICE, machines.generated(message)
    yield Screen.NOTICE, machines.calendar(message)
    if origin.person and addresses.takes_no_replies(origin.person.address):
        yield Screen.NOTICE, "a notice from a no-reply address"


def _are_signs_clear(message: Part, origin: Origin, identity: Identity) -> bool:
    """One header is no proof, since help desks and sales tools add it to what a person typed.

    Nor are several on a reply to the owner. Triage then decides.
    """
    company, recipients = Company(identity), headers.recipients(message)
    is_to_us = any(map(company.is_insider, recipients) if identity.addresses else recipients)
    is_reply = headers.references(message) or subjects.is_a_reply(origin.letter.subject)
    if is_reply and is_to_us and "list-post" not in message:
        return False
    further = [
        machines.generated(message),
        machines.is_impersonal(message, origin.letter.body.links),
        not is_to_us,
    ]
    return len(machines.bulk(message)) + sum(map(bool, further)) > 1


def _unwanted(message: Part, origin: Origin, identity: Identity) -> str | None:
    recipients = headers.destinations(message)
    if identity.only_to and not any(matches(one, identity.only_to) for one in recipients):
        return "not addressed to anyone in mailbox.only_to"
    writers = [*headers.parties(message, "from"), *origin.letter.senders, origin.person]
    if any(one and matches(one.address, identity.ignore) for one in writers):
        return "from a sender in mailbox.ignore"
    return None
