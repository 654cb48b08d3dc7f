"""Aligns a sentence with its quotes: where each figure came from, and which parts it restates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

from draftd.evidence import Passage
from draftd.providers.evidence.quotes import Quoted, sentences_of
from draftd.providers.grammar.amounts import Amount
from draftd.providers.grammar.parse import Parsed, Statement, parse, parsed
from draftd.providers.grammar.tokens import LANGUAGES, language_of
from draftd.providers.text import LIST_MARKER, stems

NAMED_VALUES = ("currency", "month", "weekday")

_MIN_SHARED = 3
_LOAN_WORD_LETTERS = 6


@dataclass(frozen=True)
class SentenceContext:
    language: str = "en"
    """The language of the whole text, for a sentence that is too short to show its own."""
    earlier: str = ""
    """The reply's earlier sentences. A plan or a condition named there still holds."""
    later: str = ""
    known: str = ""
    """The names that need no source: the person's, the owner's and the company's."""
    plans: frozenset[str] = frozenset()
    mail: str | None = None
    """The person's mail, if the text is a reply. Courtesy may repeat a name from it."""

    def at(self, place: int, lines: Sequence[str]) -> Self:
        return replace(self, earlier="\n".join(lines[:place]), later="\n".join(lines[place + 1 :]))


@dataclass(frozen=True)
class Comparison:
    text: str
    quotes: Sequence[Quoted]
    context: SentenceContext

    @cached_property
    def claim(self) -> Parsed:
        return parse(self.text, language_of(self.text, self.context.language))

    @cached_property
    def quoted(self) -> dict[Parsed, Passage]:
        return {
            parsed(sentence, quote.passage): quote.passage
            for quote in self.quotes
            for sentence in quote.sentences
        }

    @cached_property
    def quoted_text(self) -> str:
        return " ".join(quote.text for quote in self.quotes)

    @cached_property
    def passage_sentences(self) -> dict[Parsed, Passage]:
        """Every sentence of the quoted passages."""
        return self.quoted | {
            sentence: passage
            for passage in dict.fromkeys(self.quoted.values())
            for sentence in _all_parsed(passage)
        }

    @cached_property
    def headings(self) -> Parsed:
        return parse("; ".join(quote.passage.title for quote in self.quotes), "en")

    @cached_property
    def stems_so_far(self) -> frozenset[str]:
        """The stems of the reply, up to and including this sentence."""
        return stems(self.context.earlier) | stems(self.claim.text)

    @cached_property
    def new_words(self) -> frozenset[str]:
        return self.claim.words.difference(*(each.words for each in self.quoted))

    def before(self, sentence: Parsed) -> list[Parsed]:
        """Return the sentence before a quoted one, for each place where the passage has it."""
        pairs = pairwise(_all_parsed(self.quoted[sentence]))
        return [preceding for preceding, each in pairs if each.text == sentence.text]

    def after(self, sentence: Parsed) -> Parsed | None:
        pairs = pairwise(_all_parsed(self.quoted[sentence]))
        return next((following for each, following in pairs if each.text == sentence.text), None)

    def lead_in(self, sentence: Parsed) -> Parsed | None:
        """Return the sentence that introduces a quoted list item, or None for prose."""
        passage, above = self.quoted[sentence], None
        for line in filter(str.strip, passage.text.splitlines()):
            own = [parsed(each, passage) for each in sentences_of(line)]
            if not LIST_MARKER.match(line):
                above = own[-1] if own and line.rstrip().endswith(":") else None
            elif any(each.text == sentence.text for each in own):
                return above
        return None

    @property
    def is_a_copy(self) -> bool:
        quoted = {sentence for quote in self.quotes for sentence in quote.sentences}
        return quoted.issuperset(sentences_of(self.text))

    @property
    def knows_the_language(self) -> bool:
        return self.claim.language in LANGUAGES

    @property
    def is_english(self) -> bool:
        return self.claim.language == "en"

    @cached_property
    def is_translation(self) -> bool:
        return any(each.language != self.claim.language for each in self.quoted)

    @cached_property
    def counterparts(self) -> dict[Amount, tuple[Amount, Parsed]]:
        """The likeliest source, with its sentence, of each figure that is in the quotes."""
        found = {}
        for amount in self.claim.amounts:
            equal = [(a, s) for s in self.quoted for a in s.amounts if a.equals(amount)]
            if equal:
                found[amount] = max(equal, key=lambda each: self._likeness(amount, *each))
        return found

    @cached_property
    def restated(self) -> dict[Statement, Parsed]:
        """The parts of the quotes that the sentence says again, each with its whole sentence."""
        every = {part: whole for whole in self.quoted for part in whole.statements}
        sources = {source for source, _ in self.counterparts.values()}
        chosen = [part for part in every if not sources.isdisjoint(part.amounts)]
        if len(every) == 1:
            return every
        if self.is_translation:
            # Names and loan words are all that two languages have in common.
            own = _prefixes(self.claim.words, _LOAN_WORD_LETTERS)
            common = {p: len(_prefixes(p.words, _LOAN_WORD_LETTERS) & own) for p in every}
            nearest = [part for part in every if common[part] == max(common.values()) > 0]
            return {part: every[part] for part in chosen or nearest}
        # A plan's name only settles a tie, or a fact could borrow the statement of any plan.
        plans = self.claim.words & self.context.plans
        left = (self.claim.words - plans or plans).difference(*(part.words for part in chosen))
        while left and every:
            best = max(every, key=lambda part: _closeness(part.words, left, plans))
            shared = len(best.words & left)
            is_mostly_said = shared >= _MIN_SHARED or (shared > 1 and 2 * shared > len(best.words))
            if not shared or (chosen and not is_mostly_said):
                break
            chosen.append(best)
            left -= best.words
        return {part: every[part] for part in chosen}

    def _likeness(self, amount: Amount, source: Amount, sentence: Parsed) -> tuple[int, ...]:
        names = sentence.names_of(source) | stems(self.quoted[sentence].title)
        return (
            amount.unit == source.unit or amount.value != source.value,
            len(self.claim.names_of(amount) & names),
            len(amount.clause.words & source.clause.words),
            len(self.claim.words & sentence.words),
            -len(amount.clause.words ^ source.clause.words),
        )


def _closeness(
    words: frozenset[str], wanted: frozenset[str], plans: frozenset[str]
) -> tuple[int, ...]:
    """Rank words by their overlap with those wanted. Prefixes break a tie: "undo", "undone"."""
    prefixes = _prefixes(words, 4) & _prefixes(wanted, 4)
    return len(words & wanted), len(words & plans), len(prefixes), -len(words)


def _prefixes(words: frozenset[str], letters: int) -> set[str]:
    return {word[:letters] for word in words}


def _all_parsed(passage: Passage) -> list[Parsed]:
    return [parsed(each, passage) for each in sentences_of(passage.text)]
