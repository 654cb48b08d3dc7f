"""Gives each number, time and date one spelling, however it was written."""

import calendar
import re
from decimal import Decimal

from text_to_num import alpha2digit

NUMBER = re.compile(
    r"(?P<digits>\d+(?:[.,:/'’]\d+| \d{3}(?!\d))*|(?<![\w.,])\.\d+)"
    r"(?: ?(?P<scale>(?-i:[kKM])|mn|mio\.?|bn|million(?:en|s)?)(?!\w)| (?P<times>1(?:000)+)\b)?",
    re.IGNORECASE,
)

_SPELLED = {"en", "de", "fr", "es", "it", "nl", "pt", "da"}
_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_HYPHENATED = re.compile(r"(?<![^\W\d])[^\W\d]++(?:-[^\W\d]++)+")
_GROUPED = re.compile(
    r"([1-9]\d{0,2}(?P<by>[.,'’ ])\d{3}(?:(?P=by)\d{3})*)(?:(?!(?P=by))[.,](\d+))?"
)
_CLOCK = re.compile(
    r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?:(?P<half>[ap])\.?m\b\.?|uhr\b)"
    r"|\b(?P<short>\d)(?=:\d\d\b)|\b(?P<noon>noon|midday)\b",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"\b(?P<y>\d{4})-(?P<m>0[1-9]|1[0-2])-(?P<d>\d\d)\b"
    r"|\b(?P<day>\d\d?)\.(?P<month>0?[1-9]|1[0-2])\.(?P<year>\d{4})\b"
)


def in_digits(text: str, language: str) -> str:
    """Write number words as figures, times as 17:30 and dates as 31 January 2027."""
    if language in _SPELLED:
        text = _HYPHENATED.sub(lambda m: _compound(m[0], language), text)
        text = alpha2digit(text, language, 2)  # "one" by itself is mostly no number
    text = re.sub(r"\b(\d\d?)(?= bis [\d:.]+ Uhr)(?<![:.]\d\d)", r"\1 Uhr", text)
    return _DATE.sub(_date, _CLOCK.sub(_time, text))


def value_of(number: re.Match[str]) -> str:
    """Return "1000.5" for 1,000.5 and 1.000,5. A version or a time stays as it is."""
    digits = number["digits"]
    if grouped := _GROUPED.fullmatch(digits):
        digits = ".".join(filter(None, [re.sub(r"\D", "", grouped[1]), grouped[3]]))
    digits = re.sub(r"^(?=\.)", "0", digits.replace(",", "."))
    scale = int(number["times"] or _SCALES.get((number["scale"] or " ")[0].lower(), 1))
    return plain(digits, scale) if scale > 1 else digits


def plain(value: str, times: Decimal | int = 1) -> str:
    """Multiply a decimal number, and drop its trailing zeros. Other values stay as they are."""
    is_decimal = re.fullmatch(r"\d{1,20}(?:\.\d{1,6})?", value)
    return f"{(Decimal(value) * times).normalize():f}" if is_decimal else value


def _compound(word: str, language: str) -> str:
    """Convert a hyphenated number word, such as "six-digit", which the library leaves alone."""
    apart: str = alpha2digit(word.replace("-", " "), language, 2)
    return apart if re.match(r"\d+\b", apart) else word


def _time(found: re.Match[str]) -> str:
    if found["noon"] or found["short"]:
        return "12:00" if found["noon"] else f"0{found['short']}"
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    return f"{hour:02}:{found['minute'] or '00'}"


def _date(found: re.Match[str]) -> str:
    month = calendar.month_name[int(found["m"] or found["month"])]
    return f"{int(found['d'] or found['day'])} {month} {found['y'] or found['year']}"
