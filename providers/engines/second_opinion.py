"""Two checkers, of which either can strike a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from draftd.prompts.check import Verdict
from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Checker, Claim
from draftd.providers.text import language


@dataclass(frozen=True)
class SecondOpinion:
    first: Checker
    second: Checker

    def check(self, claims: Sequence[Claim], questions: Sequence[Question]) -> list[Verdict]:
        # The second goes first: if it cannot load, no paid call is wasted.
        opinions = {each.sentence: each for each in self.second.check(claims, questions)}
        in_english = language(" ".join(claim.text for claim in claims)) == "en"
        return [
            # The second knows little courtesy but English.
            verdict
            if verdict.finding == "no_fact" and not in_english
            else _merged(verdict, opinions[verdict.sentence])
            for verdict in self.first.check(claims, questions)
            if verdict.sentence in opinions
        ]


def _merged(verdict: Verdict, opinion: Verdict) -> Verdict:
    if opinion.objects and not verdict.objects:
        reason = f"in the local checker's opinion, {opinion.reason}"
        return verdict.model_copy(update={"finding": opinion.finding, "reason": reason})
    rival = verdict.contradicted_by or opinion.contradicted_by
    return verdict.model_copy(update={"contradicted_by": rival})
