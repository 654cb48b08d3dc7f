"""The checks that code makes on every sentence, which no model can overrule.

Each is exact: a link, an address, a code or a figure either has a source or has none. What a
sentence means is for the checker to judge.
"""

import re
from functools import cached_property

from draftd.daemon.verify.figures import Figures
from draftd.daemon.verify.links import Links
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.evidence.source import PassageKind
from draftd.providers.literals import backed_by, literals_in
from draftd.providers.text import MAX_SENTENCE_CHARACTERS

_VERSION = re.compile(r"v[\d.]+")


class Vetoes:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._figures, self._links = Figures(review), Links(review)

    def against(self, claim: Claim, *, is_common_knowledge: bool = False) -> str | None:
        """Say why code strikes a sentence, if it does.

        A command's example values need no source, and neither do the figures of common knowledge,
        such as an HTTP status. A price or a link always does.
        """
        if len(claim.text) > MAX_SENTENCE_CHARACTERS:
            return "it is too long to check"
        if unknown := self._links.unsourced(claim):
            return f"no source of the company's has this link or address: {', '.join(unknown)}"
        if (fault := self._figures.unsourced_price(claim)) or claim.role == "command":
            return fault
        found = literals_in(claim.text)
        if markup := sorted(each for each in found.markup if not self._is_their_markup(each)):
            return f"it has markup or a blank to fill in: {', '.join(markup)}"
        if is_common_knowledge:
            return None
        marked = backed_by(" ".join(each.figure for each in claim.derived))
        codes = sorted(each for each in found.codes - marked if not self._is_their_code(each))
        if codes:
            return f"no source has this code: {', '.join(codes)}"
        return self._figures.unsourced_figure(claim)

    def _is_their_markup(self, markup: str) -> bool:
        """Japanese names a button in square brackets."""
        label = markup.strip("[]")
        return markup in self._literals or (not label.isascii() and label in self._shown)

    def _is_their_code(self, code: str) -> bool:
        return code in self._literals or bool(_VERSION.fullmatch(code) and code[1:] in self._shown)

    @cached_property
    def _shown(self) -> str:
        """All that the person has written, or may be shown."""
        review = self._review
        shown = (f"{p.title} {p.text}" for p in review.read if p.kind is not PassageKind.CODE)
        return "\n".join([review.known, review.mail or "", *shown])

    @cached_property
    def _literals(self) -> frozenset[str]:
        return backed_by(self._shown)
