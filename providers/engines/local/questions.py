"""Finds what a mail asks."""

import re
import textwrap
from collections.abc import Collection

from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Turn
from draftd.providers.engines.local.statements import statements, topic
from draftd.providers.text import content_words

_MAX_QUESTION_CHARACTERS = 300

_ASKS = re.compile(
    r"\?\W*$|^(?:how (?:do|can|much|many|long)|is there|(?:can|could|do) (?:i|we|you))\b"
    r"|\b(?:wondering|(?:like|want|need) to know|(?:tell me|let me know) (?:how|if|wh))",
    re.I,
)
_FOLLOWS_ON = re.compile(r"(?:or|if (?:so|not|yes)|i mean|like)\b", re.I)
_ORDERS = re.compile(
    r"\b(?:please|pls|kindly)\b(?! (?:find|see|note|let (?:me|us) know|advise|excuse|forgive)\b)"
    r"|^(?:(?:also|and|p\.?s)\W+)*(?:send|change|add|remove|delete|update|move|make|give) ",
    re.I,
)
_WISHES = re.compile(
    r"\b(?:i|we)(?:['’]d| would)?(?: also| really| still)? (?:want|need) \w"
    r"|\b(?:i|we)(?:['’]d| would)(?: also| really| still)? (?:like|love) \w",
    re.I,
)
_ADDS = re.compile(r"\b(?:also|as well|p\.?s|by the way|btw|separately|another thing)\b", re.I)
_REFERS_BACK = re.compile(r"\b(?:it|this|that|them|those|these|one|her|him|fix|wrong|why)\b", re.I)


def questions(turn: Turn, complaints: Collection[str] = ()) -> list[Question]:
    """Return a mail's questions, at least one, with its other sentences as their search terms."""
    said = statements(turn)
    apart = _other_requests(said, complaints)
    said = [sentence for sentence in said if sentence not in apart]
    asks: list[list[str]] = [[]]
    for sentence in filter(is_question, said):
        if _stands_alone(sentence) and any(map(_stands_alone, asks[-1])):
            asks.append([])
        asks[-1].append(sentence)
    if any(map(_stands_alone, asks[0])):
        context = [topic(turn), *(sentence for sentence in said if not is_question(sentence))]
    else:
        # "It fails with an error. Can you help?" asks about all of it.
        asks, context = [said or [topic(turn)]], [topic(turn), *said]
    return [_question(text, context) for text in (*map(" ".join, asks), *apart)]


def is_question(sentence: str) -> bool:
    return _ASKS.search(sentence) is not None


def is_aside(question: Question, turn: Turn) -> bool:
    """Tell whether an entry is a request or a complaint beside the mail's real questions."""
    said = statements(turn)
    return question.text in said and not is_question(question.text) and any(map(is_question, said))


def in_context(question: Question) -> str:
    return " ".join([*question.search_terms, question.text])


def _question(asked: str, context: list[str]) -> Question:
    text = textwrap.shorten(asked, _MAX_QUESTION_CHARACTERS, placeholder=" …")
    return Question(text=text, search_terms=[each for each in context if each not in text])


def _other_requests(said: list[str], complaints: Collection[str]) -> list[str]:
    """Return what is asked for or complained of beside the questions, without being one."""
    wanted = [
        sentence
        for sentence in said
        if not is_question(sentence)
        and _stands_alone(sentence)
        and (sentence in complaints or _ORDERS.search(sentence) or _WISHES.search(sentence))
    ]
    if not any(map(is_question, said)):
        wanted = wanted[1:]  # the first is the mail's own matter
    return [sentence for sentence in wanted if not _is_background(sentence, said)]


def _is_background(sentence: str, said: list[str]) -> bool:
    """Tell whether a sentence only sets up a question: "I want a copy in Excel. Can I get one?"."""
    if _ORDERS.search(sentence) or _ADDS.search(sentence):
        return False
    if not any(is_question(each) and _stands_alone(each) for each in said):
        return True
    later = filter(is_question, said[said.index(sentence) :])
    return any(_REFERS_BACK.search(ask) or not _stands_alone(ask) for ask in later)


def _stands_alone(ask: str) -> bool:
    return len(content_words(ask)) >= 2 and not _FOLLOWS_ON.match(ask)
