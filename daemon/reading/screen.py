"""Decides which mail stops before any model sees it, and gives the reason.

A person mistaken for a machine is lost unnoticed, while the reverse costs one call to a model.
So words that a customer might type never count alone.
"""

import re
from collections.abc import Iterator

from draftd.daemon.reading import addresses, headers, subjects
from draftd.daemon.reading.bounces import bounce_reason
from draftd.daemon.reading.company import Company, matches
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.person import Authorship, is_from_owner
from draftd.daemon.reading.types import Identity, Route, Screen, Screened

_Signs = Iterator[tuple[Screen, str | None]]

_MANY_LINKS = 10
_AUTO_REPLY_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-auto-reply")
_EXCHANGE_AUTO_REPLY = re.compile(
    r"(?:Automatic reply|Out of Office AutoReply|Automatische Antwort|Réponse automatique"
    r"|Respuesta automática|Resposta automática|Risposta automatica|Automatisch antwoord"
    r"|Automatiskt? svar|Autosvar|Автоматический ответ|自動応答|自动答复) ?[:：]"
)
_AWAY = re.compile(
    r"\W*(?:auto(?:matic|mated)?[- ]?(?:reply|response)|auto:|out of (?:the )?office|abwesen)", re.I
)
_SIGN_IN_TOPIC = re.compile(
    r"\b(?:code|passcode|password|sign[- ]?in|log[- ]?in|magic link|verify|confirm)\b", re.I
)
_SIGN_IN_WORDING = re.compile(
    r"\bif you did(?: not|n.t) (?:request|ask|try|make|initiate|sign|create)"
    r"|\b(?:code|link) (?:will expire|expires|is valid) (?:in|for) \d"
    r"|\byour (?:[\w-]+ ){0,3}(?:code|passcode)(?: is:?|:)\s+\d{3}[- ]?\d{1,5}(?:\.|\s*$)"
    r"|^\d{4,8} is your\b",
    re.I | re.M,
)
_FIRST_PERSON = re.compile(
    r"\b(?:I|[Mm]y|me|[Ww]e (?:get|got|can.?t|cannot|never)|[Ww]hy|[Pp]lease help|locked out)\b"
)


def screen(
    message: Part, authorship: Authorship, identity: Identity, *, fails_dmarc: bool
) -> Screened | None:
    is_direct = authorship.route is Route.DIRECT and not authorship.is_unlisted_form
    is_own = is_direct and is_from_owner(message, Company(identity)) and not fails_dmarc
    signs = _own_signs(message) if is_own else _received_signs(message, authorship, identity)
    return next((Screened(kind, reason) for kind, reason in signs if reason), None)


def may_be_automatic(message: Part, authorship: Authorship) -> bool:
    return authorship.route is Route.DIRECT and bool(
        _bulk_reasons(message) or generated_reason(message)
    )


def _own_signs(message: Part) -> _Signs:
    """Yield the signs in the owner's mail. `only_to` would hide which of it they really wrote."""
    yield Screen.BOUNCE, bounce_reason(message, "")
    yield Screen.AUTO_REPLY, _auto_reply_reason(message) or generated_reason(message)
    yield Screen.OWN, "your own mail"


def _received_signs(message: Part, authorship: Authorship, identity: Identity) -> _Signs:
    yield Screen.IGNORED, _ignored_reason(message, authorship, identity)
    yield Screen.BOUNCE, bounce_reason(message, authorship.content.text)
    yield Screen.AUTO_REPLY, _auto_reply_reason(message)
    yield Screen.CODE, _sign_in_reason(authorship.content.subject, authorship.text)
    # Forms and groups put these on people's mail, forwards among it.
    if authorship.route is Route.DIRECT:
        yield Screen.BOUNCE, _null_sender_reason(message)
        if _are_signs_clear(message, authorship, identity):
            yield Screen.BULK, next(iter(_bulk_reasons(message)), None)
            is_reply = "in-reply-to" in message
            yield Screen.AUTO_REPLY if is_reply else Screen.NOTICE, generated_reason(message)
    yield Screen.NOTICE, _calendar_reason(message)
    if authorship.person and addresses.takes_no_replies(authorship.person.address):
        yield Screen.NOTICE, "a notice from a no-reply address"


