"""What the words of a note ask for."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from draftd.daemon.config.schema import Owner
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.pipeline.signature import is_a_closing, signature_lines
from draftd.daemon.reading.types import OwnerNote

_KEEPING = re.compile(r"[:,]? ?(?P<verb>remember|retract) ?[:：] ?(?P<words>.*)", re.IGNORECASE)
_CONFIRMING = re.compile(r"confirm (?P<receipt>\d{1,12})\b.*", re.IGNORECASE)
# "Remember to offer 20% off" may be meant for one customer, and must not reach all.
_HALF_KEEPING = re.compile(
    r",? ?(?:remember|retract)\b|re\w+ ?:|: ?(?:remember|retract)\b(?! to\b)", re.I
)


class Verb(Enum):
    DRAFT = auto()
    REMEMBER = auto()
    RETRACT = auto()
    CONFIRM = auto()
    """Confirm another note. The words are the id of that note's receipt."""


@dataclass(frozen=True)
class Order:
    verb: Verb
    words: str
    refusal: str | None = None


def order_in(note: OwnerNote, owner: Owner) -> Order | None:
    """Return what a note asks for, or None for a mail to others that merely begins so."""
    signed = signature_lines(owner)
    typed = " ".join(
        [
            *note.lines[:1],
            *takewhile(lambda line: line not in signed and not is_a_closing(line), note.lines[1:]),
        ]
    )
    typed = typed.strip()
    if keeping := _KEEPING.fullmatch(typed):
        verb, words = Verb[keeping["verb"].upper()], keeping["words"]
    elif confirming := _CONFIRMING.fullmatch(typed):
        verb, words = Verb.CONFIRM, confirming["receipt"]
    else:
        verb, words = Verb.DRAFT, typed.lstrip(":：,.!–— ").removeprefix("- ")
    if not note.is_to_self and words and not keeping and not typed.startswith(":"):
        return None
    refusals = {
        "it was not addressed to you alone, so others have read it": not note.is_to_self,
        "it came from outside, and not from your mail app": note.came_from_outside,
        f"it has more than {MAX_NOTE_CHARS:,} characters": len(words) > MAX_NOTE_CHARS,
        "nothing follows the colon": keeping and not words,
        'write "draftd remember: …" or "draftd retract: …", with the colon': (
            not keeping and _HALF_KEEPING.match(typed)
        ),
    }
    return Order(verb, words, next((why for why, applies in refusals.items() if applies), None))
