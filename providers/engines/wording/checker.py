"""Applies the rules on wording to each sentence and subject, on top of another checker's verdict.

Without them the local checker accepts nine times as many false claims. But they strike many true
sentences, so they never run beside a capable model unless the owner asks for it.
"""

import re
from dataclasses import dataclass, replace

from draftd.evidence import PassageKind
from draftd.prompts.check import Verdict, Verdicts
from draftd.providers.engines.engine import Checker, Claim, Review
from draftd.providers.engines.wording.comparison import Comparison, SentenceContext
from draftd.providers.engines.wording.instruction import omitted_figures
from draftd.providers.engines.wording.kinds import fault_by_kind
from draftd.providers.engines.wording.promises import commitments
from draftd.providers.evidence.quotes import word_overlap
from draftd.providers.grammar.parse import plans_in
from draftd.providers.grammar.tokens import language_of
from draftd.providers.literals import unbacked
from draftd.providers.text import MAX_SENTENCE_CHARACTERS, language, stems

# Of one sentence. Comparing takes quadratic time in its length, and cubic in its figures.
_MAX_FIGURES = 60

_AN_OFFER = re.compile(
    r"(?i)\d+|[%$€£]|\b(?:free|discount\w*|off|guarantee\w*|now|new|supports?)\b"
)
_A_STATEMENT = re.compile(r"(?i)\b(?:we|I|is|are|was|were|has|have|can|will|does)\b(?!.*\?)")
_GENERIC_SUBJECT_WORDS = stems(
    "again answer checking details first follow following hello hi idea info information "
    "introduction next note option question quick re reply second steps thanks thought update"
)


@dataclass(frozen=True)
class WordingRules:
    others: Checker

    def check(self, review: Review) -> Verdicts:
        texts = [claim.text for claim in review.claims]
        said = " ".join(texts)
        code = language_of(said, otherwise=language(said))
        whole = SentenceContext(
            code, known=review.known, plans=plans_in(review.read), mail=review.mail
        )
        contexts = [whole.at(at, texts) for at in range(len(texts))]
        claims = tuple(map(_narrow_candidates, review.claims, contexts))
        judged = self.others.check(replace(review, claims=claims))
        verdicts = [
            _apply_rules(each, claims[each.sentence - 1], contexts[each.sentence - 1], review)
            for each in judged.verdicts
        ]
        note = " ".join(p.text for p in review.read if p.kind is PassageKind.INSTRUCTION)
        omitted = omitted_figures(note, said, code) if note else []
        return Verdicts(verdicts=verdicts, omitted=omitted)


def fault_in(claim: Claim, context: SentenceContext) -> str | None:
    """Return how a sentence departs from its quotes, or None if no rule objects."""
    comparison = Comparison(claim.text, claim.quotes, context)
    if _is_too_long(claim, comparison):
        return "it, or a sentence that it quotes, is too long to check"
    addresses = [passage.url or "" for passage in claim.links]
    if missing := unbacked(claim.text, "\n".join([*claim.quoted, *addresses])):
        return f"in none of its quotes: {', '.join(missing)}"
    published = [q.text for q in claim.quotes if q.passage.kind is PassageKind.PUBLIC]
    # What the docs themselves say ("we'll email you a link") is no new promise. What the owner's
    # notes may promise or recall has rules of its own.
    is_noted = any(
        q.passage.kind in (PassageKind.INSTRUCTION, PassageKind.NOTE) for q in claim.quotes
    )
    if commitments(claim.text) - commitments(" ".join(published)) and not is_noted:
        return "it makes a promise, or claims that something was done"
    if claim.quotes and not (comparison.knows_the_language or comparison.is_a_copy):
        return "the local checker does not know its language"
    return fault_by_kind(comparison)


def _apply_rules(
    verdict: Verdict, claim: Claim, context: SentenceContext, review: Review
) -> Verdict:
    if claim.role == "chatbot":
        return verdict
    if claim.role == "subject" and (own := _subject_verdict(verdict, claim, context, review)):
        return own
    fault = fault_in(claim, context)
    if fault and verdict.finding == "no_fact" and not fault_in(replace(claim, quotes=()), context):
        fault = None  # courtesy is not held to a quote that it has no need of
    rests_on = [review.cited.index(quote.passage) + 1 for quote in claim.quotes]
    verdict = verdict.model_copy(update={"rests_on": rests_on})
    return _with_fault(verdict, fault) if fault else verdict


def _subject_verdict(
    verdict: Verdict, claim: Claim, context: SentenceContext, review: Review
) -> Verdict | None:
    """Return the verdict on a subject, or None if it is to be judged as a sentence."""
    # Most subjects only name a topic, which an entailment model cannot judge.
    said = " ".join(question.text for question in review.questions)
    body = f"{context.earlier} {context.later} {context.known}"
    fault = _fault_in_subject(claim.text, body, said)
    if not fault and _is_a_statement(claim.text, review.known):
        return None
    return _with_fault(verdict, fault)


def _with_fault(verdict: Verdict, fault: str | None) -> Verdict:
    finding = "unsupported" if fault else "no_fact"
    return verdict.model_copy(update={"finding": finding, "reason": fault or "", "answers": []})


def _narrow_candidates(claim: Claim, context: SentenceContext) -> Claim:
    """Keep only the nearest of a sentence's candidate passages that no rule objects to."""
    if not claim.has_candidates or len(claim.quotes) < 2:
        return claim
    docs = [quote for quote in claim.quotes if quote.passage.kind is PassageKind.PUBLIC]
    # Only a sentence that is put as what passed between the two can hold on a note or a mail.
    private = sorted(
        (quote for quote in claim.quotes if quote not in docs),
        key=lambda quote: -len(stems(claim.text) & stems(quote.text)),
    )
    # A passage that is far from it raises no objection only for having nothing in common with it.
    least = max((word_overlap(claim.text, quote.passage) for quote in docs), default=0) - 1
    near = [quote for quote in docs if word_overlap(claim.text, quote.passage) >= least]
    tries = (replace(claim, quotes=(quote,)) for quote in (*private, *near))
    holding = (each for each in tries if not fault_in(each, context))
    return next(holding, replace(claim, quotes=tuple(near[:1])))


def _is_too_long(claim: Claim, comparison: Comparison) -> bool:
    return max(map(len, (claim.text, *claim.quoted))) > MAX_SENTENCE_CHARACTERS or any(
        len(each.amounts) > _MAX_FIGURES for each in (comparison.claim, *comparison.quoted)
    )


def _is_a_statement(subject: str, known: str) -> bool:
    """Tell whether a subject states a fact, as "Kettle runs payroll" does with a known name."""
    doer = re.match(r"(\w+) [a-z]+(?:s|ed) \w", subject)
    return bool(_A_STATEMENT.search(subject) or (doer and doer[1] in re.findall(r"\w+", known)))


def _fault_in_subject(subject: str, body: str, said: str) -> str | None:
    """Return what a subject adds to the body and the questions. One new word is allowed."""
    offered = {word.lower() for word in _AN_OFFER.findall(body)}
    additions = [word for word in _AN_OFFER.findall(subject) if word.lower() not in offered]
    additions += [*unbacked(subject, body), *commitments(subject)]
    familiar = stems(f"{body} {said}") | _GENERIC_SUBJECT_WORDS
    strange = [word for word in re.findall(r"\w+", subject) if stems(word) - familiar]
    additions = additions or (strange if len(strange) > 1 else [])
    return f"the subject says what the body does not: {', '.join(additions)}" if additions else None
