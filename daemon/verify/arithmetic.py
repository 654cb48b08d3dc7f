"""Recomputes a price or percentage from the writer's working, such as "29 EUR + 2 * 4 EUR"."""

import ast
import re
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from draftd.daemon.verify.prices import Price, prices_in
from draftd.providers.grammar.numbers import NUMBER, plain, value_of

_MAX_CHARACTERS = 200
_OPERAND = re.compile(r"[^-+*/()\s](?:[^-+*/()]*[^-+*/()\s])?")
_SIGNS = str.maketrans("×÷−", "*/-")
_RATE = re.compile(r"/ ?[^\W\d]+\b(?! ?\d)")  # "29 EUR/month" divides nothing


class BadWorking(ValueError):
    """Its message completes "The working…"."""


class _Quantity(NamedTuple):
    value: Fraction
    money: int
    """The power of the currency: 1 for a price, and 0 for a count or a ratio."""


class Working:
    def __init__(self, text: str) -> None:
        """Raises BadWorking unless the text is arithmetic. It may state its result too."""
        if len(text) > _MAX_CHARACTERS:
            raise BadWorking("is too long")
        text = _RATE.sub("", text.translate(_SIGNS).replace(" x ", " * ").replace("100%", "1"))
        expression = max(text.split("="), key=lambda side: len(_OPERAND.findall(side)))
        self._shape = _OPERAND.sub("x", expression).strip()
        self._operands = list(map(_operand, _OPERAND.findall(expression)))

    @property
    def prices(self) -> list[Price]:
        return [each for each in self._operands if isinstance(each, Price)]

    @property
    def counts(self) -> list[str]:
        return [each for each in self._operands if isinstance(each, str)]

    def gives(self, price: Price) -> bool:
        """Tell whether it comes to a price or percentage, as that is rounded. Raises BadWorking."""
        if not self.prices:
            raise BadWorking("has no price or percentage in it")
        money = [each for each in (*self.prices, price) if each.is_money]
        if not all(one.fits(other) for one, other in combinations(money, 2)):
            raise BadWorking("mixes currencies")
        try:
            tree = ast.parse(self._shape, mode="eval")
            result = _evaluate(tree.body, [_quantity(each) for each in reversed(self._operands)])
            claimed = Fraction(price.value)
        except (SyntaxError, ValueError, ZeroDivisionError) as error:
            raise error if isinstance(error, BadWorking) else BadWorking("is no sum") from None
        is_whole = claimed.denominator == 1
        leeway = Fraction(1, 2 if is_whole else 200 if price.is_money else 20)
        # The working for a percentage may have its own "* 100".
        results = [result.value] if price.is_money else [result.value * 100, result.value]
        return result.money == price.is_money and any(abs(r - claimed) <= leeway for r in results)


def _operand(text: str) -> Price | str:
    """Return a price, or else a count."""
    if len(numbers := list(NUMBER.finditer(text))) != 1:
        raise BadWorking("is not bare arithmetic")
    return next(iter(prices_in(text)), None) or plain(value_of(numbers[0]))


def _quantity(operand: Price | str) -> _Quantity:
    if isinstance(operand, str):
        return _Quantity(Fraction(operand), 0)
    value = Fraction(operand.value)
    return _Quantity(value, 1) if operand.is_money else _Quantity(value / 100, 0)


def _evaluate(node: ast.expr, operands: list[_Quantity]) -> _Quantity:
    """Each name in the tree takes the next operand, from the end of the list."""
    if isinstance(node, ast.Name):
        return operands.pop()
    if not isinstance(node, ast.BinOp):
        raise BadWorking("is no sum")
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
            raise BadWorking("must add prices only to prices, each with its currency")
