"""The order in which mail is answered. Code settles it, since a flood would delay triage."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from draftd.daemon.inbox.mail import ParsedMail
from draftd.state.jobs import Job
from draftd.state.store import Store

_MAX_OLDER = 20
_A_CROWD = 10
_A_BACKLOG = 20
_SOUNDS_PRESSING = re.compile(
    r"\b(?:urgent|asap|down|outage|broken|error|fail\w*|crash\w*|locked out|log ?in"
    r"|can(?:no|['’])?t|(?:not|stopped|\w+n['’]t) (?:work|load)\w*|refund\w*|\w*charged|cancel\w*"
    r"|a human|real person|dringend|fehler|erreur|panne|urgente)\b",
    re.IGNORECASE,
)
_CHARACTERS = 2_000


@dataclass(frozen=True)
class MailJob:
    job: Job
    parsed: ParsedMail
    older: Sequence[ParsedMail]
    """Their other new mail, which the same draft may answer."""
    person: str
    cannot_wait: bool


def in_order(mails: Sequence[tuple[Job, ParsedMail]], store: Store) -> list[MailJob]:
    """Order the mail: in a backlog what cannot wait is first, and of each person's the newest."""
    crowds = Counter(mark for _, it in mails for mark in (*_marks_of(it), *_cues_in(it)))
    by_person: dict[str, list[tuple[Job, ParsedMail]]] = {}
    for job, parsed in mails:
        person = parsed.message.person or job.target
        # Moved to the end, so that someone whose mail was put back holds up nobody else.
        by_person[person] = [*by_person.pop(person, []), (job, parsed)]
    turns = []
    for person, mails in by_person.items():
        cannot_wait = any(_cannot_wait(parsed, crowds, store) for _, parsed in mails)
        # A chat counts as older than any mail, so that the draft joins the mail's thread.
        mails.sort(key=lambda pair: (not pair[1].message.is_chat, pair[1].message.arrived))
        while mails:
            job, parsed = mails.pop()
            older = [each for _, each in mails[-_MAX_OLDER:]]
            turns.append(MailJob(job, parsed, older, person, cannot_wait))
    return (
        sorted(turns, key=lambda turn: not turn.cannot_wait) if len(turns) > _A_BACKLOG else turns
    )


def _cannot_wait(parsed: ParsedMail, crowds: Counter[str], store: Store) -> bool:
    message = parsed.message
    if parsed.redraft:
        return True
    if parsed.mail.screened or any(crowds[mark] > _A_CROWD for mark in _marks_of(parsed)):
        return False
    is_known = message.person and any(draft.reply for draft in store.drafts.to(message.person))
    sounds_pressing = any(crowds[cue] <= _A_CROWD for cue in _cues_in(parsed))
    return bool(is_known or message.references or sounds_pressing)


def _cues_in(parsed: ParsedMail) -> set[str]:
    message = parsed.message
    return set(_SOUNDS_PRESSING.findall(f"{message.subject} {message.text[:_CHARACTERS]}".lower()))


def _marks_of(parsed: ParsedMail) -> list[str]:
    """Return what the mails of a flood share. Not the subject: a form gives all its mail one."""
    message = parsed.message
    opening = re.sub(r"[\W\d]+", " ", message.text[:200].lower())
    return [f"from {message.person or message.key}", f"says {opening}"]
