"""Finds a quote in its passage."""

import re
from dataclasses import dataclass

from draftd.evidence import Passage
from draftd.printable import one_line
from draftd.providers.text import most_relevant_sentences, statements_of, stems

BEARING_SENTENCES = 3
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Quoted:
    passage: Passage
    sentences: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def sentences_of(text: str) -> list[str]:
    return statements_of("\n".join(map(one_line, text.splitlines())))


def locate(quote: str, passage: Passage) -> Quoted | None:
    """Return the sentences that a quote overlaps, if it stands word for word in the passage.

    The headings count as part of the passage. Whole sentences keep a quote from leaving out a
    "not".
    """
    wanted = one_line(quote).translate(_PLAIN_QUOTES)
    found = wanted and (_overlapped(wanted, passage.text) or _overlapped(wanted, passage.title))
    return Quoted(passage, found) if found else None


def word_overlap(text: str, passage: Passage) -> int:
    """Count the words that a text shares with a passage's title and its nearest sentences."""
    bearing = most_relevant_sentences(text, sentences_of(passage.text), BEARING_SENTENCES)
    return len(stems(text) & stems(" ".join([passage.title, *bearing])))


def _overlapped(wanted: str, source: str) -> tuple[str, ...]:
    text, spans, end = one_line(source), [], 0
    for sentence in sentences_of(source):
        start = text.index(sentence, end)
        spans.append((start, end := start + len(sentence)))
    places = (
        tuple(text[start:end] for start, end in spans if start < at.end() and at.start() < end)
        for at in re.finditer(re.escape(wanted), text.translate(_PLAIN_QUOTES))
    )
    # A whole sentence is not mistaken for part of a longer one.
    return min(filter(None, places), key=lambda own: (len(" ".join(own)), len(own)), default=())
