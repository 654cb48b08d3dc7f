"""Finds a secret in the environment, a `.env` beside the config, or systemd's credentials."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from dotenv import dotenv_values, set_key

from draftd.daemon.config.load import read_text
from draftd.daemon.config.values import SECRET_REFERENCE
from draftd.errors import SetupError
from draftd.providers.disk import explaining_write_errors, save_text

IMAP_PASSWORD = "DRAFTD_IMAP_PASSWORD"
API_KEY = "ANTHROPIC_API_KEY"
MODEL_KEY = "DRAFTD_MODEL_KEY"
CALENDAR = "DRAFTD_CALENDAR"
ENV_FILE = ".env"


def secret(name: str, config_folder: Path) -> str:
    if (value := optional_secret(name, config_folder)) is None:
        raise SetupError(
            f"{name} is not set", remedy=f"add the line {name}='…' to {config_folder / ENV_FILE}"
        )
    return value


def optional_secret(name: str, config_folder: Path) -> str | None:
    value = next(filter(None, _candidates(name, config_folder)), None)
    return value and usable_secret(name, value)


def with_secrets(text: str, config_folder: Path) -> str:
    """Put each secret in the place of its `${NAME}`."""
    return SECRET_REFERENCE.sub(lambda found: secret(found[1], config_folder), text)


def usable_secret(name: str, value: str) -> str:
    if not value.isprintable():
        raise SetupError(f"{name} holds a line break or a control character", remedy="retype it")
    if name in (API_KEY, MODEL_KEY) and not ((value := value.strip()) and value.isascii()):
        raise SetupError(f"{name} is not a key", remedy="paste it again")
    return value


def stored_secret(name: str, config_folder: Path) -> str | None:
    return _from_env_file(config_folder / ENV_FILE, name)


def store_secrets(secrets: Mapping[str, str], config_folder: Path) -> None:
    """Set these secrets in `.env`, and leave its other lines."""
    path = config_folder / ENV_FILE
    if not path.exists():
        save_text(path, "", private=True)
    if not path.is_file():
        raise SetupError(f"{path} is a folder", remedy="keep draftd's config in another one")
    with explaining_write_errors(path):
        owner = path.stat().st_uid
        path.chmod(0o600)
        for name, value in secrets.items():
            set_key(path, name, value, follow_symlinks=True)
        os.chown(path, owner, -1)  # under sudo, the new file would be root's


def _candidates(name: str, config_folder: Path) -> Iterator[str | None]:
    credentials = os.environ.get("CREDENTIALS_DIRECTORY")
    yield os.environ.get(name)
    # The service may not read root's `.env`: systemd hands it a copy.
    if not credentials or os.access(config_folder / ENV_FILE, os.R_OK):
        yield stored_secret(name, config_folder)
    if credentials:
        yield _contents(Path(credentials, name)).strip()
        yield _from_env_file(Path(credentials, "env"), name)


def _from_env_file(path: Path, name: str) -> str | None:
    # Without interpolation, a "$" in a password stays a "$".
    return dotenv_values(stream=io.StringIO(_contents(path)), interpolate=False).get(name)


def _contents(path: Path) -> str:
    return read_text(path, remedy="check its owner and permissions") if path.is_file() else ""
