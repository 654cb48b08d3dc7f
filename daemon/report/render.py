"""A report as text, as HTML for a phone, and as the mail that holds both."""

import re
from collections.abc import Sequence
from functools import cache, partial
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import PlaceMail
from draftd.daemon.core.own_mail import note_linker, own_mail
from draftd.daemon.core.proposals import history_of, proposal_links
from draftd.daemon.core.waiting import entry_links
from draftd.daemon.reading.own_mail import report_message_id
from draftd.daemon.report.contents import Report
from draftd.printable import as_sentence, counted, one_line, printable, shortened
from draftd.state.handled import is_chat_ref
from draftd.state.receipts import Receipt
from draftd.usage import ModelCall, cost_of

# Gmail clips a mail at about 100 kB.
_MOST_ITEMS = {"rows": 60, "in_full": 10, "lines": 30, "records": 30, "proposals": 5}
_MOST_IN_AN_ENTRY = {
    "bot_errors": 3,
    "disputes": 2,
    "findings": 4,
    "open_questions": 3,
    "nearest": 2,
    "faulty": 3,
}
_CHARACTERS = {
    "name": 24,
    "title": 90,
    "aside": 120,
    "excerpt": 160,
    "line": 240,
    "reason": 400,
    "reply": 600,
    "record": 800,
    "answer": 1_000,
}


def as_text(report: Report, context: Context) -> str:
    return re.sub(r"\n{3,}", "\n\n", _render("report.txt", report, context))


def as_html(report: Report, context: Context) -> str:
    return _render("report.html", report, context)


def as_mail(report: Report, context: Context) -> PlaceMail:
    message_id = report_message_id(report.day, context.config.user)
    text, html = as_text(report, context), as_html(report, context)
    return own_mail(message_id, report.headline, text, html, context)


def _render(template: str, report: Report, context: Context) -> str:
    values = {
        "since": report.since.astimezone(context.config.owner.timezone),
        "cost": _cost(report.calls),
        "note_link": note_linker(context),
        "entry_links": entry_links,
        "proposal_links": proposal_links,
        "history_of": partial(history_of, context=context),
        "promises": [row.entry for row in report.waiting if row.entry.promise],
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
    environment.filters |= {"short": _short, "who": _who, "host": _host, "sentence": as_sentence}
    return environment


def _cost(calls: Sequence[ModelCall]) -> str:
    if not calls:
        return "$0.00, with no paid model calls"
    usd = cost_of(calls)
    price = "Unknown" if usd is None else f"${usd:.2f} at list price"
    return f"{price}, for {counted(len(calls), 'model call')}"


def _short(text: str, characters: int = _CHARACTERS["line"], between_lines: str = " ") -> str:
    """Shorten a text to one line, so that it cannot pose as a part of the report."""
    text = between_lines.join(filter(None, map(one_line, printable(text).split("\n"))))
    return shortened(text, characters)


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
