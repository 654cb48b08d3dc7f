"""The address or command of a server. These hold secrets, so they must never be logged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, repr=False)
class Program:
    command: Sequence[str]
    env: Mapping[str, str]
    folder: Path
    secrets: Sequence[str] = ()
    """The secrets that the program is given, and may echo."""


@dataclass(frozen=True, repr=False)
class Web:
    url: str
    headers: Mapping[str, str]
    secrets: Sequence[str] = ()
    sign_ins: Path | None = None
    """The folder that keeps the server's OAuth tokens, if it uses OAuth."""


Endpoint = Program | Web
