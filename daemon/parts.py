"""All that the path works with. It is passed in, so the path reaches for nothing itself."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import Enum, auto
from functools import cached_property

from draftd.daemon.alerts import Alerts
from draftd.daemon.budget import Budget
from draftd.daemon.config.schema import Config, Owner
from draftd.daemon.reading.types import Identity
from draftd.daemon.verify.rulings import Verifier
from draftd.providers.alerts import Heartbeat, Webhook
from draftd.providers.desk.desk import Desk
from draftd.providers.engines.engine import Checker, Grader, Usage, Writer
from draftd.providers.evidence.code import Checkout
from draftd.providers.evidence.source import Library
from draftd.providers.mail.mailbox import Alias, Mailbox
from draftd.providers.mcp.tools import ToolServer
from draftd.state.receipts import ModelCall
from draftd.state.store import Store


def utc_now() -> datetime:
    return datetime.now(UTC)


class Meter:
    """The model calls made for the mail in hand."""

    ever: tuple[ModelCall, ...] = ()
    """Those for earlier mail too."""
    _earlier = 0

    @property
    def calls(self) -> tuple[ModelCall, ...]:
        return self.ever[self._earlier :]

    def add(self, usage: Usage) -> None:
        self.ever += (ModelCall(**asdict(usage)),)

    def reset(self) -> None:
        self._earlier = len(self.ever)


class Skill(Enum):
    """What an engine's writer can be trusted with."""

    QUOTES = auto()
    """It composes nothing, and only offers passages."""
    SMALL = auto()
    """It writes from a few short passages, and the local checker holds it to their words."""
    CAPABLE = auto()
    """It reads whole sections and draws conclusions, and a model like it checks the result."""


@dataclass(frozen=True)
class Engine:
    writer: Writer
    checker: Checker
    docs: Library
    skill: Skill = Skill.CAPABLE
    grader: Grader | None = None

    @property
    def breadth(self) -> int:
        """How many hits a question gets. Each is one more for a small model to quote by mistake."""
        return 3 if self.skill is Skill.SMALL else 6

    def verifier(self, owner: Owner) -> Verifier:
        return Verifier(self.checker, self.docs, f"{owner.name} {owner.business}")


@dataclass(frozen=True)
class Parts:
    config: Config
    mailbox: Mailbox
    store: Store
    load_engine: Callable[[], Engine]
    meter: Meter = field(default_factory=Meter)
    now: Callable[[], datetime] = utc_now
    checkouts: Sequence[Checkout] = ()
    trackers: Sequence[ToolServer] = ()
    desk: Desk | None = None
    webhook: Webhook | None = None
    heartbeat: Heartbeat | None = None

    @cached_property
    def engine(self) -> Engine:
        """Loaded on first use: a pass that meets only machine mail needs no model."""
        return self.load_engine()

    @cached_property
    def aliases(self) -> list[Alias]:
        return self.mailbox.aliases()

    @property
    def identity(self) -> Identity:
        return replace(self.config.identity, aliases=tuple(each.address for each in self.aliases))

    @property
    def budget(self) -> Budget:
        return Budget(self.config, self.store.spending, self.now)

    @property
    def alerts(self) -> Alerts:
        return Alerts(None if self.store.is_scratch else self.webhook, self.store, self.now)

    @property
    def is_drafting(self) -> bool:
        return self.config.is_drafting(self.now())
