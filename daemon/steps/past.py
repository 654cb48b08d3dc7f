"""What has passed between the owner and one person, seen from the mail now in hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from draftd.daemon.parts import Parts
from draftd.daemon.plan import Basis
from draftd.daemon.request import Request
from draftd.daemon.steps.owner_mail import CLOCK_SKEW, OwnerMail, read_owner_mail, team_mail_to
from draftd.providers.engines.engine import Conversation, Turn
from draftd.state.drafts import DraftRecord, DraftStatus
from draftd.state.handled import Message

_CONTEXT_DAYS = 30
LEAD_DAYS = 180
_MAX_UNANSWERED = 5
_MAX_EARLIER = 6
_EARLIER_CHARACTERS = 4_000


@dataclass(frozen=True)
class Past:
    request: Request
    sent: list[OwnerMail]
    """By the owner or a teammate, oldest first."""
    waiting: list[OwnerMail]
    unedited: dict[str, DraftRecord]
    """Those of the waiting drafts that are still just as draftd saved them, by ref."""
    received: list[Message]
    drafted_keys: frozenset[str]
    """The person's mail that has had a draft, unless draftd took that back as untrue or moot."""
    basis: Basis
    outreach: Sequence[DraftRecord] = ()
    """All that was ever drafted to them unasked, oldest first."""

    def answers_to(self, message: Message) -> list[OwnerMail]:
        # Some forms reuse a Message-ID, so a reply from before it came is to another mail.
        since = message.arrived - CLOCK_SKEW
        return [m for m in self.sent if message.message_id in m.references and m.at > since]

    def is_answered(self, message: Message) -> bool:
        return message.marked_answered or bool(self.answers_to(message))

    @cached_property
    def continues_a_conversation(self) -> bool:
        if self.request.message.is_chat:
            return bool(self._drafts_for_the_chat)
        references = self.request.message.references
        if self.request.first_hand:
            return bool(references)
        # A form may give all its mail the same reference, so only a known one counts.
        known = {mail.message_id for mail in self.sent} | {m.message_id for m in self.received}
        return not known.isdisjoint(references)

    @cached_property
    def replies_waiting(self) -> list[OwnerMail]:
        """The drafts that answer this very mail, or a later one under it."""
        return [d for d in self.waiting if self.request.message.message_id in d.references]

    @cached_property
    def is_overtaken(self) -> bool:
        """A newer mail of theirs got the draft."""
        message = self.request.message
        replied_to = {parent for draft in self.waiting for parent in draft.references}
        return any(
            (other.key in self.drafted_keys or other.message_id in replied_to)
            and other.arrived >= message.arrived
            and other not in self._chat_so_far
            and other.message_id not in message.references
            for other in self.received
        )

    @cached_property
    def superseded(self) -> list[OwnerMail]:
        """The waiting drafts that a new one would take the place of."""
        message = self.request.message
        if self.request.lead:
            return []
        if old := self.request.instead_of:
            ours = {ref for ref, it in self.unedited.items() if it.message_id == old.message_id}
            return [draft for draft in self.waiting if draft.ref in ours]
        if message.is_chat:
            return [] if self.is_overtaken else self._drafts_for_the_chat
        thread = set(message.references if self.continues_a_conversation else ())
        in_thread = [draft for draft in self.waiting if thread.intersection(draft.references)]
        if not self.request.redraft and not (self.request.supplied and self.replies_waiting):
            return [] if self.replies_waiting or self.is_overtaken else in_thread
        ours = {ref for ref, record in self.unedited.items() if message.key in record.answers}
        return [d for d in self.waiting if d.ref in ours or d in in_thread + self.replies_waiting]

    @cached_property
    def replaceable(self) -> dict[str, DraftRecord]:
        """One with the owner's own words gives way only to a Redraft."""
        ours = {d.ref: self.unedited[d.ref] for d in self.superseded if d.ref in self.unedited}
        return {ref: it for ref, it in ours.items() if self.request.redraft or not it.is_steered}

    @cached_property
    def unanswered(self) -> list[Message]:
        """The mail that the draft is to answer, oldest first."""
        carried_over = [m for m in self._answered_by_replaced if self._may_be_shown(m.readers)]
        others = {m.key: m for m in [*carried_over, *self.request.older] if not self.is_answered(m)}
        latest = sorted(others.values(), key=lambda m: m.arrived)[1 - _MAX_UNANSWERED :]
        return sorted([*latest, self.request.message], key=lambda message: message.arrived)

    @property
    def drops_an_answer(self) -> bool:
        return any(
            message not in self.unanswered and not self.is_answered(message)
            for message in self._answered_by_replaced
        )

    @cached_property
    def conversation(self) -> Conversation:
        above = self.request.message.references
        if self.request.lead:
            above = (
                *(m.message_id or "" for m in self.sent),
                *(m.message_id or "" for m in self.received),
            )
        now_answered = {message.key for message in self.unanswered}
        turns: list[tuple[datetime, frozenset[str], Turn]] = [
            *((m.at, m.readers | {m.sender}, m.turn) for m in self.sent if m.message_id in above),
            *(
                (m.arrived, m.readers, _turn(m))
                for m in self.received
                if (m.message_id in above or m in self._chat_so_far) and m.key not in now_answered
            ),
        ]
        earlier = [
            replace(turn, text=turn.text[:_EARLIER_CHARACTERS], quoted="")
            for _, readers, turn in sorted(turns, key=lambda each: each[0])
            if self._may_be_shown(readers)
        ]
        name = self.request.audience.to.name
        unanswered = () if self.request.lead else tuple(map(_turn, self.unanswered))
        return Conversation(name, unanswered, tuple(earlier[-_MAX_EARLIER:]))

    @cached_property
    def _chat_so_far(self) -> list[Message]:
        message = self.request.message
        same_thread = (m for m in self.received if m.is_chat and m.ref == message.ref)
        return [other for other in same_thread if other.key != message.key]

    @cached_property
    def _drafts_for_the_chat(self) -> list[OwnerMail]:
        """Those that answer nothing else. No header would tell them once they are edited."""
        keys = {message.key for message in self._chat_so_far}
        ours = {ref for ref, record in self.unedited.items() if keys.issuperset(record.answers)}
        return [draft for draft in self.waiting if draft.ref in ours]

    @property
    def _answered_by_replaced(self) -> list[Message]:
        keys = {key for record in self.replaceable.values() for key in record.answers}
        return [m for m in self.received if m.key in keys - {self.request.message.key}]

    def _may_be_shown(self, readers: frozenset[str]) -> bool:
        """Earlier mail reaches the writer only if everyone who will get the draft was on it."""
        return self.request.audience.readers <= readers


