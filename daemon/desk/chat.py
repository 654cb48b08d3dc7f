"""Makes a message of what is new in a desk thread, so that it takes the same steps as a mail."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from draftd.daemon.core.context import Context
from draftd.daemon.core.request import audience_of
from draftd.daemon.inbox.mail import ParsedMail
from draftd.daemon.reading import addresses, markup
from draftd.daemon.reading.company import matches
from draftd.daemon.reading.credentials import without_credentials
from draftd.daemon.reading.limits import MAX_TEXT_CHARS
from draftd.daemon.reading.types import Mail, Party, Route, Screen, Screened
from draftd.evidence import version_of
from draftd.printable import one_line, printable
from draftd.providers.desk.desk import ChatLine, Speaker, Visitor
from draftd.providers.redaction import redact
from draftd.state.handled import BotAnswer, Message

_SUBJECT_CHARACTERS = 70
_ANSWER_CHARACTERS = 4_000
_QUESTION_CHARACTERS = 300
_IS_HTML = re.compile(r"\s*<(?:p|div)[ >]")
_ASKS = re.compile(r"(?i) .*\?|^(?:how|what|why|where|when|can|do|does|is) ")


def person_of(visitor: Visitor) -> Party:
    """Return the visitor as the desk records them. An address typed into the chat never counts."""
    person = addresses.party(visitor.address, visitor.name)
    if person and not addresses.takes_no_replies(person.address):
        return person
    return Party("", one_line(visitor.name))


def marks_of(lines: Sequence[ChatLine]) -> list[str]:
    """Return a digest for each line. A desk need not give ids, and "no" may be said twice."""
    seen = Counter[ChatLine]()
    marks = []
    for line in lines:
        seen[line] += 1
        marks.append(version_of(line.id or f"{line.at} {line.text} {line.by.name} {seen[line]}"))
    return marks


def first_unhandled(
    lines: Sequence[ChatLine], handled: Sequence[Message], horizon: datetime
) -> int | None:
    """Return where the visitor's first new line is, if there is one."""
    ends = {message.ends_at for message in handled}
    start = max((at for at, mark in enumerate(marks_of(lines), 1) if mark in ends), default=0)
    if start and [line.by for line in lines[start - 1 : start + 1]] == [
        Speaker.VISITOR,
        Speaker.BOT,
    ]:
        start -= 1  # it was read before the bot had answered, and that answer wants checking
    new = [
        at
        for at, line in enumerate(lines)
        if at >= start and line.by is Speaker.VISITOR and (line.at or horizon) >= horizon
    ]
    since_staff = [at for at in new if not any(ln.by is Speaker.STAFF for ln in lines[at:])]
    return next(iter(since_staff or new), None)


def parse_chat(
    ref: str, lines: Sequence[ChatLine], start: int, person: Party, context: Context
) -> ParsedMail:
    last = max(at for at, line in enumerate(lines) if line.by is Speaker.VISITOR)
    new, ends_at = lines[start:], marks_of(lines)[-1]
    said = [_plain(line.text) for line in new if line.by is Speaker.VISITOR]
    text = "\n\n".join(filter(None, said))
    lately = context.now() - timedelta(days=context.config.history.days)
    is_ignored = matches(person.address, context.identity.ignore)
    mail = Mail(
        key=f"{ref} {ends_at} {version_of(person.address)}",
        message_id=None,
        references=(),
        date=lines[last].at,
        sender=person,
        to=(),
        cc=(),
        delivered_to=(),
        person=person,
        doubt=None,
        route=Route.CHAT,
        subject="" if is_ignored else _subject(said),
        text="" if is_ignored else text[:MAX_TEXT_CHARS],
        attachments=(),
        screened=Screened(Screen.IGNORED, "from a sender in mailbox.ignore")
        if is_ignored
        else None,
    )
    message = Message(
        key=mail.key,
        ref=ref,
        arrived=min(mail.date or context.now(), context.now()),
        person=person.address or None,
        name=person.name,
        readers=frozenset(filter(None, [person.address])),
        subject=mail.subject,
        text=mail.text,
        is_quotable=True,
        is_cut=len(text) > MAX_TEXT_CHARS or any(len(ln.text) > MAX_TEXT_CHARS for ln in new),
        marked_answered=staff_wrote_last(lines),
        is_with_staff=any(ln.by is Speaker.STAFF and (ln.at or lately) >= lately for ln in lines),
        bot_answers=() if is_ignored else tuple(_bot_answers(new)),
        ends_at=ends_at,
    )
    return ParsedMail(
        mail, message, audience_of(mail, context.identity, context.aliases), frozenset(), None
    )


def staff_wrote_last(lines: Sequence[ChatLine]) -> bool:
    people = [line.by for line in lines if line.by is not Speaker.BOT]
    return people[-1:] == [Speaker.STAFF]


def _plain(text: str) -> str:
    text = text[:MAX_TEXT_CHARS]
    shown = markup.render(text).text if _IS_HTML.match(text) else text
    return without_credentials(printable(shown)).strip()


def _subject(said: Sequence[str]) -> str:
    """Return their first question, since a chat often opens with "hi" and ends with "thanks"."""
    asked = next((each for each in said if _ASKS.search(each)), max(said, key=len))
    return textwrap.shorten(redact(one_line(asked[:1_000])), _SUBJECT_CHARACTERS, placeholder="…")


def _bot_answers(lines: Sequence[ChatLine]) -> Iterator[BotAnswer]:
    question = ""
    for by, turn in groupby(lines, lambda line: line.by):
        text = "\n".join(_plain(line.text) for line in turn)
        if by is Speaker.VISITOR:
            question = one_line(text)[-_QUESTION_CHARACTERS:]
        elif by is Speaker.BOT:
            yield BotAnswer(question, text[:_ANSWER_CHARACTERS])
