"""Finds what a mail says, apart from its greeting, its signature and its small print."""

import re

from draftd.providers.engines.engine import Turn
from draftd.providers.engines.local import cues
from draftd.providers.text import LIST_MARKER, sentences

MAX_CHARACTERS = 4_000
"""The length up to which a mail is read."""

_SUBJECT_PREFIXES = re.compile(r"^(?:\s*(?:re|fwd?|aw)\s*:|\s*\[[^\]]*\])+", re.I)
_GREETING = re.compile(
    r"\A\s*(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b"
    r"(?:(?: (?!I\b)[A-Z][\w'-]*| or| and){0,3}(?: [\w'-]+)? *[,!.:\n])?"
)
_SIGN_OFF = re.compile(
    r"(?:^|(?<=[.!?] ))(?i:(?:(?:best|kind|warm|many) )?"
    r"(?:regards|wishes|thanks|thank you|cheers|best|sincerely)(?: in advance)?)"
    r"(?:[,!.]?|,(?: [A-Z][\w.]*){1,2})[ \t]*$"
    r"|(?<=[.!?])\n+-? ?[A-Z][\w.]*(?: [A-Z][\w.]*){0,2}$",  # or only a name
    re.M,
)
# Below a sign-off, this tells an afterthought from a line of the signature.
_SPEAKS = re.compile(
    r"\?|\b(?:I|[Ww]e|[Pp]lease|P\.?S|[Aa]lso)\b|(?:\S+ ){2}\S+[.!]$|^[a-z]+ |.{70}"
)


def statements(turn: Turn) -> list[str]:
    text = _GREETING.sub("", turn.text[:MAX_CHARACTERS]).strip()
    body, *below = _SIGN_OFF.split(text)
    lines = "\n".join(below).splitlines()
    body += "\n\n" + "\n".join(line if _SPEAKS.search(line) else "" for line in lines)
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
