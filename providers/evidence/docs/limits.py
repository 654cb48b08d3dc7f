"""Aborts the reading of a page that takes too long or too much memory.

A limit on size is not enough: the parsers take quadratic time on some repetitions, and a merged
cell, a footnote or a YAML alias multiplies its text.
"""

import mmap
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_SECONDS = 30
MAX_MEGABYTES = 300
_CHECK_SECONDS = 0.05


class _Overrun(BaseException):
    """A limit was passed. This is no `Exception`, so that no parser catches it."""


@contextmanager
def resource_limits() -> Iterator[None]:
    """Raise ValueError past a limit. Only the main thread gets signals, so only it is limited."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    deadline, ceiling = time.thread_time() + MAX_SECONDS, _megabytes() + MAX_MEGABYTES

    def check(*_: object) -> None:
        if time.thread_time() > deadline:
            raise _Overrun(f"{MAX_SECONDS} seconds")
        if _megabytes() > ceiling:
            raise _Overrun(f"{MAX_MEGABYTES} MB of memory")

    signal.signal(signal.SIGPROF, check)
    signal.setitimer(signal.ITIMER_PROF, _CHECK_SECONDS, _CHECK_SECONDS)
    try:
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _Overrun as limit:
        raise ValueError(f"it takes more than {limit} to read") from None
    finally:
        # The last check may have cut the stop above short, and by default this signal kills.
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_PROF, 0)


def _megabytes() -> float:
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE / 1e6
    except OSError:  # not Linux
        return 0
