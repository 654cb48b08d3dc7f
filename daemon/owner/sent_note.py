"""A note in Sent: what it says, whether it is surely the owner's, and which mail it is about."""

from dataclasses import dataclass
from datetime import timedelta
from difflib import SequenceMatcher

from draftd.daemon.core.context import Context
from draftd.daemon.inbox.mail import ParsedMail, parse_mail
from draftd.daemon.owner.orders import Order, Verb, order_in
from draftd.daemon.reading.headers import references
from draftd.daemon.reading.mime import parse
from draftd.daemon.reading.own_mail import answers_own_mail, receipt_named_by
from draftd.daemon.reading.types import Route
from draftd.providers.mail.headers import headers_of
from draftd.providers.mail.mailbox import RawMail
from draftd.providers.text import content_words
from draftd.state.handled import Handled, Message
from draftd.state.receipts import Receipt
from draftd.state.store import Store

_REACHES_OTHERS = (Verb.REMEMBER, Verb.RETRACT, Verb.APPROVE, Verb.REJECT, Verb.CONFIRM)
_SAME_MAIL = 0.7
_COMPARED_WORDS = 200
_SEARCHED = timedelta(days=730)


class NoteRefused(Exception):
    """A note cannot be carried out. The message says why, in words that hold no mail's text."""


@dataclass(frozen=True)
class SentNote:
    stored: RawMail
    parsed: ParsedMail
    """The note, read as the mail that it forwards."""
    order: Order

    @property
    def key(self) -> str:
        return f"note {self.parsed.message.key}"

    @property
    def forwards_a_customer(self) -> bool:
        return self.parsed.mail.route is Route.FORWARD and self.parsed.audience is not None


def read_note(stored: RawMail | None, context: Context) -> SentNote | None:
    parsed = stored and parse_mail(stored, context, past_a_note=True)
    if not stored or not parsed or not parsed.mail.note:
        return None
    config, message = context.config, parsed.message
    order = order_in(parsed.mail.note, config.owner, config.day_of(message.arrived))
    is_forgotten = context.store.forgotten.covers(message.person, message.arrived)
    return SentNote(stored, parsed, order) if order and not is_forgotten else None


def is_proven(note: SentNote, context: Context) -> bool:
    """Tell whether a note has something that a visitor to a form cannot supply.

    That is the token from one of draftd's links, or a threading header that names a mail in this
    mailbox. A form may pass on an upload, so an attached mail proves only an order about itself.
    """
    mail, order = note.parsed.mail, note.order
    if mail.note and context.store.status.get().note_token in mail.note.whole:
        return True
    in_headers = references(parse(note.stored.raw))
    if answers_own_mail(in_headers):
        return True
    is_about_it = not order.numbers and order.verb not in _REACHES_OTHERS
    is_about_it &= not (order.verb in (Verb.IGNORE, Verb.UNDO) and order.words)
    if not (named := set(mail.references if is_about_it else in_headers) - {mail.message_id}):
        return False
    # A form may thread each of its mails under the first, which then names no customer.
    if any(each.person for each in context.store.handled.with_ids(sorted(named))):
        return True
    if mail.person is None:
        return False
    theirs = context.mailbox.answers_from(mail.person.address, {}, context.now() - _SEARCHED)
    return any(str(headers_of(each.raw)["Message-ID"]).strip() in named for each in theirs)


def receipts_named_in(note: SentNote, store: Store) -> list[Receipt]:
    """Return the receipts that a note names: by number, or by replying to draftd's mail on one."""
    numbers = note.order.numbers or filter(
        None, [receipt_named_by(references(parse(note.stored.raw)))]
    )
    found = {number: store.receipts.get(number) for number in numbers}
    if unknown := [number for number, receipt in found.items() if receipt is None]:
        raise NoteRefused(f"there is no #{unknown[0]}")
    receipts = list(filter(None, found.values()))
    if note.forwards_a_customer and any(
        each.person != note.parsed.message.person for each in receipts
    ):
        raise NoteRefused("its number names someone else than the mail that it forwards")
    return receipts


def messages_meant_by(note: SentNote, store: Store) -> list[Message]:
    """Return the handled messages that a note names or forwards."""
    if receipts := receipts_named_in(note, store):
        found = (store.handled.get(each.about or each.key) for each in receipts)
        return list(dict.fromkeys(filter(None, found)))
    return list(filter(None, [_forwarded_by(note.parsed.message, note.stored.raw, store.handled)]))


def _forwarded_by(note: Message, raw: bytes, handled: Handled) -> Message | None:
    """Find the forwarded mail by the note's threading headers, or else by its words."""
    alike = dict.fromkeys(handled.with_subject(note.subject) + handled.with_ids(note.references))
    known = [m for m in sorted(alike, key=lambda m: m.arrived) if m.person and not m.is_chat]
    words = content_words(note.text)[:_COMPARED_WORDS]

    def likeness(message: Message) -> float:
        theirs = content_words(message.text)[:_COMPARED_WORDS]
        blocks = SequenceMatcher(None, words, theirs, autojunk=False).get_matching_blocks()
        return sum(block.size for block in blocks) / (len(theirs) or 1)

    def is_theirs(message: Message) -> bool:
        return note.person in (None, message.person, message.sender)

    named = [m for m in known if m.message_id in note.references[-1:] and is_theirs(m)]
    worded = [m for m in named or known if is_theirs(m) and likeness(m) >= _SAME_MAIL]
    # The owner's own reply names the customer's mail further up, and has their address.
    above = [
        m
        for m in known
        if not note.person
        and m.message_id in note.references
        and (m.person or "").encode() in raw.lower()
    ]
    found = next(filter(None, (worded, named, above)), [])
    is_one_person = len({message.person for message in found}) == 1
    return max(reversed(found), key=likeness) if is_one_person else None
