"""What reading a mail yields."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

CUT = "it is too long, and its end was not read"
FAILS_DMARC = "it fails DMARC, so its sender may be forged"


@dataclass(frozen=True)
class Party:
    address: str
    """Bare and in lower case."""
    name: str = ""


@dataclass(frozen=True)
class Identity:
    """What the config says about the owner's side. All in lower case."""

    addresses: tuple[str, ...] = ()
    relays: tuple[str, ...] = ()
    """Addresses or shell-style patterns, as are `only_to` and `ignore`."""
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
    """Sign-in codes, invitations and other mail that a program wrote for the owner."""
    OWN = "own"
    IGNORED = "ignored"
    NOTE = "note"


@dataclass(frozen=True)
class Screened:
    kind: Screen
    reason: str
    """For the owner, such as "a newsletter (List-Unsubscribe)". Holds none of the mail's text."""


@dataclass(frozen=True)
class OwnerNote:
    """What follows "draftd" at the top of a mail that says it is the owner's."""

    lines: tuple[str, ...]
    is_to_self: bool
    came_from_outside: bool
    whole: str
    """The mail's whole text, in which a link of the report leaves its token."""


@dataclass(frozen=True)
class Mail:
    """A message, read. Every string is valid Unicode without control characters but line feeds."""

    key: str
    """The same for every copy of one message, also if it has no Message-ID or shares one."""
    message_id: str | None
    """With its angle brackets, and safe to put in a header. So are the references."""
    references: tuple[str, ...]
    """The messages above it in its thread, its parent last."""
    date: datetime | None
    sender: Party | None
    to: tuple[Party, ...]
    cc: tuple[Party, ...]
    delivered_to: tuple[str, ...]
    """The addresses that it was delivered to or through: the server's word, and any group."""
    person: Party | None
    """Who a reply would go to. None if that is unknown or ambiguous; `doubt` then says why."""
    doubt: str | None
    route: Route
    subject: str
    """The person's own: of a forward, the inner one. So are `text` and `attachments`."""
    text: str
    """The new words only."""
    attachments: tuple[str, ...]
    screened: Screened | None
    note: OwnerNote | None = None
    quoted: str = ""
    """What it sets off as a quote. That is mostly earlier mail, but people also type into it."""
    whole: str = ""
    """All of the text, with quotes and signature."""
    is_cut: bool = False
    """Some of the text was past a limit, and was not read."""
    is_quotable: bool = True
    """The mail's structure gives no cause to think that `text` has anyone else's words."""
    fails_dmarc: bool = False
    may_be_automatic: bool = False
    """It has a sign of machine mail, but too few to be screened out."""
