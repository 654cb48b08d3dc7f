"""Keeps the waiting list true as the owner replies, deletes drafts and moves mail."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from draftd.daemon.apply.applier import Applier
from draftd.daemon.apply.state_effects import close_obligations
from draftd.daemon.core.company_mail import (
    CLOCK_SKEW,
    CompanyMail,
    as_company_mail,
    company_mail_to,
    is_by_a_teammate,
)
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import ChangeLabels, RemoveLead
from draftd.daemon.core.plan import Outcome, Plan, side_plan
from draftd.daemon.core.waiting import (
    WaitingEntry,
    age,
    change_key,
    closed,
    open_questions,
    share_a_thread,
    unmarking,
    waiting_list,
)
from draftd.daemon.inbox.mail import ParsedMail
from draftd.daemon.reading.company import Company
from draftd.daemon.upkeep.tracking import track_drafts
from draftd.errors import unless_refused
from draftd.providers.mail.mailbox import Label, Location
from draftd.state.drafts import OPEN, SENT, DraftRecord, DraftStatus
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.obligations import Obligation, Owed
from draftd.state.receipts import Reason

_BINS = (Location.JUNK, Location.TRASH)
_MAX_CONFIRMED = 50  # in a pass; each takes a search


def take_in_reply(sent: CompanyMail, applier: Applier) -> None:
    """Close what a mail by the owner or a teammate settles. It can safely be repeated."""
    context, store = applier.context, applier.context.store
    for address in sent.readers:
        store.leads.mark_for_review(address)
    for person in (*sent.readers, None):
        close(list(_settled_by(sent, store.obligations.to(person), context)), applier)
    if not sent.is_from_a_teammate and (asked := asked_in(sent, context)):
        store.queue.add(Job(JobKind.PROMISE, sent.ref), context.now())
        if open_questions(asked.key, store):
            store.queue.add(Job(JobKind.LEARN, sent.ref), context.now())


def take_in_teammates_mail(parsed: ParsedMail, applier: Applier) -> None:
    context, message = applier.context, parsed.message
    if is_by_a_teammate(parsed.mail, Company(context.identity)):
        answer = as_company_mail(parsed.mail, message.ref, message.arrived, by_teammate=True)
        with unless_refused("follow up a teammate's mail"):
            take_in_reply(answer, applier)
        track_drafts(sorted(answer.readers), applier)
        follow_drafts_fate(applier)


def asked_in(sent: CompanyMail, context: Context) -> Message | None:
    """Return the newest message of a person's that a sent mail replies to."""
    theirs = (each for person in sent.readers for each in context.store.handled.written_by(person))
    known = (each for each in theirs if each.text or context.store.obligations.of(each.key))
    answered = [each for each in known if sent.answers(each, context.config.owner)]
    return max(answered, key=lambda each: each.arrived, default=None)


def follow_drafts_fate(applier: Applier) -> None:
    """Close what a sent draft has answered, and leave to the owner what a deleted one has not."""
    store = applier.context.store
    for owed in store.obligations.all():
        message = store.handled.get(owed.key) if owed.kind is Owed.REPLY else None
        drafts = store.drafts.answering(message) if message else []
        if any(draft.status in SENT for draft in drafts):
            close([owed], applier)
        elif (
            message and _is_left_without_a_draft(drafts) and not store.handled.needs_owner(owed.key)
        ):
            _leave_to_owner(owed, message, applier)


def follow_moved_mail(applier: Applier, *, is_thorough: bool) -> None:
    """Close the entries whose mail the owner has junked, binned or archived.

    Each mail that left the inbox earlier takes a search, so only a thorough look covers those.
    """
    context, store = applier.context, applier.context.store
    entries = [
        entry
        for entry in waiting_list(store)
        if is_thorough or not all(each.has_left_the_inbox for each in entry.obligations)
    ]
    mails = [m for entry in entries for m in entry.messages if m.ref and not m.is_chat]
    if not mails:
        return
    with unless_refused("look for moved mail"):
        oldest = min(each.arrived for each in mails)
        moved = context.mailbox.moved({each.ref: each.message_id for each in mails}, oldest)
        for entry in entries:
            if plan := _plan_for_moved(entry, moved, context):
                applier.apply(plan)


