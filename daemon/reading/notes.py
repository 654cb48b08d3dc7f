"""Finds what the owner has typed for draftd, at the top of a mail to their own address."""

import re
from itertools import takewhile

from draftd.daemon.reading import headers
from draftd.daemon.reading.citations import citation_at, lines_of
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.quotes import without_signature
from draftd.daemon.reading.types import OwnerNote
from draftd.printable import one_line

_OPENS = re.compile(r"\s*draftd(?![\w'’-]|[.@/]\w)", re.IGNORECASE)
_AUTOCORRECTED = re.compile(r"\s*drafted(?=[\s.!]*$| ?(?:remember|retract)? ?:)", re.IGNORECASE)
_NOTE_END = re.compile(r"\s*(?:>|[-_=]{2,})")
# Most servers add these to mail from the internet. Gmail may file such a mail as sent.
_CAME_FROM_OUTSIDE = ("authentication-results", "received-spf")
_MAX_LINES = 100


def note_in(message: Part, text: str, company: Company) -> OwnerNote | None:
    """Return the owner's note: the first paragraph only, so that no mail below passes for it."""
    senders = headers.senders(message)
    if not senders or not all(map(company.is_owner, senders)):
        return None
    lines = lines_of(text.lstrip())[:_MAX_LINES]
    # A form may send as the owner, with a stranger's words.
    if any(map(company.is_relay, senders)) or not _are_the_owner(message, company, "reply-to"):
        return None
    is_to_self = _are_the_owner(message, company, "to", "cc", "bcc")
    opening = _OPENS.match(lines[0]) or (_AUTOCORRECTED.match(lines[0]) if is_to_self else None)
    if not opening:
        return None

    def is_note_line(number: int) -> bool:
        line = lines[number]
        return bool(line.strip()) and not _NOTE_END.match(line) and not citation_at(lines, number)

    first = lines[0][opening.end() :]
    more = takewhile(is_note_line, range(1, len(lines))) if first.strip(" .!") else ()
    typed = without_signature([first, *(lines[number] for number in more)])
    came_from_outside = any(name in message for name in _CAME_FROM_OUTSIDE)
    return OwnerNote(tuple(map(one_line, typed)), is_to_self, came_from_outside, text)


def _are_the_owner(message: Part, company: Company, *names: str) -> bool:
    named = (one for name in names for one in headers.named(message, name))
    return all(one and company.is_owner(one.address) for one in named)
