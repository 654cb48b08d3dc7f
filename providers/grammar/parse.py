"""Parses a sentence into statements, clauses and amounts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby

from draftd.evidence import Passage
from draftd.providers.grammar.amounts import Amount, amounts_in, nouns_after
from draftd.providers.grammar.clauses import Clause, split
from draftd.providers.grammar.numbers import in_digits
from draftd.providers.grammar.tokens import LANGUAGES, TextToken, language_of, tokenize
from draftd.providers.literals import literals_in
from draftd.providers.text import stems

_EACH_REACH = 3
"""The number of words that "each" may apply to, as in "each online card payment"."""
_NAME = r"[A-Z][a-z]+\b"
_PLAN = re.compile(
    rf"(?:(?<=[a-z,>] )|(?<=\()){_NAME}(?= (?:[Pp]lan|tier|edition)s?\b)"
    rf"|(?<=\b(?:Plan|Tier): ){_NAME}"
    r"|(?<!lick )(?<!\b[Tt]ap )(?<!ased )(?<!urn )"
    rf"\b[Oo]n {_NAME}(?:(?:,| and| or) {_NAME})*(?! [A-Z>])"
)
_OFFERS = re.compile(rf"(?:^|(?<=\. )){_NAME}(?= (?:includes|adds|comes with)\b)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    """A part of a sentence that can be true on its own."""

    clauses: tuple[Clause, ...]
    amounts: tuple[Amount, ...]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for clause in self.clauses for word in clause.words)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for clause in self.clauses for name in clause.names)

    @cached_property
    def tokens(self) -> tuple[TextToken, ...]:
        return tuple(token for clause in self.clauses for token in clause.tokens)

    @cached_property
    def per_nouns(self) -> frozenset[str]:
        """The words that follow a "per" or an "each"."""
        return frozenset(nouns_after(self.tokens, "per", "each", reach=_EACH_REACH))

    def meanings(self, *kinds: str) -> frozenset[str]:
        return frozenset(token.meaning for token in self.tokens if token.kind in kinds)


@dataclass(frozen=True, eq=False)
class Parsed(Statement):
    text: str
    """The sentence with its numbers in figures, and without links and codes."""
    language: str
    statements: tuple[Statement, ...]

    def names_of(self, amount: Amount) -> frozenset[str]:
        """Return the names in an amount's clause, or the nearest: "On Team, it costs 5 EUR"."""
        if "respectively" in self.meanings("order") and (name := self._respective_name(amount)):
            return name
        at = self.clauses.index(amount.clause)
        opening = self.tokens[0]
        for clause in (*self.clauses[at::-1], *self.clauses[at + 1 :]):
            proper = [t for t in clause.tokens if t.is_capitalised and t is not opening]
            if clause.names and (proper or clause is amount.clause):
                return clause.names | amount.clause.names
        return self.clauses[0].names

    def _respective_name(self, amount: Amount) -> frozenset[str]:
        """Return an amount's name by position: "Team and Pro cost 9 and 19 EUR respectively"."""
        alike = [each for each in self.amounts if each.unit == amount.unit]
        runs = groupby(self.tokens, lambda token: token.is_capitalised)
        named = (stems(" ".join(each.text for each in run)) for is_name, run in runs if is_name)
        names = list(filter(None, named))[-len(alike) :]
        return names[alike.index(amount)] if len(names) == len(alike) else frozenset()


@lru_cache(maxsize=2048)
def parse(sentence: str, language: str) -> Parsed:
    text = in_digits(literals_in(sentence).rest, language)
    grouped = split(tokenize(text, language))
    clauses = tuple(clause for clauses in grouped for clause in clauses)
    bare = [amount for clause in clauses for amount in amounts_in(clause)]
    with_amounts = {amount.clause for amount in bare}
    # As in "5 EUR, per month".
    loose = [c for c in clauses if c not in with_amounts and c.tokens[0].kind in ("period", "per")]
    amounts = tuple(_completed(amount, bare, loose) for amount in bare)
    statements = tuple(
        Statement(tuple(own), tuple(a for a in amounts if a.clause in own)) for own in grouped
    )
    return Parsed(clauses, amounts, text, language, statements)


def _completed(amount: Amount, amounts: list[Amount], loose: list[Clause]) -> Amount:
    """Fill in what is said only once: "500 calls a day on Team, and 900 on Business"."""
    unit = amount.unit
    if unit is None and amount.noun is None and not amount.is_money and ":" not in amount.value:
        earlier = [each for each in amounts[: amounts.index(amount)] if not each.is_money]
        is_parallel = earlier and amount.clause.names and earlier[-1].clause.names
        unit = earlier[-1].unit if is_parallel and earlier[-1].unit != "date" else None
    alike = [a for a in amounts if a.unit == unit and amount.noun in (a.noun, None)]
    periods = amount.periods or next((a.periods for a in alike if a.periods), frozenset())
    return replace(
        amount,
        unit=unit,
        periods=periods.union(*(clause.meanings("period") for clause in loose)),
        per=amount.per.union(*(nouns_after(clause.tokens, "per") for clause in loose)),
    )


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
