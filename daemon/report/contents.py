"""Sorts the receipts since the last report into what the owner reads."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from draftd.daemon.config.schema import Config
from draftd.daemon.connections import Servers
from draftd.daemon.learning.stats import Stats, stats_of
from draftd.daemon.parts import Parts
from draftd.daemon.report.sections import Filled, fill
from draftd.daemon.report.troubles import troubles
from draftd.errors import DraftdError, MessageFault
from draftd.providers.evidence.source import PassageKind
from draftd.providers.text import stems
from draftd.state.drafts import OPEN
from draftd.state.handled import Message
from draftd.state.lessons import OwnAnswer
from draftd.state.receipts import (
    STOP_KEY,
    Action,
    Asked,
    Citation,
    ModelCall,
    Origin,
    Receipt,
    Struck,
)

_REMINDED_FOR = timedelta(days=7)
_MAX_LINKS = 60  # each takes a request


@dataclass(frozen=True)
class Entry:
    receipt: Receipt
    words: str = ""
    """What the person wrote."""
    link: str | None = None

    @property
    def findings(self) -> list[tuple[str, Citation]]:
        """What the look-ups found, each once and with a word on what it is. Matches come first."""
        look_ups = sorted(self.receipt.look_ups, key=lambda each: not each.has_match)
        labels: dict[Citation, str] = {}
        for look_up in look_ups:
            for found in look_up.found:
                labels.setdefault(
                    _to_the_point(found, look_up.asked),
                    "Matching error in " if look_up.has_match else "Found in ",
                )
        return [(label, found) for found, label in labels.items()]

    @property
    def open_questions(self) -> list[Asked]:
        """For what is no customer's or prospect's, the nearest passages would be far off."""
        asked = self.receipt.questions if self.receipt.starred else ()
        return [question for question in asked if not question.answered and stems(question.text)]

    @property
    def faulty(self) -> Sequence[Struck]:
        """Sentences that someone has to mend: a caller's, a note's, or an outdated draft's."""
        is_theirs = self.receipt.origin is Origin.ASSISTANT or self.receipt.instruction
        is_outdated = self.receipt.origin is Origin.DOCS and not self.receipt.questions
        return self.receipt.struck if is_theirs or is_outdated else ()

    @property
    def earlier(self) -> str:
        """The owner's latest mail that the decision rests on, without its Message-ID."""
        return re.sub(r" <\S+>$", "", "".join(self.receipt.earlier[-1:]))


@dataclass(frozen=True)
class Report:
    day: date
    since: datetime
    last_receipt: int
    troubles: Sequence[str]
    to_confirm: Sequence[Entry]
    """The notes that had no proof of being the owner's."""
    note_token: str
    needs_you: Sequence[Entry]
    still_waiting: Sequence[Entry]
    """What an earlier report has shown in full."""
    from_you: Sequence[Entry]
    """What came of the owner's notes, labels and replies by another route."""
    stops: Sequence[Entry]
    drafted: Sequence[Entry]
    skipped: Sequence[Entry]
    screened: Sequence[tuple[str, int]]
    """How much mail no model saw, for each reason."""
    open_questions: Sequence[str]
    worth_saving: Sequence[OwnAnswer]
    stats: Stats
    sections: Sequence[Filled]
    calls: Sequence[ModelCall]


