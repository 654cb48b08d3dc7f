"""Reads a message: who wrote it, what is new in it, and whether a model should see it."""

from dataclasses import replace

from draftd.daemon.reading import headers
from draftd.daemon.reading.body import content_of
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.credentials import without_credentials
from draftd.daemon.reading.key import key
from draftd.daemon.reading.limits import MAX_TEXT_CHARS
from draftd.daemon.reading.mime import parse
from draftd.daemon.reading.notes import note_in
from draftd.daemon.reading.person import authorship_of, groups_of
from draftd.daemon.reading.quotes import quoted_words
from draftd.daemon.reading.screen import generated_reason, may_be_automatic, screen
from draftd.daemon.reading.types import Identity, Mail, Screen


def read(raw: bytes, identity: Identity) -> Mail:
    """Read a raw message. Raise `Unanswerable` if it is no mail, or is past the `limits`."""
    message = parse(raw)
    outer, company, is_forged = content_of(message), Company(identity), headers.fails_dmarc(message)
    authorship = authorship_of(message, outer, company, fails_dmarc=is_forged)
    content = authorship.content
    subject, body = content.subject, content.body
    text = without_credentials(authorship.text, subject)
    is_whole = text == authorship.text and not body.has_added_part
    screened = screen(message, authorship, identity, fails_dmarc=is_forged)
    if screened and screened.kind is Screen.NOTICE and without_credentials(subject) != subject:
        screened = replace(screened, kind=Screen.CODE)  # in a language that the screen lacks
    return Mail(
        key=key(message),
        message_id=headers.message_id(message),
        references=headers.thread(*headers.references(message), *content.thread),
        date=headers.date(message),
        sender=next(iter(headers.parties(message, "from")), None),
        to=headers.parties(message, "to"),
        cc=headers.parties(message, "cc"),
        delivered_to=(*headers.delivered_to(message), *groups_of(message, company)),
        person=authorship.person,
        doubt=authorship.doubt,
        route=authorship.route,
        subject=without_credentials(subject),
        text=text[:MAX_TEXT_CHARS].strip(),
        attachments=body.attachments,
        screened=screened,
        note=None if is_forged else note_in(message, outer.text, company),
        quoted=without_credentials(quoted_words(body.text), subject),
        whole=without_credentials(body.text, subject),
        is_cut=body.is_cut or len(authorship.text) > MAX_TEXT_CHARS,
        is_quotable=authorship.is_quotable and not content.is_inline and is_whole,
        fails_dmarc=is_forged,
        is_generated=generated_reason(message) is not None,
        may_be_automatic=may_be_automatic(message, authorship),
    )
