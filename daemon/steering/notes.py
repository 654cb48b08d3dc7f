"""Carries out the notes that the owner sends to draftd. Only mail in Sent gets here."""

from contextlib import suppress
from dataclasses import dataclass, replace

from draftd.daemon.drafts.apply import apply
from draftd.daemon.intake.again import request_again
from draftd.daemon.intake.mail import Arrival, admit, take_in
from draftd.daemon.parts import Parts, Skill
from draftd.daemon.plan import Marks, Plan, bare_receipt
from draftd.daemon.reading.types import Route
from draftd.daemon.request import Request
from draftd.daemon.steering.forwarded import forwarded_by
from draftd.daemon.steering.keeping import remember, retract
from draftd.daemon.steering.orders import MAX_CHARACTERS, Order, Verb, order_in
from draftd.daemon.steering.proof import is_proven
from draftd.daemon.steps.owner_mail import read_owner_mail, sent_to
from draftd.errors import DraftdError, MessageFault, Outage
from draftd.providers.mail.mailbox import Label, Stored
from draftd.state.calls import Once
from draftd.state.errands import Cause, Errand
from draftd.state.handled import Message
from draftd.state.receipts import Action, Origin

_UNCONFIRMED = Marks(add=frozenset({Label.NEEDS_YOU}), star=True)
_DONE = Marks(add=frozenset({Label.DONE}), remove=_UNCONFIRMED.add)
_NOT_DONE = Marks(add=frozenset({Label.SKIPPED}), remove=_UNCONFIRMED.add, star=True)


@dataclass(frozen=True)
class Note:
    stored: Stored
    arrival: Arrival
    """Read as the mail that it forwards."""
    order: Order

    @property
    def once(self) -> Once:
        return Once(f"note {self.arrival.message.key}")


def read_note(stored: Stored | None, parts: Parts) -> Note | None:
    arrival = stored and admit(stored, parts, past_a_note=True)
    if not stored or not arrival or not arrival.mail.note:
        return None
    order, message = order_in(arrival.mail.note, parts.config.owner), arrival.message
    is_forgotten = parts.store.forgotten.covers(message.person, message.arrived)
    return Note(stored, arrival, order) if order and not is_forgotten else None


def take_in_note(note: Note, parts: Parts) -> None:
    if _is_settled(note, parts):
        return
    if note.order.refusal:
        apply(_refused(note, note.order.refusal, parts), parts)
    elif is_proven(note.arrival, parts):
        _carry_out(note, parts)
    elif note.order.verb is Verb.CONFIRM:
        apply(_refused(note, "only the link in the report confirms a note", parts), parts)
    else:
        _ask_for_confirmation(note, parts)


def _is_settled(note: Note, parts: Parts) -> bool:
    is_labelled = note.stored.labels & (_DONE.add | _NOT_DONE.add)
    return bool(is_labelled or parts.store.calls.get(note.once.key))


def _carry_out(note: Note, parts: Parts) -> None:
    """A note that needs a model is queued."""
    if note.order.verb is Verb.DRAFT:
        parts.store.queue.add_errand(Errand(Cause.NOTE, note.stored.ref), parts.now())
    elif note.order.verb is Verb.CONFIRM:
        _confirm(note, parts)
    else:
        apply(_change_saved_answers(note, parts), parts)


def _ask_for_confirmation(note: Note, parts: Parts) -> None:
    once = Once(f"unconfirmed {note.once.key}")
    if parts.store.calls.get(once.key) is None:
        reason = "not done until you confirm it, since a contact form could have sent it"
        plan = _plan(note, reason, _UNCONFIRMED, parts)
        asks = {Verb.REMEMBER: "remember: ", Verb.RETRACT: "retract: "}.get(note.order.verb, "")
        receipt = replace(
            plan.receipt, instruction=asks + plan.receipt.instruction, awaits_confirmation=True
        )
        apply(replace(plan, receipt=receipt, once=once), parts)


