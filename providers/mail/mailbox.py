"""What draftd needs of a mailbox. Nothing here can send."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Protocol
from urllib.parse import quote

from draftd.findings import Finding
from draftd.providers.mail.attachments import FileChoice

LABEL_PARENT = "draftd"
MAX_ANSWERS = 20
"""How many mails `answers_from` returns."""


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
    DONE = "Done"

    @property
    def nested(self) -> str:
        """Its name where labels nest, as on Gmail."""
        return f"{LABEL_PARENT}/{self}"


NESTED_LABELS = (LABEL_PARENT, *(label.nested for label in Label))


def nested_labels_finding(missing: Sequence[str]) -> Finding:
    to_come = f"; draftd makes the {len(missing)} that are missing" if missing else ""
    return Finding("labels", f"Gmail's own, under {LABEL_PARENT}/{to_come}")


def gmail_link(account: str, thread_id: str) -> str:
    """Return the undocumented address of a thread. Google has none that opens a draft."""
    return f"https://mail.google.com/mail/?authuser={quote(account, safe='@')}#all/{thread_id}"


class Location(StrEnum):
    """Where a mail is that has left the watched folders."""

    JUNK = auto()
    TRASH = auto()
    ELSEWHERE = auto()


@dataclass(frozen=True)
class Alias:
    """An address that a draft can come from."""

    address: str
    name: str = ""
    signature: str = ""
    """The signature, as HTML."""


@dataclass(frozen=True)
class RawMail:
    """A message as the mailbox holds it."""

    ref: str
    """An opaque name for this very content, so an edited draft has another."""
    raw: bytes
    """The MIME. A very large message has only its text and its attachments' headers."""
    arrived: datetime
    labels: frozenset[Label] = frozenset()
    answered: bool = False
    is_cut: bool = False
    """Whether `raw` lacks the end of a text that was too large."""
    is_starred: bool = False


@dataclass(frozen=True)
class Changes:
    """What happened since a cursor, as refs, oldest first."""

    cursor: str
    arrived: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    redraft: tuple[str, ...] = ()
    """All mail that carries Redraft now, however old."""


class MailboxReader(Protocol):
    """A mailbox that can only be read. It connects when first used, and again after an outage.

    One thread at a time may use it. Methods raise `SetupError` for what the owner must mend,
    `Outage` for what may pass, and `MessageFault` when one message alone is refused. Reading never
    marks mail as read, and mail marked as deleted does not exist.
    """

    def changes(self, cursor: str | None, since: datetime) -> Changes:
        """List what came after `cursor`. If that is absent or void, list all from `since` on.

        A cursor or a ref from another kind of mailbox is void, so that the owner can switch.
        """

    def fetch(self, ref: str) -> RawMail | None:
        """Return a received or sent message, or None if it is no longer there."""

    def fetch_with_files(self, ref: str, is_wanted: FileChoice) -> bytes | None:
        """Return a message's MIME, with the content of only the attachments that are wanted."""

    def sent_to(self, address: str, since: datetime) -> list[RawMail]:
        """Return the mail sent to exactly this address (To or Cc, any case), oldest first."""

    def drafts_to(self, address: str) -> list[RawMail]:
        """Return the drafts that wait for this address, the owner's too, in the order saved."""

    def find_sent(self, message_id: str) -> RawMail | None:
        """Return the sent mail with this Message-ID."""

    def copied_to(self, address: str, since: datetime) -> list[RawMail]:
        """Return the watched and archived mail that went to this address too, oldest first."""

    def answers_from(self, address: str, sent: Mapping[str, str], since: datetime) -> list[RawMail]:
        """Return the latest mail from this address, or from anyone in reply to a mail of `sent`.

        `sent` has Message-IDs by ref. Every folder is searched, Trash and Junk too. The owner's
        own mail may be among it, and the oldest comes first.
        """

    def moved(self, mails: Mapping[str, str | None], since: datetime) -> dict[str, Location]:
        """Return where those of these mails are that have left the watched folders, by ref.

        `mails` has Message-IDs by ref, and none arrived before `since`.
        """

    def draft_refs(self) -> set[str]:
        """Return the refs of all waiting drafts, without reading any."""

    def labelled(self, label: Label, since: datetime) -> set[str]:
        """Return the refs of the received mail that carries a label. Some may be older."""

    def received_since(self, since: datetime) -> Iterator[RawMail]:
        """Yield the watched mail and, if the inbox is watched, the archived mail too.

        The newest of each folder comes first. Copies and the owner's own mail may be among it.
        """

    def aliases(self) -> list[Alias]:
        """Return the senders that a draft may have, the default first. Empty if any will do."""

    def has_placed(self, message_id: str) -> bool: ...

    def link_to(self, ref: str) -> str | None:
        """Return the web address of the conversation that a mail or a draft is in, if any."""

    def watch(self) -> Iterator[None]:
        """Yield whenever there may be changes. Ends at once if the mailbox can only be polled."""

    def examine(self) -> Iterator[Finding]:
        """Check the sign-in, the folders and the labels, and change nothing."""

    def close(self) -> None: ...


class Mailbox(MailboxReader, Protocol):
    """A mailbox that can be changed too. In the daemon, only `apply` holds one."""

    def save_draft(self, raw: bytes, under: str | None = None) -> bytes:
        """Store a draft in the thread of the mail `under`, and return it as the mailbox holds it.

        Never repeated here: after an `Outage` it may or may not be there.
        """

    def remove_draft(self, ref: str) -> None:
        """Remove this draft and nothing else. One that has gone is no fault."""

    def place_mail(self, raw: bytes) -> None:
        """Put a mail in the owner's own inbox, unread. It is not sent, and never repeated here."""

    def remove_placed(self, ref: str) -> None:
        """Remove a mail that was placed. Gmail keeps it in its Trash for 30 days."""

    def create_labels(self) -> None:
        """Make the labels ahead of their use, so that the owner can pick Redraft from a list."""

    def label(
        self, ref: str, add: Set[Label], remove: Set[Label], *, star: bool | None = None
    ) -> None:
        """Change a message's labels, as far as the mailbox keeps any, and set or clear its star."""

    def mark_read(self, ref: str) -> None: ...

    def archive(self, ref: str) -> None:
        """Move a message to the archive, if there is one. One that has gone is no fault."""
