"""Carries out a plan exactly once: first the journal entry, then the effects, then the receipt."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from draftd.daemon.apply import journal
from draftd.daemon.apply.outside import Outside
from draftd.daemon.apply.preconditions import are_sources_current, holds, ref_if_second, was_saved
from draftd.daemon.apply.state_effects import pretend, record
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import (
    ExternalEffect,
    FinishJob,
    PlaceMail,
    RemoveAnswers,
    RemoveDrafts,
    SaveAnswer,
    SaveDraft,
    UseKey,
)
from draftd.daemon.core.plan import Plan, StalePlan
from draftd.daemon.core.request import Request
from draftd.daemon.pipeline.decide import decide
from draftd.errors import DraftdError, MessageFault, unless_refused
from draftd.providers.mail.mailbox import Label
from draftd.providers.overlap import one_at_a_time
from draftd.state.jobs import Job
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Action, Origin, Reason, Receipt
from draftd.state.store import Store

T = TypeVar("T")

_PATIENCE = timedelta(hours=1)
_ESSENTIAL = SaveDraft | SaveAnswer | RemoveAnswers
"""The effects that come first, because a plan fails as a whole if one of them is refused."""


@dataclass(frozen=True)
class Applier:
    context: Context
    outside: Outside | None
    """What may be changed. A dry run has none, and a store that is thrown away."""
    on_receipt: Callable[[Receipt], None] = lambda receipt: None

    def submit(self, build: Callable[[], Request], key: IdempotencyKey | None = None) -> Receipt:
        """Take a request through the path. A repeat of a key gives the first receipt again."""
        store, used = self.context.store, [UseKey(key)] if key else []
        with store.lock("calls") if key else nullcontext():
            # A plan that a crash cut short may have taken the day's last slot, or been this call.
            self.resume()
            if key and (first := store.idempotency_keys.get(key.key)):
                return _repeated(key, *first, store)
            try:
                return _retrying(lambda: self.apply(decide(build(), self.context).adding(*used)))
            finally:
                self.context.meter.reset()

    def run_job(self, job: Job, build: Callable[[], Plan | None]) -> None:
        """Apply the plan for a job and take the job off the queue. No plan means nothing to do."""

        def attempt() -> None:
            if plan := build():
                self.apply(plan.with_receipt(calls=job.calls).adding(FinishJob(job)))
            else:
                self.context.store.queue.remove(job)

        _retrying(attempt)

    def apply(self, plan: Plan) -> Receipt:
        """Carry out a plan and return its stored receipt, or raise `StalePlan`."""
        context = self.context
        plan = plan.with_receipt(calls=(*plan.receipt.calls, *context.meter.calls))
        receipt = self._begin(plan, self.outside) if self.outside else pretend(plan, context)
        context.meter.reset()
        self.on_receipt(receipt)
        return receipt

    def perform(self, effect: ExternalEffect) -> None:
        """Make a change that is no decision, and so needs neither receipt nor journal."""
        if self.outside:
            self.outside.perform(effect)

    def resume(self) -> None:
        """Finish the plans that a crash or an outage cut short."""
        if not self.outside:
            return
        store = self.context.store
        with store.lock("apply"):
            for entry, stored in store.journal.unfinished().items():
                plan = journal.load(stored)
                with unless_refused("look for an interrupted draft"):
                    if not (save := plan.find(SaveDraft)) or was_saved(save, self.context):
                        self.on_receipt(self._finish(entry, plan, self.outside))
                # Otherwise its job is still in the queue, and history sees any draft that waits.
                store.journal.end(entry)

    def _begin(self, plan: Plan, outside: Outside) -> Receipt:
        store = self.context.store
        if not are_sources_current(plan.receipt, self.context):  # before the lock, as it is slow
            raise StalePlan
        with one_at_a_time("apply"), store.lock("apply"):
            if not all(holds(each, self.context) for each in plan.preconditions):
                raise StalePlan
            entry = store.journal.begin(journal.dump(plan))
            try:
                for effect in plan.effects:
                    if isinstance(effect, _ESSENTIAL):
                        outside.perform(effect)
            except MessageFault:
                store.journal.end(entry)  # a plain refusal, so it is known not to be done
                raise
            return self._finish(entry, plan, outside)

    def _finish(self, entry: int, plan: Plan, outside: Outside) -> Receipt:
        """Do all that follows the saving of a draft. Each step can safely be repeated."""
        context = self.context
        if save := plan.find(SaveDraft):
            with unless_refused("look for a second draft"):
                plan = self._giving_way(plan, save, outside)
        if removal := plan.find(RemoveDrafts):
            with unless_refused("remove the old draft") as refused:
                outside.perform(removal)
            if refused:
                plan = plan.needing_owner("the old draft could not be removed", Label.OUTDATED)
        is_overdue = context.now() - plan.receipt.at > _PATIENCE
        for effect in sorted(plan.effects, key=lambda each: not isinstance(each, _ESSENTIAL)):
            if isinstance(effect, ExternalEffect) and effect not in (save, removal):
                is_a_response = isinstance(effect, PlaceMail)
                with unless_refused("respond to a note") if is_a_response else nullcontext():
                    outside.perform(effect, is_overdue=is_overdue)
        with context.store.transaction():
            context.store.journal.end(entry)
            if plan.receipt.origin in (Origin.MAIL, Origin.DESK):
                context.alerts.for_receipt(plan.receipt)
            return record(plan, context)

    def _giving_way(self, plan: Plan, save: SaveDraft, outside: Outside) -> Plan:
        """Take the new draft back if another draftd saved one first."""
        if (ref := ref_if_second(save, self.context)) is None:
            return plan
        outside.withdraw(ref, save.record)
        self.context.alerts.for_second_draftd()
        reason = "another draft to them was saved at the same moment, so this one was withdrawn"
        return plan.with_receipt(action=Action.SKIPPED, reason_code=Reason.WITHDRAWN, reason=reason)


def _retrying(attempt: Callable[[], T]) -> T:
    """Make the plan afresh and retry once if it is stale."""
    with suppress(StalePlan):
        return attempt()
    try:
        # Or other mail could again take the same time for a call, while this one is written.
        with one_at_a_time("apply"):
            return attempt()
    except StalePlan:
        raise MessageFault(
            "The docs, or your mail to this person, kept changing while the draft was written",
            remedy="ask for it again",
        ) from None


def _repeated(key: IdempotencyKey, first: IdempotencyKey, receipt_id: int, store: Store) -> Receipt:
    if first != key:
        raise DraftdError(
            f"That idempotency_key was used with other arguments, for receipt {receipt_id}",
            remedy="use a new key for a new draft",
        )
    return store.receipts.require(receipt_id)
