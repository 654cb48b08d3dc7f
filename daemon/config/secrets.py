"""Finds a secret in the environment, a `.env` beside the config, or systemd's credentials."""

import io
import os
from collections.abc import Iterator
from pathlib import Path

from dotenv import dotenv_values

from draftd.daemon.config.load import read_text
from draftd.errors import SetupError


def secret(name: str, config_folder: Path) -> str:
    value = next(filter(None, _candidates(name, config_folder)), None)
    if value is None:
        raise SetupError(
            f"{name} is not set", remedy=f"add the line {name}='…' to {config_folder / '.env'}"
        )
    if not value.isprintable():
        raise SetupError(f"{name} holds a line break or a control character", remedy="retype it")
    return value


def _candidates(name: str, config_folder: Path) -> Iterator[str | None]:
    yield os.environ.get(name)
    yield _from_env_file(config_folder / ".env", name)
    if credentials := os.environ.get("CREDENTIALS_DIRECTORY"):
        yield _contents(Path(credentials, name)).strip()
        yield _from_env_file(Path(credentials, "env"), name)


def _from_env_file(path: Path, name: str) -> str | None:
    # Without interpolation, a "$" in a password stays a "$".
    return dotenv_values(stream=io.StringIO(_contents(path)), interpolate=False).get(name)


def _contents(path: Path) -> str:
    return read_text(path, remedy="check its owner and permissions") if path.is_file() else ""
