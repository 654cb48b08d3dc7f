"""Stops the calls to a paid model once a day's budget is spent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import TYPE_CHECKING

from draftd.daemon.config.schema import Config
from draftd.errors import Outage
from draftd.providers.engines.prices import HIGHEST_PRICE, estimated_usd
from draftd.state.status import Spending
from draftd.usage import ModelCall

if TYPE_CHECKING:
    from draftd.providers.engines.prompted import Answer, ChatModel, Task

_LOW = 0.8
_RESERVED_TOKENS = 8_000


class OverBudget(Outage):
    """The day's budget is spent. Mail that needs a model waits, and all else goes on."""


@dataclass(frozen=True)
class Budget:
    config: Config
    spending: Spending
    now: Callable[[], datetime]

    @property
    def today(self) -> date:
        return self.config.day_of(self.now())

    def is_spent_on(self, day: date, share: float = 1) -> bool:
        model = self.config.model
        return model.engine == "claude" and self.spending.on(day) >= model.daily_budget * share

    @property
    def is_spent(self) -> bool:
        return self.is_spent_on(self.today)

    @property
    def left(self) -> float:
        return self.config.model.daily_budget - self.spending.on(self.today)

    @property
    def is_low(self) -> bool:
        return self.is_spent_on(self.today, _LOW)

    @property
    def fault(self) -> OverBudget:
        rest = "" if self.is_spent else ", except what is kept for pressing mail"
        return OverBudget(
            f"Today's budget of ${self.config.model.daily_budget:g} is spent{rest}",
            remedy="the mail waits until midnight, unless you raise model.daily_budget and restart",
        )

    def charge(self, usage: ModelCall) -> None:
        tokens = (
            usage.input_tokens,
            usage.cache_write_tokens,
            usage.cache_read_tokens,
            usage.output_tokens,
        )
        guess = HIGHEST_PRICE.of(*tokens)
        self.spending.add(self.today, guess if usage.cost_usd is None else usage.cost_usd)


@dataclass
class Budgeted:
    """A model that is asked only while the budget lasts, however many calls are under way."""

    model: "ChatModel"
    budget: Budget
    _reserved: list[float] = field(default_factory=list)
    """The most that each call under way is likely to cost."""

    def ask(self, task: "Task", answer: "type[Answer]") -> "Answer":
        from draftd.providers.overlap import wait_while  # the resident process asks no model

        wait_while(lambda: bool(self._reserved) and self.budget.left <= sum(self._reserved))
        if self.budget.is_spent:
            raise self.budget.fault
        name = self.budget.config.model.model_name
        self._reserved.append(usd := estimated_usd(name, task.estimated_tokens, _RESERVED_TOKENS))
        try:
            return self.model.ask(task, answer)
        finally:
            self._reserved.remove(usd)
