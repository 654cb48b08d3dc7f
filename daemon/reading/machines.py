"""The signs that a program wrote a mail. Each function gives its reason, or None.

A person mistaken for a machine is lost unnoticed, while the reverse costs one call to a model.
So words that a customer might type never count alone.
"""

import re

from draftd.daemon.reading import headers, phrases
from draftd.daemon.reading.mime import Part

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


def bounce(message: Part) -> str | None:
    """Signs that no form or group shows."""
    if message.get_content_type() == "multipart/report":  # RFC 6522
        report = _REPORTS.get(message.parameter("report-type"), "a mail server's report")
        return f"{report} (multipart/report)"
    if "x-failed-recipients" in message:
        return "a delivery report (X-Failed-Recipients)"
    sender = message.header("x-original-from") or message.header("from")
    if _DAEMON.search(sender):
        return "a delivery report (from a mailer daemon)"
    # In a small firm the postmaster is a person.
    if _POSTMASTER.search(sender) and _FAILURE.search(headers.subject(message)):
        return "a delivery report (from a postmaster)"
    return None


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


def bulk(message: Part) -> str | None:
    if "list-id" in message:  # RFC 2919
        return "a mailing list (List-Id)"
    # Some help desks and sales tools put this on all mail, also on a person's reply.
    if "list-unsubscribe" in message and "in-reply-to" not in message:  # RFC 2369
        return "a newsletter (List-Unsubscribe)"
    if _keyword(message, "precedence") in ("bulk", "list", "junk"):
        return "bulk mail (Precedence)"
    return None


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
    passed_on = phrases.REPLY_SUBJECT.match(subject) or phrases.FORWARD_SUBJECT.match(subject)
    if passed_on or "?" in subject or _FIRST_PERSON.search(whole):
        return None
    to_reader = re.search(r"\byour\b|\d{4}|^(?:sign|log)[- ]?in to\b|reset request", subject, re.I)
    if to_reader and _SIGN_IN_TOPIC.search(subject) and _SIGN_IN_WORDING.search(whole):
        return "a sign-in code or password reset"
    return None


def _keyword(message: Part, header: str) -> str:
    return re.split(r"[\s;(,]", message.header(header).lower(), maxsplit=1)[0]
