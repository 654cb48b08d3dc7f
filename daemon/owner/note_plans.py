"""Turns a note into plans: for what it orders, for its own label, and for a response."""

from collections.abc import Sequence
from dataclasses import replace

from draftd.daemon.core.context import Context, Skill
from draftd.daemon.core.effects import ChangeLabels, QueueJob, UseKey
from draftd.daemon.core.own_mail import Response, as_placed
from draftd.daemon.core.plan import Outcome, Plan, side_plan
from draftd.daemon.core.proposals import approval, pending_proposals, rejection
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.core.waiting import waiting_list
from draftd.daemon.owner.answers import remember, retract
from draftd.daemon.owner.commands import ignoring, plan_for_order, release_plan, undoing_rule
from draftd.daemon.owner.orders import Order, Verb
from draftd.daemon.owner.responses import (
    choice_response,
    help_response,
    proposals_response,
    refusal_response,
    status_response,
    why_response,
)
from draftd.daemon.owner.sent_note import (
    NoteRefused,
    SentNote,
    messages_meant_by,
    receipts_named_in,
)
from draftd.daemon.owner.steering import steered_draft
from draftd.printable import shortened
from draftd.providers.days import day_meant
from draftd.providers.engines.engine import NoteFile
from draftd.providers.mail.mailbox import Label
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.journal import IdempotencyKey
from draftd.state.receipts import Action, Reason, Receipt

_LABELS: dict[Reason | None, Label] = {
    Reason.NOTE_REFUSED: Label.SKIPPED,
    Reason.NOTE_UNCONFIRMED: Label.NEEDS_YOU,
}
HARMLESS = {
    Verb.STATUS: status_response,
    Verb.HELP: help_response,
    Verb.PROPOSALS: proposals_response,
}
"""These change nothing, and only the owner gets the response, so they need no proof."""
_ENTRIES_SHOWN = 200


def plans_for(note: SentNote, context: Context) -> Sequence[Plan]:
    order, store = note.order, context.store
    if order.verb is Verb.FREE_WORDS:
        return _plans_for_free_words(note, context)
    if order.verb is Verb.REDRAFT:
        return [_draft(note, context)]
    if order.verb is Verb.APPROVE:  # it has been approved, and its mail is left to be drafted
        return [_draft(replace(note, order=Order(Verb.REDRAFT, numbers=order.numbers)), context)]
    if order.verb in HARMLESS:
        return [_answered(note, HARMLESS[order.verb](context), context)]
    if order.words and order.verb in (Verb.IGNORE, Verb.UNDO):
        is_undo = order.verb is Verb.UNDO
        return [undoing_rule(order.words, context)] if is_undo else ignoring(order.words, context)
    if order.verb is Verb.RELEASE and (named := receipts_named_in(note, store)):
        return [release_plan(each, context) for each in named]  # a follow-up has no message
    if not (messages := messages_meant_by(note, store)):
        return _plans_for_unknown_mail(note, context)
    return (
        _plans_about(messages[0], note, context)
        if len(messages) == 1
        else _plans_about_each(messages, note, context)
    )


def _plans_about_each(messages: Sequence[Message], note: SentNote, context: Context) -> list[Plan]:
    """Return the plans for several messages. One that is refused or done holds up no other."""
    plans, refusals = [], []
    for message in messages:
        if not context.store.idempotency_keys.get(key := f"{note.key} {message.key}"):
            try:
                *first, last = _plans_about(message, note, context)
                plans += [*first, last.adding(UseKey(IdempotencyKey(key)))]
            except NoteRefused as refusal:
                refusals.append(f"for {message.person or 'one mail'}, {refusal}")
    ending = (
        note_refused(note, "; ".join(refusals), context)
        if refusals
        else note_done(note, "all of it was done", context)
    )
    return [*plans, ending]


def plan_for_answers(note: SentNote, context: Context) -> Plan:
    """Return the plan for a note about saved or proposed answers, or raise a `DraftdError`."""
    order = note.order
    if order.verb is Verb.RETRACT:
        return note_done(note, "the saved answer was removed", context).adding(
            retract(order.words, context.config)
        )
    if order.verb is Verb.REMEMBER:
        plan = note_done(note, "saved as an answer, which every customer may be told", context)
        return plan.adding(remember(order.words, note.parsed.message, context))
    proposals = pending_proposals(order.proposals, context.store)
    if order.verb is Verb.REJECT:
        return settling(rejection(proposals, context), note)
    redraft = [QueueJob(Job(JobKind.NOTE, note.stored.ref, readable=True))] if order.numbers else []
    return settling(approval(proposals, context, order.words).adding(*redraft), note)


