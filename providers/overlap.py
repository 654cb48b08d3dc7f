"""Lets several tasks wait for a model at once, while all else stays on one thread.

Each task runs in a greenlet, which gives way only where it calls this module to wait. So the
mailbox, the store and `apply` are never used by two tasks at a time.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from greenlet import getcurrent, greenlet

T = TypeVar("T")
R = TypeVar("R")

LaneTask = tuple[Hashable, Callable[[], object]]
"""A task, after the key of its lane. The tasks of one lane run in order, one at a time."""


def in_background(call: Callable[[], T]) -> T:
    """Return the result of a slow call. Under `run_together`, other tasks go on meanwhile.

    The call runs on another thread, so it must use nothing that the tasks share.
    """
    if not isinstance(lane := getcurrent(), _Lane):
        return call()
    result = Future[T]()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)
        lane.scheduler.ready.put(lane)

    threading.Thread(target=run, daemon=True).start()  # a daemon, so that no exit waits for it
    lane.scheduler.home.switch()
    return result.result()


def wait_while(is_blocked: Callable[[], bool]) -> None:
    """Let other tasks go on while a condition holds that only they can end."""
    if isinstance(lane := getcurrent(), _Lane) and is_blocked():
        lane.scheduler.blocked[lane] = is_blocked
        lane.scheduler.home.switch()


@contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    """Keep other tasks out of the blocks of this name, even while this one waits for a call."""
    if not isinstance(lane := getcurrent(), _Lane) or lane.scheduler.holders.get(name) is lane:
        yield
        return
    holders = lane.scheduler.holders
    wait_while(lambda: name in holders)
    holders[name] = lane
    try:
        yield
    finally:
        del holders[name]


def run_together(turns: Iterable[LaneTask], at_most: int) -> None:
    """Run tasks in their order, in so many lanes at a time. Each is taken only when there is room.

    After an error no task starts, but those that have are finished, since their calls are paid for.
    An interrupt is raised at once in all of them.
    """
    if at_most == 1:
        for _, task in turns:
            task()
    else:
        _Scheduler(iter(turns), at_most).run()


def map_together(
    work: Callable[[T], R], items: Iterable[T], at_most: int, into: dict[int, R]
) -> None:
    """Put each item's result under its index, so that those before an error are kept."""

    def keep(index: int, item: T) -> None:
        into[index] = work(item)

    run_together(((n, partial(keep, n, item)) for n, item in enumerate(items)), at_most)


class _Scheduler:
    def __init__(self, turns: Iterator[LaneTask], at_most: int) -> None:
        self.home = getcurrent()
        self.ready = SimpleQueue["_Lane"]()
        self.blocked: dict[_Lane, Callable[[], bool]] = {}
        self.holders: dict[str, _Lane] = {}
        self.errors: list[Exception] = []
        self._turns = turns
        self._at_most = at_most
        self._lanes: dict[Hashable, _Lane] = {}

    def run(self) -> None:
        try:
            while self._fill():
                self._resume(self._unblocked() or self.ready.get())
        except BaseException as interrupt:
            for lane in self._lanes.values():
                with suppress(BaseException):
                    lane.throw(interrupt)
            raise
        if self.errors:
            raise self.errors[0]

    def _fill(self) -> bool:
        """Start tasks while there is room, and tell whether any is under way."""
        while len(self._lanes) < self._at_most and (turn := self._next_task()):
            key, task = turn
            if key in self._lanes:
                self._lanes[key].tasks.append(task)
            else:
                self._lanes[key] = _Lane(self, key, task)
                self._resume(self._lanes[key])
        return bool(self._lanes)

    def _unblocked(self) -> "_Lane | None":
        for lane, is_blocked in self.blocked.items():
            if not is_blocked():
                del self.blocked[lane]
                return lane
        return None

    def _next_task(self) -> LaneTask | None:
        try:
            return None if self.errors else next(self._turns, None)
        except Exception as error:
            self.errors.append(error)
            return None

    def _resume(self, lane: "_Lane") -> None:
        try:
            lane.switch()
        except Exception as error:
            self.errors.append(error)
        if lane.dead:
            del self._lanes[lane.key]


class _Lane(greenlet):
    def __init__(self, scheduler: _Scheduler, key: Hashable, first: Callable[[], object]) -> None:
        super().__init__(self._work)
        self.scheduler = scheduler
        self.key = key
        self.tasks = deque([first])

    def _work(self) -> None:
        while self.tasks and not self.scheduler.errors:
            self.tasks.popleft()()
