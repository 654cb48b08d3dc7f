"""What draftd asks of systemd, and tells it (sd_notify(3)). Elsewhere, telling does nothing."""

import os
import re
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from draftd.errors import DraftdError, SetupError
from draftd.printable import one_line

HIDDEN_FOLDERS = ("/home/", "/root/", "/tmp/", "/var/tmp/")
# These make the unit a daemon. All its other settings say who draftd is and what it can see.
_DAEMONS_OWN = ("Type", "Exec", "Notify", "Watchdog", "Restart", "Timeout", "Standard", "Syslog")
_PINGS_AN_INTERVAL = 4
_MOUNTS = Path("/proc/self/mountinfo")


def systemctl(*arguments: str) -> str:
    done = subprocess.run(["systemctl", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise SetupError(
            f"`systemctl {' '.join(arguments)}` failed ({' '.join(done.stderr.split())})",
            remedy="see its journal, or run deploy/install.sh again",
        )
    return done.stdout


def one_off(unit_text: str, instance: str, command: Sequence[str]) -> list[str]:
    """Return the command line that runs `command` with the unit's user, secrets and sandbox."""
    sections = re.split(r"(?m)^\[(\w+)\]\s*$", unit_text.replace("\\\n", " "))
    settings = [
        re.sub("%([%i])", lambda found: instance if found[1] == "i" else "%", line.strip())
        for name, body in zip(sections[1::2], sections[2::2], strict=True)
        if name == "Service"
        for line in re.findall(r"(?m)^\w+=.*", body)
        if not line.startswith(_DAEMONS_OWN)
    ]
    return [
        *("systemd-run", "--quiet", "--wait", "--collect", "--pty", "--pipe"),
        *(f"--property={setting}" for setting in settings),
        "--",
        *(word.replace("$", "$$") for word in command),  # or systemd would expand it
    ]


def drop_in_showing(paths: Iterable[Path]) -> str:
    """Return a drop-in that lets the unit read these paths in the folders that it hides.

    systemd 257 cannot show a path that has a quote mark.
    """
    hidden = {
        re.sub(r'(["\\])', r"\\\1", str(each)).replace("%", "%%")
        for path in paths
        for each in (path.resolve(), *([] if ".." in path.parts else [path]))
        if str(each).startswith(HIDDEN_FOLDERS) and str(each).isprintable()
    }
    lines = [f'BindReadOnlyPaths="-{path}"' for path in sorted(hidden)]
    return "\n".join(["# Written by draftd from the paths in its config.", "[Service]", *lines, ""])


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(state.encode(), re.sub("^@", "\0", address))


def show_status(text: str) -> None:
    notify(f"STATUS={one_line(text)}")  # a line break would start a command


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


class BoundPaths:
    """Notices when a folder that the sandbox has mounted is replaced, which a mount misses."""

    def __init__(self) -> None:
        self._at_start = _sources()

    def check(self) -> None:
        if any(self._at_start.get(at, source) != source for at, source in _sources().items()):
            raise DraftdError(
                "A folder or file that draftd reads was replaced",
                remedy="draftd stops, for its service to start again with the new one",
            )


def _sources() -> dict[str, str]:
    """Return the source of each mount in a hidden folder. See proc_pid_mountinfo(5)."""
    table = _MOUNTS.read_text("latin-1") if _MOUNTS.exists() else ""
    mounts = (line.split(" ") for line in table.split("\n") if line)
    return {mount[4]: mount[3] for mount in mounts if mount[4].startswith(HIDDEN_FOLDERS)}
