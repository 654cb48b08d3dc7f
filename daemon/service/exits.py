"""How a process ends: its exit status, its last words, and its answer to a signal."""

import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from draftd.errors import DraftdError, SetupError
from draftd.printable import printable

FAILED = 1
BAD_SETUP = os.EX_CONFIG  # 78, on which a service manager can stop restarting
INTERRUPTED = 130


def run_to_exit(work: Callable[[], bool]) -> NoReturn:
    """Run `work`, which tells whether all went well, and exit. SIGTERM acts as Ctrl-C."""
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, _interrupt_once)
    try:
        sys.exit(0 if work() else FAILED)
    except DraftdError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(BAD_SETUP if isinstance(error, SetupError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _interrupt_once(*_: object) -> None:
    # A second signal, as from both systemd and the parent, must not cut the tidying short.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt
