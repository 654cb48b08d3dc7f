"""Proves that a note is the owner's, and finds the mail that it forwards."""

from datetime import timedelta
from difflib import SequenceMatcher

from draftd.daemon.core.context import Context
from draftd.daemon.inbox.mail import ParsedMail
from draftd.providers.mail.headers import headers_of
from draftd.providers.text import content_words
from draftd.state.handled import Handled, Message

_SAME_MAIL = 0.7
_COMPARED_WORDS = 200
_SEARCHED = timedelta(days=730)


def is_proven(note: ParsedMail, context: Context) -> bool:
    """Tell whether a note has something that a visitor to a form cannot supply.

    That is the token from a link in the report, or the id of a mail in this mailbox, in a
    threading header or on an attached mail. A visitor controls neither.
    """
    mail = note.mail
    if mail.note and context.store.status.get().note_token in mail.note.whole:
        return True
    if not (named := set(mail.references) - {mail.message_id}):
        return False
    # A form may thread each of its mails under the first, which then names no customer.
    if any(each.person for each in context.store.handled.with_ids(sorted(named))):
        return True
    if mail.person is None:
        return False
    theirs = context.mailbox.answers_from(mail.person.address, {}, context.now() - _SEARCHED)
    return any(str(headers_of(each.raw)["Message-ID"]).strip() in named for each in theirs)


def forwarded_by(note: Message, raw: bytes, handled: Handled) -> Message | None:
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
