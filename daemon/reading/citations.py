"""Finds the lines with which a mail app introduces an earlier mail.

There are two kinds: an attribution ("On Monday, Ann wrote:") and a block of printed headers.
Each is known by its words in the common languages, and by its shape in any other.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from draftd.daemon.reading import phrases

_MAX_ATTRIBUTION_LINES = 3
_MAX_ATTRIBUTION_CHARS = 300
_MAX_WRAPPED_LINES = 4  # of one printed header

_LABELS = "|".join(f"(?P<{kind}>{words})" for kind, words in phrases.LABELS.items())
_FIELD = re.compile(rf"\s*+\*?(?:{_LABELS})\*? ?[:：]\*?(?P<value>.*)")
_ANY_FIELD = re.compile(
    r"\s*+\*?(?P<label>[^\s\d:：@>][^\d:：@<>]{0,24})[:：](?!//)\*?(?P<value>.*)"
)
_MAX_FIELDS = 8
_BEFORE_LABEL = re.compile(rf"(?:{'|'.join(phrases.LABELS.values())}) ?:")
_RUN_TOGETHER = re.compile(rf"\s*+-{{3,}}+[^-]++-{{3,}}+ {phrases.LABELS['sender']} ?:")
_RULE = re.compile(r"\s*+(?:[-_=]{4,}+|-{2,}+[^-].{0,80}-{2,}+)\s*+")
_YEAR = re.compile(r"(?<!\d)(?:(?:19|20)\d\d|\d\d?[./]\d\d?[./]\d\d)(?!\d)")
_TIME = re.compile(r"\d[:.h]\d\d(?![./]?\d)|\d:\d\d")
_NUMBER = re.compile(r"\d")
_SENTENCE_END = re.compile(r"(?:[?!]|\w{2}\.)$")
_PERSONAL = re.compile(r"(?<!\S)(?:I|my|we|you|your)\s")
_NAME_WROTE = re.compile(r"(?:[A-Z]\S* ){1,4}wrote:")


@dataclass(frozen=True)
class QuoteHeader:
    start: int
    end: int
    """The number of the first line after the citation."""
    fields: dict[str, str] = field(default_factory=dict)
    """The earlier mail's headers, by the keys of `phrases.LABELS`."""
    is_attribution: bool = False
    says_forwarded: bool = False
    is_certain: bool = True
    """Whether an app surely wrote it. Otherwise only a marked quote below confirms it."""


def lines_of(text: str) -> list[str]:
    """Split a text into lines, and restore the breaks that Yahoo omits in a forward's headers."""
    lines = []
    for line in text.split("\n"):
        glued = _RUN_TOGETHER.match(line)
        lines += _BEFORE_LABEL.sub(r"\n\g<0>", line).split("\n") if glued else [line]
    return lines


def citation_at(lines: list[str], start: int) -> QuoteHeader | None:
    if not lines[start].strip():
        return None
    return _titled_block(lines, start) or _header_block(lines, start) or _attribution(lines, start)


def next_filled(lines: list[str], start: int) -> int:
    """Return the number of the next line that is not blank, or `len(lines)` if there is none."""
    return next((n for n in range(start, len(lines)) if lines[n].strip()), len(lines))


def _titled_block(lines: list[str], start: int) -> QuoteHeader | None:
    """Read the headers under a rule or a title, such as "Begin forwarded message:"."""
    title = lines[start].strip()
    ruled = bool(_RULE.fullmatch(title))
    if not ruled and not title.endswith(":") and not title.startswith("--"):
        return None
    forwarded = bool(phrases.FORWARDED.search(title))
    if not ruled and not forwarded:
        return None
    fields, end = _headers(lines, next_filled(lines, start + 1))
    named = ruled and (forwarded or phrases.ORIGINAL_MESSAGE.search(title))
    if "sender" in fields and (named or forwarded or _are_headers(fields)):
        return QuoteHeader(start, end, fields, says_forwarded=forwarded)
    return QuoteHeader(start, start + 1, says_forwarded=forwarded) if named else None


def _header_block(lines: list[str], start: int) -> QuoteHeader | None:
    fields, end = _headers(lines, start)
    if not _are_headers(fields):
        return None
    # Customers paste headers too. Those follow a colon or more headers, or lack a date.
    above = "".join(lines[max(start - 2, 0) : start]).strip()
    dated = "date" in fields or "sent" in fields
    pasted = above.endswith((":", " this")) or not dated or _FIELD.match(above)
    return QuoteHeader(start, end, fields, is_certain=not pasted)


