"""Writes the owner's files, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from draftd.errors import SetupError


def save_text(path: Path, text: str, *, private: bool = False) -> None:
    with explaining_write_errors(path):
        path.parent.mkdir(mode=0o700 if private else 0o755, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
            os.fchmod(file.fileno(), 0o600 if private else 0o644)
            if os.geteuid() == 0:  # a file of root's in the state folder would lock the service out
                folder = path.parent.stat()
                os.fchown(file.fileno(), folder.st_uid, folder.st_gid)
            file.write(text)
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
