"""What draftd needs of a support desk."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Protocol

from draftd.errors import Outage


class DeskFault(Outage):
    """The desk refuses a call, or its answer does not fit the config. The thread waits."""


class DeskDown(DeskFault):
    """The desk cannot be reached, so no other call would work either."""


class Speaker(Enum):
    VISITOR = auto()
    BOT = auto()
    STAFF = auto()


@dataclass(frozen=True)
class Thread:
    id: str
    activity: str | None
    """A mark that changes with each new message, if the desk gives one."""


@dataclass(frozen=True)
class ChatLine:
    by: Speaker
    text: str
    at: datetime | None
    id: str | None = None


@dataclass(frozen=True)
class Visitor:
    address: str = ""
    """The address as they typed it."""
    name: str = ""


class DeskReader(Protocol):
    """A support desk that can only be read. Methods raise `DeskFault`."""

    def threads(self) -> list[Thread]:
        """List the open threads."""

    def read(self, thread: str) -> list[ChatLine]:
        """Return a thread's latest lines, oldest first."""

    def visitor(self, thread: str) -> Visitor: ...


class Desk(DeskReader, Protocol):
    """A desk that can be changed too. In the daemon, only `apply` holds one."""

    def archive(self, thread: str) -> None: ...
