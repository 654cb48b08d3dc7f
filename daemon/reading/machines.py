"""The signs that a program wrote a mail. Each function gives its reason, or None.

A person mistaken for a machine is lost unnoticed, while the reverse costs one call to a model.
So words that a customer might type never count alone.
"""

import re

from draftd.daemon.reading import addresses, headers, subjects
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.quotes import new_words

_REPORTS = {
    "delivery-status": "a delivery report",
    "disposition-notification": "a read receipt",
    "feedback-report": "a spam complaint",
}
_DAEMON = re.compile(r"(?:^|<)(?:mailer[-_]?daemon(?:[@>\s]|$)|>)", re.I)
_POSTMASTER = re.compile(r"(?:^|<)post[-_]?master(?:[@>\s]|$)", re.I)
_FAILURE = re.compile(
    r"undeliver|non-?deliver|deliver(?:y|ed)|returned mail|failure|unzustellbar|non remis", re.I
)
_SMTP_STATUS = re.compile(r"(?<![\d.])(?:[45]\.[0-7]\.\d{1,3}(?![\d.])|55[0-4][ -])")  # RFC 3463
_QUESTION = re.compile(r"[?？](?!\w)")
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


def bounce(message: Part, text: str) -> str | None:
    """Signs that no form or group shows."""
    if message.get_content_type() == "multipart/report":  # RFC 6522
        report = _REPORTS.get(message.parameter("report-type"), "a mail server's report")
        return f"{report} (multipart/report)"
    if "x-failed-recipients" in message:
        return "a delivery report (X-Failed-Recipients)"
    sender = message.header("x-original-from") or message.header("from")
    if _DAEMON.search(sender):
        return "a delivery report (from a mailer daemon)"
    if _POSTMASTER.search(sender) and _tells_of_a_failure(message, text):
        return "a delivery report (from a postmaster)"
    return None


def _tells_of_a_failure(message: Part, text: str) -> bool:
    """In a small firm the postmaster is a person. A report names an address and asks nothing."""
    subject = headers.subject(message)
    if _FAILURE.search(subject):
        return True
    returns_a_mail = any("rfc822" in part.get_content_type() for part in message.leaves())
    named = {one.address for one in addresses.in_text(text) if one}
    names_a_recipient = _SMTP_STATUS.search(text) or named - {
        one.address for one in headers.parties(message, "from") if one
    }
    asks = "?" in subject or _QUESTION.search(new_words(text))
    return bool(returns_a_mail or names_a_recipient) and not asks


def no_return_path(message: Part) -> str | None:
    # RFC 5321, section 4.5.5
    return "a server's notice (empty Return-Path)" if message.get("return-path") == "<>" else None


def auto_reply(message: Part) -> str | None:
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


def generated(message: Part) -> str | None:
    # A mail that a rule forwarded was still written by a person.
    if _keyword(message, "auto-submitted") in ("", "no", "auto-forwarded"):
        return None
    return "written by a program (Auto-Submitted)"


def bulk(message: Part) -> list[str]:
    """Return each header that marks mail to many."""
    signs = {
        "a mailing list (List-Id)": "list-id" in message,  # RFC 2919
        "a mailing list (List-Post)": "list-post" in message,  # RFC 2369
        "a newsletter (List-Unsubscribe)": "list-unsubscribe" in message,
        "bulk mail (Precedence)": _keyword(message, "precedence") in ("bulk", "list", "junk"),
    }
    return [sign for sign, applies in signs.items() if applies]


def is_impersonal(message: Part, links: int) -> bool:
    """Tell whether the mail itself bears out a header that calls it a machine's."""
    senders = (one.address for one in headers.parties(message, "from"))
    return links >= _MANY_LINKS or any(map(addresses.takes_no_replies, senders))


def calendar(message: Part) -> str | None:
    # An invitation is a rendering of the body (RFC 6047). A named file may be a bug's example.
    for part in message.leaves():
        is_event = part.get_content_type() == "text/calendar" and part.parameter("method")
        if is_event and not part.get_filename():
            return "a calendar notice (text/calendar)"
    return None


def sign_in(subject: str, text: str) -> str | None:
    """A customer who pastes such a mail also speaks of themselves, or replies, or forwards."""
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
