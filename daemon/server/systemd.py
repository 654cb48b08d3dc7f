"""What draftd asks of systemd."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from draftd.errors import SetupError

HIDDEN_FOLDERS = ("/home/", "/root/", "/tmp/", "/var/tmp/")
# These make the unit a daemon. All its other settings say who draftd is and what it can see.
_DAEMONS_OWN = ("Type", "Exec", "Notify", "Watchdog", "Restart", "Timeout", "Standard", "Syslog")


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
    """The unit hides the home and temporary folders. This shows it these paths in them, to read."""
    hidden = {
        re.sub(r'(["\\])', r"\\\1", str(each)).replace("%", "%%")
        for path in paths
        for each in (path.resolve(), *([] if ".." in path.parts else [path]))
        if str(each).startswith(HIDDEN_FOLDERS) and str(each).isprintable()
    }
    lines = [f'BindReadOnlyPaths="-{path}"' for path in sorted(hidden)]
    return "\n".join(["# Written by draftd from the paths in its config.", "[Service]", *lines, ""])
