"""Notices when docs that the sandbox shows from a home folder are no longer the owner's docs."""

from pathlib import Path

from draftd.daemon.server.systemd import HIDDEN_FOLDERS
from draftd.errors import DraftdError

_MOUNTS = Path("/proc/self/mountinfo")


class BoundPaths:
    """A mount keeps to the folder that was there at the start, even one moved or deleted since."""

    def __init__(self) -> None:
        self._at_start = _sources()

    def check(self) -> None:
        if any(self._at_start.get(at, source) != source for at, source in _sources().items()):
            raise DraftdError(
                "A folder or file that draftd reads was replaced",
                remedy="draftd stops, for its service to start again with the new one",
            )


def _sources() -> dict[str, str]:
    """See proc_pid_mountinfo(5)."""
    table = _MOUNTS.read_text("latin-1") if _MOUNTS.exists() else ""
    mounts = (line.split(" ") for line in table.split("\n") if line)
    return {mount[4]: mount[3] for mount in mounts if mount[4].startswith(HIDDEN_FOLDERS)}
