"""Chooses what the entailment model reads. Given a whole passage, it loses its way."""

from draftd.providers.engines.engine import Claim
from draftd.providers.text import bearing_on, stems

_MOST_SENTENCES = 4


def premise(claim: Claim) -> str:
    headings = dict.fromkeys(passage.title for passage in claim.passages if passage.title)
    bearing = bearing_on(claim.text, claim.quoted, _MOST_SENTENCES)
    return " ".join([*(f"{title.replace(' > ', ': ')}." for title in headings), *bearing])


def unsourced_share(claim: Claim, source: str) -> float:
    words = stems(claim.text)
    return len(words - stems(source)) / len(words) if words else 1
