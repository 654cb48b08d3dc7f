"""Merges new answers with each other and with earlier proposals, so that the newest wins."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import accumulate, chain, zip_longest

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import PutProposals
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.learning.distilling import has_only_figures_of
from draftd.evidence import Passage
from draftd.printable import one_line
from draftd.prompts.merge import Group
from draftd.providers.engines.learner import DatedAnswer, Learner
from draftd.providers.evidence.source import Query
from draftd.providers.text import stems
from draftd.state.learnt import Proposal, ProposalStatus

_MOST_KNOWN = 150
_RELATED = 3
_PASSAGES_EACH = 2
_DOCS_CHARACTERS = 40_000


def merged(new: Sequence[Proposal], learner: Learner, context: Context) -> PutProposals:
    """Return the change that takes new answers into the proposals."""
    known = _related([each for each in context.store.proposals.all() if not each.person], new)
    numbered = dict(enumerate(sorted([*known, *new], key=lambda each: each.last_said), 1))
    passages = _passages_on(new, context)
    dated = [
        DatedAnswer(p.question, p.answer, context.config.day_of(p.last_said), bool(p.id))
        for p in numbered.values()
    ]
    kept, superseded = list[Proposal](), list[int]()
    for group in learner.merge(dated, passages).groups:
        members = {n: numbered.pop(n) for n in sorted(set(group.members)) if n in numbered}
        if all(each.id for each in members.values()):
            continue
        result = _as_one(group, members, dict(enumerate(passages, 1)).get(group.passage or 0))
        is_wanted = group.docs != "say_the_same" and result.status is ProposalStatus.PENDING
        kept += [result] if is_wanted else []
        superseded += (
            p.id for p in members.values() if p.id and not (is_wanted and p.id == result.id)
        )
    return PutProposals(
        (*kept, *(each for each in numbered.values() if not each.id)), tuple(superseded)
    )


def _as_one(group: Group, members: dict[int, Proposal], passage: Passage | None) -> Proposal:
    """Return one proposal for a group. Whatever the model says, its newest member is current."""
    newest = members[max(members)]
    current = [each for number, each in members.items() if number not in group.outdated]
    sources = "\n".join(each.answer for each in current)
    is_sound = newest in current and 0 < len(group.answer) <= MAX_NOTE_CHARS
    if is_sound and has_only_figures_of(group.answer, sources):
        newest = replace(
            newest,
            question=one_line(group.question) or newest.question,
            answer=one_line(group.answer),
        )
    is_rejected = any(each.status is ProposalStatus.REJECTED for each in current)
    # It keeps its number only with its very words, since a link may approve it by that.
    same = next(
        (each for each in members.values() if each.id and each.answer == newest.answer), None
    )
    return replace(
        newest,
        id=same.id if same else 0,
        question=same.question if same else newest.question,
        proposed_at=same.proposed_at
        if same
        else max(each.proposed_at for each in members.values()),
        times_said=sum(each.times_said for each in members.values()),
        status=ProposalStatus.REJECTED if is_rejected else newest.status,
        disagrees_with=passage.excerpt(passage.text)
        if passage and group.docs == "disagree"
        else None,
    )


def _related(known: list[Proposal], new: Sequence[Proposal]) -> list[Proposal]:
    """Return all the known proposals, or of very many those nearest in words to a new one."""
    if len(known) <= _MOST_KNOWN:
        return known
    words = {each: stems(f"{each.question} {each.answer}") for each in (*known, *new)}

    def nearest(one: Proposal) -> list[Proposal]:
        return nlargest(
            _RELATED,
            known,
            key=lambda other: (
                len(words[one] & words[other]) / len(words[one] | words[other] | {""})
            ),
        )

    return list(dict.fromkeys(other for each in new for other in nearest(each)))


def _passages_on(new: Sequence[Proposal], context: Context) -> list[Passage]:
    queries = (Query(f"{each.question} {each.answer}", limit=_PASSAGES_EACH) for each in new)
    found = dict.fromkeys(
        filter(None, chain(*zip_longest(*map(context.engine.docs.search, queries))))
    )
    sizes = accumulate(len(each.text) for each in found)
    return [each for each, size in zip(found, sizes, strict=True) if size <= _DOCS_CHARACTERS]
