"""One line of a reply, and the checks that code makes on it before any model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from draftd.daemon.verify.promises import commits_the_owner
from draftd.daemon.verify.quotes import locate, one_line
from draftd.daemon.verify.values import unbacked
from draftd.prompts.write import Sentence
from draftd.providers.evidence.source import Passage, PassageKind


@dataclass(frozen=True)
class Quoted:
    passage: Passage
    text: str


@dataclass(frozen=True)
class Line:
    text: str
    quotes: tuple[Quoted, ...]
    question: int | None

    @property
    def rests_on_docs(self) -> bool:
        return any(quote.passage.kind is PassageKind.PUBLIC for quote in self.quotes)


def examine(sentence: Sentence, passages: Sequence[Passage]) -> tuple[Line, str | None]:
    """Return the line with the quotes that were found, and why it is struck, if it is."""
    numbered = dict(enumerate(passages, 1))
    quotes = tuple(
        Quoted(passage, text)
        for quote in sentence.quotes
        if (passage := numbered.get(quote.passage)) and (text := locate(quote.text, passage.text))
    )
    line = Line(one_line(sentence.text), quotes, sentence.question)
    if len(quotes) < len(sentence.quotes):
        return line, "a quote does not stand word for word in its passage"
    links = [passage.url for passage in passages if passage.url]
    if missing := unbacked(line.text, [quote.text for quote in quotes], links):
        return line, f"its quotes do not hold: {', '.join(missing)}"
    if commits_the_owner(line.text) and not _is_published(line):
        return line, "it makes a promise, or claims that something was done"
    return line, None


def _is_published(line: Line) -> bool:
    """What the docs themselves say ("we'll email you a link") is no new promise."""
    public = [quote for quote in line.quotes if quote.passage.kind is PassageKind.PUBLIC]
    return any(line.text in quote.text for quote in public)
