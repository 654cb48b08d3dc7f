"""What the words of a note ask for, as far as that is exact. A model reads the rest."""

import re
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum, auto
from itertools import takewhile

from draftd.daemon.config.schema import Owner
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.core.settings import WHEN_RESET
from draftd.daemon.pipeline.signature import is_a_closing, signature_lines
from draftd.daemon.reading.types import OwnerNote
from draftd.providers.days import day_meant


class Verb(StrEnum):
    REDRAFT = auto()
    """Write the draft again. Any words are the instruction for it."""
    DONE = auto()
    SNOOZE = auto()
    """The words are the day, as YYYY-MM-DD."""
    IGNORE = auto()
    """Any words are the address."""
    NOISE = auto()
    URGENT = auto()
    PROSPECT = auto()
    LEAD = auto()
    WON = auto()
    LOST = auto()
    RELEASE = auto()
    UNDO = auto()
    """Any words name an ignored address or a setting."""
    WHY = auto()
    STATUS = auto()
    HELP = auto()
    REMEMBER = auto()
    RETRACT = auto()
    PROPOSALS = auto()
    APPROVE = auto()
    """Any words replace the proposal's own. A number names a mail to draft again."""
    REJECT = auto()
    CONFIRM = auto()
    """Confirm the note whose receipt has the number."""
    FREE_WORDS = auto()
    """Not known until a model has read them."""


@dataclass(frozen=True)
class Order:
    verb: Verb
    words: str = ""
    numbers: tuple[int, ...] = ()
    """The receipts that it names, as in "done #12"."""
    proposals: tuple[int, ...] = ()
    refusal: str | None = None

    def __str__(self) -> str:
        """Return the words of a note that gives this order."""
        if self.verb is Verb.FREE_WORDS:
            return self.words
        colon = ":" if self.verb in (Verb.REMEMBER, Verb.RETRACT) else ""
        numbers = (f"#{number}" for number in self.numbers)
        named = " ".join([self.verb + colon, *map(str, self.proposals), *numbers])
        return f"{named}{':' if self.proposals and self.words else ''} {self.words}".strip()


MAX_NUMBERS = 50
_NUMBER = re.compile(r"#(\d{1,12})\b,?")
_KEEPING = re.compile(r"[:,]? ?(?P<verb>remember|retract) ?[:：] ?(?P<words>.*)", re.IGNORECASE)
_REDRAFT = re.compile(
    r"redraft\b ?(?:#(?P<number>\d{1,12})\b)?[:,.]? ?(?P<words>.*)", re.IGNORECASE
)
_DECIDING = re.compile(
    r"(?P<verb>approve|reject) (?P<ids>(?:\d{1,12}\b,? ?)+)"
    r"(?:#(?P<number>\d{1,12}))?(?:[:：] ?(?P<words>.*)|\.)?",
    re.IGNORECASE,
)
# "Remember to offer 20% off" may be meant for one customer, and must not reach all.
_HALF_KEEPING = re.compile(
    r",? ?(?:remember|retract)\b|(?!redraft)re\w+ ?:|: ?(?:remember|retract)\b(?! to\b)", re.I
)
_SINGLE_WORDS = {*Verb} - {
    Verb.REDRAFT,
    Verb.REMEMBER,
    Verb.RETRACT,
    Verb.APPROVE,
    Verb.REJECT,
    Verb.FREE_WORDS,
}


def order_in(note: OwnerNote, owner: Owner, today: date) -> Order | None:
    """Return what a note asks for, or None for a mail to others that merely begins so."""
    signed = signature_lines(owner)
    more = takewhile(lambda line: line not in signed and not is_a_closing(line), note.lines[1:])
    typed = " ".join([*note.lines[:1], *more]).strip()
    if keeping := _KEEPING.fullmatch(typed):
        order = Order(Verb[keeping["verb"].upper()], keeping["words"])
    else:
        order = _parsed(typed.lstrip(":：,.!–— ").removeprefix("- "), today)
    is_for_draftd = keeping or typed.startswith(":") or order.verb is not Verb.FREE_WORDS
    if not note.is_to_self and not is_for_draftd:
        return None
    refusals = {
        "it was not addressed to you alone, so others have read it": not note.is_to_self,
        "it came from outside, and not from your mail app": note.came_from_outside,
        f"it has more than {MAX_NOTE_CHARS:,} characters": len(order.words) > MAX_NOTE_CHARS,
        f"it names more than {MAX_NUMBERS} mails": len(order.numbers) > MAX_NUMBERS,
        "nothing follows the colon": keeping and not order.words,
        'write "draftd remember: …" or "draftd retract: …", with the colon': (
            not keeping and _HALF_KEEPING.match(typed)
        ),
    }
    return replace(order, refusal=next((why for why, applies in refusals.items() if applies), None))


def _parsed(words: str, today: date) -> Order:
    if not words:
        return Order(Verb.REDRAFT)
    if redraft := _REDRAFT.fullmatch(words):
        number = redraft["number"]
        return Order(Verb.REDRAFT, redraft["words"], (int(number),) if number else ())
    if deciding := _DECIDING.fullmatch(words):
        number, ids = deciding["number"], tuple(map(int, re.findall(r"\d+", deciding["ids"])))
        return Order(
            Verb(deciding["verb"].lower()),
            deciding["words"] or "",
            (int(number),) if number else (),
            ids,
        )
    numbers = tuple(dict.fromkeys(map(int, _NUMBER.findall(words))))
    first, *others = _NUMBER.sub(" ", words).lower().rstrip(".!? ").split() or [""]
    if (word := first.rstrip(":,")) not in _SINGLE_WORDS:
        return Order(Verb.FREE_WORDS, words)
    verb, rest = Verb(word), " ".join(others)
    if verb is Verb.SNOOZE:
        day = day_meant(rest or "tomorrow", today)
        return Order(verb, str(day), numbers) if day else Order(Verb.FREE_WORDS, words)
    if re.fullmatch(r"(?:\d{1,12}\b,? ?)*", rest):
        return Order(verb, "", (*numbers, *map(int, re.findall(r"\d+", rest))))
    is_an_address = re.fullmatch(r"[^\s@]+@[^\s@]+\.[^\s@]+", rest)
    if (verb in (Verb.IGNORE, Verb.UNDO) and is_an_address) or (
        verb is Verb.UNDO and rest in WHEN_RESET
    ):
        return Order(verb, rest)
    return Order(Verb.FREE_WORDS, words)
