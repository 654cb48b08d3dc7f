"""Where a config is, and how commands are run for it: directly, or as its systemd service."""

import os
import pwd
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from draftd.daemon.service.systemd import drop_in_showing, one_off, systemctl
from draftd.errors import SetupError
from draftd.providers.disk import explaining_write_errors, save_text

# As in deploy/draftd@.service and deploy/install.sh.
_RELEASES = Path("/opt/draftd/releases")
_CONFIGS = Path("/etc/draftd")
_STATES = Path("/var/lib/draftd")
_USER = "draftd"
_FIRST_NAME = "main"
_PASSED_ON = ("DRAFTD_CONFIG", "DRAFTD_INSTANCE")  # never a secret: sudo logs what it passes on
COMMAND = (sys.executable, "-P", "-m", "draftd")
CONFIG_NAME = Path("draftd.toml")


class Installation:
    """A config in any folder, used by whoever runs draftd."""

    is_service = False
    state_dir = "var"
    """The state folder that `init` sets, so that two mailboxes never share the default."""

    def __init__(self, config: Path) -> None:
        self.config = config
        self.folder = config.absolute().parent

    @property
    def command(self) -> str:
        """What the owner types before a command, for it to mean this config."""
        named = [] if self.config == CONFIG_NAME else ["--config", str(self.config)]
        return shlex.join(["draftd", *named])

    @property
    def how_to_start(self) -> str:
        return f"{self.command} run"

    def is_stopped(self) -> bool:
        """Tell whether there is a service, and it does not run."""
        return False

    def make_writable(self) -> None:
        """Gain the right to write the config and the sign-in."""

    def run(
        self, *arguments: str, given: bytes | None = None, into: IO[bytes] | None = None
    ) -> int:
        """Run a command for this config, with `given` as its input and its output `into` a file."""
        command = [*COMMAND, f"--config={self.config}", *arguments]
        return subprocess.run(command, input=given, stdout=into).returncode

    def start(self, *, only_if_enabled: bool = False) -> bool:
        """Start or restart the service, and tell whether that was done."""
        return False


def find_installation(config: Path | None, instance: str | None) -> Installation:
    if not Path(sys.prefix).is_relative_to(_RELEASES):
        if instance:
            raise SetupError(
                "Only a server has instances", remedy="use --config, or run deploy/install.sh"
            )
        return Installation(config or CONFIG_NAME)
    if entered := entered_instance():
        return SystemdInstallation(entered)
    if config and instance:
        raise SetupError(
            "Both a config and an instance are named",
            remedy="give only one of --config (or DRAFTD_CONFIG) and --instance",
        )
    if instance or not (config or CONFIG_NAME.exists()):
        return SystemdInstallation(instance or _only_instance())
    real = (config or CONFIG_NAME).resolve()
    is_instances = real == _CONFIGS / real.parent.name / CONFIG_NAME
    return (
        SystemdInstallation(real.parent.name)
        if is_instances
        else Installation(config or CONFIG_NAME)
    )


def entered_instance() -> str | None:
    """Name the instance whose service this process is, or was handed to."""
    state = Path(os.environ.get("STATE_DIRECTORY", ""))
    return state.name if state.parent == _STATES and os.geteuid() != 0 else None


def _names() -> list[str]:
    return sorted(config.parent.name for config in _CONFIGS.glob(f"*/{CONFIG_NAME}"))


def _only_instance() -> str:
    if len(names := _names()) > 1:
        raise SetupError(
            f"This server has several mailboxes ({', '.join(names)})",
            remedy=f"name one, as in `draftd --instance {names[0]} log`",
        )
    return names[0] if names else _FIRST_NAME


class SystemdInstallation(Installation):
    """One mailbox on a server. Its commands run as its service does, whoever types them."""

    is_service = True

    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
            raise SetupError(
                f'"{name}" cannot name an instance', remedy="use up to 40 letters, digits, - and _"
            )
        super().__init__(_CONFIGS / name / CONFIG_NAME)
        self.state_dir = str(_STATES / name)
        self._name = name
        self._unit = f"draftd@{name}"

    @property
    def command(self) -> str:
        return "draftd" if _names() == [self._name] else f"draftd --instance {self._name}"

    @property
    def how_to_start(self) -> str:
        return f"sudo systemctl enable {self._unit} && sudo systemctl restart {self._unit}"

    def is_stopped(self) -> bool:
        return self._show("ActiveState") != "active"

    def make_writable(self) -> None:
        _become_root()
        os.umask(0o022)
        os.environ["STATE_DIRECTORY"] = self.state_dir
        with suppress(KeyError):  # so that "~" in an answer is still the owner's home
            os.environ["HOME"] = pwd.getpwnam(os.environ["SUDO_USER"]).pw_dir
        with explaining_write_errors(state := Path(self.state_dir)):
            state.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.chown(state, _USER, _USER)

    def run(
        self, *arguments: str, given: bytes | None = None, into: IO[bytes] | None = None
    ) -> int:
        if not self.config.exists():
            raise SetupError(f'No mailbox is set up as "{self._name}"', remedy="run `draftd init`")
        _become_root()
        self._bind_its_paths()
        command = one_off(systemctl("cat", self._unit), self._name, [*COMMAND, *arguments])
        return subprocess.run(command, input=given, stdout=into).returncode

    def start(self, *, only_if_enabled: bool = False) -> bool:
        if only_if_enabled and self._show("UnitFileState") != "enabled":
            return False
        self._bind_its_paths()
        systemctl("enable", self._unit)
        systemctl("restart", self._unit)
        return True

    def _show(self, name: str) -> str:
        return systemctl("show", "--value", f"--property={name}", self._unit).strip()

    def _bind_its_paths(self) -> None:
        from draftd.daemon.config.load import load_config
        from draftd.providers.evidence.docs.files import DocsRoot

        try:
            config = load_config(self.config)
        except SetupError:
            return  # the command is about to say what is wrong with it
        paths = [config.owner.instructions, config.mailbox.ca_file, config.mailbox.path]
        paths += [DocsRoot(each.path).base for each in config.knowledge.docs if each.path]
        paths += [Path(each) for each in config.owner.calendar if each.startswith("/")]
        paths += [each.path for each in config.knowledge.code]
        paths += [Path(each) for each in config.attachments.values() if each.startswith("/")]
        words = [word for each in config.servers.values() for word in (*each.command, *each.args)]
        paths += [Path(word) for word in words if word.startswith("/")]
        text = drop_in_showing(filter(None, paths))
        if words:  # Node, in which most such servers are written, dies without it
            text += "MemoryDenyWriteExecute=no\n"
        drop_in = Path("/etc/systemd/system", f"{self._unit}.service.d", "paths.conf")
        if not drop_in.exists() or drop_in.read_text("utf-8") != text:
            save_text(drop_in, text)
            systemctl("daemon-reload")


def _become_root() -> None:
    """Start this very command again under sudo."""
    if os.geteuid() == 0:
        return
    if (sudo := shutil.which("sudo")) is None:
        raise SetupError("This mailbox belongs to a service", remedy="run the command as root")
    kept = [f"--preserve-env={name}" for name in _PASSED_ON if name in os.environ]
    os.execv(sudo, [sudo, *kept, "--", *COMMAND, *sys.argv[1:]])
