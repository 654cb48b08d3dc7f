"""Keeps below Gmail's quota, so that a first run is slowed and never refused."""

import time
from collections import deque
from collections.abc import Callable

# Gmail allows a user 6,000. The rest is left for the resident process and for commands.
_UNITS_A_MINUTE = 5_000
_MINUTE = 60


class Quota:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.clock = clock
        self.sleep = sleep
        self._spent: deque[tuple[float, int]] = deque()
        self._total = 0

    def wait_for(self, units: int) -> None:
        while self._total + units > _UNITS_A_MINUTE:
            at, oldest = self._spent.popleft()
            self._total -= oldest
            self.sleep(max(0, at + _MINUTE - self.clock()))

    def spend(self, units: int) -> None:
        self.wait_for(units)
        self._spent.append((self.clock(), units))
        self._total += units