def _are_headers(fields: dict[str, str]) -> bool:
    """Tell a mail's headers from a period or a journey, which has a From, a To and a Date too."""
    is_mail = "subject" in fields or "sent" in fields or "@" in fields.get("sender", "")
    return "sender" in fields and len(fields) >= 3 and is_mail


def _headers(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """Return the printed headers from here on, and the number of the line after them."""
    fields, end = _fields_by_label(lines, start)
    if by_shape := _fields_by_shape(lines, start):
        guessed, guessed_end = by_shape
        end = max(end, guessed_end)
        if not _are_headers(fields):
            fields = guessed | fields
    return fields, end


def _fields_by_shape(lines: list[str], start: int) -> tuple[dict[str, str], int] | None:
    """Read headers in any language: `label: value` lines with a date and the sender's address.

    Every mail app prints the sender before the recipients, and Thunderbird the subject and the
    date before both. A sender without an address looks like that subject, so it is `leading`.
    """
    before = _ANY_FIELD.fullmatch(lines[start - 1]) if start else None
    if before and before["value"].strip():
        return None
    block = takewhile(bool, map(_ANY_FIELD.fullmatch, lines[start : start + _MAX_FIELDS]))
    values = [found["value"].strip() for found in block if found]
    named = [each for each in values if "@" in each]
    dated = next((each for each in values if _YEAR.search(each) and _TIME.search(each)), None)
    if len(values) < 3 or not named or dated is None or dated in named:
        return None
    # A form has an address and a time too, but no recipient.
    if len(named) < 2 and not _RULE.fullmatch(_last_filled(lines, start)):
        return None
    fields = {"sender": named[0], "date": dated, "to": ""}
    if len(others := [each for each in values if each != dated and each not in named]) == 1:
        fields["subject"] = others[0]
    if values[0] != named[0]:
        fields["leading"] = values[0]
    return fields, start + len(values)


def _last_filled(lines: list[str], end: int) -> str:
    return next(filter(str.strip, reversed(lines[max(end - 3, 0) : end])), "")


def _fields_by_label(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """Read the headers whose labels are known."""
    fields: dict[str, str] = {}
    kind, end = "", start
    for number in range(start, min(len(lines), start + len(phrases.LABELS) * _MAX_WRAPPED_LINES)):
        line = lines[number].strip()
        if found := _FIELD.match(line):
            kind = next(name for name in phrases.LABELS if found[name])
            if kind in fields and kind != "other":
                break
            fields[kind], end = found["value"].strip(), number + 1
        elif not line or not kind or number - end >= _MAX_WRAPPED_LINES:
            break
        elif number == end and kind != "subject" and _continues(fields[kind], line):
            fields[kind], end = f"{fields[kind]} {line}", number + 1
    return fields, end


def _continues(value: str, line: str) -> bool:
    is_open = not value or value.endswith((",", ";", "<"))
    return "@" in line and (is_open or line.endswith((">", "]", ",", ";")))


def _attribution(lines: list[str], start: int) -> QuoteHeader | None:
    text = ""
    for end, line in enumerate(lines[start : start + _MAX_ATTRIBUTION_LINES], start + 1):
        line = line.strip()
        if not line or line.startswith(">") or (text and not _wraps(text, line)):
            break
        text = f"{text} {line}".strip("- ")
        if len(text) > _MAX_ATTRIBUTION_CHARS or _PERSONAL.search(text):
            break
        if _is_attribution(text):
            certain = _has_exact_date(text)
            return QuoteHeader(
                start, end, {"sender": text}, is_attribution=True, is_certain=certain
            )
    return None


def _wraps(text: str, line: str) -> bool:
    """Tell whether a line continues an attribution, and is not one below the writer's words."""
    opened = phrases.OPENS_ATTRIBUTION.match(text) and _NUMBER.search(text)
    starts_anew = phrases.OPENS_ATTRIBUTION.match(line) and _YEAR.search(line)
    return bool(opened and not starts_anew and not _SENTENCE_END.search(text))


def _is_attribution(text: str) -> bool:
    if not text.endswith((":", "：", " wrote")):
        return False
    if phrases.WROTE.search(text):
        return "@" in text or bool(_YEAR.search(text) or _NAME_WROTE.fullmatch(text))
    is_exact = text.endswith(">:") or _TIME.search(text)
    return "@" in text and bool(is_exact and _YEAR.search(text))


def _has_exact_date(text: str) -> bool:
    """Tell whether an attribution is more exact than a person would bother to be."""
    if phrases.WROTE.search(text):
        return bool(_YEAR.search(text) and ("@" in text or _TIME.search(text)))
    return text[0].isdigit() and bool(_TIME.search(text))
