"""The waiting list: one entry for each conversation in which someone is owed something."""

from bisect import insort
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Self

from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import removals_for
from draftd.daemon.core.effects import ChangeLabels, CloseObligations
from draftd.daemon.core.plan import Plan
from draftd.printable import counted
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.handled import Message
from draftd.state.obligations import Obligation, Owed
from draftd.state.receipts import EXPIRED, Action, Asked, Before, Receipt
from draftd.state.store import Store

REMIND_AFTER = timedelta(hours=4)
"""How long pressing mail waits before its one further alert."""
_STALE_LABELS = frozenset({Label.NEEDS_YOU, Label.OUTDATED})

_Rank = tuple[bool, datetime]


@dataclass(frozen=True)
class WaitingEntry:
    obligations: tuple[Obligation, ...]
    messages: tuple[Message, ...]
    """The messages that they arose from, oldest first."""
    receipt: Receipt
    """The newest message's receipt. Notes name the entry by its id."""
    last_draft: DraftRecord | None
    needs_owner: bool

    @property
    def message(self) -> Message:
        return self.messages[-1]

    @property
    def who(self) -> str:
        unknown = "A visitor" if self.message.is_chat else "Sender unclear"
        return self.message.name or self.message.person or unknown

    @property
    def since(self) -> datetime:
        return min(each.since for each in self.obligations)

    @property
    def is_pressing(self) -> bool:
        return any(each.is_pressing for each in self.obligations)

    @property
    def has_a_draft(self) -> bool:
        return self.last_draft is not None and self.last_draft.status in OPEN

    @property
    def promise(self) -> Obligation | None:
        return next((each for each in self.obligations[::-1] if each.kind is Owed.PROMISE), None)

    def only(self, is_meant: Callable[[Obligation], bool]) -> Self:
        """Return the entry with only some of its obligations."""
        owed = tuple(filter(is_meant, self.obligations))
        keys = {each.key for each in owed}
        return replace(
            self, obligations=owed, messages=tuple(m for m in self.messages if m.key in keys)
        )

    def snoozed_until(self, today: date) -> date | None:
        """Return the day on which it comes back, if all of it is snoozed."""
        day = min(each.snoozed_until or today for each in self.obligations)
        return day if day > today else None

    @property
    def advice(self) -> tuple[str, str]:
        """What the owner should do, in a word or three, and the reason."""
        kinds, receipt = {each.kind for each in self.obligations}, self.receipt
        if self.has_a_draft:
            is_ready = not self.needs_owner
            return (
                ("Send draft", "a draft is ready") if is_ready else ("Check draft", receipt.reason)
            )
        if Owed.NEW_REPLY in kinds:
            return "Reply bounced", "your reply to them bounced"
        if Owed.ATTENTION in kinds:
            return "Look at it", receipt.reason
        if self.promise and Owed.REPLY not in kinds:
            due = self.promise.due
            to_do = f"Promised {due.day} {due:%b}" if due else "You promised"
            return to_do, f'you promised: "{self.promise.promise}"'
        if receipt.action is Action.HELD and receipt.draft:
            return "Draft held", receipt.reason
        was_deleted = self.last_draft and self.last_draft.status is DraftStatus.DISCARDED
        return "Write reply", "you deleted its draft" if was_deleted else receipt.reason

    def as_record(self, today: date) -> dict[str, object]:
        """Return it as `--json` and the MCP server show it."""
        due, snoozed_until = self.promise and self.promise.due, self.snoozed_until(today)
        return {
            "id": self.receipt.id,
            "person": self.message.person,
            "subject": self.message.subject,
            "since": self.since.isoformat(timespec="seconds"),
            "reason": self.advice[1],
            "draft": self.has_a_draft,
            "pressing": self.is_pressing,
            "due": str(due) if due else None,
            "snoozed_until": str(snoozed_until) if snoozed_until else None,
        }


def waiting_list(store: Store, limit: int | None = None) -> list[WaitingEntry]:
    """Return the entries, or the first `limit` of them: pressing ones first and then the oldest."""
    entries: list[WaitingEntry] = []
    for person, earliest in _people_in_turn(store):
        if limit and len(entries) >= limit and _rank(entries[limit - 1]) <= earliest:
            break  # nobody who is left can have an entry before that one
        for entry in _entries_of(person, store):
            insort(entries, entry, key=_rank)
    return entries[:limit]


def _rank(entry: WaitingEntry) -> _Rank:
    return not entry.is_pressing, entry.since


def _people_in_turn(store: Store) -> list[tuple[str | None, _Rank]]:
    """Return everyone who is owed something, by the best rank that an entry of theirs can have."""
    ranks: dict[str | None, _Rank] = {}
    for owed in store.obligations.all():
        can_wait, since = ranks.get(owed.person, (True, owed.since))
        ranks[owed.person] = can_wait and not owed.is_pressing, since
    return sorted(ranks.items(), key=lambda each: each[1])


