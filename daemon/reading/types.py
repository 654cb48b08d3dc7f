"""The types that reading a mail returns."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

TOO_LONG = "it is too long, and its end was not read"
FAILS_DMARC = "it fails DMARC, so its sender may be forged"


@dataclass(frozen=True)
class Party:
    address: str
    """The bare address, in lower case."""
    name: str = ""


@dataclass(frozen=True)
class Identity:
    """The config's addresses for the owner's side, all in lower case."""

    addresses: tuple[str, ...] = ()
    relays: tuple[str, ...] = ()
    """Forms and groups, as addresses or shell-style patterns, like `only_to` and `ignore`."""
    only_to: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """Addresses that the mailbox knows as the owner's. Their domains make no colleagues."""
    team: tuple[str, ...] = ()
    """Colleagues outside the owner's domains, as addresses or patterns."""


class Route(StrEnum):
    DIRECT = "direct"
    GROUP = "group"
    RELAY = "relay"
    FORWARD = "forward"
    CHAT = "chat"


class Screen(StrEnum):
    """Why a mail stops before any model sees it. All but the last three are machine mail."""

    BOUNCE = "bounce"
    AUTO_REPLY = "auto-reply"
    BULK = "bulk"
    NOTICE = "notice"
    """An invitation, an invoice or other mail that a program wrote for the owner."""
    CODE = "code"
    """A sign-in code or a password reset."""
    OWN = "own"
    IGNORED = "ignored"
    NOTE = "note"


@dataclass(frozen=True)
class Screened:
    kind: Screen
    reason: str
    """The reason for the owner, such as "a newsletter (List-Unsubscribe)", without mail text."""


@dataclass(frozen=True)
class OwnerNote:
    """The lines after "draftd" at the top of a mail that claims to be the owner's."""

    lines: tuple[str, ...]
    is_to_self: bool
    came_from_outside: bool
    whole: str
    """The mail's whole text, in which a link of the report leaves its token."""


@dataclass(frozen=True)
class Mail:
    """A parsed message. Its strings are valid Unicode, with no control character but line feeds."""

    key: str
    """A hash that all copies of a message share, even if its Message-ID is missing or reused."""
    message_id: str | None
    """The Message-ID with its angle brackets. It is safe in a header, as the references are."""
    references: tuple[str, ...]
    """The messages above it in its thread, its parent last."""
    date: datetime | None
    sender: Party | None
    to: tuple[Party, ...]
    cc: tuple[Party, ...]
    delivered_to: tuple[str, ...]
    """The addresses that it was delivered to or through: the server's word, and any group."""
    person: Party | None
    """The person whom a reply would go to. If unknown or ambiguous, None, and `doubt` says why."""
    doubt: str | None
    route: Route
    subject: str
    """The person's own subject: in a forward the inner one, as with `text` and `attachments`."""
    text: str
    """The new words, without quotes or signature."""
    attachments: tuple[str, ...]
    screened: Screened | None
    note: OwnerNote | None = None
    quoted: str = ""
    """The text that is set off as a quote: mostly earlier mail, but people also type into it."""
    whole: str = ""
    """All of the text, with quotes and signature."""
    is_cut: bool = False
    """Whether some of the text was past a limit, and was not read."""
    is_quotable: bool = True
    """Whether the mail's structure suggests that `text` has nobody else's words."""
    fails_dmarc: bool = False
    is_generated: bool = False
    """Whether it says that a program wrote it, which a mailing tool's headers alone do not."""
    may_be_automatic: bool = False
    """Whether it has signs of machine mail, but too few to be screened out."""
