"""What the path ends in: a receipt, and the effects that `apply` is to bring about."""

from collections.abc import Collection, Set
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self, TypeVar

from draftd.daemon.core.effects import ArchiveMail, ChangeLabels, Effect, MarkHandled, Precondition
from draftd.providers.mail.mailbox import Label
from draftd.state.handled import Message, is_chat_ref
from draftd.state.receipts import Action, Origin, Reason, Receipt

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
WAITING_LABELS = frozenset(
    {Label.URGENT, Label.PROSPECT, Label.DRAFTED, Label.HELD, Label.NEEDS_YOU}
)
"""The labels of a mail whose author waits until it is answered."""
E = TypeVar("E", bound=Effect)


class StalePlan(Exception):
    """What a plan was based on has changed, so it has to be made again."""


@dataclass(frozen=True)
class Outcome:
    code: Reason
    reason: str
    action: Action = Action.SKIPPED
    needs_owner: bool = False
    outdated: bool = False
    earlier: tuple[tuple[str, str], ...] = ()
    """A line on each mail that it rests on, with that mail's Message-ID."""

    @property
    def is_left_to_the_owner(self) -> bool:
        return self.action is Action.SKIPPED and self.needs_owner

    def receipt(self, now: datetime, key: str, person: str | None, subject: str) -> Receipt:
        return Receipt(
            at=now,
            key=key,
            person=person,
            subject=subject,
            action=self.action,
            reason_code=self.code,
            reason=self.reason,
            earlier=tuple(line for line, _ in self.earlier),
            earlier_ids=tuple(message_id for _, message_id in self.earlier),
        )

    def receipt_about(self, message: Message, now: datetime) -> Receipt:
        return replace(
            self.receipt(now, message.key, message.person, message.subject),
            message_id=message.message_id,
            ref=message.ref or None,
            origin=Origin.DESK if message.is_chat else Origin.MAIL,
        )


def left_to_owner(code: Reason, reason: str) -> Outcome:
    return Outcome(code, reason, needs_owner=True)


def held(code: Reason, reason: str) -> Outcome:
    return Outcome(code, reason, Action.HELD, needs_owner=True)


def failed(reason: str) -> Outcome:
    return Outcome(Reason.FAILED, reason, Action.FAILED, needs_owner=True)


@dataclass(frozen=True)
class Plan:
    receipt: Receipt
    effects: tuple[Effect, ...] = ()
    preconditions: tuple[Precondition, ...] = ()

    def find(self, kind: type[E]) -> E | None:
        return next((each for each in self.effects if isinstance(each, kind)), None)

    def adding(self, *effects: Effect) -> Self:
        return replace(self, effects=(*self.effects, *effects))

    def without(self, kind: type[Effect]) -> Self:
        return replace(
            self, effects=tuple(each for each in self.effects if not isinstance(each, kind))
        )

    def with_receipt(self, **fields: Any) -> Self:
        return replace(self, receipt=replace(self.receipt, **fields))

    def relabelled(self, add: Set[Label], remove: Set[Label] = frozenset()) -> Self:
        """Return the plan with other labels for its mail. A chat has them only in its receipt."""
        receipt, old = self.receipt, self.find(ChangeLabels)
        labels = frozenset(map(Label, receipt.labels)) - remove | add
        plan = self.with_receipt(labels=tuple(sorted(labels)))
        if not receipt.ref or is_chat_ref(receipt.ref):
            return plan
        old = old if old and old.ref == receipt.ref else ChangeLabels(receipt.ref)
        new = ChangeLabels(old.ref, labels, old.remove - labels | remove, receipt.starred)
        return replace(plan, effects=(new, *(each for each in self.effects if each != old)))

    def needing_owner(self, because: str, *labels: Label) -> Self:
        plan = self.with_receipt(reason=f"{self.receipt.reason}; {because}", starred=True)
        return plan.without(ArchiveMail).relabelled({Label.NEEDS_YOU, *labels})


def side_plan(about: Message, key: str, outcome: Outcome, now: datetime) -> Plan:
    """Return a plan for something that the owner did about a mail, which keeps its own receipt."""
    return Plan(
        replace(outcome.receipt_about(about, now), key=key, about=about.key, origin=Origin.OWNER)
    )


def owners_plan(subject: str, outcome: Outcome, now: datetime, person: str | None = None) -> Plan:
    """Return a plan with only a receipt, for something of the owner's that concerns no one mail."""
    receipt = outcome.receipt(now, subject.lower(), person, subject)
    return Plan(replace(receipt, origin=Origin.OWNER))


def plan_for(
    message: Message,
    outcome: Outcome,
    now: datetime,
    *,
    had: Set[Label] = frozenset(),
    category: str | None = None,
    pressing: bool = False,
    is_answered: bool = False,
    archived_classes: Collection[str] = (),
) -> Plan:
    """Return the plan that handles a message, with the labels and the star of its outcome."""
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
    star = (pressing and not is_answered) or (needs_owner and from_customer)
    is_done = not needs_owner and (outcome.action is Action.DRAFTED or category == "noise")
    # Only a mail that is worked on has had its quote cut down to what is new in it.
    stored = message if category else replace(message, quoted="")
    effects: list[Effect] = [MarkHandled(stored, is_answered and not needs_owner, pressing)]
    if message.ref and not message.is_chat:
        stale = frozenset(had).difference(labels)
        effects.append(ChangeLabels(message.ref, frozenset(labels), stale, star))
        if is_done and category in archived_classes:
            effects.append(ArchiveMail(message.ref))
    receipt = outcome.receipt_about(message, now)
    return Plan(replace(receipt, category=category, labels=labels, starred=star), tuple(effects))