def _are_signs_clear(message: Part, authorship: Authorship, identity: Identity) -> bool:
    """Tell whether there are enough signs of machine mail to do without triage.

    One header is no proof, since help desks and sales tools add it to what a person typed. Nor are
    several on a reply to the owner.
    """
    company, recipients = Company(identity), headers.recipients(message)
    is_to_us = any(map(company.is_insider, recipients) if identity.addresses else recipients)
    is_reply = headers.references(message) or subjects.is_a_reply(authorship.content.subject)
    if is_reply and is_to_us and "list-post" not in message:
        return False
    # The mail itself may bear out a header that calls it a machine's.
    is_no_reply = any(map(addresses.takes_no_replies, headers.senders(message)))
    is_impersonal = is_no_reply or authorship.content.body.links >= _MANY_LINKS
    # A help desk may add both of these to one typed mail, so together they are one sign.
    is_tagged = bool(generated_reason(message)) and "list-unsubscribe" not in message
    return len(_bulk_reasons(message)) + sum([is_tagged, is_impersonal, not is_to_us]) > 1


def _ignored_reason(message: Part, authorship: Authorship, identity: Identity) -> str | None:
    recipients = headers.destinations(message)
    if identity.only_to and not any(matches(one, identity.only_to) for one in recipients):
        return "not addressed to anyone in mailbox.only_to"
    writers = [*headers.parties(message, "from"), *authorship.content.senders, authorship.person]
    if any(one and matches(one.address, identity.ignore) for one in writers):
        return "from a sender in mailbox.ignore"
    return None


def _null_sender_reason(message: Part) -> str | None:
    # RFC 5321, section 4.5.5
    return "a server's notice (empty Return-Path)" if message.get("return-path") == "<>" else None


def _auto_reply_reason(message: Part) -> str | None:
    if _keyword(message, "auto-submitted") == "auto-replied":  # RFC 3834, section 5
        return "an automatic reply (Auto-Submitted)"
    for name in _AUTO_REPLY_HEADERS:
        if name in message and _keyword(message, name) not in ("no", "false"):
            return f"an automatic reply ({name.title()})"
    if "auto_reply" in (_keyword(message, "precedence"), _keyword(message, "x-precedence")):
        return "an automatic reply (Precedence)"
    subject = headers.subject(message)
    suppresses = "x-auto-response-suppress" in message and "?" not in subject
    hinted = "in-reply-to" in message or suppresses
    if _EXCHANGE_AUTO_REPLY.match(subject) or (hinted and _AWAY.match(subject)):
        return "an automatic reply (by its subject)"
    return None


def generated_reason(message: Part) -> str | None:
    # A mail that a rule forwarded was still written by a person.
    if _keyword(message, "auto-submitted") in ("", "no", "auto-forwarded"):
        return None
    return "written by a program (Auto-Submitted)"


def _bulk_reasons(message: Part) -> list[str]:
    """Return a reason for each header that marks bulk mail."""
    signs = {
        "a mailing list (List-Id)": "list-id" in message,  # RFC 2919
        "a mailing list (List-Post)": "list-post" in message,  # RFC 2369
        "a newsletter (List-Unsubscribe)": "list-unsubscribe" in message,
        "bulk mail (Precedence)": _keyword(message, "precedence") in ("bulk", "list", "junk"),
    }
    return [sign for sign, applies in signs.items() if applies]


def _calendar_reason(message: Part) -> str | None:
    # An invitation is a rendering of the body (RFC 6047). A named file may be a bug's example.
    for part in message.leaves():
        is_event = part.get_content_type() == "text/calendar" and part.parameter("method")
        if is_event and not part.get_filename():
            return "a calendar notice (text/calendar)"
    return None


def _sign_in_reason(subject: str, text: str) -> str | None:
    """Recognise a sign-in mail. A customer who pastes one also says "I", replies or forwards."""
    whole = f"{subject}\n{text}"
    passed_on = subjects.is_a_reply(subject) or subjects.FORWARD.match(subject)
    if passed_on or "?" in subject or _FIRST_PERSON.search(whole):
        return None
    to_reader = re.search(r"\byour\b|\d{4}|^(?:sign|log)[- ]?in to\b|reset request", subject, re.I)
    if to_reader and _SIGN_IN_TOPIC.search(subject) and _SIGN_IN_WORDING.search(whole):
        return "a sign-in code or password reset"
    return None


def _keyword(message: Part, header: str) -> str:
    return re.split(r"[\s;(,]", message.header(header).lower(), maxsplit=1)[0]
