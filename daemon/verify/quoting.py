"""Turns a writer's sentence into a claim, by finding its quotes and links in the passages."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from draftd.evidence import Passage, PassageKind
from draftd.printable import one_line
from draftd.prompts.write import Quote, Sentence
from draftd.providers.engines.engine import Claim
from draftd.providers.evidence.quotes import BEARING_SENTENCES, Quoted, locate
from draftd.providers.literals import LINK
from draftd.providers.text import most_relevant_sentences


def claim_of(sentence: Sentence, passages: Sequence[Passage], *, is_command: bool = False) -> Claim:
    text = _as_code(sentence.text) if is_command else one_line(sentence.text)
    quotes = [find_quote(quote, passages) for quote in sentence.quotes]
    return Claim(
        text,
        tuple(dict.fromkeys(filter(None, quotes))),
        linked(text, passages),
        sentence.question,
        tuple(sentence.derived),
        role="command" if is_command else "sentence",
        misquotes=None in quotes,
    )


def find_quote(quote: Quote, passages: Sequence[Passage]) -> Quoted | None:
    """Find a quote in the passage that it names, or else in another: writers misnumber them."""
    named = dict(enumerate(passages, 1)).get(quote.passage)
    ordered = sorted(passages, key=lambda passage: passage != named)
    found = next(filter(None, (locate(quote.text, passage) for passage in ordered)), None)
    if found and found.passage.kind is PassageKind.CUSTOMER:
        # The checker is shown these words, and no more of an outsider's text.
        return replace(found, sentences=(one_line(quote.text),))
    return found


def linked(text: str, passages: Sequence[Passage]) -> tuple[Passage, ...]:
    """Return the passages that a text links to, or else those on a page that it links to."""
    links = LINK.findall(text)
    exact = tuple(passage for passage in passages if passage.url in links)
    return exact or tuple(p for p in passages if p.url and p.url.partition("#")[0] in links)


def narrowed(quote: Quoted, text: str) -> Quoted:
    """Return a quote with only the few sentences that bear on a text."""
    return Quoted(
        quote.passage, tuple(most_relevant_sentences(text, quote.sentences, BEARING_SENTENCES))
    )


def _as_code(text: str) -> str:
    """Keep the lines and their spacing, which config files need, and drop what is invisible."""
    shown = "".join(each for each in text if each.isprintable() or each in "\t\n")
    return "\n".join(line.rstrip() for line in textwrap.dedent(shown).splitlines()).strip("\n")