def recall(request: Request, parts: Parts) -> Past:
    person, addresses = request.audience.to.address, parts.config.owner.addresses
    first = min(message.arrived for message in (*request.older, request.message))
    days = max(parts.config.history.days, _CONTEXT_DAYS)
    if request.lead:
        days = max(parts.config.outreach.per_address_days + 1, LEAD_DAYS)
    since = first - timedelta(days=days)
    if not person:
        return Past(request, [], [], {}, [], frozenset(), Basis(since, frozenset()))
    drafts, sent = parts.mailbox.drafts_to(person), parts.mailbox.sent_to(person, since)
    records = parts.store.drafts.to(person)
    ours = {record.fingerprint: record for record in records}
    waiting = [read_owner_mail(each, addresses) for each in drafts]
    unedited = {d.ref: record for d in waiting if (record := ours.get(d.fingerprint))}
    # Their answer is about to withdraw a follow-up, so that is no reason to skip them.
    moot = () if request.lead else {ref for ref, record in unedited.items() if record.outreach}
    typed = [m for each in sent if not (m := read_owner_mail(each, addresses)).is_auto_reply]
    return Past(
        request,
        sent=sorted([*typed, *team_mail_to(person, since, parts)], key=lambda mail: mail.at),
        waiting=[each for each in waiting if each.ref not in moot],
        unedited=unedited,
        received=parts.store.handled.written_by(person),
        drafted_keys=frozenset(
            key
            for it in records
            if it.reply or it.status is not DraftStatus.WITHDRAWN
            for key in it.answers
        ),
        basis=Basis(since, frozenset(each.ref for each in sent + drafts)),
        outreach=[record for record in records if record.outreach],
    )


def _turn(message: Message) -> Turn:
    return Turn(
        message.subject, message.text, attachments=message.attachments, quoted=message.quoted
    )
