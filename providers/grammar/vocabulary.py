"""The words that qualify a statement, in each language that has a file here."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from draftd.providers.text import is_telling, language

LANGUAGES = ("en", "de", "fr", "es")

_NUMBER_FOLLOWS = r"(?= ?(?:[€$£¥₹] ?|[A-Z]{3} )?\d)"
# A phrase neither begins nor ends inside a word. A symbol may stand right beside one.
_BEGINS, _ENDS = r"(?:(?<![^\W\d])|(?!\w))", r"(?:(?![^\W\d])|(?<!\w))"


class Phrase(NamedTuple):
    kind: str
    meaning: str
    pattern: re.Pattern[str]


@cache
def phrases(language: str) -> list[Phrase]:
    own = [
        Phrase(kind, meaning, _compiled(pattern))
        for kind, table in (_file(language) if language in LANGUAGES else {}).items()
        if isinstance(table, dict)
        for meaning, pattern in table.items()
    ]
    return own if language == "en" else own + phrases("en")


@lru_cache(maxsize=256)
def language_of(text: str, otherwise: str = "en") -> str:
    """Return a text's language, or `otherwise` if it is too short to tell.

    Among the languages that have a file here, the commonest words tell even for one short sentence.
    """
    if is_telling(text) and (identified := language(text)) not in LANGUAGES:
        return identified
    words = re.findall(r"\w+", text.lower())
    counts = {
        code: sum(bool(re.fullmatch(_file(code)["common"], word)) for word in words)
        for code in LANGUAGES
    }
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] >= (1 if likeliest == "en" else 2) else otherwise


@cache
def _file(language: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{language}.toml").read_text("utf-8"))


def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace("\n", "").replace("#", _NUMBER_FOLLOWS)
    return re.compile(f"{_BEGINS}(?:{pattern}){_ENDS}", re.IGNORECASE)
