"""What draftd needs of a mailbox. Nothing here can send."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol


class Label(StrEnum):
    URGENT = "Urgent"
    PROSPECT = "Prospect"
    NOISE = "Noise"
    DRAFTED = "Drafted"
    SKIPPED = "Skipped"
    HELD = "Held"
    NEEDS_YOU = "NeedsYou"
    OUTDATED = "Outdated"
    REDRAFT = "Redraft"


@dataclass(frozen=True)
class Stored:
    """A message as the mailbox holds it."""

    ref: str
    """Where it is. Opaque. It names this very content: an edited draft has another."""
    raw: bytes
    """Its MIME. Of a very large one: the text, and the attachments' headers without content."""
    arrived: datetime
    labels: frozenset[Label] = frozenset()
    answered: bool = False


@dataclass(frozen=True)
class Changes:
    """What happened since a cursor, as refs, oldest first."""

    cursor: str
    arrived: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    redraft: tuple[str, ...] = ()
    """All mail that carries Redraft now, however old."""


class Mailbox(Protocol):
    """Connects when first used, and again after an outage. One thread at a time.

    Methods raise `SetupError` for what the owner must mend, `Outage` for what may pass, and
    `MessageFault` when one message alone is refused. Reading never marks mail as read, and mail
    marked as deleted does not exist.
    """

    def changes(self, cursor: str | None, since: datetime) -> Changes:
        """List what came after `cursor`. If that is absent or void, list all from `since` on."""

    def fetch(self, ref: str) -> Stored | None:
        """Return a received or sent message, or None if it is no longer there."""

    def sent_to(self, address: str, since: datetime) -> list[Stored]:
        """Return the mail sent to exactly this address (To or Cc, any case), oldest first."""

    def drafts_to(self, address: str) -> list[Stored]:
        """Return the drafts now waiting for exactly this address, the owner's own too."""

    def save_draft(self, raw: bytes) -> None:
        """Store a draft. Never repeated here: after an `Outage` it may or may not be there."""

    def remove_draft(self, ref: str) -> None:
        """Remove this draft and nothing else. One that has gone is no fault."""

    def label(self, ref: str, add: Set[Label], remove: Set[Label], *, star: bool = False) -> None:
        """Change a message's labels, as far as the mailbox keeps any. It may have gone."""

    def archive(self, ref: str) -> None:
        """Move a message out of the inbox. One that has gone is no fault."""

    def watch(self) -> Iterator[None]:
        """Yield whenever there may be changes. Ends at once if the mailbox can only be polled."""

    def close(self) -> None: ...
