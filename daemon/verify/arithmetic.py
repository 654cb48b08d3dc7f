"""Recomputes a price or percentage from the writer's working, such as "29 EUR + 2 * 4 EUR"."""

import ast
import operator
import re
from fractions import Fraction
from typing import NamedTuple

from draftd.providers.grammar import Amount, parse

_MAX_CHARACTERS = 200
_OPERAND = re.compile(r"[^-+*/()\s](?:[^-+*/()]*[^-+*/()\s])?")
_SIGNS = str.maketrans("×÷−", "*/-")
_HALF_A_CENT, _HALF_A_PER_CENT = Fraction(1, 200), Fraction(1, 2)


class BadWorking(ValueError):
    """Its message completes "The working…"."""


class _Quantity(NamedTuple):
    value: Fraction
    money: int
    """The power of the currency: 1 for a price, and 0 for a count or a ratio."""


def operands_of(working: str) -> list[Amount]:
    """Return the figures in a working, in their order. Raises BadWorking."""
    found = [parse(each, "en").amounts for each in _OPERAND.findall(_expression(working))]
    if not found or any(len(each) != 1 for each in found):
        raise BadWorking("is not bare arithmetic")
    return [each[0] for each in found]


def gives(working: str, price: Amount) -> bool:
    """Tell whether a working comes to a price or percentage, once rounded. Raises BadWorking."""
    operands = operands_of(working)
    if not any(each.is_price for each in operands):
        raise BadWorking("has no price or percentage in it")
    currencies = {each.unit for each in (*operands, price) if each.is_money and each.unit}
    if len(currencies) > 1:
        raise BadWorking("mixes currencies")
    try:
        tree = ast.parse(_OPERAND.sub("x", _expression(working)).strip(), mode="eval")
        result = _evaluate(tree.body, [_quantity(each) for each in reversed(operands)])
        claimed = Fraction(price.value)
    except (SyntaxError, ValueError, ZeroDivisionError) as error:
        raise error if isinstance(error, BadWorking) else BadWorking("is no sum") from None
    if price.is_money:
        return result.money == 1 and abs(result.value - claimed) <= _HALF_A_CENT
    ratios = (result.value * 100, result.value)  # the working may have its own "* 100"
    return result.money == 0 and any(abs(each - claimed) <= _HALF_A_PER_CENT for each in ratios)


def _expression(working: str) -> str:
    if len(working) > _MAX_CHARACTERS:
        raise BadWorking("is too long")
    return working.partition("=")[0].translate(_SIGNS)


def _quantity(amount: Amount) -> _Quantity:
    value = Fraction(amount.value)
    return _Quantity(value / 100 if amount.unit == "%" else value, int(amount.is_money))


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
        case ast.Add() | ast.Sub() if left.money == right.money:
            combine = operator.add if isinstance(node.op, ast.Add) else operator.sub
            return _Quantity(combine(left.value, right.value), left.money)
        case _:
            raise BadWorking("must add prices only to prices, each with its currency")