def confirm_upgraded(context: Context) -> None:
    """Search Sent for answers to the mail that an upgrade has put on the list."""
    store = context.store
    for owed in [each for each in store.obligations.all() if each.is_unconfirmed][-_MAX_CONFIRMED:]:
        message, sent = store.handled.get(owed.key), []
        with unless_refused("look for an answer"):
            sent = company_mail_to(owed.person or "", owed.since - CLOCK_SKEW, context)
        if message and not any(each.answers(message, context.config.owner) for each in sent):
            store.obligations.put(replace(owed, is_unconfirmed=False))
        else:
            store.obligations.remove(owed.key, owed.kind)


def remind_of_pressing_mail(context: Context) -> None:
    """Raise the one further alert for each pressing entry that has waited four hours."""
    store, now = context.store, context.now()
    for entry in waiting_list(store):
        due = [each for each in entry.obligations if each.remind_at and each.remind_at <= now]
        if due and not entry.snoozed_until(context.today):
            who = entry.message.person or "someone unknown"
            line = f"Still waiting after {age(entry.since, now)}: {who}. {entry.advice[0]}."
            with store.transaction():
                context.alerts.add(f"reminder {due[0].key}", line)
                for owed in entry.obligations:
                    store.obligations.put(replace(owed, remind_at=None))


def close(obligations: Sequence[Obligation], applier: Applier) -> None:
    store = applier.context.store
    for change in unmarking(obligations, store):
        applier.perform(change)
    close_obligations(obligations, store)


def _settled_by(
    sent: CompanyMail, obligations: Sequence[Obligation], context: Context
) -> Iterator[Obligation]:
    owed_for = {each: m for each in obligations if (m := context.store.handled.get(each.key))}
    answered = [m for m in owed_for.values() if sent.answers(m, context.config.owner)]
    for owed, message in owed_for.items():
        # A reply to a later mail of the thread answers the earlier ones too.
        is_answered = any(
            m.arrived >= message.arrived and share_a_thread(m, message) for m in answered
        )
        is_later = sent.at > owed.since and not sent.is_auto_reply
        if {
            Owed.REPLY: is_answered,
            Owed.NEW_REPLY: is_later,
            Owed.PROMISE: is_answered and is_later and sent.is_from_a_teammate,
        }.get(owed.kind):
            yield owed


def _is_left_without_a_draft(drafts: Sequence[DraftRecord]) -> bool:
    is_deleted = bool(drafts) and drafts[-1].status is DraftStatus.DISCARDED
    return is_deleted and not any(draft.status in OPEN for draft in drafts)


def _leave_to_owner(owed: Obligation, message: Message, applier: Applier) -> None:
    store = applier.context.store
    if message.ref and not message.is_chat:
        applier.perform(ChangeLabels(message.ref, frozenset({Label.NEEDS_YOU}), star=True))
    with store.transaction():
        store.handled.set_needs_owner(owed.key, True)
        store.obligations.put(
            replace(owed, has_our_star=owed.has_our_star or not message.was_starred)
        )


def _plan_for_moved(
    entry: WaitingEntry, moved: Mapping[str, Location], context: Context
) -> Plan | None:
    store, places = context.store, [moved.get(each.ref) for each in entry.messages]
    if Location.JUNK in places or places[-1] is Location.TRASH:
        did = "moved it to Junk" if Location.JUNK in places else "moved it to Trash"
    else:
        left = {m.key for m, place in zip(entry.messages, places, strict=True) if place}
        is_news = any(
            each.key in left and not each.has_left_the_inbox for each in entry.obligations
        )
        if not is_news or not places[-1] or entry.has_a_draft or entry.promise:
            for owed in entry.obligations:
                if owed.has_left_the_inbox != (owed.key in left):
                    store.obligations.put(replace(owed, has_left_the_inbox=owed.key in left))
            return None
        did = "archived it"
    outcome = Outcome(Reason.CLOSED, f"you {did}, so it no longer waits")
    plan = side_plan(entry.message, change_key(entry.message), outcome, context.now())
    gone = {each.key for each in entry.messages if moved.get(each.ref) in _BINS}
    plan = closed(plan, entry.only(lambda o: o.kind is not Owed.PROMISE or o.key in gone), context)
    lead = store.leads.at(entry.message.person) if Location.JUNK in places else None
    is_only_theirs = lead and all(note.is_theirs for note in lead.notes)
    if lead and lead.email and is_only_theirs and lead.made_by in {m.key for m in entry.messages}:
        return plan.adding(RemoveLead(lead.email))
    return plan
