"""Carries out the notes that the owner sends to draftd. Only mail in Sent gets here."""

from contextlib import suppress
from dataclasses import dataclass, replace

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import drafts_to, sent_to
from draftd.daemon.core.context import Context, Skill
from draftd.daemon.core.effects import ChangeLabels, UseKey
from draftd.daemon.core.plan import Outcome, Plan, side_plan
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.inbox.again import as_second_decision, failure_plan, request_again
from draftd.daemon.inbox.mail import ParsedMail, parse_mail, to_request
from draftd.daemon.owner.answers import remember, retract
from draftd.daemon.owner.orders import Order, Verb, order_in
from draftd.daemon.owner.proof import forwarded_by, is_proven
from draftd.daemon.pipeline.decide import decide
from draftd.daemon.reading.types import Route
from draftd.errors import DraftdError, MessageFault, Outage
from draftd.providers.mail.mailbox import Label, RawMail
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Action, Origin, Reason
from draftd.state.store import Store

_CAUSE = "your note asked for a draft"
_LABELS = {
    Reason.NOTE_DONE: Label.DONE,
    Reason.NOTE_REFUSED: Label.SKIPPED,
    Reason.NOTE_UNCONFIRMED: Label.NEEDS_YOU,
}


@dataclass(frozen=True)
class SentNote:
    stored: RawMail
    parsed: ParsedMail
    """The note, read as the mail that it forwards."""
    order: Order

    @property
    def key(self) -> str:
        return f"note {self.parsed.message.key}"


def read_note(stored: RawMail | None, context: Context) -> SentNote | None:
    parsed = stored and parse_mail(stored, context, past_a_note=True)
    if not stored or not parsed or not parsed.mail.note:
        return None
    order, message = order_in(parsed.mail.note, context.config.owner), parsed.message
    is_forgotten = context.store.forgotten.covers(message.person, message.arrived)
    return SentNote(stored, parsed, order) if order and not is_forgotten else None


def take_in_note(note: SentNote, applier: Applier) -> None:
    context = applier.context
    if _is_settled(note, context.store):
        return
    if note.order.refusal:
        applier.apply(_refused(note, note.order.refusal, context))
    elif is_proven(note.parsed, context):
        _carry_out(note, applier)
    elif note.order.verb is Verb.CONFIRM:
        applier.apply(_refused(note, "only the link in the report confirms a note", context))
    elif context.store.idempotency_keys.get(key := f"unconfirmed {note.key}") is None:
        reason = "not done until you confirm it, since a contact form could have sent it"
        plan = _plan(note, Outcome(Reason.NOTE_UNCONFIRMED, reason), key, context)
        asks = {Verb.REMEMBER: "remember: ", Verb.RETRACT: "retract: "}.get(note.order.verb, "")
        applier.apply(plan.with_receipt(instruction=asks + plan.receipt.instruction))


def draft_for_note(job: Job, applier: Applier) -> None:
    context = applier.context

    def plan() -> Plan | None:
        if (note := read_note(context.mailbox.fetch(job.target), context)) is None:
            return None
        plan = _with_label(_draft(note, context), job, context.store)
        return plan.adding(UseKey(IdempotencyKey(note.key)))

    applier.run_job(job, plan)


def note_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    plan = _with_label(failure_plan(None, job, outcome, context), job, context.store)
    with suppress(MessageFault):
        if note := read_note(context.mailbox.fetch(job.target), context):
            return plan.adding(UseKey(IdempotencyKey(note.key)))
    return plan


def _is_settled(note: SentNote, store: Store) -> bool:
    is_labelled = note.stored.labels & {Label.DONE, Label.SKIPPED}
    return bool(is_labelled or store.idempotency_keys.get(note.key))


def _carry_out(note: SentNote, applier: Applier) -> None:
    """Do what a note says, or queue it if it needs a model."""
    context = applier.context
    if note.order.verb is Verb.DRAFT:
        context.store.queue.add(Job(JobKind.NOTE, note.stored.ref, readable=True), context.now())
    elif note.order.verb is Verb.CONFIRM:
        _confirm(note, applier)
    else:
        _change_saved_answers(note, applier)


