"""Checks that a folder on this machine can take files."""

import os
import shutil
from pathlib import Path

from draftd.errors import DraftdError, SetupError

_MIN_FREE_BYTES = 1024 * 1024


def require_writable(folder: Path, setting: str) -> None:
    """Raise unless files can be written in the folder, which need not exist yet."""
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    if not os.access(nearest, os.W_OK | os.X_OK) or not nearest.is_dir():
        raise SetupError(f"{folder} cannot be written", remedy=f"check {setting} and its owner")
    if shutil.disk_usage(nearest).free < _MIN_FREE_BYTES:
        raise DraftdError(f"The disk of {folder} is full", remedy="mail waits until you make room")
