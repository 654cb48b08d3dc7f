"""Holds the figures of a sentence to their sources.

A price or percentage must be the company's own, or be recomputed here from such figures. Any other
figure may also be the customer's, or be marked by the writer as derived.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from draftd.daemon.verify.arithmetic import BadWorking, Working
from draftd.daemon.verify.prices import Price, labelled_prices, prices_in
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.evidence.source import Passage, PassageKind
from draftd.providers.grammar import language_of
from draftd.providers.grammar.numbers import NUMBER, in_digits, plain, value_of
from draftd.providers.literals import LINK, literals_in
from draftd.providers.text import language

# Counts that arithmetic may use without a source: a few of something, the calendar, and per cent.
_EVERYDAY = frozenset(map(str, [*range(13), 24, 30, 52, 60, 100, 365]))
_SHELL_VARIABLE = re.compile(r"\$\d(?![.,]?\d)")


class Figures:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._company = [each for each in review.evidence if each.kind.backs_prices]
        self._language = language(" ".join(claim.text for claim in review.claims))

    def unsourced_price(self, claim: Claim) -> str | None:
        """Say which price or percentage of a sentence has no source, if one has none."""
        is_command = claim.role == "command"
        said = _SHELL_VARIABLE.sub("", claim.text) if is_command else claim.text
        text = _spelled(said, self._language)
        # What is marked as a price is one, even where the sentence leaves out its currency.
        marked = [price for each in claim.derived for price in prices_in(each.figure)]
        for price in (*prices_in(text), *(each for each in marked if each.value in _values(text))):
            workings = [d.working for d in claim.derived if price.value in _all_values(d.figure)]
            is_an_example = is_command and workings and not price.is_money  # "width: 100%"
            if is_an_example or self._is_the_companys(price):
                continue
            if not workings:
                return f"no quoted source of the company's has this price: {price.written}"
            try:
                self._recompute(Working(workings[0]), price)
            except BadWorking as fault:
                return f"the working for {price.written} {fault}"
        return None

    def unsourced_figure(self, claim: Claim) -> str | None:
        """Say which other figure in digits has no source, if one has none."""
        marked = _values(" ".join(each.figure for each in claim.derived))
        known = self._known | marked | {"1"}  # as in "1 an hour" for "one an hour" or "hourly"
        text = _without_prices(literals_in(claim.text).rest)
        # Either spelling will do: "5 pm" as it stands, or as "17:00".
        missing = min((_values(each) - known for each in (text, in_digits(text, ""))), key=len)
        listed = ", ".join(sorted(missing))
        return f"no quoted source has this figure: {listed}" if missing else None

    def _recompute(self, working: Working, price: Price) -> None:
        unsourced = [each.value for each in working.prices if not self._is_the_companys(each)]
        unsourced += sorted(set(working.counts) - _EVERYDAY - self._counts)
        if unsourced:
            raise BadWorking(f"uses what has no source: {', '.join(unsourced)}")
        if not working.gives(price):
            raise BadWorking("does not give that")

    def _is_the_companys(self, price: Price) -> bool:
        return any(own.value == price.value and own.fits(price) for own in self._prices)

    @cached_property
    def _prices(self) -> list[Price]:
        return [price for passage in self._company for price in _prices_of(passage)]

    @cached_property
    def _counts(self) -> frozenset[str]:
        """The figures of the evidence and the mail that are no prices."""
        review = self._review
        texts = [
            review.known,
            review.mail or "",
            *(f"{p.title}\n{p.text}" for p in review.evidence),
        ]
        return frozenset().union(*map(_counts_in, texts))

    @cached_property
    def _known(self) -> frozenset[str]:
        """A price that only the customer gave is not among these."""
        return self._counts.union(price.value for price in self._prices)


def _prices_of(passage: Passage) -> Iterator[Price]:
    text = _spelled(f"{passage.title}\n{passage.text}")
    yield from prices_in(text)
    yield from labelled_prices(text)
    if passage.kind in (PassageKind.INSTRUCTION, PassageKind.NOTE):  # "offer her 20" names no unit
        for value in _values(_without_prices(text)):
            yield from (Price(value, frozenset()), Price(value, frozenset("%")))


def _counts_in(text: str) -> frozenset[str]:
    """Return the figures that are no prices: as they stand, with words as digits, and in parts."""
    text = re.sub(r"(?<=\d)_(?=\d)", "", unicodedata.normalize("NFKC", text))
    as_given, spelled = _without_prices(text), _without_prices(_spelled(text))
    parts = re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", as_given)
    return _values(as_given) | _values(spelled) | frozenset(parts)


def _spelled(text: str, usual_language: str = "en") -> str:
    """Return a text without its links, and with its number words as digits."""
    words = LINK.sub(" ", unicodedata.normalize("NFKC", text))
    return in_digits(re.sub("[\u200c\u200d]", "", words), language_of(text, usual_language))


def _without_prices(text: str) -> str:
    kept, resume = [], 0
    for start, end in (price.span for price in prices_in(text)):
        kept.append(text[resume:start])
        resume = end
    return "#".join([*kept, text[resume:]])


def _all_values(text: str) -> set[str]:
    return {*_values(text), *(price.value for price in prices_in(text))}


def _values(text: str) -> frozenset[str]:
    return frozenset(plain(value_of(number)) for number in NUMBER.finditer(text))
