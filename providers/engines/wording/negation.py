"""Checks that a sentence neither drops nor adds a "not"."""

from collections.abc import Iterator

from draftd.providers.engines.wording.comparison import Comparison
from draftd.providers.grammar.clauses import Clause
from draftd.providers.grammar.parse import Parsed, Statement
from draftd.stemmer import stem

_LOST, _ADDED = 'it drops a "not" of its source', 'it has a "not" that its source lacks'
_SAME_CLAUSE_SHARE = 0.75
"""The share of common words at which two clauses say one thing, whatever is negated nearby."""


def faults(comparison: Comparison) -> Iterator[str]:
    claim = comparison.claim
    if not comparison.knows_the_language:
        return
    if comparison.is_translation:
        # Without words in common, only a source of one clause shows what the "not" is about.
        for part in comparison.restated:
            if len(part.clauses) == len(claim.clauses) == 1:
                yield from _clause_faults(claim.clauses[0], part.clauses[0], claim, part)
        return
    sources = {
        clause: whole
        for whole in comparison.restated.values()
        if not ((above := comparison.lead_in(whole)) and above.meanings("negation"))
        for clause in whole.clauses
    }
    for clause in claim.clauses:
        if nearest := _nearest(clause, list(sources)):
            found = [list(_clause_faults(clause, each, claim, sources[each])) for each in nearest]
            yield from min(found, key=len)


def _nearest(clause: Clause, sources: list[Clause]) -> list[Clause]:
    """Return the source clauses that a clause may be a rewording of."""
    best = max((_likeness(clause, each) for each in sources), default=0)
    return [each for each in sources if _likeness(clause, each) == best > 0]


def _likeness(clause: Clause, other: Clause) -> float:
    # "who are billed yearly" has no word but its qualifier.
    ours, theirs = (each.words or each.meanings("qualifier") for each in (clause, other))
    shared, fewer = len(ours & theirs), min(len(ours), len(theirs))
    if not shared or 2 * shared < fewer:
        return 0
    return shared + shared / len(ours | theirs)


def _clause_faults(
    clause: Clause, source: Clause, claim: Parsed, whole: Statement
) -> Iterator[str]:
    is_reworded = clause.words != source.words
    if _negations(clause) == _negations(source) or (
        is_reworded and _negations(clause) and _negations(source)
    ):
        return
    is_added = _negations(clause) > _negations(source)
    negated, plain, around = (clause, source, whole) if is_added else (source, clause, claim)
    if _denials(around) - _denials(claim if is_added else whole):
        return
    shared, every = clause.words & source.words, clause.words | source.words
    is_one_thing = len(shared) >= _SAME_CLAUSE_SHARE * len(every)
    is_only_its_condition = plain.condition and not negated.condition
    if around.meanings("negation") and (is_only_its_condition or not is_one_thing):
        return
    if _is_about_something_else(negated, plain):
        return
    yield _ADDED if is_added else _LOST


def _is_about_something_else(negated: Clause, plain: Clause) -> bool:
    """Tell whether only an aside is negated, as in "You can export without limit"."""
    at = max(n for n, token in enumerate(negated.tokens) if token.kind == "negation")
    after = Clause(negated.tokens[at + 1 :], None).words
    is_aside = (
        negated.tokens[at].text.lower() in ("no", "without") and at > 0 and _negations(negated) == 1
    )
    return (
        is_aside
        and bool(after)
        and after.isdisjoint(plain.words)
        and not plain.words - negated.words
    )


def _negations(clause: Clause) -> int:
    return sum(token.kind == "negation" and token.text != "nor" for token in clause.tokens)


def _denials(sentence: Statement) -> set[str]:
    """Return the words that can stand in for a negation, as "free" does for "no charge"."""
    return {
        stem(token.text)
        for token in sentence.tokens
        if token.kind == "denial" or token.meaning == "only"
    }
