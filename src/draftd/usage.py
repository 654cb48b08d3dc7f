"""What the calls to a model have taken, in tokens and in money."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ModelCall:
    task: str
    model: str
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int
    cost_usd: float | None
    """The list price, or None for a model whose price is not known."""


def cost_of(calls: Sequence[ModelCall]) -> float | None:
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    return round(sum(costs), 6) if len(costs) == len(calls) else None
