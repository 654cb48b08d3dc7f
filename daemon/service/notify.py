"""Tells systemd how the daemon is (sd_notify(3)). Anywhere else, this does nothing."""

import os
import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from draftd.daemon.terminal import printable
from draftd.errors import DraftdError

_PINGS_AN_INTERVAL = 4


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(state.encode(), re.sub("^@", "\0", address))


def show_status(text: str) -> None:
    notify(f"STATUS={' '.join(printable(text).split())}")  # a line break would start a command


@contextmanager
def last_words_as_status() -> Iterator[None]:
    try:
        yield
    except DraftdError as error:
        show_status(str(error))
        raise


class Watchdog:
    """Vouches for the daemon while its present step is on time, however slow that step may be."""

    def __init__(self) -> None:
        self._deadline = 0.0
        self.ping_seconds = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / _PINGS_AN_INTERVAL

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def ping(self) -> None:
        if time.monotonic() < self._deadline:
            notify("WATCHDOG=1")
