"""Progress and events: bars on a terminal, and one plain line an event anywhere else."""

import logging
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from draftd.printable import one_line

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")


def confirmed(question: str) -> bool:
    """Ask a yes-or-no question on standard error, which leaves standard output to the result."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def progress(items: Sequence[T], description: str, /) -> Iterable[T]:
    if not items or not sys.stderr.isatty():
        return items
    from rich.progress import track

    return track(items, description, console=_error_console(), transient=True)


def log_events(level: int = logging.INFO) -> None:
    """Show draftd's own events. Other libraries' logs can hold mail, so they go nowhere."""
    logging.getLogger().handlers = [logging.NullHandler()]
    logging.captureWarnings(True)
    logger = logging.getLogger("draftd")
    logger.handlers = [_Lines()]
    logger.setLevel(level)


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        line = one_line(record.getMessage())
        # Looked up each time, because a progress bar puts its own stream there.
        print(line, file=sys.stderr, flush=True)


@cache
def _error_console() -> "Console":
    from rich.console import Console

    return Console(stderr=True)
