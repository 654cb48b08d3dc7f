"""Finds what a mail asks."""

import re
import textwrap
from itertools import filterfalse

from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Turn
from draftd.providers.engines.local.text import LIST_MARKER, content_words, sentences

MAX_CHARACTERS = 4_000
"""How much of a mail is read."""
MAX_QUESTIONS_A_MAIL = 3
_MAX_QUESTION_CHARACTERS = 300

_SUBJECT_PREFIXES = re.compile(r"^(?:\s*(?:re|fwd?|aw)\s*:|\s*\[[^\]]*\])+", re.I)
_GREETING = re.compile(
    r"\A\s*(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b(?: [\w'-]+){0,3} *[,!.:\n]",
    re.I,
)
_SIGN_OFF = re.compile(
    r"(?:^|(?<=[.!?] ))(?i:(?:(?:best|kind|warm|many) )?"
    r"(?:regards|wishes|thanks|thank you|cheers|best|sincerely)(?: in advance)?)"
    r"(?:[,!.]?[ \t]*(?:\n[^?]{0,120})?|,(?: [A-Z][\w.]*){1,2})\Z"
    r"|(?<=[.!?])\n+-? ?[A-Z][\w.]*(?: [A-Z][\w.]*){0,2}\Z",  # or only a name
    re.M,
)
_ASKS = re.compile(
    r"\?\W*$|^(?:how (?:do|can|much|many|long)|is there|(?:can|could|do) (?:i|we|you))\b"
    r"|\b(?:wondering|(?:like|want|need) to know|(?:tell me|let me know) (?:how|if|wh))",
    re.I,
)
_FOLLOWS_ON = re.compile(r"(?:or|if (?:so|not|yes)|i mean|like)\b", re.I)


def statements(turn: Turn) -> list[str]:
    """Return the sentences of a mail, without its greeting and sign-off."""
    body = _SIGN_OFF.sub("", _GREETING.sub("", turn.text[:MAX_CHARACTERS]).strip())
    paragraphs = re.split(r"\n\s*\n|(?<=\?)\n|\n(?=[-*] |\d[.)] )", body)
    return [said for text in paragraphs for said in sentences(LIST_MARKER.sub("", text.strip()))]


def topic(turn: Turn) -> str:
    """Return the subject as a sentence."""
    subject = " ".join(_SUBJECT_PREFIXES.sub("", turn.subject[:MAX_CHARACTERS]).split())
    return f"{subject}." if subject[-1:].isalnum() else subject


def questions(turn: Turn) -> list[Question]:
    """Return at least one question. Its search terms are the mail's other words."""
    said = statements(turn)
    asks: list[list[str]] = [[]]
    for sentence in filter(_ASKS.search, said):
        is_another = _stands_alone(sentence) and any(map(_stands_alone, asks[-1]))
        if is_another and len(asks) < MAX_QUESTIONS_A_MAIL:
            asks.append([])
        asks[-1].append(sentence)
    if not any(map(_stands_alone, asks[0])):
        # "It fails with an error. Can you help?" asks about all of it.
        text = _shortened(said or [topic(turn)])
        return [Question(text=text, search_terms=_beside(text, [topic(turn), *said]))]
    context = [topic(turn), *filterfalse(_ASKS.search, said)]
    return [
        Question(text=text, search_terms=_beside(text, context)) for text in map(_shortened, asks)
    ]


def in_context(question: Question) -> str:
    return " ".join([*question.search_terms, question.text])


def _shortened(said: list[str]) -> str:
    return textwrap.shorten(" ".join(said), _MAX_QUESTION_CHARACTERS, placeholder=" …")


def _beside(question: str, context: list[str]) -> list[str]:
    return [sentence for sentence in context if sentence not in question]


def _stands_alone(ask: str) -> bool:
    return len(content_words(ask)) >= 2 and not _FOLLOWS_ON.match(ask)
