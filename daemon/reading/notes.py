"""Finds what the owner has typed for draftd, in a mail to their own address."""

import re
from itertools import takewhile

from draftd.daemon.reading import headers
from draftd.daemon.reading.citations import citation_at, lines_of
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.own_mail import answers_own_mail
from draftd.daemon.reading.quotes import without_signature
from draftd.daemon.reading.types import OwnerNote
from draftd.printable import one_line

_OPENS = re.compile(r"\s*draftd(?![\w'’-]|[.@/]\w)", re.IGNORECASE)
_AUTOCORRECTED = re.compile(r"\s*drafted(?=[\s.!]*$| ?(?:remember|retract)? ?:)", re.IGNORECASE)
_NOTE_END = re.compile(r"\s*(?:>|[-_=]{2,})")
# Most servers add these to mail from the internet. Gmail may file such a mail as sent.
_CAME_FROM_OUTSIDE = ("authentication-results", "received-spf")
_MAX_LINES = 100
# Roundcube decodes a mailto link twice, so "&" would end a note there and "+" become a space.
_STAND_INS = {"&": "\N{SMALL AMPERSAND}", "+": "\N{SMALL PLUS SIGN}", "%": "\N{SMALL PERCENT SIGN}"}
_LOST_IN_A_LINK = re.compile(r"[&+]|%(?=[0-9A-Fa-f]{2})")
_AS_MEANT = str.maketrans({stand_in: sign for sign, stand_in in _STAND_INS.items()})


def note_in(message: Part, text: str, company: Company) -> OwnerNote | None:
    """Return the note in a mail's first line or subject, or in a reply to the report.

    Only the first paragraph counts, so that no mail below passes for it.
    """
    senders = headers.senders(message)
    if not senders or not all(map(company.is_owner, senders)):
        return None
    # A form may send as the owner, with a stranger's words.
    if any(map(company.is_relay, senders)) or not _are_the_owner(message, company, "reply-to"):
        return None
    is_to_self = _are_the_owner(message, company, "to", "cc", "bcc")
    answers_draftd = is_to_self and answers_own_mail(headers.references(message))
    lines = lines_of(text.lstrip())
    # Only below draftd's own mail, since a customer's could be made to look as if it had ended.
    lines = ((answers_draftd and _below_the_quote(lines)) or lines)[:_MAX_LINES]
    first = _after_the_name(lines[0], is_to_self=is_to_self)
    in_subject = _OPENS.match(subject := headers.subject(message)) if is_to_self else None
    if first is None and in_subject:
        first = subject[in_subject.end() :]
        # The body goes on from a subject that says nothing by itself.
        lines = ["", *lines] if not first.strip(" .!") or first.rstrip().endswith(":") else [""]
    elif first is None and answers_draftd:
        first, lines = "", ["", *lines]
    elif first is None:
        return None
    elif not first.strip(" .!"):
        lines = lines[:1]

    def is_note_line(number: int) -> bool:
        line = lines[number]
        return bool(line.strip()) and not _NOTE_END.match(line) and not citation_at(lines, number)

    more = takewhile(is_note_line, range(1, len(lines)))
    typed = without_signature([first, *(lines[number] for number in more)])
    came_from_outside = any(name in message for name in _CAME_FROM_OUTSIDE)
    meant = tuple(one_line(line).translate(_AS_MEANT) for line in typed)
    return OwnerNote(meant, is_to_self, came_from_outside, text)


def safe_in_a_link(words: str) -> str:
    """Swap the signs that a mail app may lose from a link for ones that `note_in` swaps back."""
    return _LOST_IN_A_LINK.sub(lambda sign: _STAND_INS[sign[0]], words)


def _below_the_quote(lines: list[str]) -> list[str]:
    """Return the lines from the owner's first words on, if a reply opens with its quote."""
    quoted = {number for number, line in enumerate(lines) if line.startswith(">")}
    if not quoted or not _only_introduces_a_quote(lines[: min(quoted)]):
        return []
    last = max(quoted)
    for number in range(min(quoted), len(lines)):
        # Some apps wrap a quoted line, and leave the rest of it unmarked.
        is_set_off = number > last or not lines[number - 1].strip()
        if number not in quoted and lines[number].strip() and is_set_off:
            return [] if _NOTE_END.match(lines[number]) else without_signature(lines[number:])
    return []


def _only_introduces_a_quote(lines: list[str]) -> bool:
    """Tell whether lines say no more than that draftd wrote, in whatever language."""
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) == 1 and "draftd" in filled[0] and filled[0].endswith((":", "：")):
        return True
    citation = citation_at(filled, 0) if filled else None
    return not filled or bool(citation and citation.is_attribution and citation.end == len(filled))


def _after_the_name(line: str, *, is_to_self: bool) -> str | None:
    opening = _OPENS.match(line) or (_AUTOCORRECTED.match(line) if is_to_self else None)
    return line[opening.end() :] if opening else None


def _are_the_owner(message: Part, company: Company, *names: str) -> bool:
    named = (one for name in names for one in headers.named(message, name))
    return all(one and company.is_owner(one.address) for one in named)
