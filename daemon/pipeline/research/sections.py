"""Widens what a search finds to whole sections, and weeds out near-copies."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from draftd.evidence import Passage
from draftd.providers.evidence.source import Library
from draftd.providers.text import is_code, stems

Section = list[Passage]

_SECTION_CHARACTERS = 3_500
_SHARED_WORDS = 0.8
_VERSION = re.compile(r"v?\d+|version|latest|current|stable|next|legacy")


def around(hit: Passage, wanted: str, docs: Library) -> Section:
    """Return the section of a passage. Of a long one, return the part that is nearest to it."""
    section = _without_variants(docs.section_of(hit), wanted, keep=hit)
    nearest = sorted(section, key=lambda each: abs(each.position - hit.position))
    return _within(_SECTION_CHARACTERS, nearest)


def named(name: str, wanted: str, characters: int, docs: Library) -> Section:
    """Return a page or section. Of a long one, return the parts that have most `wanted` words."""
    words, passages = stems(wanted), _without_variants(docs.named(name), f"{wanted} {name}")
    shared = {each: words & stems(f"{each.heading} {each.text}") for each in passages}
    of_its_section = {
        where: len(frozenset().union(*map(shared.__getitem__, own)))
        for where, own in groupby(passages, attrgetter("where"))
    }
    ranked = sorted(
        passages[1:], key=lambda p: (-of_its_section[p.where], p.where, -len(shared[p]))
    )
    # The opening stays, since it often holds the conditions for all that follows.
    return _within(characters, [*passages[:1], *ranked])


def distinct(passages: Iterable[Passage]) -> list[Passage]:
    """Keep the first of each set of near-copies, such as one API page in three versions."""
    kept: list[Passage] = []
    for passage in passages:
        if not any(_is_a_near_copy(passage, other) for other in kept):
            kept.append(passage)
    return kept


def _is_a_near_copy(one: Passage, other: Passage) -> bool:
    """Tell whether two passages are the same text, or versions of one page that agree.

    Any other two that read alike may be about two plans, or may disagree.
    """
    if one.page == other.page or _unversioned(one.title) != _unversioned(other.title):
        return False
    ours, theirs = set(_unversioned(one.text)), set(_unversioned(other.text))
    figures = [set(re.findall(r"\b\d+\b", each.text)) for each in (one, other)]
    is_one_page = _unversioned(one.page) == _unversioned(other.page)
    is_alike = len(ours & theirs) >= (_SHARED_WORDS if is_one_page else 1) * len(ours | theirs)
    return is_alike and figures[0] == figures[1]


def _unversioned(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.lower()) if not _VERSION.fullmatch(word)]


def _without_variants(
    passages: Sequence[Passage], wanted: str, keep: Passage | None = None
) -> Section:
    """Keep only the first and the wanted of tabs that give one example for several systems."""
    words = stems(wanted)
    variants = {
        each
        for before, each in pairwise(passages)
        if each.where == before.where and each.title != before.title
        if _is_only_code(before) and _is_only_code(each) and words.isdisjoint(stems(each.heading))
    }
    return [each for each in passages if each == keep or each not in variants]


def _is_only_code(passage: Passage) -> bool:
    return all(map(is_code, passage.text.split("\n\n")))


def _within(characters: int, ranked: Sequence[Passage]) -> Section:
    """Return as many of the first passages as fit, in reading order."""
    taken = []
    for passage in ranked:
        if (characters := characters - len(passage.text)) < 0:
            break
        taken.append(passage)
    return sorted(taken, key=attrgetter("position"))
