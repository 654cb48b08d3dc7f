"""What `init` finds on disk and what it leaves there. Nothing of the owner's is lost."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import tzlocal

from draftd.daemon.config.describe import Values, commented
from draftd.daemon.config.load import parse_config, read_text
from draftd.daemon.config.secrets import ENV_FILE, store_secrets, stored_secret
from draftd.daemon.service.installation import Installation
from draftd.daemon.setup.interview import Interview, say
from draftd.errors import SetupError
from draftd.providers.disk import explaining_write_errors, save_text
from draftd.providers.mail.gmail.token import TOKEN_NAME
from draftd.state.store import open_store

_INSTRUCTIONS = "instructions.md"


class Files:
    def __init__(self, installation: Installation, interview: Interview) -> None:
        self._installation = installation
        self._interview = interview
        self._state = installation.folder / installation.state_dir
        self.kept: dict[str, dict[str, Any]] = {
            "owner": {
                "timezone": tzlocal.get_localzone_name() or "UTC",
                "instructions": _INSTRUCTIONS,
            },
            "state": {"dir": installation.state_dir},
        }
        """The settings that no question is about: an earlier config's, or else these."""
        self.addresses: tuple[str, ...] = ()
        if installation.config.exists():
            interview.confirm_overwrite(str(installation.config))
            with suppress(SetupError):
                self._keep_earlier_config()

    @property
    def token_path(self) -> Path:
        return self._state / TOKEN_NAME

    def require_state_of(self, user: str) -> None:
        with open_store(self._state, scratch=True) as store:
            position = store.queue.position()
        if position and position.mailbox != user.lower():
            elsewhere = (
                "with --instance NAME" if self._installation.is_service else "in another folder"
            )
            raise SetupError(
                f"This set-up belongs to {position.mailbox}", remedy=f"set up {user} {elsewhere}"
            )

    def write(self, answers: Values, secrets: Mapping[str, str], tokens: Mapping[str, str]) -> None:
        """Write everything. `tokens` has the sign-ins for the state folder, by file name."""
        path, folder = self._installation.config, self._installation.folder
        tables = {*self.kept, *answers}
        text = commented({t: {**self.kept.get(t, {}), **answers.get(t, {})} for t in tables})
        settings = parse_config(text, path)
        instructions = settings.owner.instructions
        for name, value in secrets.items():
            if stored_secret(name, folder) not in (None, "", value):
                self._interview.confirm_overwrite(f"Another {name} in {folder / ENV_FILE}")
        with explaining_write_errors(path):
            folder.mkdir(parents=True, exist_ok=True)
        store_secrets(secrets, folder)
        with suppress(OSError):  # There `doctor` notes that the password works, or says why not.
            settings.state.dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists():
            with explaining_write_errors(backup := path.with_name(f"{path.name}.bak")):
                backup.write_bytes(path.read_bytes())
            say(f"\nThe old config is kept as {backup}.")
        save_text(path.resolve(), text)
        for name, token in tokens.items():
            save_text(self._state / name, token, private=True)
        if instructions and not instructions.exists():
            save_text(instructions, (files(__package__) / _INSTRUCTIONS).read_text("utf-8"))
        say(f"\nYour settings are in {path}, and your secrets in {ENV_FILE} beside it.\n")

    def _keep_earlier_config(self) -> None:
        text = read_text(self._installation.config, remedy="check it")
        config, earlier = parse_config(text, self._installation.config), tomllib.loads(text)
        self._state, self.addresses = config.state.dir, config.owner.addresses
        self.kept = earlier | {"owner": self.kept["owner"] | earlier["owner"]}
