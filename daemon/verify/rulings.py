"""Rules on each sentence of a text, from code's vetoes and the checker's verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from draftd.daemon.verify.conflicts import SourceConflict, find_conflicts
from draftd.daemon.verify.privacy import Privacy
from draftd.daemon.verify.quoting import narrowed
from draftd.daemon.verify.vetoes import Vetoes
from draftd.printable import one_line
from draftd.prompts.check import Finding, Verdict
from draftd.providers.engines.engine import Checker, Claim, Review
from draftd.providers.evidence.source import Searchable
from draftd.providers.text import MAX_SENTENCE_CHARACTERS

_MAX_CONFLICTS = 3
_DEFAULT_REASONS = {
    "unsupported": "it does not follow from its source",
    "promise": "it makes a promise, or claims that something was done",
}


@dataclass(frozen=True)
class Ruling:
    claim: Claim
    objection: str | None
    """The reason why the claim is struck, if it is."""
    verdict: Verdict | None
    dispute: SourceConflict | None = None

    @property
    def finding(self) -> Finding | None:
        """The checker's finding, unless the claim is struck."""
        return self.verdict.finding if self.verdict and not self.objection else None

    @property
    def is_a_fact(self) -> bool:
        """Whether the claim passed as a fact, and not as mere courtesy."""
        return self.finding in ("supported", "common_knowledge")


@dataclass(frozen=True)
class Judgement:
    rulings: list[Ruling]
    """One ruling for each claim, in their order."""
    omitted: Sequence[str]
    """The parts of the owner's note for this draft that the text leaves out."""


@dataclass(frozen=True)
class Verifier:
    checker: Checker
    docs: Searchable | None
    """The docs, which are searched for passages that conflict with a quote."""
    company: str = ""
    """The owner's name and what they sell."""
    person: str = ""
    """The person whom the text is for."""
    opinions: str = ""
    """The owner's private remarks on the person, of which no line may have a word."""

    def rule(self, review: Review) -> Judgement:
        found = [self._disputes(claim, review) for claim in review.claims]
        claims = tuple(
            replace(claim, conflicts=tuple(each.theirs for each in own))
            for claim, own in zip(review.claims, found, strict=True)
        )
        review = replace(review, claims=claims, company=self.company, person=self.person)
        answer = self.checker.check(review)
        verdicts = answer.by_sentence
        vetoes = Vetoes(review)
        privacy = Privacy(review.read, f"{review.known} {review.mail or ''}", self.opinions)
        rulings = []
        for number, (claim, own) in enumerate(zip(claims, found, strict=True), 1):
            verdict = verdicts.get(number)
            is_common = verdict is not None and verdict.finding == "common_knowledge"
            veto = privacy.leak_in(claim) or vetoes.against(claim, is_common_knowledge=is_common)
            rulings.append(_ruling(_with_cited_quotes(claim, verdict, review), veto, verdict, own))
        return Judgement(rulings, answer.omitted)

    def _disputes(self, claim: Claim, review: Review) -> list[SourceConflict]:
        """Return the conflicts with those sentences of its quotes that a claim restates."""
        if claim.role != "sentence" or len(claim.text) > MAX_SENTENCE_CHARACTERS:
            return []
        quotes = claim.quotes[:1] if claim.has_candidates else claim.quotes
        restated = [narrowed(each, claim.text) for each in quotes]
        return find_conflicts(restated, review.read, self.docs)[:_MAX_CONFLICTS]


def _with_cited_quotes(claim: Claim, verdict: Verdict | None, review: Review) -> Claim:
    """Keep the candidate quotes that the checker named, or else the nearest."""
    if not claim.has_candidates:
        return claim
    numbers = verdict.rests_on if verdict else []
    named = [q for q in claim.quotes if review.cited.index(q.passage) + 1 in numbers]
    return replace(claim, quotes=tuple(named) or claim.quotes[:1])


def _ruling(
    claim: Claim, veto: str | None, verdict: Verdict | None, own: Sequence[SourceConflict]
) -> Ruling:
    if verdict and verdict.finding == "no_fact" and not veto:
        return Ruling(claim, None, verdict)  # courtesy is not held to a quote that it does not need
    if claim.misquotes:
        return Ruling(claim, "a quote does not stand word for word in its passage", verdict)
    if veto or verdict is None:
        return Ruling(claim, veto or "the checker gave no verdict on it", verdict)
    if verdict.objects:
        return Ruling(claim, one_line(verdict.reason) or _DEFAULT_REASONS[verdict.finding], verdict)
    # A subject has no quotes of its own, and rests on those of the text below it.
    if verdict.finding == "supported" and not claim.sources and claim.role != "subject":
        return Ruling(claim, "it states a fact and quotes nothing", verdict)
    if dispute := dict(enumerate(own, 1)).get(verdict.contradicted_by or 0):
        places = " and ".join(side.passage.where for side in dispute.sides)
        return Ruling(claim, f"the sources disagree: {places}", verdict, dispute)
    return Ruling(claim, None, verdict)
