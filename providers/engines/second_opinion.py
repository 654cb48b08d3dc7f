"""Two checkers, of which either can strike a sentence."""

from dataclasses import dataclass

from draftd.prompts.check import Verdict, Verdicts
from draftd.providers.engines.engine import Checker, Review
from draftd.providers.text import language


@dataclass(frozen=True)
class SecondOpinion:
    first: Checker
    second: Checker

    def check(self, review: Review) -> Verdicts:
        # The second goes first: if it cannot load, no paid call is wasted.
        second, first = self.second.check(review), self.first.check(review)
        opinions = {each.sentence: each for each in second.verdicts}
        # The second takes every holding sentence for a promise, and knows little courtesy but
        # English.
        in_english = language(" ".join(claim.text for claim in review.claims)) == "en"
        settled = {"holding"} if in_english else {"holding", "no_fact"}
        verdicts = [
            verdict if verdict.finding in settled else _merged(verdict, opinions[verdict.sentence])
            for verdict in first.verdicts
            if verdict.sentence in opinions
        ]
        return Verdicts(verdicts=verdicts, omitted=first.omitted or second.omitted)


def _merged(verdict: Verdict, opinion: Verdict) -> Verdict:
    if opinion.objects and not verdict.objects:
        reason = f"in the local checker's opinion, {opinion.reason}"
        return verdict.model_copy(update={"finding": opinion.finding, "reason": reason})
    rival = verdict.contradicted_by or opinion.contradicted_by
    return verdict.model_copy(update={"contradicted_by": rival})