def _confirm(confirmation: Note, parts: Parts) -> None:
    asked = parts.store.receipts.get(int(confirmation.order.words))
    is_open = asked and asked.awaits_confirmation and asked.ref
    note = read_note(parts.mailbox.fetch(asked.ref or ""), parts) if asked and is_open else None
    if note is None:
        apply(_refused(confirmation, "the note that it confirms is not in Sent", parts), parts)
        return
    if not _is_settled(note, parts):
        _carry_out(note, parts)
    plan = _plan(confirmation, "you confirmed a note", _DONE, parts)
    apply(replace(plan, receipt=replace(plan.receipt, instruction=note.order.words)), parts)


def request_from_note(ref: str, parts: Parts) -> Request | Plan | None:
    if (note := read_note(parts.mailbox.fetch(ref), parts)) is None:
        return None
    if note.order.words and parts.engine.skill is Skill.QUOTES:
        return _refused(note, "the local engine writes nothing of its own", parts)
    if original := _forwarded(note, parts):
        taken = request_again(original, Origin.OWNER, parts)
    elif note.arrival.mail.route is Route.FORWARD and note.arrival.audience:
        taken = take_in(replace(note.arrival, labels=frozenset()), (), parts)
    else:
        return _refused(note, "it forwards no customer's mail that could be made out", parts)
    if not isinstance(taken, Request):
        return taken
    if why := _why_it_is_moot(note, taken.message, parts):
        return _refused(note, why, parts)
    return replace(taken, labels=taken.labels | {Label.REDRAFT}, instruction=note.order.words)


def as_answer_to_note(plan: Plan, ref: str, parts: Parts) -> Plan:
    note = None
    with suppress(MessageFault):  # which may be why this plan is one that gives up
        note = read_note(parts.mailbox.fetch(ref), parts)
    marks = _DONE if plan.receipt.action is Action.DRAFTED else _NOT_DONE
    return replace(plan, once=note.once if note else None, note_marks=marks)


def _forwarded(note: Note, parts: Parts) -> Message | None:
    return forwarded_by(note.arrival.message, note.stored.raw, parts.store.handled)


def _why_it_is_moot(note: Note, asked: Message, parts: Parts) -> str | None:
    """A note may have waited through an outage."""
    person, at, mailbox = asked.person or "", note.stored.arrived, parts.mailbox
    if any(m.at > at and asked.message_id in m.references for m in sent_to(person, at, parts)):
        return "you have answered the mail since"
    to_self = (
        each for own in note.arrival.mail.to[:1] for each in mailbox.sent_to(own.address, at)
    )
    for later in filter(None, (read_note(each, parts) for each in to_self if each.arrived > at)):
        is_a_draft = later.order.verb is Verb.DRAFT and not later.order.refusal
        meant = _forwarded(later, parts) if is_a_draft and is_proven(later.arrival, parts) else None
        if meant and meant.key == asked.key:
            return "a later note takes its place"
    # Without keywords, nothing else remembers a note once the state is lost.
    unknown = [] if parts.store.drafts.to(person) else mailbox.drafts_to(person)
    drafts = (read_owner_mail(each, parts.config.owner.addresses) for each in unknown)
    if any(draft.at > at and asked.message_id in draft.references for draft in drafts):
        return "a newer draft waits"
    return None


def _change_saved_answers(note: Note, parts: Parts) -> Plan:
    try:
        if note.order.verb is Verb.RETRACT:
            return _plan(note, retract(note.order.words, parts), _DONE, parts)
        return _plan(note, remember(note.order.words, note.arrival.message, parts), _DONE, parts)
    except Outage:
        raise
    except DraftdError as fault:
        return _refused(note, str(fault).removesuffix("."), parts)


def _refused(note: Note, why: str, parts: Parts) -> Plan:
    return _plan(note, f"not done: {why}", _NOT_DONE, parts)


def _plan(note: Note, reason: str, marks: Marks, parts: Parts) -> Plan:
    message, words = note.arrival.message, note.order.words[:MAX_CHARACTERS]
    receipt = bare_receipt(message, note.once.key, Origin.OWNER, reason, parts.now())
    receipt = replace(receipt, instruction=words, labels=tuple(marks.add))
    return Plan(message, receipt, marks, handles_message=False, once=note.once)
