"""What has passed between the company and one person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from draftd.daemon.core.company_mail import (
    CLOCK_SKEW,
    CompanyMail,
    drafts_to,
    read_own_mail,
    with_team_mail,
)
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import CorrespondenceUnchanged
from draftd.daemon.core.request import Audience, Reply
from draftd.providers.engines.engine import Conversation, Turn
from draftd.state.drafts import DraftRecord, DraftStatus
from draftd.state.handled import Message

_CONTEXT_DAYS = 30
_MAX_CITED = 5
_MAX_UNANSWERED = 5
_MAX_EARLIER = 6
_EARLIER_CHARACTERS = 4_000


@dataclass(frozen=True)
class History:
    audience: Audience
    seen: CorrespondenceUnchanged
    sent: Sequence[CompanyMail] = ()
    """The mail by the owner or a teammate, oldest first."""
    waiting: Sequence[CompanyMail] = ()
    received: Sequence[Message] = ()
    drafts: Sequence[DraftRecord] = ()
    """All the drafts that draftd has ever saved to them, oldest first."""

    @cached_property
    def unedited(self) -> dict[str, DraftRecord]:
        """The waiting drafts that are still just as draftd saved them, by ref."""
        ours = {record.fingerprint: record for record in self.drafts}
        return {d.ref: record for d in self.waiting if (record := ours.get(d.fingerprint))}

    def turns(self, sent: Iterable[CompanyMail], received: Iterable[Message]) -> tuple[Turn, ...]:
        """Return the latest of this mail that the writer may be shown, oldest first."""
        turns = [
            *((m.at, m.turn) for m in sent if self.may_be_shown(m.readers | {m.sender})),
            *((m.arrived, _turn(m)) for m in received if self.may_be_shown(m.readers)),
        ]
        latest = sorted(turns, key=lambda each: each[0])[-_MAX_EARLIER:]
        return tuple(replace(t, text=t.text[:_EARLIER_CHARACTERS], quoted="") for _, t in latest)

    def may_be_shown(self, readers: frozenset[str]) -> bool:
        """Tell whether everyone who will get the draft was on a mail, so the writer may see it."""
        return self.audience.readers <= readers


@dataclass(frozen=True, kw_only=True)
class ReplyHistory(History):
    """A history, seen from the message that is to be answered."""

    request: Reply

    @cached_property
    def drafted_keys(self) -> set[str]:
        """The keys of the mail that has had a draft, unless draftd took that back."""
        kept = (d for d in self.drafts if d.reply or d.status is not DraftStatus.WITHDRAWN)
        return {key for draft in kept for key in draft.answers}

    def answers_to(self, message: Message) -> list[CompanyMail]:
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
    def replies_waiting(self) -> list[CompanyMail]:
        """The drafts that answer this very mail, or a later one under it."""
        return [d for d in self.waiting if self.request.message.message_id in d.references]

    @cached_property
    def is_overtaken(self) -> bool:
        """Whether a newer mail of theirs got the draft."""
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
    def superseded(self) -> list[CompanyMail]:
        """The waiting drafts that a new one would take the place of."""
        message = self.request.message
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
        """The superseded drafts that may be removed. One that a note asked for needs a Redraft."""
        ours = {d.ref: self.unedited[d.ref] for d in self.superseded if d.ref in self.unedited}
        return {ref: it for ref, it in ours.items() if self.request.redraft or not it.is_steered}

    @cached_property
    def unanswered(self) -> list[Message]:
        """The mail that the draft is to answer, oldest first."""
        carried_over = [m for m in self._answered_by_replaced if self.may_be_shown(m.readers)]
        others = {m.key: m for m in [*carried_over, *self.request.older] if not self.is_answered(m)}
        latest = sorted(others.values(), key=lambda m: m.arrived)[1 - _MAX_UNANSWERED :]
        return sorted([*latest, self.request.message], key=lambda message: message.arrived)

    @property
    def drops_an_answer(self) -> bool:
        return any(
            message not in self.unanswered and not self.is_answered(message)
            for message in self._answered_by_replaced
        )

    @property
    def outdates_a_draft(self) -> bool:
        """Whether they have added to a conversation whose draft waits."""
        request, message = self.request, self.request.message
        is_news = not (request.redraft or request.supplied or message.fails_dmarc)
        return is_news and bool(self.superseded) and not self.is_answered(message)

    @cached_property
    def conversation(self) -> Conversation:
        above, now_answered = self.request.message.references, {m.key for m in self.unanswered}
        received = (m for m in self.received if m.message_id in above or m in self._chat_so_far)
        promising = self.answers_to(self.request.message) if self.request.promise else []
        earlier = self.turns(
            (mail for mail in self.sent if mail.message_id in above or mail in promising),
            (message for message in received if message.key not in now_answered),
        )
        return Conversation(self.audience.to.name, tuple(map(_turn, self.unanswered)), earlier)

    @cached_property
    def _chat_so_far(self) -> list[Message]:
        message = self.request.message
        same_thread = (m for m in self.received if m.is_chat and m.ref == message.ref)
        return [other for other in same_thread if other.key != message.key]

    @cached_property
    def _drafts_for_the_chat(self) -> list[CompanyMail]:
        """The unedited drafts that answer only this chat. No header would tell an edited one."""
        keys = {message.key for message in self._chat_so_far}
        ours = {ref for ref, record in self.unedited.items() if keys.issuperset(record.answers)}
        return [draft for draft in self.waiting if draft.ref in ours]

    @property
    def _answered_by_replaced(self) -> list[Message]:
        keys = {key for record in self.replaceable.values() for key in record.answers}
        return [m for m in self.received if m.key in keys - {self.request.message.key}]


def load_history(audience: Audience, since: datetime, context: Context) -> History:
    if not (person := audience.to.address):
        return History(audience, CorrespondenceUnchanged(person, since, frozenset()))
    waiting = drafts_to(person, context)
    sent = [read_own_mail(each, context.config) for each in context.mailbox.sent_to(person, since)]
    return History(
        audience,
        CorrespondenceUnchanged(person, since, frozenset(each.ref for each in sent + waiting)),
        with_team_mail((mail for mail in sent if not mail.is_auto_reply), person, since, context),
        waiting,
        context.store.handled.written_by(person),
        context.store.drafts.to(person),
    )


def load_reply_history(request: Reply, context: Context) -> ReplyHistory:
    first = min(message.arrived for message in (*request.older, request.message))
    days = max(context.config.history.days, _CONTEXT_DAYS)
    found = load_history(request.audience, first - timedelta(days=days), context)
    # Their answer is about to withdraw a follow-up, so that is no reason to skip them.
    moot = {ref for ref, record in found.unedited.items() if record.outreach}
    waiting = [each for each in found.waiting if each.ref not in moot]
    return ReplyHistory(
        found.audience,
        found.seen,
        found.sent,
        waiting,
        found.received,
        found.drafts,
        request=request,
    )


def cite_mail(what: str, mails: Sequence[CompanyMail]) -> tuple[tuple[str, str], ...]:
    """Return a line for the receipt on each of the latest mails, with its Message-ID."""
    latest = mails[-_MAX_CITED:]
    return tuple((f'{what} {m.at:%Y-%m-%d}: "{m.subject}"', m.message_id or "") for m in latest)


def _turn(message: Message) -> Turn:
    return Turn(
        message.subject, message.text, attachments=message.attachments, quoted=message.quoted
    )
