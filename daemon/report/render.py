"""A report as text, as HTML for a phone, and as the mail that holds both."""

import re
from collections.abc import Sequence
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache, partial
from urllib.parse import quote, urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from draftd.daemon.config.schema import Config
from draftd.daemon.reading.report_mail import REPORT_SENDER, report_message_id
from draftd.daemon.report.contents import Report
from draftd.printable import one_line, printable, shortened
from draftd.state.handled import is_chat_ref
from draftd.state.receipts import Receipt
from draftd.usage import ModelCall, cost_of

# Gmail clips a mail at about 100 kB.
_MOST_ITEMS = {"in_full": 15, "lines": 50, "records": 30}
_MOST_IN_AN_ENTRY = {
    "bot_errors": 3,
    "disputes": 2,
    "findings": 4,
    "open_questions": 3,
    "nearest": 2,
    "faulty": 3,
}
_CHARACTERS = {
    "title": 90,
    "aside": 120,
    "excerpt": 160,
    "line": 240,
    "reason": 400,
    "reply": 600,
    "record": 800,
}


def as_text(report: Report, config: Config) -> str:
    return re.sub(r"\n{3,}", "\n\n", _render("report.txt", report, config))


def as_html(report: Report, config: Config) -> str:
    return _render("report.html", report, config)


def as_mail(report: Report, config: Config, now: datetime) -> bytes:
    mail = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    mail["From"], mail["To"] = f"draftd <{REPORT_SENDER}>", config.owner.addresses[0]
    mail["Subject"] = f"Morning report, {report.day.day} {report.day:%b}: {_headline(report)}"
    mail["Date"] = format_datetime(now.astimezone(config.owner.timezone))
    mail["Message-ID"] = report_message_id(report.day, config.user)
    mail["Auto-Submitted"] = "auto-generated"  # so that no holiday notice answers it (RFC 3834)
    mail.set_content(as_text(report, config))
    mail.add_alternative(as_html(report, config), subtype="html")
    return mail.as_bytes()


def _render(template: str, report: Report, config: Config) -> str:
    values = {
        "headline": _headline(report),
        "since": report.since.astimezone(config.owner.timezone),
        "cost": _cost(report.calls),
        "note_link": partial(_note_link, config.owner.addresses[0], report.note_token),
        "most": _MOST_ITEMS | _MOST_IN_AN_ENTRY,
        "length": _CHARACTERS,
    }
    return _templates().get_template(template).render(vars(report) | values)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"short": _short, "who": _who, "host": _host, "sentence": _sentence}
    return environment


def _note_link(owner: str, token: str, words: str) -> str:
    """Return a link that opens a note to draftd, with its proof (RFC 6068)."""
    body = f"draftd {words}\r\n\r\n{token}"
    return f"mailto:{quote(owner, safe='@')}?subject=draftd&body={quote(body, safe='')}"


def _headline(report: Report) -> str:
    needing = len(report.needs_you) + len(report.to_confirm)
    drafts = sum(bool(each.receipt.draft) for each in report.drafted)
    first = f"{needing or 'nothing'} {'need' if needing > 1 else 'needs'} you"
    return f"{first}, {drafts or 'no'} {'draft' if drafts == 1 else 'drafts'}"


def _cost(calls: Sequence[ModelCall]) -> str:
    if not calls:
        return "$0.00, with no paid model calls"
    usd = cost_of(calls)
    price = "Unknown" if usd is None else f"${usd:.2f} at list price"
    return f"{price}, for {len(calls)} model {'call' if len(calls) == 1 else 'calls'}"


def _short(text: str, characters: int = _CHARACTERS["line"], between_lines: str = " ") -> str:
    """Shorten a text to one line, so that it cannot pose as a part of the report."""
    text = between_lines.join(filter(None, map(one_line, printable(text).split("\n"))))
    return shortened(text, characters)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def _who(receipt: Receipt) -> str:
    if is_chat_ref(receipt.ref):
        return f"{receipt.person or 'A visitor'}, in the chat"
    if receipt.lead_id:
        return f"{receipt.person or 'No address'}, lead {receipt.lead_id}"
    return receipt.person or ("You" if receipt.origin == "owner" else "Sender unclear")


def _host(url: str | None) -> str:
    """Return the host of a link from outside, to be shown with it. Without one there is no link."""
    try:
        parts = urlsplit(url or "")
        return (parts.hostname or "") if parts.scheme in ("http", "https") else ""
    except ValueError:
        return ""
