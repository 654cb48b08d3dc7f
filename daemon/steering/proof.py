"""Tells the owner's note from one that a contact form has sent through the owner's account."""

from datetime import timedelta

from draftd.daemon.intake.mail import Arrival
from draftd.daemon.parts import Parts
from draftd.providers.mail.headers import headers_of

_SEARCHED = timedelta(days=730)


def is_proven(note: Arrival, parts: Parts) -> bool:
    """Tell whether a note has something that a visitor to a form cannot supply.

    That is the token from a link in the report, or the id of a mail in this mailbox, in a
    threading header or on an attached mail. A visitor controls neither.
    """
    mail = note.mail
    if mail.note and parts.store.upkeep.status().note_token in mail.note.whole:
        return True
    if not (named := set(mail.references) - {mail.message_id}):
        return False
    # A form may thread each of its mails under the first, which then names no customer.
    if any(each.person for each in parts.store.handled.with_ids(sorted(named))):
        return True
    if mail.person is None:
        return False
    theirs = parts.mailbox.answers_from(mail.person.address, {}, parts.now() - _SEARCHED)
    return any(str(headers_of(each.raw)["Message-ID"]).strip() in named for each in theirs)
