"""Accepts only what needs no judgement: whole sentences of the docs, and the engine's own lines."""

from collections.abc import Iterator, Sequence

from draftd.prompts.check import Verdict
from draftd.providers.engines.engine import Claim
from draftd.providers.engines.local.lines import is_fixed, is_lead_in
from draftd.providers.engines.local.text import LIST_MARKER, is_code, sentences
from draftd.providers.evidence.source import Passage, PassageKind


class VerbatimChecker:
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        verdicts = []
        lead_in: dict[Passage, int] = {}
        for number, claim in enumerate(claims, 1):
            public = [passage for passage in claim.passages if passage.kind is PassageKind.PUBLIC]
            # A passage can mislead without the headings that its lead-in names.
            leans_on = next((lead_in[passage] for passage in public if passage in lead_in), None)
            named = [passage for passage in public if is_lead_in(claim.text, passage.title)]
            lead_in |= dict.fromkeys(named, number)
            verdict = Verdict(sentence=number, finding="supported", reason="", leans_on=leans_on)
            if is_fixed(claim.text):
                verdict.finding = "no_fact"
            elif not named and not _stands_in(public, sentences(claim.text)):
                verdict.finding = "unsupported"
                verdict.reason = "it is not a whole sentence of the docs, word for word"
            verdicts.append(verdict)
        return verdicts


def _stands_in(passages: Sequence[Passage], claimed: list[str]) -> bool:
    return bool(claimed) and any(_holds(line, claimed) for p in passages for line in _lines(p))


def _lines(passage: Passage) -> Iterator[list[str]]:
    """Yield the sentences of each paragraph and each list item."""
    for paragraph in passage.text.split("\n\n"):
        if LIST_MARKER.match(paragraph):
            yield from (sentences(LIST_MARKER.sub("", item)) for item in paragraph.splitlines())
        elif not is_code(paragraph):
            yield sentences(paragraph)


def _holds(line: list[str], claimed: list[str]) -> bool:
    return any(line[start : start + len(claimed)] == claimed for start in range(len(line)))
