"""Reads what waits in the queue, and drops from it what is not draftd's to answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from draftd.daemon.drafts.apply import mark
from draftd.daemon.drafts.reconcile import take_in_teammates_mail
from draftd.daemon.intake.collect import position_of
from draftd.daemon.intake.desk import DeskRound
from draftd.daemon.intake.mail import Arrival, admit
from draftd.daemon.intake.redraft import spare_redrafts, swept_up
from draftd.daemon.leads.hearing import hear
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Marks, bare_receipt
from draftd.daemon.reading.types import Screen
from draftd.daemon.report.envelope import is_a_report
from draftd.providers.mail.mailbox import Label
from draftd.state.handled import CHAT_PREFIX, Message
from draftd.state.queue import Queued
from draftd.state.receipts import Origin


@dataclass(frozen=True)
class QueueReader:
    parts: Parts
    desk: DeskRound | None

    @property
    def horizon(self) -> datetime:
        return position_of(self.parts.config, self.parts.store, self.parts.now()).horizon

    def read(self, entry: Queued) -> Arrival | None:
        if (arrival := self._fetch(entry)) is None:
            return None
        store, message = self.parts.store, arrival.message
        if store.forgotten.covers(message.person, message.arrived) and not arrival.redraft:
            store.queue.remove(entry.ref)
            return None
        hear(arrival, self.parts)
        take_in_teammates_mail(arrival, self.parts)
        return arrival

    def is_handled(self, arrival: Arrival) -> bool:
        """If so, it is dropped from the queue."""
        store, message = self.parts.store, arrival.message
        if arrival.redraft or message.key not in store.handled:
            return False
        if arrival.labels:  # so it is no second copy, but was moved or renumbered
            store.handled.relocate(message.key, message.ref)
        store.queue.remove(message.ref)
        return True

    def one_redraft_each(
        self, arrivals: Sequence[tuple[Queued, Arrival]]
    ) -> Iterator[tuple[Queued, Arrival]]:
        """Spare labels come off first: after a crash, one left alone would be served."""
        spare = spare_redrafts([arrival for _, arrival in arrivals])
        meant = [arrival for entry, arrival in arrivals if entry.ref not in spare]
        refused = {each.message.ref for each in swept_up(meant, self.parts.store)}
        for entry, arrival in arrivals:
            if entry.ref not in spare | refused:
                yield entry, arrival
                continue
            if entry.ref in refused:
                self._refuse_redraft(arrival.message)
            self._take_off_redraft(entry)
            is_own = arrival.mail.screened and arrival.mail.screened.kind is Screen.OWN
            if is_own or arrival.message.arrived < self.horizon:
                self.parts.store.queue.remove(entry.ref)
            else:
                yield entry, replace(arrival, labels=arrival.labels - {Label.REDRAFT})

    def _fetch(self, entry: Queued) -> Arrival | None:
        if self.desk and entry.ref.startswith(CHAT_PREFIX):
            return self.desk.read(entry)
        stored = self.parts.mailbox.fetch(entry.ref)
        if stored and (stored.arrived >= self.horizon or Label.REDRAFT in stored.labels):
            if not is_a_report(stored.raw):
                return admit(stored, self.parts)
            if Label.REDRAFT in stored.labels:
                self._take_off_redraft(entry)
        self.parts.store.queue.remove(entry.ref)
        return None

    def _refuse_redraft(self, message: Message) -> None:
        reason = (
            "Redraft was on several people's mail at once, and you had deleted or sent this one's "
            'draft; for a new one, forward the mail to yourself with the first line "draftd"'
        )
        key, now = f"redraft {message.key}", self.parts.now()
        self.parts.store.receipts.add(bare_receipt(message, key, Origin.OWNER, reason, now))

    def _take_off_redraft(self, entry: Queued) -> None:
        if not self.parts.store.is_scratch:
            mark(entry.ref, Marks(remove=frozenset({Label.REDRAFT})), self.parts)
