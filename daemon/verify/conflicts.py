"""Looks elsewhere in the docs for sentences that may contradict a quote, for a checker to judge."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from draftd.evidence import Passage, PassageKind
from draftd.providers.engines.engine import ConflictingSentence
from draftd.providers.evidence.quotes import Quoted, sentences_of
from draftd.providers.evidence.source import Query, Searchable
from draftd.providers.grammar.amounts import Amount
from draftd.providers.grammar.clauses import Clause
from draftd.providers.grammar.parse import Parsed, parsed, plans_in
from draftd.providers.text import stems

_MIN_WORD_OVERLAP = 0.75
_MIN_SHARED_WORDS = 3
_PRONOUNS = ("It ", "They ")


@dataclass(frozen=True)
class SourceConflict:
    """Two sentences of the docs that seem not to agree."""

    ours: Quoted
    theirs: ConflictingSentence
    similarity: int

    @property
    def sides(self) -> tuple[Quoted, Quoted]:
        return self.ours, Quoted(self.theirs.passage, (self.theirs.text,))


@dataclass(frozen=True)
class _Side:
    text: str
    passage: Passage
    sentence: Parsed
    names: frozenset[str]
    """The plan names, which mark out what a fact is about wherever they stand."""

    def subject(self, clause: Clause, own: frozenset[str]) -> frozenset[str]:
        """Return which plans a clause is about: its own, or its sentence's, or its heading's."""
        named = (own | clause.names, self.sentence.names, stems(self.passage.title))
        return next(filter(None, (each & self.names for each in named)), frozenset())

    def has(self, amount: Amount) -> bool:
        return any(map(amount.equals, self.sentence.amounts))

    @property
    def topic(self) -> frozenset[str]:
        figures = {amount.value for amount in self.sentence.amounts}
        return self.sentence.words - _units(self.sentence) | stems(self.passage.title) | figures


def find_conflicts(
    quotes: Iterable[Quoted], read: Sequence[Passage], docs: Searchable | None
) -> list[SourceConflict]:
    """Return the quotes' conflicts with `read` and with a new search, the likeliest first."""
    found: list[SourceConflict] = []
    for quote in quotes:
        for text in quote.sentences if quote.passage.kind is PassageKind.PUBLIC else ():
            near = docs.search(Query(f"{quote.passage.title}: {text}")) if docs else []
            others = [
                p for p in dict.fromkeys([*read, *near]) if _is_on_another_page(p, quote.passage)
            ]
            plans = plans_in([quote.passage, *others])
            ours = _Side(text, quote.passage, parsed(text, quote.passage), plans)
            for other in others:
                for said in sentences_of(other.text):
                    theirs = _Side(said, other, parsed(said, other), plans)
                    found += [*_figure_conflicts(ours, theirs), *_negation_conflicts(ours, theirs)]
    return sorted(found, key=lambda each: (each.theirs.is_plain, each.similarity), reverse=True)


def _units(sentence: Parsed) -> frozenset[str]:
    return stems(" ".join(sentence.meanings("unit")))


def _is_on_another_page(other: Passage, own: Passage) -> bool:
    """Tell whether a passage is on another docs page. A page's sections differ by plan or case."""
    return other.kind is PassageKind.PUBLIC and other.page != own.page


def _figure_conflicts(ours: _Side, theirs: _Side) -> Iterator[SourceConflict]:
    for mine in ours.sentence.amounts:
        for other in theirs.sentence.amounts:
            differs = not (theirs.has(mine) or ours.has(other))
            subject = ours.subject(mine.clause, ours.sentence.names_of(mine))
            is_one_subject = subject == theirs.subject(
                other.clause, theirs.sentence.names_of(other)
            )
            if differs and is_one_subject and _measure(mine) == _measure(other) and _measure(mine):
                with_same_figure = _with_our_figure(theirs.sentence.text, other, mine)
                is_plain = _are_about_the_same(mine.clause, other.clause, ours, theirs) or (
                    bool(subject) and mine.is_money and _are_plan_prices(subject, mine, other)
                )
                if similarity := len(ours.topic & theirs.topic):
                    yield _dispute(ours, theirs, with_same_figure, similarity, is_plain=is_plain)


def _with_our_figure(text: str, other: Amount, mine: Amount) -> str:
    """Return the conflicting sentence with our figure in the place of its own."""
    same, end = mine.figure.text, other.figure.end
    if mine.unit != other.unit:  # "14 days" for "one month"
        units = (
            each.end for each in other.clause.tokens if each.start >= end and each.kind == "unit"
        )
        same, end = f"{mine.value} {mine.unit}", next(units, end)
    return text[: other.figure.start] + same + text[end:]


def _measure(amount: Amount) -> tuple[object, ...]:
    """Return what two figures must share to be one figure. It is empty for a bare number."""
    if amount.is_vague or not (amount.unit or amount.noun):
        return ()
    terms = amount.clause.meanings("qualifier") & {"billed yearly", "including tax"}
    return (
        "time" if amount.duration else amount.unit or amount.noun,
        amount.periods,
        bool(amount.per or amount.clause.meanings("per")),
        terms,
    )


def _are_plan_prices(subject: frozenset[str], *prices: Amount) -> bool:
    """Tell whether each is simply the price of that plan, however that is put."""
    usual = subject | stems(
        "plan tier cost price priced pay billed charged starts comes subscription"
    )
    return all(price.clause.words <= usual for price in prices)


def _negation_conflicts(ours: _Side, theirs: _Side) -> Iterator[SourceConflict]:
    if ours.text.startswith(_PRONOUNS) or theirs.text.startswith(_PRONOUNS):
        return  # "It cannot…" does not say what cannot
    for mine in ours.sentence.clauses:
        for other in theirs.sentence.clauses:
            if mine.condition or other.condition:
                continue
            differs = bool(mine.meanings("negation")) != bool(other.meanings("negation"))
            is_one_subject = ours.subject(mine, frozenset()) == theirs.subject(other, frozenset())
            similarity = len(ours.sentence.words & theirs.sentence.words)
            is_plain = mine.words == other.words and _are_about_the_same(mine, other, ours, theirs)
            is_near = mine.words & other.words and similarity >= _MIN_SHARED_WORDS
            if differs and is_one_subject and (is_plain or is_near):
                yield _dispute(ours, theirs, None, similarity, is_plain=is_plain)


def _are_about_the_same(mine: Clause, other: Clause, ours: _Side, theirs: _Side) -> bool:
    shared = mine.words & other.words
    units = _units(ours.sentence) | _units(theirs.sentence)
    all_words = shared | (mine.words ^ other.words) - units
    is_alike = len(shared) >= max(2, _MIN_WORD_OVERLAP * len(all_words))
    conditions = [[c.words for c in s.sentence.clauses if c.condition] for s in (ours, theirs)]
    return is_alike and mine.names ^ other.names <= shared and conditions[0] == conditions[1]


def _dispute(
    ours: _Side, theirs: _Side, with_same_figure: str | None, similarity: int, *, is_plain: bool
) -> SourceConflict:
    conflict = ConflictingSentence(theirs.passage, theirs.text, with_same_figure, is_plain=is_plain)
    return SourceConflict(Quoted(ours.passage, (ours.text,)), conflict, similarity)
