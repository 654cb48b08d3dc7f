"""Chooses what the entailment model reads. Given a whole passage, it loses its way."""

import re

from draftd.providers.engines.engine import Claim
from draftd.providers.text import bearing_on

_MOST_SENTENCES = 4
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?\b)")
_CODES = {"€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
_SYMBOL = re.compile(r"(?<=\d) ?(?P<after>[€£¥₹])|(?P<before>[€£¥₹]) ?(?P<figure>\d+(?:[.,]\d+)*)")


def premise(claim: Claim) -> str:
    """Return the headings and the few nearest quotes: the model does badly on a whole passage."""
    headings = dict.fromkeys(passage.title for passage in claim.passages if passage.title)
    bearing = bearing_on(claim.text, claim.quoted, _MOST_SENTENCES)
    return " ".join([*(f"{title.replace(' > ', ': ')}." for title in headings), *bearing])


def in_one_spelling(text: str) -> str:
    """Write "€79" as "79 EUR", which the model takes for another price. It does know "$"."""
    text = _DECIMAL_COMMA.sub(".", text)
    return _SYMBOL.sub(lambda m: f"{m['figure'] or ''} {_CODES[m['after'] or m['before']]}", text)
