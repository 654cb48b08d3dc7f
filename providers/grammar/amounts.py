"""Finds each figure in a clause, with its unit and all that limits it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from draftd.providers.grammar.clauses import Clause
from draftd.providers.grammar.numbers import plain
from draftd.providers.grammar.tokens import TextToken
from draftd.providers.text import stems
from draftd.stemmer import stem

_A_PERSON = re.compile(r"user|seat|person|head|member|agent|licen[cs]e")
_ADDED = re.compile(r"more|extra|additional|further|full|whole|free|consecutive|weitere")
# Codes of ISO 4217 that the vocabulary lacks. Others, such as "SMS", are things that are counted.
_CURRENCY_CODE = re.compile(
    r"AED|ARS|BGN|BRL|CLP|CNY|COP|CZK|DKK|HKD|HUF|IDR|ILS|ISK|KRW|MXN|MYR|NGN|NOK|NZD|PHP|PLN|RMB"
    r"|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|VND|ZAR|kr|zł|Kč"
)
_YEAR = re.compile(r"19\d\d|20[0-4]\d")
# A month is no exact number of days, and neither is a business day.
_DURATIONS = {
    "minutes": (1, "minutes"),
    "hours": (60, "minutes"),
    "days": (24 * 60, "minutes"),
    "weeks": (7 * 24 * 60, "minutes"),
    "months": (1, "months"),
    "years": (12, "months"),
}
_NOUN_WORDS = 4
_NO_TOKEN = TextToken("", "", "", 0)


@dataclass(frozen=True, eq=False)
class Amount:
    value: str
    figure: TextToken
    clause: Clause
    unit: str | None = None
    is_money: bool = False
    noun: str | None = None
    """The stem of the thing counted, where that is not a unit."""
    bound: str | None = None
    periods: frozenset[str] = frozenset()
    per: frozenset[str] = frozenset()
    """The things that the amount is charged or allowed for: "user" in "5 EUR per user"."""

    @property
    def is_vague(self) -> bool:
        """Whether the figure may be a mere article, like the "one" in "one click"."""
        return self.figure.kind == "one" and self.unit is None

    @property
    def is_price(self) -> bool:
        """Whether the amount is a sum of money or a percentage."""
        return self.is_money or self.unit == "%"

    @property
    def duration(self) -> tuple[str, str] | None:
        """The length of time in minutes or months, so that 2 years equal 24 months."""
        if self.unit not in _DURATIONS:
            return None
        times, unit = _DURATIONS[self.unit]
        return plain(self.value, times), unit

    def equals(self, other: "Amount") -> bool:
        return self.value == other.value or bool(self.duration and self.duration == other.duration)

    def __str__(self) -> str:
        unit = None if self.unit == "date" else self.unit
        return " ".join(filter(None, [self.bound, self.value, unit, *sorted(self.periods)]))


def amounts_in(clause: Clause) -> list[Amount]:
    tokens = clause.tokens
    found = {at: amount for at in range(len(tokens)) if (amount := _amount(clause, at))}
    places = list(found)
    amounts: list[Amount] = []
    for n, at in enumerate(places):
        before = tokens[places[n - 1] + 1 if n else 0 : at]
        after = tokens[at + 1 : places[n + 1] if n + 1 < len(places) else None]
        periods = frozenset(token.meaning for token in after if token.kind == "period")
        amount = replace(
            found[at],
            bound=_bound(before, after, is_first=n == 0, is_last=at == places[-1]),
            periods=periods or clause.meanings("period"),
            per=frozenset(nouns_after(after, "per")),
        )
        if amounts and (link := next((t for t in before if t.kind == "range"), None)):
            amounts[-1], amount = _share_unit(amounts[-1], amount)
            if link.meaning == "to" or "between" in clause.meanings("order"):
                amounts[-1] = replace(amounts[-1], bound="at least")
                amount = replace(amount, bound="up to")
        amounts.append(amount)
    return amounts


def nouns_after(tokens: Sequence[TextToken], *meanings: str, reach: int = 1) -> Iterator[str]:
    """Yield the nouns after "per" or "each". A seat, a person and the like become "user"."""
    for at, token in enumerate(tokens):
        if token.kind == "per" and token.meaning in meanings:
            following = tokens[at + 1 : at + 1 + _NOUN_WORDS]
            words = [stem(each.text) for each in following if stems(each.text)]
            yield from ("user" if _A_PERSON.match(f"{w}e") else w for w in words[:reach])


def _amount(clause: Clause, at: int) -> Amount | None:
    token = clause.tokens[at]
    *_, earlier, before = (_NO_TOKEN, _NO_TOKEN, *clause.tokens[:at])
    after, later, *_ = (*clause.tokens[at + 1 : at + 3], _NO_TOKEN, _NO_TOKEN)
    if token.kind in ("number", "ordinal") and (month := _month(token, before, after, later)):
        return Amount(f"{month} {int(token.meaning)}", token, clause, "date")
    if token.kind == "one":
        is_a_measure = after.kind == "unit" or (after.kind == "currency" and later.kind != "number")
        is_one = is_a_measure or (token.meaning == "one" and stems(after.text))
        if not is_one or (token.meaning == "a" and later.kind == "word" and later.meaning == "of"):
            return None
    elif token.kind != "number":
        return None
    amount = Amount("1" if token.kind == "one" else token.meaning, token, clause)
    if after.meaning == "cent":
        return replace(amount, value=plain(amount.value, Decimal("0.01")), is_money=True)
    if currency := _currency(token, earlier, before, after):
        return replace(amount, value=plain(amount.value), unit=currency, is_money=True)
    if _YEAR.fullmatch(token.text) and after.kind != "unit" and not _is_counted(before, after):
        return replace(amount, unit="date")
    # "5 more days"
    unit = later if later.kind == "unit" and _ADDED.fullmatch(after.meaning) else after
    if unit.kind == "unit":
        return replace(amount, value=plain(amount.value), unit=unit.meaning)
    return replace(
        amount, noun=stem(after.text) if after.kind == "word" and stems(after.text) else None
    )


def _is_counted(before: TextToken, after: TextToken) -> bool:
    """Tell "2000 requests" from "in 2000"."""
    return (
        after.text.islower()
        and after.text.endswith("s")
        and before.text.lower() != "in"
        and bool(stems(after.text))
    )


def _currency(
    figure: TextToken, earlier: TextToken, before: TextToken, after: TextToken
) -> str | None:
    is_glued = before.end == figure.start
    for token in (before, after) if is_glued else (after, before):
        is_anothers = token is before and not is_glued and earlier.kind == "number"
        if (token.kind == "currency" or _CURRENCY_CODE.fullmatch(token.text)) and not is_anothers:
            return token.meaning if token.kind == "currency" else token.text
        if token is after and after.kind == "unit":
            break
    return None


def _month(day: TextToken, before: TextToken, after: TextToken, later: TextToken) -> str | None:
    if not re.fullmatch(r"0?[1-9]|[12]\d|3[01]", day.meaning):
        return None
    beside = (later if after.meaning in ("of", "de") else after, before)
    return next((token.meaning for token in beside if token.kind == "month"), None)


def _bound(
    before: Sequence[TextToken], after: Sequence[TextToken], *, is_first: bool, is_last: bool
) -> str | None:
    """Return the bound before a figure, or else one that trails it, such as "or more"."""
    trailing = [token for token in after if is_last or token.text.startswith(("+", "or "))]
    leading = [token for token in before if is_first or not token.text.startswith(("+", "or "))]
    return next((t.meaning for t in (*reversed(leading), *trailing) if t.kind == "bound"), None)


def _share_unit(low: Amount, high: Amount) -> tuple[Amount, Amount]:
    """Give both ends of a range the unit that one has: "10 to 20 days", "9 and 19 EUR"."""
    if low.unit is None and high.unit != "date":
        low = replace(low, unit=high.unit, is_money=high.is_money, noun=high.noun)
    if high.unit is None and low.is_money:
        high = replace(high, unit=low.unit, is_money=True)
    return low, high
