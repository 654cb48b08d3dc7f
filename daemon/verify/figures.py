"""Holds the figures of a sentence to their sources.

A price or percentage must be the company's own, or be recomputed here from such figures. Any other
figure may also be the customer's, or be marked by the writer as derived.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from draftd.daemon.verify.arithmetic import BadWorking, gives, operands_of
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.evidence.quotes import sentences_of
from draftd.providers.evidence.source import Passage, PassageKind
from draftd.providers.grammar import Amount, language_of, parse
from draftd.providers.grammar.numbers import NUMBER, in_digits, plain, value_of
from draftd.providers.literals import literals_in

# Counts that arithmetic may use without a source: a few of something, the calendar, and per cent.
_EVERYDAY = frozenset(map(str, [*range(13), 24, 30, 52, 60, 100, 365]))
_LONGEST_SENTENCE = 2_400  # taking one apart needs quadratic time


class Figures:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._company = [p for p in review.evidence if p.kind is not PassageKind.CUSTOMER]

    def fault_in(self, claim: Claim) -> str | None:
        """Say which figure of a sentence has no source, if one has none."""
        prices = [each for each in _amounts(claim.text) if each.is_price]
        if claim.role == "command":  # in which "$1" and "%20" are no prices
            prices = [each for each in prices if not _is_shell_syntax(each, claim.text)]
        for price in prices:
            if not self._is_the_companys(price) and (fault := self._fault_in_sum(price, claim)):
                return fault
        marked = _values(" ".join(each.figure for each in claim.derived))
        known = (
            self._known
            | marked
            | {each.figure.meaning for each in prices}
            | {each.value for each in prices}
        )
        known |= {"1"}  # as in "1 an hour" for "one an hour" or "hourly"
        text = literals_in(claim.text).rest
        # Either spelling will do: "5 pm" as it stands, or as "17:00".
        missing = min((_values(each) - known for each in (text, in_digits(text, ""))), key=len)
        listed = ", ".join(sorted(missing))
        return f"no quoted source has this figure: {listed}" if missing else None

    def _fault_in_sum(self, price: Amount, claim: Claim) -> str | None:
        workings = [each.working for each in claim.derived if price.value in _values(each.figure)]
        named = " ".join(filter(None, [price.value, price.unit]))
        if not workings:
            return f"no quoted source of the company's has this price or percentage: {named}"
        try:
            if unsourced := [str(e) for e in operands_of(workings[0]) if not self._may_be_used(e)]:
                return f"the working for {named} uses what has no source: {', '.join(unsourced)}"
            return None if gives(workings[0], price) else f"its working does not give {named}"
        except BadWorking as fault:
            return f"the working for {named} {fault}"

    def _may_be_used(self, operand: Amount) -> bool:
        if operand.is_price:
            return self._is_the_companys(operand)
        return operand.value in _EVERYDAY or operand.value in self._known

    def _is_the_companys(self, price: Amount) -> bool:
        return any(_has_price(passage, price) for passage in self._company)

    @cached_property
    def _known(self) -> frozenset[str]:
        """The figures of the evidence. A price that only the customer gave is not among them."""
        review = self._review
        said = (p.text for p in review.evidence if p.kind is PassageKind.CUSTOMER)
        theirs = "\n".join([review.mail or "", *said])
        their_prices = {each.value for each in _amounts(theirs) if each.is_price}
        ours = [review.known, *(f"{p.title}\n{p.text}" for p in self._company)]
        return _in_any_spelling(ours) | _in_any_spelling([theirs]) - their_prices


def _has_price(passage: Passage, price: Amount) -> bool:
    """A bare figure is a price in the owner's terse notes, or under a label such as "in EUR"."""
    text = f"{passage.title}\n{passage.text}"
    is_terse = passage.kind in (PassageKind.INSTRUCTION, PassageKind.NOTE)
    for sentence in _sentences(text):
        parsed = parse(sentence, language_of(text))
        for own in (each for each in parsed.amounts if plain(each.value) == price.value):
            is_same = own.unit == price.unit or (
                own.is_money and price.is_money and None in (own.unit, price.unit)
            )
            is_labelled = price.unit in parsed.meanings("currency", "unit") and not own.noun
            if is_same or (own.unit is None and not own.is_money and (is_terse or is_labelled)):
                return True
    return False


def _is_shell_syntax(price: Amount, command: str) -> bool:
    digits = re.escape(price.figure.text)
    return bool(re.search(rf"\$(?=\d(?![\d.,])){digits}|{digits}%[\dA-F]{{2}}", command))


def _sentences(text: str) -> Iterator[str]:
    for sentence in sentences_of(text):
        for start in range(0, len(sentence), _LONGEST_SENTENCE):
            yield sentence[start : start + _LONGEST_SENTENCE]


def _amounts(text: str) -> list[Amount]:
    language = language_of(text)
    return [amount for each in _sentences(text) for amount in parse(each, language).amounts]


def _in_any_spelling(texts: Iterable[str]) -> frozenset[str]:
    """Return the figures of texts as they stand, with words as digits, and in their parts."""
    found: set[str] = set()
    for text in texts:
        text = re.sub(r"(?<=\d)_(?=\d)", "", text)
        found |= _values(text) | _values(in_digits(text, language_of(text)))
        found.update(re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", text))
    return frozenset(found)


def _values(text: str) -> frozenset[str]:
    return frozenset(plain(value_of(number)) for number in NUMBER.finditer(text))