def _confirm(confirmation: SentNote, applier: Applier) -> None:
    context, note = applier.context, None
    asked = context.store.receipts.get(int(confirmation.order.words))
    if asked and asked.reason_code is Reason.NOTE_UNCONFIRMED and asked.ref:
        note = read_note(context.mailbox.fetch(asked.ref), context)
    if note is None:
        applier.apply(_refused(confirmation, "the note that it confirms is not in Sent", context))
        return
    if not _is_settled(note, context.store):
        _carry_out(note, applier)
    plan = _done(confirmation, "you confirmed a note", context)
    applier.apply(plan.with_receipt(instruction=note.order.words))


def _change_saved_answers(note: SentNote, applier: Applier) -> None:
    context, words = applier.context, note.order.words
    try:
        if note.order.verb is Verb.RETRACT:
            plan = _done(note, "the saved answer was removed", context)
            applier.apply(plan.adding(retract(words, context.config)))
        else:
            plan = _done(note, "saved as an answer, which every customer may be told", context)
            applier.apply(plan.adding(remember(words, note.parsed.message, context)))
    except Outage:
        raise
    except DraftdError as fault:
        applier.apply(_refused(note, str(fault).removesuffix("."), context))
    else:
        context.engine.docs.refresh()


def _draft(note: SentNote, context: Context) -> Plan:
    if note.order.words and context.engine.skill is Skill.QUOTES:
        return _refused(note, "the local engine writes nothing of its own", context)
    if original := _forwarded(note, context):
        taken = request_again(original, Origin.OWNER, context)
    elif note.parsed.mail.route is Route.FORWARD and note.parsed.audience:
        taken = to_request(replace(note.parsed, labels=frozenset()), context)
    else:
        return _refused(note, "it forwards no customer's mail that could be made out", context)
    if isinstance(taken, Plan):
        return taken
    if why := _why_it_is_moot(note, taken.message, context):
        return _refused(note, why, context)
    labels = taken.labels | {Label.REDRAFT}
    return decide(
        replace(taken, origin=Origin.OWNER, labels=labels, instruction=note.order.words), context
    )


def _with_label(plan: Plan, job: Job, store: Store) -> Plan:
    """Add to the plan for a note's draft the label that the note itself then gets."""
    code = Reason.NOTE_DONE if plan.receipt.action is Action.DRAFTED else Reason.NOTE_REFUSED
    return as_second_decision(plan, Origin.OWNER, _CAUSE, store).adding(_label(job.target, code))


def _forwarded(note: SentNote, context: Context) -> Message | None:
    return forwarded_by(note.parsed.message, note.stored.raw, context.store.handled)


def _why_it_is_moot(note: SentNote, asked: Message, context: Context) -> str | None:
    """Say what has overtaken a note that had to wait, as through an outage."""
    person, at, mailbox = asked.person or "", note.stored.arrived, context.mailbox
    if any(m.at > at and asked.message_id in m.references for m in sent_to(person, at, context)):
        return "you have answered the mail since"
    to_self = (each for own in note.parsed.mail.to[:1] for each in mailbox.sent_to(own.address, at))
    for later in filter(None, (read_note(each, context) for each in to_self if each.arrived > at)):
        is_a_draft = later.order.verb is Verb.DRAFT and not later.order.refusal
        meant = (
            _forwarded(later, context) if is_a_draft and is_proven(later.parsed, context) else None
        )
        if meant and meant.key == asked.key:
            return "a later note takes its place"
    # Without keywords, nothing else remembers a note once the state is lost.
    drafts = [] if context.store.drafts.to(person) else drafts_to(person, context)
    if any(draft.at > at and asked.message_id in draft.references for draft in drafts):
        return "a newer draft waits"
    return None


def _done(note: SentNote, reason: str, context: Context) -> Plan:
    return _plan(note, Outcome(Reason.NOTE_DONE, reason), note.key, context)


def _refused(note: SentNote, why: str, context: Context) -> Plan:
    return _plan(note, Outcome(Reason.NOTE_REFUSED, f"not done: {why}"), note.key, context)


def _plan(note: SentNote, outcome: Outcome, key: str, context: Context) -> Plan:
    label = _label(note.stored.ref, outcome.code)
    plan = side_plan(note.parsed.message, note.key, outcome, context.now())
    plan = plan.with_receipt(instruction=note.order.words[:MAX_NOTE_CHARS], labels=tuple(label.add))
    return plan.adding(label, UseKey(IdempotencyKey(key)))


def _label(ref: str, code: Reason) -> ChangeLabels:
    add = frozenset({_LABELS[code]})
    return ChangeLabels(ref, add, frozenset({Label.NEEDS_YOU}) - add, star=Label.DONE not in add)
