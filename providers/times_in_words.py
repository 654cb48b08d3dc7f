"""Words a time in any language, and finds the days and times that a sentence names."""

import re
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_CLOCK = r"\b\d\d?(?:[:h]\d\d\b| ?(?:[ap]\.?m\b|Uhr\b|uur\b|o.clock\b)|時|点)"


def in_words(moment: datetime, language: str) -> str:
    """Return a time with its zone, such as "Tuesday 12 January, 14:00 CET"."""
    from babel.dates import format_date, format_skeleton, format_time

    is_american = str(moment.tzinfo).startswith(("America/", "US/"))
    locale = _locale(language, "US" if is_american else "GB")
    weekday, day = (
        format_date(moment, "EEEE", locale),
        format_skeleton("MMMMd", moment.date(), locale=locale),
    )
    zone = name if (name := moment.tzname() or "").isalpha() else f"UTC{name}"
    return " ".join(
        f"{weekday}, {day}, {format_time(moment, 'short', moment.tzinfo, locale)} {zone}".split()
    )


def times_named(text: str, language: str) -> set[str]:
    """Return the times of day, the weekdays and the dates in a text, in lower case."""
    locale = _locale(language, "GB")
    weekdays, months = (
        "|".join(map(re.escape, names["format"]["wide"].values()))
        for names in (locale.days, locale.months)
    )
    date = rf"\b\d\d?\w{{0,2}}\.? (?:{months})\b|\b(?:{months}) \d\d?(?!\d)"
    weekday = rf"(?<![a-z])(?:{weekdays})(?![a-z])"
    found = re.findall(f"{_CLOCK}|{date}|{weekday}", text, re.IGNORECASE)
    return {each.lower() for each in found}


def _locale(language: str, english_territory: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    with suppress(ValueError, UnknownLocaleError):
        if language != "en" and language.isalpha():
            return Locale(language)
    return Locale("en", english_territory)
