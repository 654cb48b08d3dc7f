"""Repeats a model's call after a passing fault, and slows the other calls meanwhile."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

T = TypeVar("T")

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 30  # an SDK's own retries would wait for hours, if asked to


@dataclass
class SharedRetries:
    """Makes every call wait as long as the API asks, not only the one that it refused."""

    is_transient: Callable[[BaseException], bool]
    _not_before: float = 0.0

    def call(self, request: Callable[[], T]) -> T:
        return Retrying(
            retry=retry_if_exception(self.is_transient),
            before=lambda _: time.sleep(max(0, self._not_before - time.monotonic())),
            before_sleep=self._pause,
            stop=stop_after_attempt(_ATTEMPTS),
            reraise=True,
        )(request)

    def _pause(self, state: RetryCallState) -> None:
        response = getattr(state.outcome and state.outcome.exception(), "response", None)
        asked = "" if response is None else response.headers.get("retry-after", "")
        wait = min(int(asked) if asked.isdecimal() else state.attempt_number, _LONGEST_WAIT_SECONDS)
        self._not_before = max(self._not_before, time.monotonic() + wait)