def _plans_about(message: Message, note: SentNote, context: Context) -> Sequence[Plan]:
    match note.order.verb:
        case Verb.WHY:
            return [_answered(note, why_response(message, context), context)]
        case Verb.IGNORE:
            return ignoring(message.person or message.sender, context)
        case Verb.RELEASE:
            return [release_plan(context.store.receipts.for_key(message.key)[-1], context)]
        case _:
            return [plan_for_order(note.order, message, context)]


def _plans_for_unknown_mail(note: SentNote, context: Context) -> Sequence[Plan]:
    if not note.forwards_a_customer:
        response = choice_response(note.order, context)
        return [note_refused(note, "it does not show which mail is meant", context, response)]
    if note.order.verb in (
        Verb.IGNORE,
        Verb.LEAD,
        Verb.WON,
        Verb.LOST,
    ):  # these need only the person
        return _plans_about(note.parsed.message, note, context)
    raise NoteRefused("draftd has not handled that mail")


def _plans_for_free_words(note: SentNote, context: Context) -> Sequence[Plan]:
    meant = messages_meant_by(note, context.store)
    about = meant[0] if meant else note.parsed.message if note.forwards_a_customer else None
    entries = [] if about else waiting_list(context.store)[:_ENTRIES_SHOWN]
    listed = {each.receipt.id or 0: _described(each.message) for each in entries}
    file = NoteFile(
        note.order.words,
        context.config.day_of(note.stored.arrived),
        _described(about) if about else "",
        listed,
    )
    meaning = context.engine.writer.read_note(file)
    day = day_meant(meaning.day, file.today) if meaning.action == "snooze" else None
    if meaning.action == "unclear" or (meaning.action == "snooze" and not day):
        question = meaning.question or "What should I do?"
        response = refusal_response(
            note.order, f"nothing was changed. {question}", _last_receipt(about, context)
        )
        return [note_refused(note, "it was unclear, so you were asked", context, response)]
    numbers = tuple(number for number in dict.fromkeys(meaning.entries) if number in listed)
    if meaning.action == "reply":
        order = Order(Verb.REDRAFT, note.order.words, numbers)
    else:
        order = Order(Verb(meaning.action), str(day or ""), numbers)
    return plans_for(replace(note, order=order), context)


def _described(message: Message) -> str:
    return f"{message.name} <{message.person or ''}>: {shortened(message.subject, 120)}"


def _draft(note: SentNote, context: Context) -> Plan:
    meant = messages_meant_by(note, context.store)
    if not meant and not note.forwards_a_customer and context.engine.skill is not Skill.QUOTES:
        return _plans_for_unknown_mail(note, context)[0]
    plan = steered_draft(note, context)
    if plan.receipt.action is Action.DRAFTED:
        return plan
    earlier = _last_receipt(meant[0] if meant else None, context)
    about = replace(plan.receipt, id=earlier.id) if earlier else None
    response = refusal_response(note.order, plan.receipt.reason, about)
    label = ChangeLabels(note.stored.ref, frozenset({Label.SKIPPED}), frozenset({Label.NEEDS_YOU}))
    return plan.adding(
        as_placed(response, note.key, context), label, UseKey(IdempotencyKey(note.key))
    )


def _last_receipt(message: Message | None, context: Context) -> Receipt | None:
    return context.store.receipts.latest_for(message.key) if message else None


def note_done(note: SentNote, reason: str, context: Context) -> Plan:
    return settling(plan_about_note(note, Outcome(Reason.NOTE_DONE, reason), context), note)


def _answered(note: SentNote, response: Response, context: Context) -> Plan:
    plan = plan_about_note(
        note, Outcome(Reason.NOTE_ANSWERED, "you were answered by mail"), context
    )
    return plan.adding(as_placed(response, f"{note.key} {response.about}", context))


def note_refused(
    note: SentNote, why: str, context: Context, response: Response | None = None
) -> Plan:
    plan = plan_about_note(note, Outcome(Reason.NOTE_REFUSED, f"not done: {why}"), context)
    response = response or refusal_response(note.order, why)
    return settling(plan.adding(as_placed(response, note.key, context)), note)


def plan_about_note(note: SentNote, outcome: Outcome, context: Context) -> Plan:
    """Return a plan whose receipt is about the note itself."""
    plan = side_plan(note.parsed.message, note.key, outcome, context.now())
    label = _LABELS.get(outcome.code, Label.DONE)
    return plan.with_receipt(
        instruction=shortened(str(note.order), 2 * MAX_NOTE_CHARS), labels=(label,), about=None
    )


def settling(plan: Plan, note: SentNote) -> Plan:
    return plan.adding(label_for(note, plan.receipt), UseKey(IdempotencyKey(note.key)))


def label_for(note: SentNote, receipt: Receipt) -> ChangeLabels:
    add = frozenset({_LABELS.get(receipt.reason_code, Label.DONE)})
    return ChangeLabels(note.stored.ref, add, frozenset({Label.NEEDS_YOU}) - add)
