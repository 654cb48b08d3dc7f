"""Takes past mail through the path, each as of the moment it came. Nothing is applied."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import cast

from draftd.daemon.config.schema import Drafts
from draftd.daemon.intake.mail import Arrival, admit, take_in
from draftd.daemon.parts import Parts
from draftd.daemon.path import decide
from draftd.daemon.plan import Outcome, Plan, plan_for
from draftd.daemon.report.envelope import is_a_report
from draftd.daemon.request import Request
from draftd.daemon.steps.owner_mail import CLOCK_SKEW, OwnerMail, read_owner_mail, sent_to
from draftd.daemon.terminal import progress
from draftd.errors import DraftdError, MessageFault, worded
from draftd.providers.mail.mailbox import Alias, Mailbox, Stored
from draftd.state.handled import Message
from draftd.state.receipts import Action, Receipt
from draftd.state.store import Store, blank_store


@dataclass(frozen=True)
class Replayed:
    message: Message
    receipt: Receipt
    reply: OwnerMail | None
    """What the owner really sent."""


@dataclass(frozen=True)
class _AsItWas:
    """The mailbox before a mail came. It has only what the path reads, and so cannot be changed."""

    parts: Parts
    message: Message

    def sent_to(self, address: str, since: datetime) -> list[Stored]:
        return self._earlier(self.parts.mailbox.sent_to(address, since))

    def copied_to(self, address: str, since: datetime) -> list[Stored]:
        return self._earlier(self.parts.mailbox.copied_to(address, since))

    def find_sent(self, message_id: str) -> Stored | None:
        return self.parts.mailbox.find_sent(message_id)

    def _earlier(self, found: list[Stored]) -> list[Stored]:
        addresses = self.parts.config.owner.addresses
        return [
            each
            for each in found
            if each.arrived < self.message.arrived
            # With clocks that disagree, an answer can seem older than its question.
            and self.message.message_id not in read_owner_mail(each, addresses).references
        ]

    def drafts_to(self, address: str) -> list[Stored]:
        return []

    def aliases(self) -> list[Alias]:
        return self.parts.aliases


def past_mail(since: datetime, limit: int, parts: Parts) -> list[Arrival]:
    """Return mail that a model would see, oldest first, as if nothing had been done with it."""
    found: dict[str, Arrival] = {}
    for stored in parts.mailbox.received_since(since):
        with suppress(MessageFault):
            arrival = admit(replace(stored, labels=frozenset(), answered=False), parts)
            message = arrival.message
            is_forgotten = parts.store.forgotten.covers(message.person, message.arrived)
            if not (arrival.mail.screened or is_a_report(stored.raw) or is_forgotten):
                found.setdefault(message.key, arrival)
        if len(found) >= limit:
            break
    return sorted(found.values(), key=lambda arrival: arrival.message.arrived)


def rerun(arrivals: Sequence[Arrival], parts: Parts) -> Iterator[Replayed]:
    with blank_store() as store:
        replayed = {arrival.message.key for arrival in arrivals}
        lessons = parts.store.corrections.latest()[::-1]
        for correction in (each for each in lessons if each.key not in replayed):
            store.corrections.put(correction)
        for arrival in progress(arrivals, "Replaying"):
            plan = _plan(arrival, _as_of(arrival.message, store, parts))
            receipt = replace(plan.receipt, calls=parts.meter.calls)
            parts.meter.reset()
            if own := parts.store.corrections.get(arrival.message.key):
                store.corrections.put(own)
            store.handled.put(arrival.message, needs_owner=False)
            yield Replayed(arrival.message, receipt, _reply_to(arrival.message, parts))


def _as_of(message: Message, store: Store, parts: Parts) -> Parts:
    return replace(
        parts,
        # A new user may well have drafts off until this has convinced them.
        config=parts.config.model_copy(update={"drafts": Drafts()}),
        mailbox=cast(Mailbox, _AsItWas(parts, message)),
        store=store,
        load_engine=lambda: parts.engine,
        now=lambda: message.arrived,
    )


def _plan(arrival: Arrival, parts: Parts) -> Plan:
    try:
        taken = take_in(arrival, (), parts)
        return decide(taken, parts) if isinstance(taken, Request) else taken
    except Exception as error:
        if isinstance(error, DraftdError) and not isinstance(error, MessageFault):
            raise
        reason = str(worded(error))
        return plan_for(arrival.message, Outcome(Action.FAILED, reason), parts.now())


def _reply_to(message: Message, parts: Parts) -> OwnerMail | None:
    sent = sent_to(message.person, message.arrived - CLOCK_SKEW, parts) if message.person else []
    direct = (mail for mail in sent if message.message_id in mail.references[-1:])
    in_thread = (mail for mail in sent if message.message_id in mail.references)
    fresh = (mail for mail in sent if not mail.references and mail.at >= message.arrived)
    return next(direct, None) or next(in_thread, None) or next(fresh, None)
