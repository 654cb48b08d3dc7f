"""One pass over the mail: collect what is new, then take each mail to its receipt."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from draftd.daemon.drafts.apply import apply, record, resume
from draftd.daemon.drafts.reconcile import settle_answered
from draftd.daemon.intake.collect import look
from draftd.daemon.intake.mail import Arrival, admit, take_in
from draftd.daemon.parts import Parts
from draftd.daemon.path import decide
from draftd.daemon.plan import Plan
from draftd.daemon.request import Request
from draftd.daemon.service.attempts import Attempts
from draftd.daemon.terminal import progress
from draftd.errors import MessageFault
from draftd.providers.mail.mailbox import Label
from draftd.state.queue import Queued
from draftd.state.receipts import Action, Receipt

log = logging.getLogger(__name__)

_PLANS_A_MAIL = 2
_MAX_OLDER = 20


@dataclass(frozen=True)
class Summary:
    receipts: list[Receipt]
    postponed: int

    @property
    def went_well(self) -> bool:
        return not self.postponed and all(r.action is not Action.FAILED for r in self.receipts)


def run_pass(parts: Parts) -> Summary:
    """On a scratch store this is a dry run, which leaves the mailbox as it is too."""
    with nullcontext() if parts.store.is_scratch else parts.store.lock("pass"):
        return _Pass(parts).run()


class _Pass:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._store = parts.store
        self._receipts: list[Receipt] = []
        self._attempts = Attempts(parts, give_up=self._carry_out)

    def run(self) -> Summary:
        horizon = self._collect()
        arrivals = []
        for entry in progress(self._store.queue.due(self._parts.now()), "Reading mail"):
            if arrival := self._attempts.read(entry, partial(self._read, entry, horizon)):
                arrivals.append((entry, arrival))
        for entry, arrival, older in progress(_newest_first_by_person(arrivals), "Answering"):
            work = partial(self._handle, entry, arrival, older, horizon)
            self._attempts.handle(entry, arrival.message, work)
        return Summary(self._receipts, self._attempts.postponed)

    def _collect(self) -> datetime:
        if not self._store.is_scratch:
            for receipt in resume(self._parts):
                self._note(receipt)
        news = look(self._parts)
        if not self._store.is_scratch:
            settle_answered(news.sent, self._parts)
        self._store.queue.advance(news.position, news.mail, self._parts.now())
        return news.position.horizon

    def _read(self, entry: Queued, horizon: datetime) -> Arrival | None:
        stored = self._parts.mailbox.fetch(entry.ref)
        if stored and (stored.arrived >= horizon or Label.REDRAFT in stored.labels):
            return admit(stored, self._parts)
        self._store.queue.remove(entry.ref)
        return None

    def _handle(
        self, entry: Queued, arrival: Arrival, older: Sequence[Arrival], horizon: datetime
    ) -> None:
        if arrival.message.key in self._store.handled and not arrival.redraft:
            if arrival.labels:  # so it is no second copy, but was moved or renumbered
                self._store.handled.relocate(arrival.message.key, entry.ref)
            self._store.queue.remove(entry.ref)
            return
        for _ in range(_PLANS_A_MAIL):
            taken = take_in(arrival, older, self._parts)
            plan = decide(taken, self._parts) if isinstance(taken, Request) else taken
            if self._carry_out(plan, entry):
                return
            if (current := self._read(entry, horizon)) is None:
                return
            arrival = current
        raise MessageFault(
            "Your mail to this person kept changing while the reply was written",
            remedy="set Redraft if you still want one",
        )

    def _carry_out(self, plan: Plan, entry: Queued) -> bool:
        """Tell whether the plan still held."""
        calls = entry.calls + self._parts.meter.calls
        plan = replace(plan, receipt=replace(plan.receipt, calls=calls))
        receipt = record(plan, self._store) if self._store.is_scratch else apply(plan, self._parts)
        if receipt:
            self._note(receipt)
        return receipt is not None

    def _note(self, receipt: Receipt) -> None:
        self._receipts.append(receipt)
        labels = ", ".join(receipt.labels)
        person = receipt.person or "-"
        log.info("#%s %s %s [%s]: %s", receipt.id, receipt.action, person, labels, receipt.reason)


def _newest_first_by_person(
    arrivals: Iterable[tuple[Queued, Arrival]],
) -> list[tuple[Queued, Arrival, list[Arrival]]]:
    """Give each mail with its person's older ones, so that the newest can answer them all."""
    by_person: dict[str, list[tuple[Queued, Arrival]]] = {}
    for entry, arrival in arrivals:
        person = arrival.message.person or entry.ref
        # Moved to the end, so that someone whose mail was put back holds up nobody else.
        by_person[person] = [*by_person.pop(person, []), (entry, arrival)]
    ordered = []
    for mails in by_person.values():
        mails.sort(key=lambda pair: pair[1].message.arrived)
        while mails:
            entry, arrival = mails.pop()
            ordered.append((entry, arrival, [older for _, older in mails[-_MAX_OLDER:]]))
    return ordered
