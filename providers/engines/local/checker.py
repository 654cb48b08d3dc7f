"""Knows the local engine's own lines, and leaves all others to the entailment checker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from draftd.prompts.check import Verdict
from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Checker, Claim
from draftd.providers.engines.local.lines import is_lead_in
from draftd.providers.evidence.source import Passage
from draftd.providers.text import statements_of


@dataclass(frozen=True)
class LocalChecker:
    others: Checker

    def check(self, claims: Sequence[Claim], questions: Sequence[Question]) -> list[Verdict]:
        # A lead-in says nothing but its heading, which is what gets checked.
        plain = [_as_heading(c) if _leads_in(c) else c for c in claims]
        verdicts = self.others.check(plain, questions)
        lead_in: dict[Passage, int] = {}
        for claim, verdict in zip(claims, verdicts, strict=True):
            if _leads_in(claim):
                lead_in[claim.passages[0]] = verdict.sentence
                verdict.leans_on = None
            # A passage can mislead without the headings that its lead-in names.
            elif claim.passages and claim.passages[0] in lead_in:
                verdict.leans_on = verdict.leans_on or lead_in[claim.passages[0]]
        return verdicts


def _as_heading(claim: Claim) -> Claim:
    title = claim.passages[0].title
    return replace(claim, text=title, quoted=tuple(statements_of(title)))


def _leads_in(claim: Claim) -> bool:
    return any(is_lead_in(claim.text, passage.title) for passage in claim.passages[:1])
