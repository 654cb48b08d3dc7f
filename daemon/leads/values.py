"""A lead's fields as people type them. What cannot be read for sure is an error, never a guess."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser

from draftd.daemon.reading import addresses
from draftd.errors import DraftdError
from draftd.printable import one_line, printable
from draftd.state.leads import Note

MAX_LINE_CHARACTERS = 200
MAX_NOTE_CHARACTERS = 20_000
_NOTHING = re.compile(r"|[-–—?]+|n/?a|#n/a|none|null|nan|never|tbd|unknown", re.IGNORECASE)
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)\b")
_NOTE = re.compile(
    r"(?:(?P<day>\d{4}-\d\d-\d\d) ?)?(?P<theirs>\(their words\))?(?<=\S): (?P<text>.+)"
)
_SPREADSHEETS_EPOCH = date(1899, 12, 30)
_YEARS = range(1990, 2100)


def as_line(text: str) -> str:
    if len(line := one_line(text)) > MAX_LINE_CHARACTERS:
        raise DraftdError(
            f'"{line[:30]}…" is over {MAX_LINE_CHARACTERS} characters', remedy="shorten it"
        )
    return line


def as_email(text: str) -> str | None:
    if _NOTHING.fullmatch(typed := _plain(text)):
        return None
    match addresses.in_text(typed):
        case [party] if party:
            return party.address
    raise DraftdError(
        f'"{typed[:60]}" is not one email address', remedy="correct it, or leave it empty"
    )


def as_day(text: str, today: date | None = None, *, day_first: bool | None = None) -> date | None:
    """Read a date. Only with `today` may it be "today" or "tomorrow", which in a file is not."""
    if _NOTHING.fullmatch(typed := _plain(text)):
        return None
    if today and typed.lower() in ("today", "tomorrow"):
        return today + timedelta(days=typed.lower() == "tomorrow")
    with suppress(ValueError, ArithmeticError):
        if (day := _read_day(typed, day_first)).year in _YEARS:
            return day
    raise DraftdError(f'"{typed[:40]}" is not a whole date', remedy="write it as 2027-01-31")


def as_note(text: str, day: date | None, *, is_theirs: bool = False) -> Note:
    if len(text) > MAX_NOTE_CHARACTERS:
        raise DraftdError(f"A note is over {MAX_NOTE_CHARACTERS:,} characters", remedy="split it")
    return Note(one_line(text), day, is_theirs)


def as_notes(text: str) -> tuple[Note, ...]:
    """Read what `notes_as_text` wrote, or anything else: each line is a note."""
    notes = []
    for line in filter(None, map(one_line, printable(text).split("\n"))):
        note = as_note(line, None)
        if (found := _NOTE.fullmatch(line)) is not None:
            with suppress(ValueError):
                day = date.fromisoformat(found["day"]) if found["day"] else None
                note = Note(found["text"], day, bool(found["theirs"]))
        notes.append(note)
    return tuple(notes)


def notes_as_text(notes: Iterable[Note]) -> str:
    labelled = ((f"{n.day or ''} {'(their words)' * n.is_theirs}".strip(), n.text) for n in notes)
    return "\n".join(f"{label}: {text}" if label else text for label, text in labelled)


def _plain(text: str) -> str:
    return one_line(unicodedata.normalize("NFKC", text))


def _read_day(typed: str, day_first: bool | None) -> date:
    if len(typed) > MAX_LINE_CHARACTERS:  # the parser takes quadratic time
        raise ValueError(typed)
    if re.fullmatch(r"\d{5}(?:\.\d+)?", typed):  # a cell that has lost its date format
        return _SPREADSHEETS_EPOCH + timedelta(days=int(typed[:5]))
    if found := _DAY_OR_MONTH_FIRST.match(typed):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        year += 2000 * (year < 100)
        if first == second or max(first, second) > 12:
            day_first = first > 12
        elif day_first is None and found[2] != ".":  # with dots, the day is first everywhere
            raise DraftdError(
                f'"{typed[:40]}" is ambiguous: it could be day or month first',
                remedy="write it as 2027-01-31, or import with --day-first or --month-first",
            )
        return date(year, first, second) if day_first is False else date(year, second, first)
    # The parser fills in what is missing from its default, so two defaults show that up.
    defaults = datetime(2000, 1, 1), datetime(2001, 3, 2)  # noqa: DTZ001
    one, other = (parser.parse(typed, default=each, ignoretz=True).date() for each in defaults)
    if one != other:
        raise ValueError(typed)
    return one
