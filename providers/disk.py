"""Writes files on this machine, and explains why one cannot be written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from draftd.errors import DraftdError, SetupError

_MIN_FREE_BYTES = 1024 * 1024


def require_writable(folder: Path, setting: str) -> None:
    """Raise unless files can be written in the folder, which need not exist yet."""
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    if not os.access(nearest, os.W_OK | os.X_OK) or not nearest.is_dir():
        raise SetupError(f"{folder} cannot be written", remedy=f"check {setting} and its owner")
    if shutil.disk_usage(nearest).free < _MIN_FREE_BYTES:
        raise DraftdError(f"The disk of {folder} is full", remedy="mail waits until you make room")


def save_text(path: Path, text: str, *, private: bool = False) -> None:
    """Write a file whole, or not at all."""
    with explaining_write_errors(path):
        path.parent.mkdir(mode=0o700 if private else 0o755, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
            os.fchmod(file.fileno(), 0o600 if private else 0o644)
            if os.geteuid() == 0:  # a file of root's in the state folder would lock the service out
                folder = path.parent.stat()
                os.fchown(file.fileno(), folder.st_uid, folder.st_gid)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` from writing to `path` into an error with a remedy."""
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"{path} cannot be written ({error.strerror})",
            remedy="check the permissions of its folder, and the free disk space",
        ) from error
