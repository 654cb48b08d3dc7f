"""Reads a message: who wrote it, what is new in it, and whether a model should see it."""

from draftd.daemon.reading import headers
from draftd.daemon.reading.body import letter
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.credentials import without_credentials
from draftd.daemon.reading.key import key
from draftd.daemon.reading.limits import MAX_TEXT_CHARS
from draftd.daemon.reading.mime import parse
from draftd.daemon.reading.notes import note_in
from draftd.daemon.reading.person import groups_of, origin
from draftd.daemon.reading.quotes import quoted_words
from draftd.daemon.reading.screen import may_be_automatic, screen
from draftd.daemon.reading.types import Identity, Mail


def read(raw: bytes, identity: Identity) -> Mail:
    """Raises `Unanswerable` if this is no mail at all, or one past the `limits`."""
    message = parse(raw)
    outer, company, is_forged = letter(message), Company(identity), headers.fails_dmarc(message)
    found = origin(message, outer, company, fails_dmarc=is_forged)
    subject, body = found.letter.subject, found.letter.body
    return Mail(
        key=key(message),
        message_id=headers.message_id(message),
        references=headers.thread(*headers.references(message), *found.letter.thread),
        date=headers.date(message),
        sender=next(iter(headers.parties(message, "from")), None),
        to=headers.parties(message, "to"),
        cc=headers.parties(message, "cc"),
        delivered_to=(*headers.delivered_to(message), *groups_of(message, company)),
        person=found.person,
        doubt=found.doubt,
        route=found.route,
        subject=without_credentials(subject),
        text=without_credentials(found.text, subject)[:MAX_TEXT_CHARS].strip(),
        attachments=body.attachments,
        screened=screen(message, found, identity, fails_dmarc=is_forged),
        note=None if is_forged else note_in(message, outer.text, company),
        quoted=without_credentials(quoted_words(body.text), subject),
        whole=without_credentials(body.text, subject),
        is_cut=body.is_cut or len(found.text) > MAX_TEXT_CHARS,
        is_quotable=found.is_quotable and not found.letter.is_inline and not body.has_added_part,
        fails_dmarc=is_forged,
        may_be_automatic=may_be_automatic(message, found),
    )
