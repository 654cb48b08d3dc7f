"""What the path ends in: a receipt, and the effects that `apply` is to bring about."""

from collections.abc import Set
from dataclasses import dataclass, field, replace
from datetime import datetime

from draftd.daemon.reading.types import Party
from draftd.providers.mail.mailbox import Label
from draftd.state.calls import Once
from draftd.state.drafts import DraftRecord
from draftd.state.errands import Errand
from draftd.state.handled import Message
from draftd.state.leads import Lead
from draftd.state.receipts import Action, Origin, Receipt

LABEL_OF_CLASS: dict[str | None, Label] = {
    "urgent": Label.URGENT,
    "prospect": Label.PROSPECT,
    "noise": Label.NOISE,
}
CLASS_LABELS = frozenset(LABEL_OF_CLASS.values())
_OUTCOME_LABELS = {
    Action.DRAFTED: Label.DRAFTED,
    Action.SKIPPED: Label.SKIPPED,
    Action.HELD: Label.HELD,
}


@dataclass(frozen=True)
class Outcome:
    action: Action
    reason: str
    needs_owner: bool = False
    outdated: bool = False
    earlier: tuple[str, ...] = ()

    @property
    def is_left_to_the_owner(self) -> bool:
        return self.action is Action.SKIPPED and self.needs_owner


@dataclass(frozen=True)
class Marks:
    """What is done to the mail itself."""

    add: frozenset[Label] = frozenset()
    remove: frozenset[Label] = frozenset()
    star: bool = False
    archive: bool = False


@dataclass(frozen=True)
class Basis:
    """The owner's sent mail and drafts to this person, as they were when the plan was made."""

    since: datetime
    refs: frozenset[str]


@dataclass(frozen=True)
class NewDraft:
    record: DraftRecord
    subject: str
    basis: Basis
    replaces: dict[str, DraftRecord]
    """Unedited drafts, by ref."""
    lead: Lead | None = None
    """Of outreach: as it was when the plan was made."""
    must_replace: bool = False
    """It is wanted only while the old one waits unedited."""
    raw: bytes = field(default=b"", repr=False)
    """Kept out of the journal: a draft that was not saved is written and verified afresh."""


@dataclass(frozen=True)
class Heard:
    """What triage makes of a message, for the leads."""

    author: Party | None = None
    words: str = ""
    """Their own, without what anyone else added."""
    stops: tuple[str, ...] = ()
    """The addresses that are to get no more outreach."""


@dataclass(frozen=True)
class Plan:
    message: Message
    receipt: Receipt
    marks: Marks = Marks()
    draft: NewDraft | None = None
    handles_message: bool = True
    """If not, as for outreach, the message stays as it is and may still be handled."""
    heard: Heard = Heard()
    once: Once | None = None
    withdraws: dict[str, DraftRecord] = field(default_factory=dict)
    """Unedited drafts that nothing replaces, by ref."""
    errand: Errand | None = None
    """What it answers in the queue, if that is not its message."""
    rechecks: str | None = None
    """The Message-ID of a waiting draft that from now on rests on what its receipt cites."""
    note_marks: Marks = Marks()
    """For the owner's note, if the errand is one."""

    def leaving_the_message(self) -> "Plan":
        receipt = replace(self.receipt, labels=(), starred=False)
        return replace(self, receipt=receipt, marks=Marks(), handles_message=False)

    def relabelled(self, add: Set[Label], remove: Set[Label] = frozenset()) -> "Plan":
        marks = replace(
            self.marks, add=self.marks.add - remove | add, remove=self.marks.remove - add | remove
        )
        return replace(
            self, marks=marks, receipt=replace(self.receipt, labels=tuple(sorted(marks.add)))
        )

    def needing_owner(self, because: str, *more: Label) -> "Plan":
        plan = self.relabelled({Label.NEEDS_YOU, *more})
        receipt = replace(plan.receipt, reason=f"{self.receipt.reason}; {because}", starred=True)
        return replace(plan, marks=replace(plan.marks, star=True, archive=False), receipt=receipt)


def bare_receipt(about: Message, key: str, origin: Origin, reason: str, now: datetime) -> Receipt:
    """For a decision beside a mail's own, which keeps its receipt and its key."""
    receipt = plan_for(about, Outcome(Action.SKIPPED, reason), now).leaving_the_message().receipt
    return replace(receipt, key=key, origin=origin)


def plan_for(
    message: Message,
    outcome: Outcome,
    now: datetime,
    *,
    had: Set[Label] = frozenset(),
    category: str | None = None,
    pressing: bool = False,
    archived_classes: Set[str] = frozenset(),
) -> Plan:
    """Work out the labels, the star and the receipt that follow from an outcome."""
    needs_owner = outcome.needs_owner or outcome.outdated
    candidates = [
        LABEL_OF_CLASS.get(category),
        _OUTCOME_LABELS.get(outcome.action),
        Label.NEEDS_YOU if needs_owner else None,
        Label.OUTDATED if outcome.outdated else None,
    ]
    labels = tuple(filter(None, candidates))
    # Few phones show labels. Mail that failed may be anyone's, so it is starred as a customer's.
    from_customer = category in ("urgent", "prospect") or outcome.action is Action.FAILED
    star = pressing or (needs_owner and from_customer)
    is_done = not needs_owner and (outcome.action is Action.DRAFTED or category == "noise")
    receipt = Receipt(
        at=now,
        key=message.key,
        message_id=message.message_id,
        person=message.person,
        subject=message.subject,
        action=outcome.action,
        reason=outcome.reason,
        origin=Origin.DESK if message.is_chat else Origin.MAIL,
        ref=message.ref or None,
        category=category,
        labels=labels,
        starred=star,
        earlier=outcome.earlier,
    )
    archive = is_done and category in archived_classes
    marks = Marks(frozenset(labels), frozenset(had).difference(labels), star, archive)
    # Only a mail that is worked on has had its quote cut down to what is new in it.
    return Plan(message if category else replace(message, quoted=""), receipt, marks)
