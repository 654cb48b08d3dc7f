"""Takes in what the owner has sent since the last pass, and what teammates have answered."""

from collections.abc import Sequence

from draftd.daemon.drafts.apply import unless_refused
from draftd.daemon.drafts.follow import follow_drafts
from draftd.daemon.intake.mail import Arrival
from draftd.daemon.leads.review import mark_for_review
from draftd.daemon.learning.own_answers import note_own_answer
from draftd.daemon.parts import Parts
from draftd.daemon.reading.company import Company
from draftd.daemon.steering.notes import read_note, take_in_note
from draftd.daemon.steps.owner_mail import (
    OwnerMail,
    as_teammates,
    is_by_a_teammate,
    read_owner_mail,
)
from draftd.providers.mail.mailbox import Label
from draftd.state.handled import Message

_MAX_SENT = 500  # a pass could not read many more under Gmail's quota


def take_in_sent(sent_refs: Sequence[str], parts: Parts) -> None:
    """It can safely be repeated."""
    needing_owner, written_to = parts.store.handled.needing_owner(), set[str]()
    for ref in sent_refs[-_MAX_SENT:]:
        with unless_refused("follow up a sent mail"):
            if (stored := parts.mailbox.fetch(ref)) is None:
                continue
            sent = read_owner_mail(stored, parts.config.owner.addresses)
            if note := read_note(stored, parts):
                take_in_note(note, parts)
            written_to |= sent.readers
            _take_in_answer(sent, [] if note else needing_owner, parts)
    follow_drafts(sorted(written_to), parts)


def take_in_teammates_mail(arrival: Arrival, parts: Parts) -> None:
    """Let a teammate's reply settle what the owner's own would. It can safely be repeated."""
    if not parts.store.is_scratch and is_by_a_teammate(arrival.mail, Company(parts.identity)):
        answer = as_teammates(arrival.mail, arrival.message.ref, arrival.message.arrived)
        with unless_refused("follow up a teammate's mail"):
            owed = parts.store.handled.needing_owner() if answer.references else []
            _take_in_answer(answer, owed, parts)
        follow_drafts(sorted(answer.readers), parts)


def _take_in_answer(sent: OwnerMail, needing_owner: Sequence[Message], parts: Parts) -> None:
    for address in sent.readers:
        mark_for_review(address, parts.store)
    for message in (each for each in needing_owner if _settles(sent, each)):
        if not message.is_chat:
            parts.mailbox.label(message.ref, set(), {Label.NEEDS_YOU, Label.OUTDATED})
        if not sent.is_a_teammates:
            note_own_answer(sent, message, parts)
        parts.store.handled.settle(message.key)


def _settles(sent: OwnerMail, message: Message) -> bool:
    if sent.is_auto_reply or (message.person and message.person not in sent.readers):
        return False
    # A reply in another thread answers another mail, but a fresh one may well answer this.
    may_answer = message.is_chat or not sent.references
    is_later = message.person is not None and sent.at >= message.arrived
    return message.message_id in sent.references or (may_answer and is_later)
