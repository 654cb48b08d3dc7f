"""Checks that a sentence names only what its passages name, and keeps to their plan."""

import re
from collections.abc import Iterator

from draftd.providers.engines.wording.comparison import Comparison
from draftd.providers.grammar.parse import Parsed, Statement
from draftd.providers.text import singulars, stems

_POINTS_BACK = re.compile(r"(?:It|They|This plan)\b")
_IN_QUOTES = re.compile(r'["“]([^"“”]{1,80})["”]')
_SENTENCE_START = re.compile(r"(?:^|[.!?:]\s|[\"“‘(])\W*$")
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]")
_ABBREVIATION = re.compile(r"[A-Z]{2,3}s?\b")
"""An abbreviation such as "EU" or "SMS", which often stands for words of the source."""
_FORMS_OF_ADDRESS = "Mr Mrs Ms Dr Prof Sir Madam Team Morning Afternoon Evening Wishes"


def faults(comparison: Comparison) -> Iterator[str]:
    context, claim = comparison.context, comparison.claim
    yield from unsourced(comparison)
    limits = [_plans_of(part, whole, comparison) for part, whole in comparison.restated.items()]
    named = claim.names & context.plans
    sourced = frozenset().union(*(whole.names for whole in comparison.restated.values()), *limits)
    if any(limits) and named - sourced:
        yield "its source is about another plan"
    # A plan holds until the reply names another, and all along for what stands under its heading.
    from_headings = comparison.stems_so_far & comparison.headings.names
    meant = (named or _last_named(comparison)) | from_headings
    if any(own and own.isdisjoint(meant) for own in limits):
        yield "it does not say which plan its source is about"


def unsourced(comparison: Comparison, besides: str = "") -> Iterator[str]:
    if comparison.is_english and not comparison.is_translation:
        yield from (f"no source names {name}" for name in _unsourced_names(comparison, besides))


def _unsourced_names(comparison: Comparison, besides: str) -> Iterator[str]:
    context, claim = comparison.context, comparison.claim
    if comparison.quotes:
        sources = [f"{quote.passage.title} {quote.passage.text}" for quote in comparison.quotes]
    elif context.mail is not None:
        sources = [context.mail, _FORMS_OF_ADDRESS]
    else:
        return
    backed = singulars(" ".join([context.known, besides, *sources]))
    for label in _IN_QUOTES.findall(comparison.text):
        if not singulars(label) <= backed:
            yield f'"{label.strip()}"'
    for token in claim.tokens:
        is_first = _SENTENCE_START.search(claim.text, 0, token.start)
        is_name = token.is_capitalised and (not is_first or _INNER_CAPITAL.search(token.text))
        words = singulars(token.text)
        if is_name and words and words.isdisjoint(backed) and not _ABBREVIATION.match(token.text):
            yield token.text


def _plans_of(part: Statement, whole: Parsed, comparison: Comparison) -> frozenset[str]:
    """Return the plans named in a statement, or else in its row, its "It" or its headings."""
    passage = comparison.quoted[whole]
    named = [part.names]
    if ";" in whole.text:
        named += [each.names for each in whole.statements[: whole.statements.index(part)]][::-1]
    if _POINTS_BACK.match(whole.text):
        openings = (each.tokens[:2] for each in comparison.before(whole))
        named += [stems(" ".join(token.text for token in opening)) for opening in openings]
    named += map(stems, reversed(passage.title.split(" > ")))
    return next(filter(None, (names & comparison.context.plans for names in named)), frozenset())


def _last_named(comparison: Comparison) -> frozenset[str]:
    lines = reversed(comparison.context.earlier.splitlines())
    named = (stems(line) & comparison.context.plans for line in lines)
    return next(filter(None, named), frozenset())
