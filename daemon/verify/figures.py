"""Checks the figures of a sentence against their sources.

A price or percentage must be the company's own, or be recomputed here from such figures. Any other
figure may also be the customer's, or be marked by the writer as derived.
"""

import ast
import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from draftd.daemon.verify.prices import PER_CENT, Price, labelled_prices, prices_in
from draftd.evidence import Passage, PassageKind
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.grammar.numbers import NUMBER, in_digits, plain, value_of
from draftd.providers.grammar.tokens import language_of
from draftd.providers.literals import LINK, literals_in
from draftd.providers.text import language

_MAX_FORMULA_CHARACTERS = 200
_OPERAND = re.compile(r"[^-+*/()\s](?:[^-+*/()]*[^-+*/()\s])?")
_SIGNS = str.maketrans("×÷−", "*/-")
_RATE = re.compile(r"/ ?[^\W\d]+\b(?! ?\d)")  # "29 EUR/month" divides nothing

# Counts that arithmetic may use without a source: a few of something, the calendar, and per cent.
_EVERYDAY_COUNTS = frozenset(map(str, [*range(13), 24, 30, 52, 60, 100, 365]))
_SHELL_VARIABLE = re.compile(r"\$\d(?![.,]?\d)")


class BadFormula(ValueError):
    """A fault in the writer's arithmetic. Its message completes "The working…"."""


class _Quantity(NamedTuple):
    value: Fraction
    money: int
    """The power of the currency: 1 for a price, and 0 for a count or a ratio."""


class Formula:
    """The writer's working for a price or percentage, such as "29 EUR + 2 * 4 EUR"."""

    def __init__(self, text: str) -> None:
        """Parse arithmetic, which may state its result too. Raise `BadFormula` for other text."""
        if len(text) > _MAX_FORMULA_CHARACTERS:
            raise BadFormula("is too long")
        text = _RATE.sub("", text.translate(_SIGNS).replace(" x ", " * ").replace("100%", "1"))
        expression = max(text.split("="), key=lambda side: len(_OPERAND.findall(side)))
        self._shape = _OPERAND.sub("x", expression).strip()
        self._operands = list(map(_operand, _OPERAND.findall(expression)))
        self.prices = [each for each in self._operands if isinstance(each, Price)]
        self.counts = [each for each in self._operands if isinstance(each, str)]

    def gives(self, price: Price) -> bool:
        """Tell whether it comes to a price or percentage, as rounded. May raise `BadFormula`."""
        if not self.prices:
            raise BadFormula("has no price or percentage in it")
        money = [each for each in (*self.prices, price) if each.is_money]
        if not all(one.may_share_unit(other) for one, other in combinations(money, 2)):
            raise BadFormula("mixes currencies")
        try:
            tree = ast.parse(self._shape, mode="eval")
            result = _evaluate(tree.body, [_quantity(each) for each in reversed(self._operands)])
            claimed = Fraction(price.value)
        except (SyntaxError, ValueError, ZeroDivisionError) as error:
            raise (error if isinstance(error, BadFormula) else BadFormula("is no sum")) from None
        is_whole = claimed.denominator == 1
        leeway = Fraction(1, 2 if is_whole else 200 if price.is_money else 20)
        # The working for a percentage may have its own "* 100".
        results = [result.value] if price.is_money else [result.value * 100, result.value]
        return result.money == price.is_money and any(abs(r - claimed) <= leeway for r in results)


def _operand(text: str) -> Price | str:
    """Return a price, or else a count."""
    if len(numbers := list(NUMBER.finditer(text))) != 1:
        raise BadFormula("is not bare arithmetic")
    return next(iter(prices_in(text)), None) or plain(value_of(numbers[0]))


def _quantity(operand: Price | str) -> _Quantity:
    if isinstance(operand, str):
        return _Quantity(Fraction(operand), 0)
    value = Fraction(operand.value)
    return _Quantity(value, 1) if operand.is_money else _Quantity(value / 100, 0)


def _evaluate(node: ast.expr, operands: list[_Quantity]) -> _Quantity:
    """Evaluate a tree, in which each name takes the next operand from the end of the list."""
    if isinstance(node, ast.Name):
        return operands.pop()
    if not isinstance(node, ast.BinOp):
        raise BadFormula("is no sum")
    left, right = _evaluate(node.left, operands), _evaluate(node.right, operands)
    match node.op:
        case ast.Mult():
            return _Quantity(left.value * right.value, left.money + right.money)
        case ast.Div():
            return _Quantity(left.value / right.value, left.money - right.money)
        case ast.Add() if left.money == right.money:
            return _Quantity(left.value + right.value, left.money)
        case ast.Sub() if left.money == right.money:
            return _Quantity(left.value - right.value, left.money)
        case _:
            raise BadFormula("must add prices only to prices, each with its currency")


