"""Holds a mail against the earlier ones: which it answers, and what in its quote is new."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from draftd.daemon.core.company_mail import CompanyMail, company_mail_to
from draftd.daemon.core.context import Context
from draftd.daemon.reading import subjects
from draftd.daemon.reading.limits import MAX_QUOTED_CHARS
from draftd.state.handled import Message

_LOOKED_BACK = timedelta(days=90)
# What a mail app adds when it turns HTML into text: a link's target, a picture's name.
_NOT_TYPED = re.compile(r"<[^<>\s]*+>|\[(?:image|cid):[^\]]*+\]|\bhttps?://\S++")
_RUN = 3  # words in a row that make a copy
_MOSTLY = 0.6

_Run = tuple[str, ...]


def in_its_thread(message: Message, context: Context) -> Message:
    """Restore lost threading headers, and take the copies of earlier mail out of its quote."""
    has_a_prefix = ":" in message.subject or "：" in message.subject
    if not (person := message.person) or not (
        message.quoted or (has_a_prefix and not message.references)
    ):
        return message
    sent = company_mail_to(person, message.arrived - _LOOKED_BACK, context)
    if not message.references and (parent := _parent_of(message, sent)):
        message = replace(message, references=(*parent.references, parent.message_id or ""))
    theirs = (m for m in context.store.handled.written_by(person) if m.key != message.key)
    known = [*(mail.whole for mail in sent), *(each.text for each in theirs)]
    new = _new_lines(message.quoted, known)
    is_cut = len(new) > MAX_QUOTED_CHARS and not message.references
    return replace(message, quoted=new[:MAX_QUOTED_CHARS], is_cut=message.is_cut or is_cut)


def _parent_of(message: Message, sent: Sequence[CompanyMail]) -> CompanyMail | None:
    """Return the latest mail that it quotes, or whose subject it has behind a prefix."""
    quoted = set(_runs(_words(message.quoted)))

    def is_answered(mail: CompanyMail) -> bool:
        theirs, ours = subjects.topic(message.subject, [mail.subject]), subjects.topic(mail.subject)
        is_prefixed = theirs != subjects.topic(message.subject) or subjects.is_a_reply(
            message.subject
        )
        runs = _runs(_words(mail.text))
        is_quoted = len(runs) > _RUN and sum(run in quoted for run in runs) >= _MOSTLY * len(runs)
        return is_quoted or (is_prefixed and theirs.casefold() == ours.casefold())

    earlier = (mail for mail in sent[::-1] if mail.message_id and mail.at <= message.arrived)
    return next(filter(is_answered, earlier), None)


def _new_lines(quoted: str, known: Iterable[str]) -> str:
    """Return the lines that have a word of their own. How the quote was wrapped does not count."""
    copies = {run for text in known for run in _runs(_words(text))}
    lines = quoted.split("\n")
    placed = [(number, word) for number, line in enumerate(lines) for word in _words(line)]
    runs = _runs([word for _, word in placed])
    copied = {at + n for at, run in enumerate(runs) if run in copies for n in range(_RUN)}
    new = {number for at, (number, _) in enumerate(placed) if at not in copied}
    return "\n".join(lines[number] for number in sorted(new))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", _NOT_TYPED.sub(" ", text).casefold())


def _runs(words: Sequence[str]) -> list[_Run]:
    return [tuple(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
