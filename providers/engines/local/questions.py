"""Finds what a mail asks."""

import re
import textwrap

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
    asks: list[str] = []
    context = [topic(turn)]
    for sentence in statements(turn):
        if not _ASKS.search(sentence):
            context.append(sentence)
        elif asks and (len(asks) == MAX_QUESTIONS_A_MAIL or not _stands_alone(sentence)):
            asks[-1] += f" {sentence}"
        elif _stands_alone(sentence):
            asks.append(sentence)
    if not asks:
        # "It fails with an error. Can you help?" asks about all of it.
        asks, context = [" ".join(statements(turn)) or topic(turn)], [topic(turn)]
    return [
        Question(
            text=textwrap.shorten(ask, _MAX_QUESTION_CHARACTERS, placeholder=" …"),
            search_terms=[words for words in context if words],
        )
        for ask in asks
    ]


def in_context(question: Question) -> str:
    return " ".join([*question.search_terms, question.text])


def _stands_alone(ask: str) -> bool:
    return len(content_words(ask)) >= 2 and not _FOLLOWS_ON.match(ask)
