"""Turns a verified reply into a MIME draft."""

import html
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from mimetypes import guess_type

from draftd.daemon.config.schema import Owner
from draftd.daemon.core.company_mail import CompanyMail, fingerprint
from draftd.daemon.core.request import Attachment, Audience
from draftd.daemon.pipeline.signature import paragraph, sign_off
from draftd.daemon.verify.verify import VerifiedParagraph, VerifiedReply
from draftd.providers.literals import LINK
from draftd.state.handled import Message

HEADERS = frozenset(
    {"From", "To", "Cc", "Subject", "Date", "Message-ID", "In-Reply-To", "References"}
    | {"MIME-Version", "Content-Type"}
)

# Refolding would turn a long Message-ID into encoded words, and the reply would lose its thread.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")
# A name with a comma or the like can come apart into two recipients when the header is folded.
_PLAIN_NAME = re.compile(r"[\w '’.-]{1,40}")
_QUOTE_STYLE = "margin:0 0 0 .8ex;border-left:1px solid #ccc;padding-left:1ex"
_ENDS_IN_A_LINK = re.compile(f"{LINK.pattern}$", LINK.flags)
_CODE_STYLE = "font-family:monospace;white-space:pre-wrap;background:#8881;padding:1ex"
_MAX_SUBJECT_CHARACTERS = 400
_MAX_REFERENCES = 100


@dataclass(frozen=True)
class Envelope:
    """All of a draft but its verified text and its signature."""

    audience: Audience
    subject: str
    parent: Message | CompanyMail | None
    to_quote: Sequence[Message] = ()
    attachments: Sequence[Attachment] = ()
    in_english: bool = True


@dataclass(frozen=True)
class Rendered:
    raw: bytes
    message_id: str
    subject: str
    text: str
    """The reply and its signature, without the quote."""
    words: int
    """The count without the signature, which may carry a long legal notice."""
    fingerprint: str


def render(reply: VerifiedReply, envelope: Envelope, owner: Owner, now: datetime) -> Rendered:
    person, to_quote = envelope.audience.to, envelope.to_quote
    signed = sign_off(reply.closing, owner, envelope.audience.alias)
    starts = _first_steps(reply.blocks)
    body = "\n\n".join(filter(None, [reply.greeting, *map(_plain, reply.blocks, starts)]))
    text = f"{body}\n\n{signed.text}"
    markup = "".join([paragraph(reply.greeting), *map(_html, reply.blocks, starts), signed.markup])

    author = f"{person.name} <{person.address}>" if person.name else person.address
    wrote = "wrote in our chat" if all(message.is_chat for message in to_quote) else "wrote"
    attribution = f"{author} {wrote}:" if envelope.in_english else f"{author}:"
    quoted = "\n\n".join(message.text for message in to_quote if message.text)
    quoted_plain = "\n".join(f"> {line}".rstrip() for line in quoted.splitlines())
    quoted_markup = (
        f'<blockquote type="cite" style="{_QUOTE_STYLE}">{paragraph(quoted)}</blockquote>'
    )

    draft = _with_headers(envelope, owner.name, now.astimezone(owner.timezone))
    if quoted:
        draft.set_content(f"{text}\n\n{attribution}\n{quoted_plain}\n")
        markup += f'<div class="gmail_quote">{paragraph(attribution)}{quoted_markup}</div>'
    else:
        draft.set_content(f"{text}\n")
    draft.add_alternative(f'<div dir="auto">{markup}</div>', subtype="html")
    for each in envelope.attachments:
        mime_type = guess_type(each.filename)[0] or "application/octet-stream"
        kind, subkind = mime_type.split("/")
        draft.add_attachment(each.content, maintype=kind, subtype=subkind, filename=each.filename)
    raw = draft.as_bytes()
    message_id, subject = draft["Message-ID"], draft["Subject"]
    return Rendered(raw, message_id, subject, text, len(body.split()), fingerprint(raw))


def _with_headers(envelope: Envelope, owner_name: str, now: datetime) -> EmailMessage:
    audience, alias, parent = envelope.audience, envelope.audience.alias, envelope.parent
    draft = EmailMessage(_POLICY)
    name = alias.name if _PLAIN_NAME.fullmatch(alias.name) else owner_name
    draft["From"] = _address(name, alias.address)
    draft["To"] = _address(audience.to.name, audience.to.address)
    if audience.cc:
        draft["Cc"] = [_address("", address) for address in audience.cc]
    # "=?" opens an encoded word, which could decode to a line break and a Bcc.
    draft["Subject"] = envelope.subject[:_MAX_SUBJECT_CHARACTERS].strip().replace("=?", "= ?")
    draft["Date"] = format_datetime(now)
    draft.set_raw("Message-ID", f"<{uuid.uuid4().hex}@{alias.address.rpartition('@')[2]}>")
    if parent and parent.message_id:
        draft.set_raw("In-Reply-To", parent.message_id)
    if parent and (thread := list(filter(None, [*parent.references, parent.message_id]))):
        draft.set_raw("References", "\r\n ".join([thread[0], *thread[1:][1 - _MAX_REFERENCES :]]))
    return draft


def _address(name: str, address: str) -> Address:
    local, _, domain = address.rpartition("@")
    return Address(name if _PLAIN_NAME.fullmatch(name) else "", local, domain)


def _first_steps(blocks: Sequence[VerifiedParagraph]) -> list[int]:
    """Return the number that each block counts from. Steps go on after a command among them."""
    starts, upcoming, before = [], 1, ""
    for block in blocks:
        if block.style != "code" and (before, block.style) != ("code", "steps"):
            upcoming = 1
        starts.append(upcoming)
        upcoming += len(block.lines) if block.style == "steps" else 0
        before = block.style
    return starts


def _plain(block: VerifiedParagraph, start: int) -> str:
    if block.style == "prose":
        # A sentence that ends in a link has no full stop, and would run into the next.
        spaced = (
            each.text + ("\n" if _ENDS_IN_A_LINK.search(each.text) else " ") for each in block.lines
        )
        return "".join(spaced).rstrip()
    marker = {"steps": "{}. ", "bullets": "- ", "code": ""}[block.style]
    return "\n".join(marker.format(n) + line.text for n, line in enumerate(block.lines, start))


def _html(block: VerifiedParagraph, start: int) -> str:
    if block.style == "prose":
        return f"<p>{'<br>'.join(map(_linked, _plain(block, start).splitlines()))}</p>"
    if block.style == "code":
        return f'<pre style="{_CODE_STYLE}">{html.escape(_plain(block, start))}</pre>'
    items = "".join(f"<li>{_linked(line.text)}</li>" for line in block.lines)
    if block.style == "bullets":
        return f"<ul>{items}</ul>"
    return f'<ol start="{start}">{items}</ol>' if start > 1 else f"<ol>{items}</ol>"


def _linked(text: str) -> str:
    """Return a verified sentence as HTML with live links. The customer's words get none."""
    pieces = re.split(f"({LINK.pattern})", text, flags=LINK.flags)
    return "".join(
        f'<a href="{escaped}">{escaped}</a>'
        if piece.startswith(("https://", "http://"))
        else escaped
        for piece, escaped in zip(pieces, map(html.escape, pieces), strict=True)
    )
