"""All that the daemon works with. It is passed in, and none of it can change the mailbox."""

import glob
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from draftd.daemon.config.schema import Config, Owner
from draftd.daemon.core.alerts import Alerts
from draftd.daemon.core.budget import Budget
from draftd.daemon.reading.types import Identity
from draftd.providers.alerts import Heartbeat, Webhook
from draftd.providers.calendars import Calendars
from draftd.providers.desk.desk import DeskReader
from draftd.providers.engines.engine import Checker, FileReader, Grader, Writer
from draftd.providers.evidence.code import Checkout
from draftd.providers.evidence.source import Library
from draftd.providers.mail.mailbox import Alias, MailboxReader
from draftd.providers.mcp.tools import ToolServer
from draftd.state.corrections import RuleKind
from draftd.state.store import Store
from draftd.usage import ModelCall

if TYPE_CHECKING:  # the resident process loads this module, and must stay small
    from draftd.daemon.verify.rulings import Verifier
    from draftd.providers.engines.learner import Learner


def utc_now() -> datetime:
    return datetime.now(UTC)


class Meter:
    """Collects the model calls, so that each receipt gets those that were made for it."""

    def __init__(self) -> None:
        self.all_calls: list[ModelCall] = []
        # Tasks that run together each have a context, and so their own calls.
        self._own = ContextVar[tuple[ModelCall, ...]]("calls", default=())

    @property
    def calls(self) -> tuple[ModelCall, ...]:
        """This task's calls since the last reset."""
        return self._own.get()

    def add(self, call: ModelCall) -> None:
        self.all_calls.append(call)
        self._own.set((*self.calls, call))

    def reset(self) -> None:
        self._own.set(())


class Skill(Enum):
    """What an engine's writer can be trusted with."""

    QUOTES = auto()
    """Offering passages, and composing nothing."""
    SMALL = auto()
    """Writing from a few short passages, held to their words by the local checker."""
    CAPABLE = auto()
    """Reading whole sections and drawing conclusions, checked by a model like itself."""


@dataclass(frozen=True)
class Engine:
    writer: Writer
    checker: Checker
    docs: Library
    skill: Skill = Skill.CAPABLE
    grader: Grader | None = None
    file_reader: FileReader | None = None
    learner: "Learner | None" = None

    @property
    def breadth(self) -> int:
        """How many hits a question gets. Each is one more for a small model to quote by mistake."""
        return 3 if self.skill is Skill.SMALL else 6

    def verifier(self, owner: Owner) -> "Verifier":
        from draftd.daemon.verify.rulings import Verifier

        return Verifier(self.checker, self.docs, f"{owner.name} {owner.business}")


@dataclass(frozen=True)
class Context:
    config: Config
    mailbox: MailboxReader
    store: Store
    load_engine: Callable[[], Engine]
    meter: Meter = field(default_factory=Meter)
    now: Callable[[], datetime] = utc_now
    checkouts: Sequence[Checkout] = ()
    trackers: Sequence[ToolServer] = ()
    calendars: Calendars | None = None
    desk: DeskReader | None = None
    webhook: Webhook | None = None
    heartbeat: Heartbeat | None = None

    @cached_property
    def engine(self) -> Engine:
        """The engine, loaded on first use, since a pass with only machine mail needs no model."""
        from draftd.providers.overlap import one_at_a_time

        with one_at_a_time("engine"):  # loading may wait for the model's exam
            loaded: Engine | None = vars(self).get("engine")
            return loaded or self.load_engine()

    @cached_property
    def aliases(self) -> list[Alias]:
        return self.mailbox.aliases()

    @property
    def identity(self) -> Identity:
        ignored = (glob.escape(rule.target) for rule in self.store.rules.of(RuleKind.IGNORE))
        aliases, identity = tuple(each.address for each in self.aliases), self.config.identity
        return replace(identity, aliases=aliases, ignore=(*identity.ignore, *ignored))

    @property
    def today(self) -> date:
        return self.config.day_of(self.now())

    @property
    def budget(self) -> Budget:
        return Budget(self.config, self.store.spending, self.now)

    @property
    def alerts(self) -> Alerts:
        return Alerts(self.webhook, self.store, self.now)

    @property
    def is_drafting(self) -> bool:
        return self.config.is_drafting(self.now())
