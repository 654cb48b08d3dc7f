"""Has a reply drafted as a note says."""

from dataclasses import replace

from draftd.daemon.core.company_mail import drafts_to, sent_to
from draftd.daemon.core.context import Context, Skill
from draftd.daemon.core.plan import Plan
from draftd.daemon.core.request import Reply
from draftd.daemon.inbox.again import as_second_decision, request_again
from draftd.daemon.inbox.mail import to_request
from draftd.daemon.owner.sent_note import NoteRefused, SentNote, messages_meant_by
from draftd.daemon.pipeline.decide import decide
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN
from draftd.state.handled import Message
from draftd.state.receipts import Origin

_CAUSE = "your note asked for a draft"
_NOTES_KEPT = 5
_DRAFT_CHARACTERS = 6_000


def steered_draft(note: SentNote, context: Context) -> Plan:
    words, store = note.order.words, context.store
    if words and context.engine.skill is Skill.QUOTES:
        raise NoteRefused("the local engine writes nothing of its own, and knows only fixed words")
    if len(meant := messages_meant_by(note, store)) > 1:
        raise NoteRefused("a note can ask for only one draft")
    if meant:
        taken = request_again(meant[0], Origin.OWNER, context)
    elif note.forwards_a_customer:
        taken = to_request(replace(note.parsed, labels=frozenset()), context)
    else:
        raise NoteRefused("it forwards no customer's mail that could be made out")
    if isinstance(taken, Reply):
        _refuse_if_overtaken(note, taken.message, context)
        labels = taken.labels | {Label.REDRAFT}
        request = replace(taken, origin=Origin.OWNER, labels=labels, instruction=words)
        taken = decide(_building_on_the_draft(request, context), context)
    return as_second_decision(taken, Origin.OWNER, _CAUSE, store)


def _building_on_the_draft(request: Reply, context: Context) -> Reply:
    """Add to a request the draft that waits, and the notes that it was written from."""
    store = context.store
    draft = next(
        (d for d in store.drafts.answering(request.message)[::-1] if d.status in OPEN), None
    )
    if draft is None:
        return request
    receipt = store.receipts.get(draft.receipt)
    notes = [*(receipt.instruction.splitlines() if receipt else ()), request.instruction]
    instruction = "\n".join(list(filter(None, notes))[-_NOTES_KEPT:])
    is_to_change = request.instruction and context.engine.skill is Skill.CAPABLE
    waiting = drafts_to(draft.person, context) if is_to_change else []
    current = "".join(each.text for each in waiting if each.ref == draft.ref)
    return replace(request, instruction=instruction, current_draft=current[:_DRAFT_CHARACTERS])


def _refuse_if_overtaken(note: SentNote, asked: Message, context: Context) -> None:
    """Refuse a note that had to wait, as through an outage, and is of no more use."""
    person, at = asked.person or "", note.stored.arrived
    if any(m.at > at and asked.message_id in m.references for m in sent_to(person, at, context)):
        raise NoteRefused("you have answered the mail since")
    # Without keywords, nothing else remembers a note once the state is lost.
    drafts = [] if context.store.drafts.to(person) else drafts_to(person, context)
    if any(draft.at > at and asked.message_id in draft.references for draft in drafts):
        raise NoteRefused("a newer draft waits")