def gather(parts: Parts, folder: Path) -> Report:
    store, config, now = parts.store, parts.config, parts.now()
    day = config.day_of(now)
    before = store.reports.placed_before(day)
    since = before.tried_at if before else now - timedelta(days=1)
    last_reported = before.last_receipt if before else 0
    start = last_reported or store.receipts.last_id_before(since)
    receipts = store.receipts.after(min(start, store.receipts.last_id_before(now - _REMINDED_FOR)))
    stops = [each for each in receipts if each.key == STOP_KEY and (each.id or 0) > start]
    last_receipt = max([start, *(each.id or 0 for each in receipts)])
    receipts = [each for each in receipts if each.key != STOP_KEY]
    new = [each for each in receipts if (each.id or 0) > start]
    # A refused text says nothing of its mail, and needs the owner until a later one is saved.
    refused = list(filter(_is_refused, {each.key: each for each in new}.values()))
    latest = {each.key: each for each in receipts if not _is_refused(each)}  # a Redraft leaves two
    fresh = [each for each in latest.values() if (each.id or 0) > start]
    waiting = {message.key: message for message in store.handled.needing_owner()}
    ended = {d.receipt for d in store.drafts.made_since(since) if d.status not in OPEN}
    entries = _Entries(parts)
    needing = sorted((each for each in fresh if each.key in waiting), key=_precedence)
    others = [r for r in fresh if r.key not in waiting and r.origin is not Origin.OWNER]
    skips = [r for r in others if r.action is not Action.DRAFTED]
    older = [r for r in latest.values() if (r.id or 0) <= start and r.key in waiting and r.starred]
    questions = (q.text for r in fresh for q in r.open_questions if stems(q.text))
    return Report(
        day,
        since,
        last_receipt=last_receipt,
        troubles=list(troubles(parts, since, fresh)),
        to_confirm=[
            Entry(each)
            for each in receipts
            if each.awaits_confirmation and not store.calls.get(each.key)
        ],
        note_token=store.upkeep.status().note_token,
        stops=list(map(Entry, stops)),
        needs_you=[entries.linked(each, waiting[each.key]) for each in needing]
        + [entries.refused(each) for each in refused],
        from_you=[
            Entry(each)
            for each in new
            if each.origin is Origin.OWNER and not each.awaits_confirmation
        ],
        drafted=[
            entries.linked(each, store.handled.get(each.key))
            for each in fresh
            if each.action is Action.DRAFTED
            and (each.draft or each.origin == "desk")
            and each.id not in ended
        ],
        still_waiting=[entries.linked(each, waiting[each.key]) for each in older],
        skipped=[Entry(each) for each in skips if not _was_screened(each)],
        screened=Counter(each.reason for each in skips if _was_screened(each)).most_common(),
        open_questions=list(dict.fromkeys(questions)),
        worth_saving=store.own_answers.seen_since(since),
        stats=stats_of(store, now),
        sections=list(_sections(config, folder, day)),
        calls=[call for receipt in new for call in receipt.calls],
    )


def _sections(config: Config, folder: Path, day: date) -> Iterator[Filled]:
    for section in config.report.section:
        with Servers(config, folder) as servers:
            yield fill(section, servers, config, day)


def _to_the_point(found: Citation, asked: str) -> Citation:
    """Of fifteen lines of code, a phone has room for the one that was looked for."""
    if found.kind != PassageKind.CODE:
        return found
    line = max(found.text.splitlines(), key=lambda each: len(stems(each) & stems(asked)))
    return replace(found, text=line)


def _is_refused(receipt: Receipt) -> bool:
    is_held_for_a_caller = receipt.origin is Origin.ASSISTANT and receipt.action is Action.HELD
    is_outdated_outreach = receipt.origin is Origin.DOCS and receipt.struck and not receipt.labels
    return bool(is_held_for_a_caller or is_outdated_outreach) or (
        bool(receipt.lead_id) and receipt.action is not Action.DRAFTED
    )


def _precedence(receipt: Receipt) -> tuple[bool, bool, bool]:
    return not receipt.bot_errors, not receipt.starred, receipt.category != "urgent"


def _was_screened(receipt: Receipt) -> bool:
    """Triage always gives its reason, so without one no model has seen it."""
    return (
        not receipt.category_reason
        and receipt.origin in (Origin.MAIL, Origin.DESK)
        and receipt.action is Action.SKIPPED
        and "NeedsYou" not in receipt.labels
    )


class _Entries:
    """A mailbox that is down costs the report its links, and nothing else."""

    def __init__(self, parts: Parts) -> None:
        self._mailbox = parts.mailbox
        self._leads = parts.store.leads
        self._links: dict[str, str | None] = {}
        self._is_down = False

    def refused(self, receipt: Receipt) -> Entry:
        lead = self._leads.get(receipt.lead_id or 0)
        subject = f"Follow-up to {lead.name or lead.email}" if lead else receipt.subject
        return Entry(replace(receipt, subject=subject))

    def linked(self, receipt: Receipt, message: Message | None) -> Entry:
        if message is None:  # as for outreach
            message = Message(key=receipt.key, ref="", arrived=receipt.at, person=receipt.person)
        if message.key not in self._links and len(self._links) < _MAX_LINKS and not self._is_down:
            try:
                with suppress(MessageFault):
                    self._links[message.key] = self._link(message, receipt)
            except DraftdError:
                self._is_down = True
        return Entry(receipt, message.text, self._links.get(message.key))

    def _link(self, message: Message, receipt: Receipt) -> str | None:
        if message.ref and not message.is_chat:
            return self._mailbox.link_to(message.ref)
        has_draft = receipt.action is Action.DRAFTED and message.person
        drafts = self._mailbox.drafts_to(message.person or "") if has_draft else []
        return self._mailbox.link_to(drafts[-1].ref) if drafts else None
