"""Takes each note that the owner sends to draftd to its end: done, refused or asked about."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import CLOCK_SKEW
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import ArchiveMail, MarkRead, PlaceMail, UseKey
from draftd.daemon.core.own_mail import as_placed
from draftd.daemon.core.plan import Outcome, Plan
from draftd.daemon.inbox.again import failure_plan
from draftd.daemon.owner.note_plans import (
    HARMLESS,
    label_for,
    note_done,
    note_refused,
    plan_about_note,
    plan_for_answers,
    plans_for,
    settling,
)
from draftd.daemon.owner.orders import Verb
from draftd.daemon.owner.responses import confirmation_response
from draftd.daemon.owner.sent_note import (
    NoteRefused,
    SentNote,
    is_proven,
    messages_meant_by,
    read_note,
)
from draftd.errors import DraftdError, MessageFault, Outage
from draftd.providers.mail.mailbox import Label, RawMail
from draftd.state.jobs import Job, JobKind
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Action, Reason
from draftd.state.store import Store

_RESPONDED = (Reason.NOTE_UNCONFIRMED, Reason.NOTE_REFUSED, Reason.NOTE_ANSWERED)
_RESPONSES_A_DAY = 20
_CLOSING = (Verb.DONE, Verb.NOISE, Verb.IGNORE)


def take_in_note(note: SentNote, applier: Applier) -> None:
    """Act on a note in Sent. It can safely be repeated."""
    context, order = applier.context, note.order
    if _is_settled(note, context.store):
        return
    if not order.refusal and is_proven(note, context):
        _tidy_handled_copy(note, applier)
        _start(note, applier)
    else:
        _take_in_doubtful(note, applier)


def tidy_if_a_copy(stored: RawMail, applier: Applier) -> None:
    """Mark as read and archive a received mail, if it is the copy of a proven note in Sent."""
    context = applier.context
    if (copy := read_note(stored, context)) and (message_id := copy.parsed.mail.message_id):
        since = stored.arrived - CLOCK_SKEW
        sent = (
            each
            for own in copy.parsed.mail.to[:1]
            for each in context.mailbox.sent_to(own.address, since)
        )
        same = (read_note(each, context) for each in sent if message_id.encode() in each.raw)
        notes = (each for each in same if each and each.parsed.mail.message_id == message_id)
        if any(not note.order.refusal and is_proven(note, context) for note in notes):
            _tidy(stored.ref, applier)


def run_note(job: Job, applier: Applier) -> None:
    """Carry out a note that needs a model, or whose mail had yet to be handled."""
    context = applier.context

    def plan() -> Plan | None:
        note = read_note(context.mailbox.fetch(job.target), context)
        return _all_but_the_last(note, applier) if note else None

    applier.run_job(job, plan)


def note_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    with suppress(MessageFault):
        if note := read_note(context.mailbox.fetch(job.target), context):
            return note_refused(note, outcome.reason, context).with_receipt(action=Action.FAILED)
    return failure_plan(None, job, outcome, context)


def _is_settled(note: SentNote, store: Store) -> bool:
    is_labelled = note.stored.labels & {Label.DONE, Label.SKIPPED}
    return bool(is_labelled or store.idempotency_keys.get(note.key))


def _start(note: SentNote, applier: Applier) -> None:
    """Do at once what a note says, even while the model is down, or else queue it."""
    context, order = applier.context, note.order
    if order.verb is Verb.CONFIRM:
        _confirm(note, applier)
    elif order.verb in (Verb.REMEMBER, Verb.RETRACT, Verb.APPROVE, Verb.REJECT):
        _change_saved_answers(note, applier)
    elif order.verb in (Verb.REDRAFT, Verb.FREE_WORDS) or _awaits_its_mail(note, context.store):
        context.store.queue.add(Job(JobKind.NOTE, note.stored.ref, readable=True), context.now())
    else:
        if order.verb in _CLOSING:
            _refuse_queued_notes(note, applier)
        applier.apply(_all_but_the_last(note, applier))


def _refuse_queued_notes(closing: SentNote, applier: Applier) -> None:
    """Refuse the earlier notes about a mail that is being closed, since a draft would reopen it."""
    context, store = applier.context, applier.context.store
    for job in [job for job in store.queue.all() if job.kind is JobKind.NOTE]:
        with suppress(NoteRefused):
            keys = {each.key for each in messages_meant_by(closing, store)}
            earlier = read_note(context.mailbox.fetch(job.target), context)
            if earlier and any(each.key in keys for each in messages_meant_by(earlier, store)):
                why = "a later note of yours closed the mail"
                applier.run_job(job, partial(note_refused, earlier, why, context))


def _awaits_its_mail(note: SentNote, store: Store) -> bool:
    """Tell whether a note forwards a mail that this pass may be about to handle."""
    with suppress(NoteRefused):
        return note.forwards_a_customer and not messages_meant_by(note, store)
    return False


def _take_in_doubtful(note: SentNote, applier: Applier) -> None:
    """Refuse, answer or ask about a note that may be a stranger's, who must not flood the inbox."""
    context, order, key = applier.context, note.order, IdempotencyKey(f"unconfirmed {note.key}")
    receipts = context.store.receipts
    today = receipts.after(receipts.last_id_before(context.now() - timedelta(days=1)))
    may_respond = sum(each.reason_code in _RESPONDED for each in today) < _RESPONSES_A_DAY
    if order.refusal or order.verb in (Verb.CONFIRM, *HARMLESS):
        why = order.refusal or "only draftd's own link confirms a note"
        is_answered = order.verb in HARMLESS and not order.refusal
        plan = _all_but_the_last(note, applier) if is_answered else note_refused(note, why, context)
        applier.apply(plan if may_respond else plan.without(PlaceMail))
    elif context.store.idempotency_keys.get(key.key) is None:
        reason = "not done until you confirm it, since a contact form could have sent it"
        plan = plan_about_note(note, Outcome(Reason.NOTE_UNCONFIRMED, reason), context)
        asked = applier.apply(plan.adding(label_for(note, plan.receipt), UseKey(key)))
        if may_respond:  # only now, since the link needs the receipt's id. The report has it too
            applier.perform(as_placed(confirmation_response(order, asked.id), key.key, context))


