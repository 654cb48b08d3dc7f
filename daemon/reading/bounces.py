"""Recognises a mail server's reports, and finds the addresses that a bounce is about."""

import re

from draftd.daemon.reading import addresses, headers
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.quotes import new_words
from draftd.daemon.reading.types import Mail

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

_READ_BYTES = 200_000
_RECIPIENT = re.compile(r"(?im)^(?:(?:Final|Original)-Recipient|Original-Rcpt-To):.*")  # RFC 3464
_FAILED = re.compile(r"(?im)^X-Failed-Recipients:.*(?:\n[ \t].*)*")
_NO_FAILURE = re.compile(r"(?im)^(?:Action: *(?:delayed|delivered|relayed|expanded)|Disposition:)")
_ONLY_LATE = re.compile(r"(?i)delay|warning|postponed|not yet|success")


def bounce_reason(message: Part, text: str) -> str | None:
    """Say why a mail is a server's report, if it is. No form or group shows these signs."""
    if message.get_content_type() == "multipart/report":  # RFC 6522
        report = _REPORTS.get(message.parameter("report-type"), "a mail server's report")
        return f"{report} (multipart/report)"
    if "x-failed-recipients" in message:
        return "a delivery report (X-Failed-Recipients)"
    sender = message.header("x-original-from") or message.header("from")
    if _DAEMON.search(sender):
        return "a delivery report (from a mailer daemon)"
    if _POSTMASTER.search(sender) and _reports_a_failure(message, text):
        return "a delivery report (from a postmaster)"
    return None


def _reports_a_failure(message: Part, text: str) -> bool:
    """Tell a postmaster's report from a person's mail: it names an address and asks nothing.

    In a small firm the postmaster is a person.
    """
    subject = headers.subject(message)
    if _FAILURE.search(subject):
        return True
    returns_a_mail = any("rfc822" in part.get_content_type() for part in message.leaves())
    named = {one.address for one in addresses.in_text(text) if one}
    names_a_recipient = _SMTP_STATUS.search(text) or named.difference(headers.senders(message))
    asks = "?" in subject or _QUESTION.search(new_words(text))
    return bool(returns_a_mail or names_a_recipient) and not asks


def undeliverable(raw: bytes, mail: Mail) -> frozenset[str]:
    """Return the addresses that a bounce says have failed. A delay or a read receipt names none.

    Without a formal report, every address in its text counts.
    """
    source = "\n".join(raw[:_READ_BYTES].decode("ascii", "replace").splitlines())
    reports = [block for block in source.split("\n\n") if _RECIPIENT.search(block)]
    if reports:
        named = [ln for b in reports if not _NO_FAILURE.search(b) for ln in _RECIPIENT.findall(b)]
    else:
        named = [] if _ONLY_LATE.search(mail.subject) else _FAILED.findall(source) or [mail.text]
    return frozenset(one.address for one in addresses.in_text(" ".join(named)) if one)
