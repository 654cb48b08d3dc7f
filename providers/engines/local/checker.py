"""Checks the local engine's lead-ins by their headings, and passes other lines on unchanged."""

from dataclasses import dataclass, replace

from draftd.evidence import Passage
from draftd.prompts.check import Verdicts
from draftd.providers.engines.engine import Checker, Claim, Review
from draftd.providers.engines.local.lines import is_lead_in
from draftd.providers.evidence.quotes import Quoted
from draftd.providers.text import statements_of


@dataclass(frozen=True)
class LocalChecker:
    others: Checker

    def check(self, review: Review) -> Verdicts:
        # A lead-in says nothing but its heading, which is what gets checked.
        plain = tuple(_as_heading(c) if _leads_in(c) else c for c in review.claims)
        judged = self.others.check(replace(review, claims=plain))
        lead_in: dict[Passage, int] = {}
        for claim, verdict in zip(review.claims, judged.verdicts, strict=True):
            if _leads_in(claim):
                lead_in[claim.passages[0]] = verdict.sentence
                verdict.leans_on = None
            # A passage can mislead without the headings that its lead-in names.
            elif claim.passages and claim.passages[0] in lead_in:
                verdict.leans_on = verdict.leans_on or lead_in[claim.passages[0]]
        return judged


def _as_heading(claim: Claim) -> Claim:
    passage = claim.passages[0]
    heading = Quoted(passage, tuple(statements_of(passage.title)))
    return replace(claim, text=passage.title, quotes=(heading,))


def _leads_in(claim: Claim) -> bool:
    return any(is_lead_in(claim.text, passage.title) for passage in claim.passages[:1])
