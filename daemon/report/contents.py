"""Gathers what the owner reads: the waiting list, and the receipts since the last report."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from draftd.daemon.config.connections import Servers
from draftd.daemon.config.schema import Config
from draftd.daemon.core.alerts import SECOND_DRAFTD
from draftd.daemon.core.context import Context
from draftd.daemon.core.proposals import Matcher
from draftd.daemon.core.waiting import WaitingEntry, age, open_questions, summary, waiting_list
from draftd.daemon.report.sections import Filled, fill
from draftd.daemon.report.stats import Stats, stats_of
from draftd.errors import DraftdError, MessageFault
from draftd.evidence import Passage, PassageKind, Strike
from draftd.printable import counted
from draftd.providers.mail.mailbox import Label
from draftd.providers.text import stems, topic_stems
from draftd.state.handled import Message
from draftd.state.jobs import JobKind
from draftd.state.learnt import Proposal
from draftd.state.obligations import Owed
from draftd.state.receipts import Action, Asked, Origin, Reason, Receipt
from draftd.state.status import DailyTask
from draftd.state.store import Store
from draftd.usage import ModelCall

_REMINDED_FOR = timedelta(days=7)
_MAX_LINKS = 60  # each takes a request
_NEAR = 0.6
_TOLD_ELSEWHERE = (Reason.NOTE_UNCONFIRMED, Reason.NOTE_ANSWERED, Reason.PROMISE, Reason.LEARNT)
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
        """A customer's or prospect's open questions, each with only what is really near it."""
        asked = self.receipt.questions if self.receipt.starred else ()
        return [
            replace(question, nearest=tuple(p for p in question.nearest if _is_near(p, question)))
            for question in asked
            if not question.answered and stems(question.text)
        ]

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
class Row:
    """An entry of the waiting list, in two lines."""

    entry: WaitingEntry
    when: str
    """How long it has waited, or until when it is snoozed."""
    link: str | None = None


@dataclass(frozen=True)
class Report:
    day: date
    since: datetime
    last_receipt: int
    headline: str
    troubles: Sequence[str]
    waiting: Sequence[Row]
    snoozed: Sequence[Row]
    to_confirm: Sequence[Entry]
    """The notes that had no proof of being the owner's."""
    refused: Sequence[Entry]
    """Follow-ups and an assistant's texts that were not saved."""
    details: Sequence[Entry]
    """The evidence for what has newly come on the list without a draft that is ready."""
    follow_ups: Sequence[Entry]
    """The outreach that waits in Drafts."""
    from_you: Sequence[Entry]
    """What came of the owner's notes, labels and replies by another route."""
    stops: Sequence[Entry]
    skipped: Sequence[Entry]
    notices: Sequence[Entry]
    """Machine mail that is no newsletter, bounce or code."""
    screened: Sequence[tuple[str, int]]
    """How much other mail no model saw, for each reason."""
    open_questions: Sequence[str]
    matches: Sequence[tuple[WaitingEntry, Proposal]]
    """The entries with an open question that a proposal may answer."""
    new_proposals: Sequence[Proposal]
    pending_proposals: int
    stats: Stats
    sections: Sequence[Filled]
    calls: Sequence[ModelCall]


