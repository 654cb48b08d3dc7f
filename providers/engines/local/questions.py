"""Finds what a mail says and asks, apart from its greeting, its signature and its small print."""

import re
import textwrap
from collections.abc import Collection

from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Turn
from draftd.providers.engines.local import cues
from draftd.providers.salutations import CLOSING, FORWARD_PREFIX, GREETING, REPLY_PREFIX
from draftd.providers.text import LIST_MARKER, content_words, sentences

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

MAX_CHARACTERS = 4_000
"""The length up to which a mail is read."""

_SUBJECT_PREFIXES = re.compile(
    rf"^(?:\s*(?:{REPLY_PREFIX}|{FORWARD_PREFIX})\s*:|\s*\[[^\]]*\])+", re.I
)
_GREETING = re.compile(
    rf"\A\s*(?i:{GREETING})\b"
    r"(?:(?: (?!I\b)[A-Z][\w'-]*| or| and){0,3}(?: [\w'-]+)? *[,!.:\n])?"
)
_SIGN_OFF = re.compile(
    rf"(?:^|(?<=[.!?] ))(?i:{CLOSING}(?: in advance)?)"
    r"(?:[,!.]?|,(?: [A-Z][\w.]*){1,2})[ \t]*$"
    r"|(?<=[.!?])\n+-? ?[A-Z][\w.]*(?: [A-Z][\w.]*){0,2}$",  # or only a name
    re.M,
)
# Below a sign-off, this tells an afterthought from a line of the signature.
_AFTERTHOUGHT = re.compile(
    r"\?|\b(?:I|[Ww]e|[Pp]lease|P\.?S|[Aa]lso)\b|(?:\S+ ){2}\S+[.!]$|^[a-z]+ |.{70}"
)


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


def statements(turn: Turn) -> list[str]:
    text = _GREETING.sub("", turn.text[:MAX_CHARACTERS]).strip()
    body, *below = _SIGN_OFF.split(text)
    lines = "\n".join(below).splitlines()
    body += "\n\n" + "\n".join(line if _AFTERTHOUGHT.search(line) else "" for line in lines)
    paragraphs = re.split(r"\n\s*\n|(?<=\?)\n|\n(?=[-*] |\d[.)] )", body)
    return [said for text in paragraphs for said in _before_small_print(text.strip())]


def topic(turn: Turn) -> str:
    """Return the subject as a sentence."""
    subject = " ".join(_SUBJECT_PREFIXES.sub("", turn.subject[:MAX_CHARACTERS]).split())
    return f"{subject}." if subject[-1:].isalnum() else subject


def _before_small_print(paragraph: str) -> list[str]:
    said = sentences(LIST_MARKER.sub("", paragraph))
    for at, sentence in enumerate(said):
        if cues.SMALL_PRINT.search(sentence) and "?" not in sentence:
            return said[:at]
    return said
