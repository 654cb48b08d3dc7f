"""One line of a reply, and the checks that code makes on it before any model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from draftd.daemon.verify.promises import commitments
from draftd.daemon.verify.quotes import locate, one_line
from draftd.daemon.verify.values import LINK, unbacked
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


def examine(
    sentence: Sentence, passages: Sequence[Passage], *, in_english: bool
) -> tuple[Line, str | None]:
    """Return the line with the quotes that were found, and why it is struck, if it is."""
    text, numbered = one_line(sentence.text), dict(enumerate(passages, 1))
    quotes = [
        Quoted(passage, found)
        for quote in sentence.quotes
        if (passage := numbered.get(quote.passage)) and (found := _find(quote.text, passage))
    ]
    # A link to a passage rests on that passage, though there are no words to quote for it.
    links = [Quoted(p, p.url) for p in passages if p.url and p.url in LINK.findall(text)]
    line = Line(text, (*quotes, *links[:1]), sentence.question)
    if len(quotes) < len(sentence.quotes):
        return line, "a quote does not stand word for word in its passage"
    if missing := unbacked(text, [quote.text for quote in quotes + links], in_english=in_english):
        return line, f"these values, in figures or words, are in none of its quotes: {missing}"
    published = [quote.text for quote in quotes if quote.passage.kind is PassageKind.PUBLIC]
    # What the docs themselves say ("we'll email you a link") is no new promise.
    if commitments(text) - commitments(" ".join(published)):
        return line, "it makes a promise, or claims that something was done"
    return line, None


def _find(quote: str, passage: Passage) -> str | None:
    return locate(quote, passage.text) or locate(quote, passage.title)
