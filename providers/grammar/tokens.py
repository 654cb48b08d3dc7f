"""Cuts a sentence into numbers, the vocabulary's phrases, and other words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from draftd.providers.grammar.numbers import NUMBER, value_of
from draftd.providers.grammar.vocabulary import phrases

_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|er)\b")


class Token(NamedTuple):
    kind: str
    """The name of a table in the vocabulary, or "number", "ordinal" or "word"."""
    meaning: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_capitalised(self) -> bool:
        is_a_word = self.kind == "word" or self.text == "Free"  # the commonest name of a plan
        return is_a_word and not self.text.islower() and len(self.text) > 1


def tokenize(text: str, language: str) -> list[Token]:
    tokens: list[Token] = []
    for token in sorted(_candidates(text, language), key=lambda each: (each.start, -each.end)):
        if not tokens or token.start >= tokens[-1].end:
            tokens.append(token)
    return tokens


def _candidates(text: str, language: str) -> Iterator[Token]:
    """Yield every possible token. Of two that cover the same text, the first one wins."""
    for phrase in sorted(phrases(language), key=lambda each: each.kind != "range"):
        for found in phrase.pattern.finditer(text):
            if phrase.kind != "range" or re.search(r"[\d%€$£] ?$", text[: found.start()][-2:]):
                yield Token(phrase.kind, phrase.meaning, found[0], found.start())
    for found in NUMBER.finditer(text):
        yield Token("number", value_of(found), found[0], found.start())
    for found in _ORDINAL.finditer(text):
        yield Token("ordinal", found[0][:-2], found[0], found.start())
    for found in _WORD.finditer(text):
        yield Token("word", found[0].lower(), found[0], found.start())
