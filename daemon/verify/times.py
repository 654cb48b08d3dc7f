"""Keeps a reply about a call to the times that code has found free, word for word."""

import re

from draftd.evidence import PassageKind
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.times_in_words import times_named


def unoffered_time(claim: Claim, review: Review) -> str | None:
    """Say why a sentence's day or time may not stand, if it may not."""
    if review.call_language is None:
        return None
    offers = {
        p: p.text.partition(": ")[2]
        for p in review.read
        if p.kind is PassageKind.CALENDAR and p.version
    }
    rest = claim.text.lower()
    for passage, wording in offers.items():
        if wording.lower() in rest and passage not in claim.passages:
            return f'it offers a time without quoting its passage: "{wording}"'
        rest = rest.replace(wording.lower(), " ")
    cited = " ".join(wording for passage, wording in offers.items() if passage in claim.passages)
    if set(re.findall(r"\d+", cited)) & set(re.findall(r"\d+", rest)):
        return "it must give each day and time word for word, as its passage does"
    # The docs may well give opening hours, and the owner's note any time at all.
    sources = " ".join(p.text for p in claim.passages if p.kind.backs_links)
    if not review.is_time_proposed:  # so a time in their mail is that of something else
        sources += review.mail or ""
    named = times_named(rest, review.call_language) - times_named(sources, review.call_language)
    return (
        f"it names a time that the calendar has not offered: {', '.join(sorted(named))}"
        if named
        else None
    )
