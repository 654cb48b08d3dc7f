"""Takes each note that the owner sends to draftd to its end: done, refused or asked about."""

from contextlib import suppress

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import CLOCK_SKEW, sent_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import ArchiveMail, MarkRead, UseKey
from draftd.daemon.core.own_mail import as_placed
from draftd.daemon.core.plan import Outcome, Plan
from draftd.daemon.inbox.again import failure_plan
from draftd.daemon.owner.answers import remember, retract
from draftd.daemon.owner.note_plans import (
    HARMLESS,
    label_for,
    note_done,
    note_refused,
    plan_about_note,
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


def take_in_note(note: SentNote, applier: Applier) -> None:
    """Act on a note in Sent. It can safely be repeated."""
    context, order = applier.context, note.order
    if _is_settled(note, context.store):
        return
    if order.refusal:
        applier.apply(note_refused(note, order.refusal, context))
    elif is_proven(note, context):
        _tidy_handled_copy(note, applier)
        _start(note, applier)
    elif order.verb in HARMLESS:
        _start(note, applier)
    elif order.verb is Verb.CONFIRM:
        applier.apply(note_refused(note, "only draftd's own link confirms a note", context))
    else:
        _ask_for_confirmation(note, applier)


def tidy_if_a_copy(stored: RawMail, applier: Applier) -> None:
    """Mark as read and archive a received mail, if it is the copy of a proven note in Sent."""
    context = applier.context
    if (note := read_note(stored, context)) and not note.order.refusal and is_proven(note, context):
        mail = note.parsed.mail
        sent = (
            each
            for own in mail.to[:1]
            for each in sent_to(own.address, stored.arrived - CLOCK_SKEW, context)
        )
        if mail.message_id and any(each.message_id == mail.message_id for each in sent):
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
    elif order.verb in (Verb.REMEMBER, Verb.RETRACT):
        _change_saved_answers(note, applier)
    elif order.verb in (Verb.REDRAFT, Verb.FREE_WORDS) or _awaits_its_mail(note, context.store):
        context.store.queue.add(Job(JobKind.NOTE, note.stored.ref, readable=True), context.now())
    else:
        applier.apply(_all_but_the_last(note, applier))


def _awaits_its_mail(note: SentNote, store: Store) -> bool:
    """Tell whether a note forwards a mail that this pass may be about to handle."""
    with suppress(NoteRefused):
        return note.forwards_a_customer and not messages_meant_by(note, store)
    return False


def _ask_for_confirmation(note: SentNote, applier: Applier) -> None:
    context, key = applier.context, IdempotencyKey(f"unconfirmed {note.key}")
    if context.store.idempotency_keys.get(key.key) is None:
        reason = "not done until you confirm it, since a contact form could have sent it"
        plan = plan_about_note(note, Outcome(Reason.NOTE_UNCONFIRMED, reason), context)
        asked = applier.apply(plan.adding(label_for(note, plan.receipt), UseKey(key)))
        # Only now, since the link needs the receipt's id. The report has the same link.
        applier.perform(as_placed(confirmation_response(note.order, asked.id), key.key, context))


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
    context, words = applier.context, note.order.words
    try:
        if note.order.verb is Verb.RETRACT:
            plan = note_done(note, "the saved answer was removed", context)
            applier.apply(plan.adding(retract(words, context.config)))
        else:
            plan = note_done(note, "saved as an answer, which every customer may be told", context)
            applier.apply(plan.adding(remember(words, note.parsed.message, context)))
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
    return last if last.find(UseKey) else settling(last, note)


def _tidy_handled_copy(note: SentNote, applier: Applier) -> None:
    """Tidy the note's copy in the inbox, if that came before the one in Sent."""
    if (copy := applier.context.store.handled.get(note.parsed.message.key)) and not copy.person:
        _tidy(copy.ref, applier)


def _tidy(ref: str, applier: Applier) -> None:
    applier.perform(MarkRead(ref))
    applier.perform(ArchiveMail(ref))