def gather(context: Context, folder: Path) -> Report:
    store, config, now, day = context.store, context.config, context.now(), context.today
    before = store.daily_runs.done_before(DailyTask.REPORT, day)
    since = before.tried_at if before else now - timedelta(days=1)
    start = (before.last_receipt if before else 0) or store.receipts.last_id_before(since)
    recent = store.receipts.after(min(start, store.receipts.last_id_before(now - _REMINDED_FOR)))
    new = [each for each in recent if (each.id or 0) > start]
    stops = [each for each in new if each.reason_code is Reason.OPT_OUT_RECORDED]
    decisions = [each for each in new if each.reason_code is not Reason.OPT_OUT_RECORDED]
    # A refused text says nothing of its mail, and needs the owner until a later one is saved.
    refused = list(filter(_is_refused, {each.key: each for each in decisions}.values()))
    latest = {each.key: each for each in decisions if not _is_refused(each)}  # a Redraft leaves two
    listed, drafts, links = waiting_list(store), store.drafts.open(), _Links(context)
    awake = [each for each in listed if not each.snoozed_until(day)]
    on_the_list = {message.key for entry in listed for message in entry.messages}
    skips = [
        each
        for each in latest.values()
        if each.key not in on_the_list and each.origin is not Origin.OWNER
        if each.action is not Action.DRAFTED
    ]
    to_confirm = [
        Entry(each)
        for each in recent
        if each.reason_code is Reason.NOTE_UNCONFIRMED and not store.idempotency_keys.get(each.key)
    ]
    troubles = list(_troubles(context, since, list(latest.values())))
    questions = (q.text for r in latest.values() for q in r.open_questions if stems(q.text))
    outreach = filter(None, (store.receipts.get(each.receipt) for each in drafts if each.outreach))
    pending = store.proposals.pending()
    return Report(
        day,
        since,
        last_receipt=max([start, *(each.id or 0 for each in recent)]),
        headline=_headline(
            summary(awake, len(drafts), now), len(refused) + len(to_confirm), len(troubles)
        ),
        troubles=troubles,
        waiting=[Row(each, age(each.since, now), links.to_mail(each.message)) for each in awake],
        snoozed=[
            Row(e, f"until {until.day} {until:%b}")
            for e in listed
            if (until := e.snoozed_until(day))
        ],
        to_confirm=to_confirm,
        refused=[_named_for_its_lead(each, store) for each in refused],
        details=[
            Entry(receipt, message.text, links.to_mail(message))
            for entry in awake
            for message in entry.messages
            if (receipt := latest.get(message.key))
            and (
                receipt.origin is Origin.DOCS
                or any(o.kind is not Owed.PROMISE for o in entry.obligations)
            )
            and (
                store.handled.needs_owner(message.key)
                or not entry.has_a_draft
                or receipt.origin is Origin.DOCS
            )
        ],
        follow_ups=[Entry(each, link=links.to_draft(each.person)) for each in outreach],
        from_you=[
            Entry(each)
            for each in decisions
            if each.origin is Origin.OWNER and each.reason_code not in _TOLD_ELSEWHERE
        ],
        stops=list(map(Entry, stops)),
        skipped=[Entry(r) for r in skips if r.reason_code not in (Reason.SCREENED, Reason.NOTICE)],
        notices=[
            _with_its_sender(each, store) for each in skips if each.reason_code is Reason.NOTICE
        ],
        screened=Counter(r.reason for r in skips if r.reason_code is Reason.SCREENED).most_common(),
        open_questions=list(dict.fromkeys(questions)),
        matches=list(_matches(awake, pending, store)),
        new_proposals=[each for each in pending if each.proposed_at >= since],
        pending_proposals=len(pending),
        stats=stats_of(store, now),
        sections=list(_sections(config, folder, day)),
        calls=[call for receipt in new for call in receipt.calls],
    )


def _matches(
    entries: Sequence[WaitingEntry], pending: Sequence[Proposal], store: Store
) -> Iterator[tuple[WaitingEntry, Proposal]]:
    matcher = Matcher(pending)
    for entry in entries if pending else ():
        asked = (each for message in entry.messages for each in open_questions(message.key, store))
        found = dict.fromkeys(map(matcher.best_match, asked))
        yield from ((entry, proposal) for proposal in found if proposal)


def _headline(waiting: str, to_check: int, warnings: int) -> str:
    parts = [
        waiting,
        to_check and f"{to_check} more to check",
        warnings and counted(warnings, "warning"),
    ]
    return "; ".join(each for each in parts if isinstance(each, str)).capitalize()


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


def _is_near(passage: Passage, question: Asked) -> bool:
    """Tell whether a passage has most of a question's words, or of the terms searched for it."""
    found = topic_stems(f"{passage.where} {passage.text}")
    wanted = map(topic_stems, (question.text, " ".join(question.terms)))
    return any(words and len(words & found) >= _NEAR * len(words) for words in wanted)


def _named_for_its_lead(receipt: Receipt, store: Store) -> Entry:
    lead = store.leads.get(receipt.lead_id or 0)
    subject = f"Follow-up to {lead.name or lead.email}" if lead else receipt.subject
    return Entry(replace(receipt, subject=subject))


def _with_its_sender(receipt: Receipt, store: Store) -> Entry:
    message = store.handled.get(receipt.key)
    return Entry(replace(receipt, person=receipt.person or (message.sender if message else None)))


class _Links:
    """Finds the web addresses of mail and drafts. A mailbox that is down costs only the links."""

    def __init__(self, context: Context) -> None:
        self._mailbox = context.mailbox
        self._found: dict[str, str | None] = {}
        self._is_down = False

    def to_mail(self, message: Message) -> str | None:
        if message.is_chat:
            return self.to_draft(message.person)
        return self._cached(message.ref, lambda: [message.ref])

    def to_draft(self, person: str | None) -> str | None:
        return self._cached(person, lambda: [d.ref for d in self._mailbox.drafts_to(person or "")])

    def _cached(self, key: str | None, refs: Callable[[], list[str]]) -> str | None:
        if key and key not in self._found and len(self._found) < _MAX_LINKS and not self._is_down:
            try:
                with suppress(MessageFault):
                    self._found[key] = next(map(self._mailbox.link_to, refs()[-1:]), None)
            except DraftdError:
                self._is_down = True
        return self._found.get(key or "")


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
