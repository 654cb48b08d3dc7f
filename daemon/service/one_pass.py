"""One pass over the mail: collect what is new, then take each mail to its receipt."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from draftd.daemon.drafts.apply import apply, mark, record, resume, unless_refused
from draftd.daemon.drafts.reconcile import settle_answered
from draftd.daemon.intake.collect import look
from draftd.daemon.intake.mail import Arrival, admit, take_in
from draftd.daemon.intake.redraft import spare_redrafts
from draftd.daemon.parts import Parts
from draftd.daemon.path import decide
from draftd.daemon.plan import Marks, Plan
from draftd.daemon.reading.types import Screen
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
# Read at a time. Under Gmail's quota, reading a whole backlog first could outlast every pass.
_BATCH = 200


@dataclass(frozen=True)
class Summary:
    receipts: list[Receipt]
    postponed: int

    @property
    def went_well(self) -> bool:
        return not self.postponed and all(r.action is not Action.FAILED for r in self.receipts)


def run_pass(parts: Parts, last: int | None = None) -> Summary:
    """On a scratch store this is a dry run, which leaves the mailbox as it is too.

    With `last`, only that many of the newest mails are taken.
    """
    with nullcontext() if parts.store.is_scratch else parts.store.lock("pass"):
        return _Pass(parts).run(last)


class _Pass:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._store = parts.store
        self._receipts: list[Receipt] = []
        self._attempts = Attempts(parts, give_up=self._carry_out)

    def run(self, last: int | None) -> Summary:
        horizon = self._collect()
        due = self._store.queue.due(self._parts.now())[-last if last else 0 :]
        for end in range(len(due), 0, -_BATCH):
            self._work_off(due[max(0, end - _BATCH) : end], horizon)
        self._store.health.note_good(self._parts.now())
        return Summary(self._receipts, self._attempts.postponed)

    def _work_off(self, batch: Sequence[Queued], horizon: datetime) -> None:
        arrivals = []
        for entry in progress(batch, "Reading mail"):
            if arrival := self._attempts.read(entry, partial(self._read, entry, horizon)):
                arrivals.append((entry, arrival))
        ordered = _newest_first_by_person(self._one_redraft_each(arrivals, horizon))
        for entry, arrival, older in progress(ordered, "Answering"):
            work = partial(self._handle, entry, arrival, older, horizon)
            self._attempts.handle(entry, arrival.message, work)

    def _collect(self) -> datetime:
        if not self._store.is_scratch:
            for receipt in resume(self._parts):
                self._note(receipt)
        news = look(self._parts)
        if not self._store.is_scratch:
            if self._store.health.good_at() is None:
                with unless_refused("create the labels"):
                    self._parts.mailbox.create_labels()
            settle_answered(news.sent, self._parts)
        self._store.queue.advance(news.position, news.mail, self._parts.now())
        return news.position.horizon

    def _read(self, entry: Queued, horizon: datetime) -> Arrival | None:
        stored = self._parts.mailbox.fetch(entry.ref)
        if stored and (stored.arrived >= horizon or Label.REDRAFT in stored.labels):
            return admit(stored, self._parts)
        self._store.queue.remove(entry.ref)
        return None

    def _one_redraft_each(
        self, arrivals: Sequence[tuple[Queued, Arrival]], horizon: datetime
    ) -> Iterator[tuple[Queued, Arrival]]:
        """Spare labels come off first: after a crash, one left alone would be served."""
        spare = spare_redrafts([arrival for _, arrival in arrivals])
        for entry, arrival in arrivals:
            if entry.ref not in spare:
                yield entry, arrival
                continue
            if not self._store.is_scratch:
                mark(entry.ref, Marks(remove=frozenset({Label.REDRAFT})), self._parts)
            is_own = arrival.mail.screened and arrival.mail.screened.kind is Screen.OWN
            if is_own or arrival.message.arrived < horizon:
                self._store.queue.remove(entry.ref)
            else:
                yield entry, replace(arrival, labels=arrival.labels - {Label.REDRAFT})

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