class FigureCheck:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._company = [each for each in review.evidence if each.kind.backs_prices]
        self._language = language(" ".join(claim.text for claim in review.claims))

    def unsourced_price(self, claim: Claim) -> str | None:
        """Say which price or percentage of a sentence has no source, if one has none."""
        is_command = claim.role == "command"
        said = _SHELL_VARIABLE.sub("", claim.text) if is_command else claim.text
        text = _with_digits(said, self._language)
        # What is marked as a price is one, even where the sentence leaves out its currency.
        marked = [price for each in claim.derived for price in prices_in(each.figure)]
        for price in (*prices_in(text), *(each for each in marked if each.value in _values(text))):
            formulas = [d.working for d in claim.derived if price.value in _all_values(d.figure)]
            is_an_example = is_command and formulas and not price.is_money  # "width: 100%"
            if is_an_example or self._is_the_companys(price):
                continue
            if not formulas:
                return f"no quoted source of the company's has this price: {price.written}"
            try:
                self._recompute(Formula(formulas[0]), price)
            except BadFormula as fault:
                return f"the working for {price.written} {fault}"
        return None

    def unsourced_figure(self, claim: Claim) -> str | None:
        """Say which other figure in digits has no source, if one has none."""
        marked = _values(" ".join(each.figure for each in claim.derived))
        known = self._known | marked | {"1"}  # as in "1 an hour" for "one an hour" or "hourly"
        text = _without_prices(literals_in(claim.text).rest)
        # Either spelling will do: "5 pm" as it stands, or as "17:00".
        missing = min((_values(each) - known for each in (text, in_digits(text, ""))), key=len)
        listed = ", ".join(sorted(missing))
        return f"no quoted source has this figure: {listed}" if missing else None

    def _recompute(self, formula: Formula, price: Price) -> None:
        unsourced = [each.value for each in formula.prices if not self._is_the_companys(each)]
        unsourced += sorted(set(formula.counts) - _EVERYDAY_COUNTS - self._counts)
        if unsourced:
            raise BadFormula(f"uses figures that have no source: {', '.join(unsourced)}")
        if not formula.gives(price):
            raise BadFormula("does not give that result")

    def _is_the_companys(self, price: Price) -> bool:
        return any(own.value == price.value and own.may_share_unit(price) for own in self._prices)

    @cached_property
    def _prices(self) -> list[Price]:
        return [price for passage in self._company for price in _prices_of(passage)]

    @cached_property
    def _counts(self) -> frozenset[str]:
        """The figures of the evidence and the mail that are no prices."""
        review = self._review
        texts = [
            review.known,
            review.mail or "",
            *(f"{p.title}\n{p.text}" for p in review.evidence),
        ]
        return frozenset().union(*map(_counts_in, texts))

    @cached_property
    def _known(self) -> frozenset[str]:
        """The figures that have a source. A price that only the customer gave is not one."""
        return self._counts.union(price.value for price in self._prices)


def _prices_of(passage: Passage) -> Iterator[Price]:
    text = _with_digits(f"{passage.title}\n{passage.text}")
    yield from prices_in(text)
    yield from labelled_prices(text)
    if passage.kind in (PassageKind.INSTRUCTION, PassageKind.NOTE):  # "offer her 20" names no unit
        for value in _values(_without_prices(text)):
            yield from (Price(value, frozenset()), Price(value, PER_CENT))


def _counts_in(text: str) -> frozenset[str]:
    """Return the figures that are no prices: as they stand, with words as digits, and in parts."""
    text = re.sub(r"(?<=\d)_(?=\d)", "", unicodedata.normalize("NFKC", text))
    as_given, converted = _without_prices(text), _without_prices(_with_digits(text))
    parts = re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", as_given)
    return _values(as_given) | _values(converted) | frozenset(parts)


def _with_digits(text: str, usual_language: str = "en") -> str:
    """Return a text without its links, and with its number words as digits."""
    words = LINK.sub(" ", unicodedata.normalize("NFKC", text))
    return in_digits(re.sub("[\u200c\u200d]", "", words), language_of(text, usual_language))


def _without_prices(text: str) -> str:
    kept, resume = [], 0
    for start, end in (price.span for price in prices_in(text)):
        kept.append(text[resume:start])
        resume = end
    return "#".join([*kept, text[resume:]])


def _all_values(text: str) -> set[str]:
    return {*_values(text), *(price.value for price in prices_in(text))}


def _values(text: str) -> frozenset[str]:
    return frozenset(plain(value_of(number)) for number in NUMBER.finditer(text))
