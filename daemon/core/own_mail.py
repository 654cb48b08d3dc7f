"""Composes the mail that draftd places in the owner's inbox, and the links that open a note."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime
from html import escape
from urllib.parse import quote

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import PlaceMail
from draftd.daemon.reading.notes import safe_in_a_link
from draftd.daemon.reading.own_mail import OWN_SENDER, answer_message_id
from draftd.printable import one_line, shortened

_LINE_CHARACTERS = 300
_SUBJECT_CHARACTERS = 120
# No colour is set, so a mail app's light or dark theme applies.
_PAGE = (
    '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta name="color-scheme" content="light dark">'
    "<style>.response a {{ display: inline-block; line-height: 32px; text-decoration: underline }}"
    " .response h3 {{ font-size: 18px; font-weight: bold; margin: 20px 0 8px }}"
    " .response p {{ margin: 12px 0 }}</style></head><body>"
    '<div class="response" '
    'style="font: 16px/1.4 sans-serif; max-width: 600px; overflow-wrap: anywhere">'
    "{}</div></body></html>"
)


@dataclass(frozen=True)
class Item:
    text: str
    title: str = ""
    links: Mapping[str, str] = field(default_factory=dict)
    """The words of the note that each link opens, by the link's label."""
    is_heading: bool = False
    is_whole: bool = False
    """Whether it is shown in full however long it is, since the owner is to approve it."""


@dataclass(frozen=True)
class Response:
    """A short mail in answer to a note."""

    subject: str
    lines: Sequence[Item]
    links: Mapping[str, str] = field(default_factory=dict)
    about: int | None = None
    """The receipt of the mail that a reply to it is about."""


def as_placed(response: Response, key: str, context: Context) -> PlaceMail:
    """Return the effect that places a response, once for each key."""
    link, texts, blocks = note_linker(context), [], []
    for line in (*response.lines, Item("", links=response.links)):
        title, text = (
            one_line(each) if line.is_whole else shortened(one_line(each), _LINE_CHARACTERS)
            for each in (line.title, line.text)
        )
        urls = {label: link(words) for label, words in line.links.items()}
        plain = [title, text.upper() if line.is_heading else text, *map(": ".join, urls.items())]
        texts.append("\n".join(filter(None, plain)))
        anchors = (f'<a href="{escape(url)}">{label}</a>' for label, url in urls.items())
        marked_up = (f"<b>{escape(title)}</b><br>" if title else "") + " &nbsp; ".join(
            filter(None, [escape(text), *anchors])
        )
        blocks.append(
            f"<h3>{marked_up}</h3>" if line.is_heading else f'<p dir="auto">{marked_up}</p>'
        )
    message_id = answer_message_id(key, response.about)
    return own_mail(
        message_id, response.subject, "\n\n".join(texts), _PAGE.format("\n".join(blocks)), context
    )


def own_mail(message_id: str, subject: str, text: str, html: str, context: Context) -> PlaceMail:
    owner, mail = context.config.owner, EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    mail["From"] = f"draftd <{OWN_SENDER}>"
    mail["To"] = mail["Reply-To"] = owner.addresses[0]  # so that a reply to it is a note
    mail["Subject"] = shortened(one_line(subject), _SUBJECT_CHARACTERS).replace("=?", "= ?")
    mail["Date"] = format_datetime(context.now().astimezone(owner.timezone))
    mail["Message-ID"] = message_id
    mail["Auto-Submitted"] = "auto-generated"  # so that no holiday notice answers it (RFC 3834)
    mail.set_content(text)
    mail.add_alternative(html, subtype="html")
    return PlaceMail(message_id, mail.as_bytes())


def note_linker(context: Context) -> Callable[[str], str]:
    """Return a function that makes a link which opens a note, with its proof (RFC 6068)."""
    owner = quote(context.config.owner.addresses[0], safe="@")
    token = context.store.status.get().note_token

    def link(words: str) -> str:
        body = quote(f"draftd {safe_in_a_link(words)}\r\n\r\n{token}", safe="")
        return f"mailto:{owner}?subject=draftd&body={body}"

    return link