def _confirm(confirmation: SentNote, applier: Applier) -> None:
    context, note = applier.context, None
    asked = context.store.receipts.get(next(iter(confirmation.order.numbers), None))
    if asked and asked.reason_code is Reason.NOTE_UNCONFIRMED and asked.ref:
        note = read_note(context.mailbox.fetch(asked.ref), context)
    if note is None:
        applier.apply(
            note_refused(confirmation, "the note that it confirms is not in Sent", context)
        )
        return
    if not _is_settled(note, context.store):
        _tidy_handled_copy(note, applier)
        _start(note, applier)
    plan = note_done(confirmation, "you confirmed a note", context)
    applier.apply(plan.with_receipt(instruction=note.order.words))


def _change_saved_answers(note: SentNote, applier: Applier) -> None:
    context = applier.context
    try:
        applier.apply(plan_for_answers(note, context))
    except Outage:
        raise
    except DraftdError as fault:
        applier.apply(note_refused(note, str(fault).removesuffix("."), context))
    else:
        context.engine.docs.refresh()


def _all_but_the_last(note: SentNote, applier: Applier) -> Plan:
    """Apply a note's plans, and return the last one, which settles the note, unapplied."""
    try:
        *others, last = plans_for(note, applier.context)
    except NoteRefused as refusal:
        return note_refused(note, str(refusal), applier.context)
    for plan in others:
        applier.apply(plan)
    return last if UseKey(IdempotencyKey(note.key)) in last.effects else settling(last, note)


def _tidy_handled_copy(note: SentNote, applier: Applier) -> None:
    """Tidy the note's copy in the inbox, if that came before the one in Sent."""
    if (copy := applier.context.store.handled.get(note.parsed.message.key)) and not copy.person:
        _tidy(copy.ref, applier)


def _tidy(ref: str, applier: Applier) -> None:
    applier.perform(MarkRead(ref))
    applier.perform(ArchiveMail(ref))
