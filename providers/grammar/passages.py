"""Parses the sentences of a passage, and finds the plans that passages name."""

import re
from collections.abc import Iterable

from draftd.providers.evidence.source import Passage
from draftd.providers.grammar.parse import Parsed, parse
from draftd.providers.grammar.tokens import LANGUAGES, language_of
from draftd.providers.text import stems

_NAME = r"[A-Z][a-z]+\b"
_PLAN = re.compile(
    rf"(?:(?<=[a-z,>] )|(?<=\()){_NAME}(?= (?:[Pp]lan|tier|edition)s?\b)"
    rf"|(?<=\b(?:Plan|Tier): ){_NAME}"
    r"|(?<!lick )(?<!\b[Tt]ap )(?<!ased )(?<!urn )"
    rf"\b[Oo]n {_NAME}(?:(?:,| and| or) {_NAME})*(?! [A-Z>])"
)
_OFFERS = re.compile(rf"(?:^|(?<=\. )){_NAME}(?= (?:includes|adds|comes with)\b)", re.MULTILINE)


def parsed(sentence: str, passage: Passage) -> Parsed:
    language = language_of(passage.text)
    # Docs that are mostly commands or names can be taken for any language.
    return parse(sentence, language if language in LANGUAGES else "en")


def plans_in(passages: Iterable[Passage]) -> frozenset[str]:
    """Return the plans and platforms that passages name: "the Team plan", "on Android"."""
    found: set[str] = set()
    for passage in passages:
        for plan in _PLAN.findall(f"> {passage.title}\n{passage.text}"):
            found |= parse(plan, "en").names
        # "Plus includes… Premium adds…". A single such subject may be the product itself.
        offering = stems(" ".join(_OFFERS.findall(passage.text)))
        found |= offering if len(offering) > 1 else set()
    return frozenset(found)
