"""Chooses which of a question's search results to offer, if any.

The model finds the right page far more often than the right section of it, and a runner-up from
another page is usually wrong. So only the first result's page is considered.
"""

import re
from collections.abc import Sequence
from itertools import chain, islice
from operator import attrgetter

from draftd.prompts.triage import Question
from draftd.providers.engines.local.excerpt import excerpt
from draftd.providers.engines.local.relevance import Relevance
from draftd.providers.evidence.docs.search import gist
from draftd.providers.evidence.source import Passage

SURE = 0.585
"""The confidence from which about four offers in five are to the point."""
MAX_ANSWER_CHARACTERS = 1_800

_MAX_LEAD = 0.15
"""The cap on a page's lead. In small docs some page always leads by far, even a wrong one."""
_INTRODUCTION_BONUS = 0.05
"""The bonus for a page's opening, which says what is possible. A section may be a special case."""
_PRESSING_PENALTY = 0.05
"""The penalty for a pressing mail: a fault report resembles the page on how the feature works."""
_SECOND_FIT = 0.53
_FOR_SOME_PLANS = re.compile(
    r"\b(?:only|requires?|needs?)\b[^.\n]{0,40}\b(?:plan|tier)s?\b"
    r"|\b(?:plan|tier)s?\b[^.\n]{0,40}\bonly\b|\(\w+ plan\)"
)


def choose(
    question: Question, found: Sequence[Passage], relevance: Relevance, *, pressing: bool
) -> list[Passage]:
    """Return up to two passages in reading order, or none when unsure."""
    on_page = [passage for passage in found if passage.page == found[0].page]
    usable = [passage for passage in on_page if excerpt(passage)]
    if not usable:
        return []
    best, *others = usable
    own = relevance.nearness(question, [gist(passage) for passage in on_page])
    rival = relevance.nearness(question, [gist(p) for p in found if p not in on_page])
    confidence = (
        relevance.fit(question, _offered_text(best))
        + min(own - rival, _MAX_LEAD) / 2
        + _INTRODUCTION_BONUS * _is_introduction(best)
        - _PRESSING_PENALTY * pressing
    )
    if confidence < SURE:
        return []
    first = excerpt(best)
    short = [o for o in others if len(" ".join(first + excerpt(o))) <= MAX_ANSWER_CHARACTERS]
    # A page's opening makes the offer, and a section below it often holds the small print.
    small_print = [o for o in short if _is_introduction(best) and _has_terms([o])]
    fitting = (o for o in short if relevance.fit(question, _offered_text(o)) >= _SECOND_FIT)
    chosen = sorted([best, *islice(chain(small_print, fitting), 1)], key=attrgetter("position"))
    hides_small_print = _is_introduction(best) and _has_terms(on_page) and not _has_terms(chosen)
    is_limited = any(_limits(other, best) for other in on_page if other not in chosen)
    return [] if hides_small_print or is_limited else chosen


def _has_terms(passages: Sequence[Passage]) -> bool:
    return any(_FOR_SOME_PLANS.search(passage.text) for passage in passages)


def _limits(other: Passage, offered: Passage) -> bool:
    """Tell whether another passage, in the same section or above, ties the offer to a plan."""
    covers = f"{offered.title} > ".startswith(f"{other.title} > ")
    return covers and _has_terms([other])


def _offered_text(passage: Passage) -> str:
    return " ".join([f"{passage.title}.", *excerpt(passage)])


def _is_introduction(passage: Passage) -> bool:
    return " > " not in passage.title
