"""Accepts only what needs no judgement: whole sentences of the docs, and the engine's own lines."""

from collections.abc import Iterator, Sequence

from draftd.prompts.check import Verdict
from draftd.providers.engines.engine import Claim
from draftd.providers.engines.local.lines import is_fixed
from draftd.providers.engines.local.text import LIST_MARKER, is_code, sentences
from draftd.providers.evidence.source import Passage, PassageKind


class VerbatimChecker:
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [_judge(number, claim) for number, claim in enumerate(claims, 1)]


def _judge(number: int, claim: Claim) -> Verdict:
    if is_fixed(claim.text):
        return Verdict(sentence=number, finding="no_fact", reason="", leans_on=None)
    public = [passage for passage in claim.passages if passage.kind is PassageKind.PUBLIC]
    claimed = sentences(claim.text)
    if claimed and any(_holds(line, claimed) for passage in public for line in _lines(passage)):
        return Verdict(sentence=number, finding="supported", reason="", leans_on=None)
    reason = "it is not a whole sentence of the docs, word for word"
    return Verdict(sentence=number, finding="unsupported", reason=reason, leans_on=None)


def _lines(passage: Passage) -> Iterator[list[str]]:
    """Yield the sentences of each paragraph and each list item."""
    for paragraph in passage.text.split("\n\n"):
        if LIST_MARKER.match(paragraph):
            yield from (sentences(LIST_MARKER.sub("", item)) for item in paragraph.splitlines())
        elif not is_code(paragraph):
            yield sentences(paragraph)


def _holds(line: list[str], claimed: list[str]) -> bool:
    return any(line[start : start + len(claimed)] == claimed for start in range(len(line)))
