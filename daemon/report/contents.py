"""Sorts the receipts since the last report into what the owner reads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from draftd.daemon.config.connections import Servers
from draftd.daemon.config.schema import Config
from draftd.daemon.core.alerts import SECOND_DRAFTD
from draftd.daemon.core.context import Context
from draftd.daemon.report.sections import Filled, fill
from draftd.daemon.report.stats import Stats, stats_of
from draftd.errors import DraftdError, MessageFault
from draftd.evidence import Passage, PassageKind, Strike
from draftd.providers.mail.mailbox import Label
from draftd.providers.text import stems
from draftd.state.corrections import OwnAnswer
from draftd.state.drafts import OPEN
from draftd.state.handled import Message
from draftd.state.jobs import JobKind
from draftd.state.receipts import Action, Asked, Origin, Reason, Receipt
from draftd.state.status import DailyTask
from draftd.usage import ModelCall

_REMINDED_FOR = timedelta(days=7)
_MAX_LINKS = 60  # each takes a request
_LONGEST_SILENCE = timedelta(hours=1)


@dataclass(frozen=True)
class Entry:
    receipt: Receipt
    words: str = ""
    """What the person wrote."""
    link: str | None = None

    @property
    def findings(self) -> list[tuple[str, Passage]]:
        """What the look-ups found, each once and with a word on what it is. Matches come first."""
        look_ups = sorted(self.receipt.look_ups, key=lambda each: not each.has_match)
        labels: dict[Passage, str] = {}
        for look_up in look_ups:
            for found in look_up.found:
                labels.setdefault(
                    _to_the_point(found, look_up.asked),
                    "Matching error in " if look_up.has_match else "Found in ",
                )
        return [(label, found) for found, label in labels.items()]

    @property
    def open_questions(self) -> list[Asked]:
        """The open questions of a customer or prospect. For others, no passage is near."""
        asked = self.receipt.questions if self.receipt.starred else ()
        return [question for question in asked if not question.answered and stems(question.text)]

    @property
    def faulty(self) -> Sequence[Strike]:
        """Sentences that someone has to mend: a caller's, a note's, or an outdated draft's."""
        is_theirs = self.receipt.origin is Origin.ASSISTANT or self.receipt.instruction
        is_outdated = self.receipt.origin is Origin.DOCS and not self.receipt.questions
        return self.receipt.struck if is_theirs or is_outdated else ()

    @property
    def earlier(self) -> str:
        """The owner's latest mail that the decision rests on."""
        return "".join(self.receipt.earlier[-1:])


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


