"""Cuts a sentence into numbers, other words, and the phrases of its language's TOML file."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from draftd.providers.grammar.numbers import NUMBER, value_of
from draftd.providers.text import can_detect_language, language

_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|er)\b")

LANGUAGES = ("en", "de", "fr", "es")

_NUMBER_FOLLOWS = r"(?= ?(?:[€$£¥₹] ?|[A-Z]{3} )?\d)"
# A phrase neither begins nor ends inside a word. A symbol may stand right beside one.
_BEGINS, _ENDS = r"(?:(?<![^\W\d])|(?!\w))", r"(?:(?![^\W\d])|(?<!\w))"


class TextToken(NamedTuple):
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


def tokenize(text: str, language: str) -> list[TextToken]:
    tokens: list[TextToken] = []
    for token in sorted(_candidates(text, language), key=lambda each: (each.start, -each.end)):
        if not tokens or token.start >= tokens[-1].end:
            tokens.append(token)
    return tokens


def _candidates(text: str, language: str) -> Iterator[TextToken]:
    """Yield every possible token. Of two that cover the same text, the first one wins."""
    for phrase in sorted(_phrases(language), key=lambda each: each.kind != "range"):
        for found in phrase.pattern.finditer(text):
            if phrase.kind != "range" or re.search(r"[\d%€$£] ?$", text[: found.start()][-2:]):
                yield TextToken(phrase.kind, phrase.meaning, found[0], found.start())
    for found in NUMBER.finditer(text):
        yield TextToken("number", value_of(found), found[0], found.start())
    for found in _ORDINAL.finditer(text):
        yield TextToken("ordinal", found[0][:-2], found[0], found.start())
    for found in _WORD.finditer(text):
        yield TextToken("word", found[0].lower(), found[0], found.start())


class Phrase(NamedTuple):
    kind: str
    meaning: str
    pattern: re.Pattern[str]


@cache
def _phrases(language: str) -> list[Phrase]:
    own = [
        Phrase(kind, meaning, _compiled(pattern))
        for kind, table in (_vocabulary(language) if language in LANGUAGES else {}).items()
        if isinstance(table, dict)
        for meaning, pattern in table.items()
    ]
    return own if language == "en" else own + _phrases("en")


@lru_cache(maxsize=256)
def language_of(text: str, otherwise: str = "en") -> str:
    """Return a text's language, or `otherwise` if it is too short to tell.

    Among the languages that have a file here, the commonest words tell even for one short sentence.
    """
    if can_detect_language(text) and (identified := language(text)) not in LANGUAGES:
        return identified
    words = re.findall(r"\w+", text.lower())
    counts = {
        code: sum(bool(re.fullmatch(_vocabulary(code)["common"], word)) for word in words)
        for code in LANGUAGES
    }
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] >= (1 if likeliest == "en" else 2) else otherwise


@cache
def _vocabulary(language: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{language}.toml").read_text("utf-8"))


def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace("\n", "").replace("#", _NUMBER_FOLLOWS)
    return re.compile(f"{_BEGINS}(?:{pattern}){_ENDS}", re.IGNORECASE)