def entry_for(message: Message, store: Store) -> WaitingEntry | None:
    """Return the entry of the conversation that a message is in, if it has one."""
    entries = _entries_of(message.person, store)
    own = (each for each in entries if message.key in {m.key for m in each.messages})
    near = (each for each in entries if any(share_a_thread(message, m) for m in each.messages))
    return next(own, None) or next(near, None)


def entry_links(entry: WaitingEntry) -> dict[str, str]:
    """Return the notes that one tap can send about an entry, by their labels."""
    number = f"#{entry.receipt.id}"
    links = {"Done": f"done {number}", "Snooze": f"snooze {number} tomorrow"}
    if entry.receipt.action is Action.HELD and entry.receipt.draft and not entry.has_a_draft:
        return links | {"Release": f"release {number}"}
    can_be_drafted = entry.message.person and entry.message.text
    return links | {"Redraft": f"redraft {number}"} if can_be_drafted else links


def change_key(message: Message) -> str:
    """Return the key of the receipts for the owner's changes to a message, which can be undone."""
    return f"changed {message.key}"


def summary(entries: Sequence[WaitingEntry], drafts: int, now: datetime) -> str:
    """Sum the list up, as in "3 waiting, oldest 2 days; 5 drafts ready"."""
    waiting = "nobody waiting"
    if entries:
        waiting = f"{len(entries)} waiting, oldest {age(min(e.since for e in entries), now)}"
    return f"{waiting}; {counted(drafts, 'draft')} ready" if drafts else waiting


def age(since: datetime, now: datetime) -> str:
    minutes = max(0, (now - since) // timedelta(minutes=1))
    if minutes >= 24 * 60:
        return counted(round(minutes / (24 * 60)), "day")
    return counted(minutes // 60, "hour") if minutes >= 60 else f"{minutes} min"


def unmarking(obligations: Sequence[Obligation], store: Store) -> list[ChangeLabels]:
    """Return the changes that take NeedsYou and draftd's own star off what is no longer owed."""
    changes = []
    for key in dict.fromkeys(each.key for each in obligations):
        unstar = any(each.has_our_star for each in obligations if each.key == key)
        message = store.handled.get(key)
        if message and message.ref and not message.is_chat:
            labels = _STALE_LABELS if store.handled.needs_owner(key) else frozenset()
            changes.append(ChangeLabels(message.ref, remove=labels, unstar=unstar))
    return changes


def closed(plan: Plan, entry: WaitingEntry, context: Context) -> Plan:
    """Have a plan close an entry without a reply, and withdraw its draft."""
    removals, owed = removals_for(entry.messages, context), entry.obligations
    plan = plan.with_receipt(before=Before(owed, had_a_draft=bool(removals)))
    return plan.adding(*removals, *unmarking(owed, context.store), CloseObligations(owed))


def share_a_thread(one: Message, other: Message) -> bool:
    ids = [{*m.references, m.ref if m.is_chat else m.message_id or m.key} for m in (one, other)]
    return not ids[0].isdisjoint(ids[1])


def _entries_of(person: str | None, store: Store) -> list[WaitingEntry]:
    owed = [each for each in store.obligations.to(person) if not each.is_unconfirmed]
    drafts = store.drafts.to(person) if person and owed else []

    def belong_together(one: Message, other: Message) -> bool:
        is_one_draft = any({one.key, other.key} <= {*d.answers} for d in drafts if d.status in OPEN)
        return is_one_draft or share_a_thread(one, other)

    groups: list[list[Message]] = []
    for message in filter(None, map(store.handled.get, dict.fromkeys(each.key for each in owed))):
        joined = [group for group in groups if any(belong_together(message, m) for m in group)]
        groups = [*(group for group in groups if group not in joined), [*chain(*joined), message]]
    return list(filter(None, (_entry(group, owed, drafts, store) for group in groups)))


def _entry(
    group: Sequence[Message],
    owed: Sequence[Obligation],
    drafts: Sequence[DraftRecord],
    store: Store,
) -> WaitingEntry | None:
    messages, keys = sorted(group, key=lambda each: each.arrived), {each.key for each in group}
    unsent = [d for d in drafts if keys.intersection(d.answers) and not d.reply]
    last = max(reversed(unsent), key=lambda draft: draft.status in OPEN, default=None)
    receipt = store.receipts.latest_for(messages[-1].key)
    own = tuple(each for each in owed if each.key in keys)
    needs_owner = any(map(store.handled.needs_owner, keys))
    return WaitingEntry(own, tuple(messages), receipt, last, needs_owner) if receipt else None


def open_questions(key: str, store: Store, before: datetime | None = None) -> list[Asked]:
    """Return the questions of a mail that draftd had not answered, now or at an earlier time."""
    receipts = (r for r in store.receipts.for_key(key)[::-1] if before is None or r.at <= before)
    asked = next((each.questions for each in receipts if each.questions), ())
    return [each for each in asked if not each.answered and each.text != EXPIRED]