def gather(context: Context, folder: Path) -> Report:
    store, config, now = context.store, context.config, context.now()
    day = config.day_of(now)
    before = store.daily_runs.done_before(DailyTask.REPORT, day)
    since = before.tried_at if before else now - timedelta(days=1)
    last_reported = before.last_receipt if before else 0
    start = last_reported or store.receipts.last_id_before(since)
    receipts = store.receipts.after(min(start, store.receipts.last_id_before(now - _REMINDED_FOR)))
    stops = [
        r for r in receipts if r.reason_code is Reason.OPT_OUT_RECORDED and (r.id or 0) > start
    ]
    last_receipt = max([start, *(each.id or 0 for each in receipts)])
    receipts = [each for each in receipts if each.reason_code is not Reason.OPT_OUT_RECORDED]
    new = [each for each in receipts if (each.id or 0) > start]
    # A refused text says nothing of its mail, and needs the owner until a later one is saved.
    refused = list(filter(_is_refused, {each.key: each for each in new}.values()))
    latest = {each.key: each for each in receipts if not _is_refused(each)}  # a Redraft leaves two
    fresh = [each for each in latest.values() if (each.id or 0) > start]
    waiting = {message.key: message for message in store.handled.needing_owner()}
    ended = {d.receipt for d in store.drafts.made_since(since) if d.status not in OPEN}
    entries = _Entries(context)
    needing = sorted((each for each in fresh if each.key in waiting), key=_precedence)
    others = [r for r in fresh if r.key not in waiting and r.origin is not Origin.OWNER]
    skips = [r for r in others if r.action is not Action.DRAFTED]
    older = [r for r in latest.values() if (r.id or 0) <= start and r.key in waiting and r.starred]
    questions = (q.text for r in fresh for q in r.open_questions if stems(q.text))
    return Report(
        day,
        since,
        last_receipt=last_receipt,
        troubles=list(_troubles(context, since, fresh)),
        to_confirm=[
            Entry(each)
            for each in receipts
            if each.reason_code is Reason.NOTE_UNCONFIRMED
            and not store.idempotency_keys.get(each.key)
        ],
        note_token=store.status.get().note_token,
        stops=list(map(Entry, stops)),
        needs_you=[entries.linked(each, waiting[each.key]) for each in needing]
        + [entries.refused(each) for each in refused],
        from_you=[
            Entry(each)
            for each in new
            if each.origin is Origin.OWNER and each.reason_code is not Reason.NOTE_UNCONFIRMED
        ],
        drafted=[
            entries.linked(each, store.handled.get(each.key))
            for each in fresh
            if each.action is Action.DRAFTED
            and (each.draft or each.origin == "desk")
            and each.id not in ended
        ],
        still_waiting=[entries.linked(each, waiting[each.key]) for each in older],
        skipped=[Entry(each) for each in skips if each.reason_code is not Reason.SCREENED],
        screened=Counter(r.reason for r in skips if r.reason_code is Reason.SCREENED).most_common(),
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


def _to_the_point(found: Passage, asked: str) -> Passage:
    """Cut code down to the line that was looked for, which is all that a phone has room for."""
    if found.kind != PassageKind.CODE:
        return found
    line = max(found.text.splitlines(), key=lambda each: len(stems(each) & stems(asked)))
    return replace(found, text=line)


def _is_refused(receipt: Receipt) -> bool:
    is_held_for_a_caller = receipt.origin is Origin.ASSISTANT and receipt.action is Action.HELD
    is_outdated_outreach = (
        receipt.origin is Origin.DOCS
        and not receipt.ref
        and (receipt.struck or Label.NEEDS_YOU in receipt.labels)
    )
    return bool(is_held_for_a_caller or is_outdated_outreach) or (
        bool(receipt.lead_id) and receipt.action is not Action.DRAFTED
    )


def _precedence(receipt: Receipt) -> tuple[bool, bool, bool]:
    return not receipt.bot_errors, not receipt.starred, receipt.category != "urgent"


class _Entries:
    """Makes entries with their links. A mailbox that is down costs only the links."""

    def __init__(self, context: Context) -> None:
        self._mailbox = context.mailbox
        self._leads = context.store.leads
        self._links: dict[str, str | None] = {}
        self._is_down = False

    def refused(self, receipt: Receipt) -> Entry:
        lead = self._leads.get(receipt.lead_id or 0)
        subject = f"Follow-up to {lead.name or lead.email}" if lead else receipt.subject
        return Entry(replace(receipt, subject=subject))

    def linked(self, receipt: Receipt, message: Message | None) -> Entry:
        if receipt.key not in self._links and len(self._links) < _MAX_LINKS and not self._is_down:
            try:
                with suppress(MessageFault):
                    self._links[receipt.key] = self._link(receipt, message)
            except DraftdError:
                self._is_down = True
        return Entry(receipt, message.text if message else "", self._links.get(receipt.key))

    def _link(self, receipt: Receipt, message: Message | None) -> str | None:
        if message and message.ref and not message.is_chat:
            return self._mailbox.link_to(message.ref)
        has_draft = receipt.action is Action.DRAFTED and receipt.person
        drafts = self._mailbox.drafts_to(receipt.person or "") if has_draft else []
        return self._mailbox.link_to(drafts[-1].ref) if drafts else None


def _troubles(context: Context, since: datetime, receipts: Sequence[Receipt]) -> Iterator[str]:
    """Yield what kept draftd from its work. It stands first, since a quiet report could hide it."""
    store, config, now = context.store, context.config, context.now()
    if (status := store.status.get()).fault:
        yield status.fault
    if status.second_draftd_at and status.second_draftd_at >= since:
        yield SECOND_DRAFTD
    if context.desk and status.desk_fault:
        yield f"Chats are waiting. {status.desk_fault}"
    between_polls = timedelta(seconds=config.schedule.poll_seconds)
    if (good_at := status.good_at) and now - good_at > _LONGEST_SILENCE + between_polls:
        yield f"The last good pass was on {good_at.astimezone(config.owner.timezone):%a at %H:%M}."
    for day in sorted({config.day_of(since), config.day_of(now)}):
        if context.budget.is_spent_on(day):
            budget = f"${config.model.daily_budget:g}"
            yield f"The budget of {budget} ran out on {day:%A}, so mail had to wait for midnight."
    queued = store.queue.due(now + timedelta(days=1))
    if waiting := sum(
        each.readable or each.attempts > 0 or each.kind is JobKind.CHAT for each in queued
    ):
        yield f"Mail and chats that are not handled yet: {waiting}."
    for source in dict.fromkeys(each for receipt in receipts for each in receipt.not_consulted):
        yield f"Not consulted: {source}."
