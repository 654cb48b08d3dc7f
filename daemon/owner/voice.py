"""Proposes the tone section of the instructions, from what the owner has sent.

Every word of the proposal comes from this file. So a manner can carry over, but a fact, a name or
an offer cannot, and no mail goes to a model.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from draftd.daemon.core.company_mail import CompanyMail, read_own_mail
from draftd.daemon.core.context import Context
from draftd.daemon.core.terminal import progress
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.subjects import is_a_reply
from draftd.errors import MessageFault
from draftd.providers.salutations import CLOSING, GREETING
from draftd.providers.text import statements_of
from draftd.state.drafts import DraftStatus

DAYS = 180
MIN_REPLIES = 5
_MAX_READ = 300
_MIN_EDITS = 3
_USUALLY, _SELDOM = 0.5, 0.1
_LAST_LINES = 12

_GREETING = re.compile(
    rf"(?P<word>{GREETING}(?: there)?)"
    r"\b(?P<name>(?:,? [^\s,!:—–-]+(?:-\w+)?){0,3}?)(?P<mark>[,!:]| [—–-]|$)(?!\S)",
    re.IGNORECASE,
)
_CLOSING = re.compile(rf"(?P<words>{CLOSING})(?P<mark>[,!.]?)(?: (?-i:[A-Z])\w*)?", re.IGNORECASE)
# Each habit, with the advice if it is usual, and if it is seldom.
_HABITS = {
    r"\w['’](?:m|re|ll|ve|d|t)\b": ('Use contractions, such as "you\'ll".', "Avoid contractions."),
    r"!": ("An exclamation mark is welcome.", "Use no exclamation marks."),
    r"(?i)\A(?:many )?thank": ("Begin with a few words of thanks.", "Start with the answer."),
    r"(?m)^(?:[-*•]|\d+[.)]) ": ("Put steps and choices in a list.", "Prefer sentences to lists."),
    r"(?i)let me know|any (?:other |more )?questions|just shout|feel free": (
        "End by inviting further questions.",
        "End without an offer of more help.",
    ),
}


@dataclass(frozen=True)
class ReplyParts:
    greeting: str
    """The greeting as advice would put it. Like the closing, it is empty if there is none."""
    body: str
    closing: str


@dataclass(frozen=True)
class Sample:
    replies: list[ReplyParts]
    """The owner's replies, without the drafts that were sent as they stood."""
    edits: list[tuple[ReplyParts, ReplyParts]]
    """Drafts, each with what was sent."""


def sample_replies(context: Context) -> Sample:
    since = context.now() - timedelta(days=DAYS)
    ours = {d.reply.ref: d for d in context.store.drafts.made_since(since) if d.reply}
    sample = Sample([], [])
    for mail in _replies(context.mailbox.changes(None, since).sent[-_MAX_READ:], context):
        draft, letter = ours.get(mail.ref), taken_apart(mail.text)
        if letter.body and not (draft and draft.status is DraftStatus.SENT):
            sample.replies.append(letter)
        receipt = context.store.receipts.get(draft.receipt) if draft else None
        if draft and draft.status is DraftStatus.SENT_EDITED and receipt and receipt.draft:
            sample.edits.append((taken_apart(receipt.draft), letter))
    return sample


def tone_section(sample: Sample) -> str:
    replies, bodies = sample.replies, [each.body for each in sample.replies]
    greeting, closing = _usual(r.greeting for r in replies), _usual(r.closing for r in replies)
    words = max(10, round(median(len(body.split()) for body in bodies), -1))
    sentence = median(len(each.split()) for body in bodies for each in statements_of(body))
    advice = [
        f"Greet with {greeting}." if greeting else "Use no greeting.",
        f"Sign off with {closing}." if closing else "Use no closing line.",
        f"Aim for about {words:.0f} words, in sentences of about {sentence:.0f}.",
        *_habits(bodies),
        *(_from_edits(sample.edits) if len(sample.edits) >= _MIN_EDITS else ()),
    ]
    return "## Tone\n\n" + "".join(f"- {line}\n" for line in advice)


def taken_apart(text: str) -> ReplyParts:
    greeting, text = "", text.strip()
    if found := _GREETING.match(text):
        name = " NAME" if found["name"] else ""
        greeting, text = f'"{found["word"].capitalize()}{name}{found["mark"]}"', text[found.end() :]
    lines = [line.strip() for line in text.strip().splitlines()]
    for at in reversed(range(max(1, len(lines) - _LAST_LINES), len(lines))):
        if closing := _CLOSING.fullmatch(lines[at]):
            body = "\n".join(lines[:at]).strip()
            return ReplyParts(greeting, body, f'"{closing["words"]}{closing["mark"]}"')
    return ReplyParts(greeting, "\n".join(lines), "")


def _replies(refs: Sequence[str], context: Context) -> Iterator[CompanyMail]:
    company = Company(context.identity)
    for ref in progress(refs, "Reading your replies"):
        with suppress(MessageFault):
            if stored := context.mailbox.fetch(ref):
                mail = read_own_mail(stored, context.config)
                answers_one = mail.references or is_a_reply(mail.subject)
                is_to_outsider = any(map(company.is_outsider, mail.readers))
                if answers_one and is_to_outsider and not mail.is_auto_reply:
                    yield mail


def _usual(phrases: Iterable[str]) -> str:
    """Return the commonest phrase, or nothing if most mail has none at all."""
    counts = Counter(phrases)
    if counts.pop("", 0) > counts.total():
        return ""
    return counts.most_common(1)[0][0]


def _habits(bodies: Sequence[str]) -> Iterator[str]:
    for pattern, (if_usual, if_seldom) in _HABITS.items():
        share = sum(bool(re.search(pattern, body)) for body in bodies) / len(bodies)
        if share >= _USUALLY:
            yield if_usual
        elif share <= _SELDOM:
            yield if_seldom


def _from_edits(edits: Sequence[tuple[ReplyParts, ReplyParts]]) -> Iterator[str]:
    def usually(change: Callable[[int, int], bool]) -> bool:
        lengths = ((len(draft.body.split()), len(sent.body.split())) for draft, sent in edits)
        return sum(change(*pair) for pair in lengths) > len(edits) * _USUALLY

    if usually(lambda drafted, sent: sent < 0.85 * drafted):
        yield "Drafts have been too long. Leave out all that was not asked for."
    if usually(lambda drafted, sent: sent > 1.15 * drafted):
        yield "Drafts have been too short. Give the detail that the passages have."
