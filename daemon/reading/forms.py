"""Reads the labelled fields of a contact form's mail."""

import re
from dataclasses import dataclass

from draftd.daemon.reading import addresses
from draftd.daemon.reading.addresses import Named
from draftd.daemon.reading.citations import next_filled
from draftd.printable import paragraphs

_LABELS = {
    "email": r"(?:work |contact |business )?e-?mail(?:[ _-]add?resse?)?|from|reply[ -]to|correo",
    "name": r"(?:full |first )?name|nom|nombre|nome|naam",
    "message": r"message(?: body)?|body|comments?|question|[ei]nquiry|description|details"
    r"|(?:how|what) [\w ]{0,20}help[\w ]{0,20}\??|nachricht|mensaje|mensagem|messaggio|bericht",
    "other": r"(?:tele)?phone(?: number)?|company|website|last name|subject|consent|date|time",
}
# The value follows a colon, stands in the next cell of a table, or starts on the next line.
_FIELD = re.compile(
    r"[\s*\d.]*+(?:your )?(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items())
    + r")(?: ?[*]+)?+(?: ?:[*]*+|  |$)(?P<value>.*)",
    re.I,
)
_FOOTER = re.compile(
    r"[\s*]*+(?:"
    r"(?:(?:remote|user|sender|visitor|client)(?:'s)? )?ip(?: address)?[*]*+(?: ?:|  |$)"
    r"|(?:user[ -]agent|referr?er|(?:page|source|form) url|submitted(?: at| on| from)?) ?:"
    r"|submitted (?:at|on|from|via) (?:\d|http)|sent (?:from|via) (?:http|.{0,40}\bform\b)"
    r"|this (?:e-?mail|message|form) was (?:sent|submitted) (?:from|via|through|by)\b"
    r"|(?:view|manage) (?:this |the |all |your )?(?:submissions?|entry|entries|responses?)\b"
    r"|powered by\b|mark as spam\b|unsubscribe ?[:<]|admin(?: link)?: ?http"
    r"|.*\bhttps?://[^/\s]{1,100}+/(?:wp-)?admin\b)",
    re.I,
)
_ANY_FIELD = re.compile(r"[\s*]*+[^\s:：][^:：]{0,40}(?:[:：](?!//)|  )|[-_=]{2}|[\w.-]++=")
_RULE = re.compile(r"[-_=\s]*+")
_PERSONAL = re.compile(r"\?$|\b(?:I|[Mm]y)\s")


@dataclass(frozen=True)
class Form:
    senders: Named | None
    """The people whom its email fields name, or None if it has no such field."""
    name: str
    message: str
    """The visitor's message, which is empty unless a message field is evident."""
    is_bounded: bool
    """Whether the message's end is clear, so that no hidden field or footer can be part of it."""


@dataclass(frozen=True)
class _Field:
    kind: str
    value: str
    lines: range


def form(text: str) -> Form:
    lines = text.split("\n")
    fields = [field for number in range(len(lines)) if (field := _field_at(lines, number))]
    message = next((field for field in fields if field.kind == "message"), None)
    # The customer can type a label too, so the fields above the message outrank any below it.
    above = fields[: fields.index(message)] if message else fields
    emails = _values(above, "email") or _values(fields, "email")
    senders = (one for value in emails for one in addresses.in_field(value))
    words, is_closed = _message(lines, fields, message) if message else ("", False)
    has_a_field = any(map(_ANY_FIELD.match, words.split("\n")))
    ends_in_prose = words.endswith((".", "?", "!", "。", "？"))  # which a field's value seldom does
    return Form(
        senders=addresses.distinct(senders) if emails else None,
        name=next(iter(_values(fields, "name")), ""),
        message=words,
        is_bounded=bool(words)
        and not has_a_field
        and ("\n" not in words or (is_closed and ends_in_prose)),
    )


def without_footer(text: str) -> str:
    return paragraphs([line for line in text.split("\n") if not _FOOTER.match(line)])


def _field_at(lines: list[str], number: int) -> _Field | None:
    found = _FIELD.match(lines[number])
    if not found:
        return None
    kind = next(kind for kind in _LABELS if found[kind])
    below = next_filled(lines, number + 1)
    if found["value"].strip() or below == len(lines) or _FIELD.match(lines[below]):
        return _Field(kind, found["value"].strip(), range(number, number + 1))
    return _Field(kind, lines[below].strip(), range(number, below + 1))


def _values(fields: list[_Field], kind: str) -> list[str]:
    return [field.value for field in fields if field.kind == kind]


def _message(lines: list[str], fields: list[_Field], message: _Field) -> tuple[str, bool]:
    """Return the message down to the closing fields and the footer, and whether any follow it.

    A field with an unknown label stays in it, since the visitor may have typed that line.
    """
    if any(_PERSONAL.search(line) for line in lines[: fields[0].lines.start]):
        return "", False  # a person's own mail, which happens to hold a label
    start = message.lines.stop
    numbers = range(start, len(lines))
    footer = {number for number in numbers if _FOOTER.match(lines[number])}
    last_personal = max((n for n in numbers if _PERSONAL.search(lines[n])), default=0)
    end = min((number for number in footer if number > last_personal), default=len(lines))
    closing = {n for field in fields if field.kind != "message" for n in field.lines}
    while end > start and (end - 1 in closing or _RULE.fullmatch(lines[end - 1])):
        end -= 1
    # A form may ask for the question in a field of its own, such as its subject.
    asked = [line for line in lines[: message.lines.start] if line.endswith("?") and ":" in line]
    own = (lines[number] for number in range(start, end) if number not in footer)
    return paragraphs([*asked, message.value, *own]), end < len(lines)
