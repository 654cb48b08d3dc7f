"""Anthropic's list prices."""

from typing import NamedTuple


class ListPrice(NamedTuple):
    """A model's prices, in USD for a million tokens."""

    input: float
    cache_write: float
    cache_read: float
    output: float

    def of(self, *tokens: int) -> float:
        """Return the cost of these numbers of tokens, in the order of the prices."""
        return sum(count * usd for count, usd in zip(tokens, self, strict=True)) / 1e6


PRICES = {
    "claude-sonnet-5-5": ListPrice(2, 2.5, 0.1, 10),
    "claude-sonnet-5-6": ListPrice(2, 2.5, 0.1, 10),
    "claude-haiku-5-5": ListPrice(0.1, 0.125, 0.01, 0.5),
    "claude-opus-5-5": ListPrice(4, 5, 0.2, 20),
    "claude-opus-5": ListPrice(5, 6.25, 0.5, 25),
    "claude-sonnet-5": ListPrice(2, 2.5, 0.2, 10),
    "claude-fable-5-1": ListPrice(10, 12.5, 0.25, 50),
}
HIGHEST_PRICE = ListPrice(10, 12.5, 1, 50)
"""What a model that is not listed counts as, so that no name escapes the budget."""


def estimated_usd(model: str, read: int, written: int) -> float:
    return PRICES.get(model, HIGHEST_PRICE).of(read, 0, 0, written)
