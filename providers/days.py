"""Spans of time, and a day to come as people name it: "Monday", "in 3 days", "15 Jan"."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_LEAD_IN = re.compile(r"^(?:(?:until|till|to|for|on|by|in|this|coming) )+")
_SPAN = re.compile(r"(?P<count>\d{1,3}|an?|one|two|next) ?(?P<unit>d|days?|w|weeks?|months?)")
_DAYS_IN = {"d": 1, "w": 7, "m": 30}
_AMBIGUOUS = re.compile(r"\d{1,2}(?:[/-]\d{1,2}(?:[/-]\d+)?)?")
_MAX_CHARACTERS = 40


class Span(NamedTuple):
    start: datetime
    end: datetime

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def day_meant(words: str, today: date) -> date | None:
    """Return the day, which is today at the earliest, or None if the words name none for sure."""
    from dateutil import parser  # the resident process needs only `Span`

    words = _LEAD_IN.sub("", words.lower().strip(" .!"))
    if words in ("today", "tonight", "tomorrow"):
        return today + timedelta(days=words == "tomorrow")
    if words == "next week":
        words = "monday"
    if span := _SPAN.fullmatch(words):
        count = int(span["count"]) if span["count"].isdecimal() else 1 + (span["count"] == "two")
        return today + timedelta(days=count * _DAYS_IN[span["unit"][0]])
    if len(words) > _MAX_CHARACTERS or _AMBIGUOUS.fullmatch(words):
        return None
    # The parser takes a weekday from its default on, and fills in that default's year.
    tomorrow = datetime.combine(today + timedelta(days=1), time())
    with suppress(ValueError, ArithmeticError):
        text = words.removeprefix("next ")
        day = parser.parse(text, default=tomorrow, dayfirst="." in text, ignoretz=True).date()
        if day < today and not re.search(r"\d{4}", text):
            day = day.replace(year=day.year + 1)
        return day if day >= today else None
    return None
