"""Finds the prices and percentages in a text, in any language."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib.resources import files

from draftd.providers.grammar.numbers import NUMBER, plain, value_of

PER_CENT = frozenset({"%"})

_LETTER = r"[a-zA-ZÀ-ɏЀ-ӿ]"  # Chinese and Japanese put no space between a unit and the next word
_CENTS = r"cents?|pence|ct|¢"
_RANGE = re.compile(r" ?(?:[-–~]|to|and|bis|à|a) ?")
_NO_CENTS = re.compile(r"(?<=\d)[.,][-–]")  # "19,- €"


@dataclass(frozen=True)
class Price:
    value: str
    units: frozenset[str]
    """The currencies that it may be in, or "%". Cents name none."""
    span: tuple[int, int] = (0, 0)
    """The start and end of its number in the text."""
    written: str = ""
    """Its number and its unit, as the text has them."""

    @property
    def is_money(self) -> bool:
        return self.units != PER_CENT

    def may_share_unit(self, other: "Price") -> bool:
        """Tell whether the two can be in one unit."""
        is_open = not self.units or not other.units
        return self.is_money == other.is_money and (is_open or bool(self.units & other.units))


def prices_in(text: str) -> list[Price]:
    """Return each number beside a currency or a per cent sign, or in a range with one."""
    text = _NO_CENTS.sub("  ", text)
    found: list[Price] = []
    waiting: re.Match[str] | None = None
    for number in NUMBER.finditer(text):
        if unit := _unit_beside(number, text):
            if waiting and _RANGE.fullmatch(text, waiting.end(), number.start()):
                found.append(_price(waiting, unit))
            found.append(_price(number, unit))
        waiting = None if unit else number
    return found


def labelled_prices(text: str) -> Iterator[Price]:
    """Yield the bare numbers of a text that names its unit apart, as in "Price in EUR: 29"."""
    apart = (
        found[0]
        for found in _unit_patterns().anywhere.finditer(text)
        if not re.search(r"\d ?$", text[max(0, found.start() - 2) : found.start()])
        and not re.match(r" ?\d", text[found.end() : found.end() + 2])
    )
    for unit in set(apart):
        for number in NUMBER.finditer(text):
            counts_something = re.match(rf" ?(?!per |a ){_LETTER}", text[number.end() :][:6])
            if not counts_something and not _unit_beside(number, text):
                yield _price(number, unit)


def _unit_beside(number: re.Match[str], text: str) -> str | None:
    patterns = _unit_patterns()
    after = patterns.after.match(text, number.end())
    before = patterns.before.search(text, max(0, number.start() - 8), number.start())
    # In "5 EUR 2 seats" the currency is the first number's, and in "2 $5 seats" the second's.
    if after and text[after.end() : after.end() + 1].isdigit() and after[0] != after[1]:
        after = None
    if before and before[0] != before[1] and text[: before.start()][-2:].strip()[-1:].isdigit():
        before = None
    is_glued = before and before[0] == before[1]
    found = before if is_glued or not after else after
    return found[1] if found else None


def _price(number: re.Match[str], unit: str) -> Price:
    known = (codes for words, codes in _currencies().items() if re.fullmatch(words, unit.lower()))
    is_cents = re.fullmatch(_CENTS, unit.lower())
    value = plain(value_of(number), Decimal("0.01") if is_cents else 1)
    units = frozenset(() if is_cents else next(known, unit).split())
    return Price(value, units, number.span(), f"{number[0]} {unit}")


@dataclass(frozen=True)
class _UnitPatterns:
    after: re.Pattern[str]
    before: re.Pattern[str]
    anywhere: re.Pattern[str]


@cache
def _unit_patterns() -> _UnitPatterns:
    codes = "|".join({code for each in _currencies().values() for code in each.split()})
    characters = map(chr, range(0x10000))
    signs = re.escape("".join(each for each in characters if unicodedata.category(each) == "Sc"))
    unit = rf"((?i:{'|'.join(_currencies())}|{_CENTS})|{codes}|[{signs}])"
    starts, ends = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))", rf"(?:(?!{_LETTER})|(?<!{_LETTER}))"
    # Only a sign or a short code can come first: "pounds 5" is no price.
    leading = (
        rf"((?i:(?:us|ca?|au?|r)\$|rs\.?|rp|kr\.?|fr\.|eur|usd|gbp|chf)|(?!%)(?:{codes})|[{signs}])"
    )
    return _UnitPatterns(
        after=re.compile(rf"\s{{0,3}}{unit}{ends}"),
        before=re.compile(rf"{starts}{leading} ?$"),
        anywhere=re.compile(rf"{starts}{unit}{ends}"),
    )


@cache
def _currencies() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "currencies.toml").read_text("utf-8"))
