"""Decides by an entailment model whether a sentence follows from its quotes."""

import re
from collections.abc import Sequence

import numpy as np

from draftd.evidence import PassageKind
from draftd.prompts.check import Finding, Verdict, Verdicts
from draftd.prompts.triage import Question
from draftd.providers.engines.encoders.cross import Entailment
from draftd.providers.engines.engine import Claim, ConflictingSentence, Review
from draftd.providers.engines.entailment.courtesy import is_courtesy
from draftd.providers.engines.entailment.judge import RelevanceJudge, strike_asides
from draftd.providers.text import most_relevant_sentences, says_no, says_yes, statements_of, stems

_CONTRADICTS, _FOLLOWS = 0, 1
# Log-odds. The model is shy of long sentences, and an invention nearly always brings new words.
# So the bar rises from -3, for a sentence in the source's words alone, to 3 for one without them.
_BASE_THRESHOLD = -3.0
_NEW_WORDS_PENALTY = 6.0
_FEW_WORDS = 6
"""The most content words of a short sentence, which the model has no reason to score low."""
_SURE = 2.0
_DENIES = 3.0
_CERTAIN = 5.0
_REFERS_BACK = re.compile(
    r"(?:That|This|These|Those|It(?!(?: is|['’]s) \w+ (?:to|that))|They|Then|Next|But|However"
    r"|Otherwise|Instead|After that|If so|If not)\b"
)
# These only dress an offer, a yes or a no.
_POLITE_WORDS = stems(
    "afraid available call certainly course fine glad good great happy meet offer ok okay pm "
    "problem sorry speak suit talk time unable unfortunately welcome work"
)
_APOLOGY = re.compile(r"\b(?:sorry|apolog\w+)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?P<yes>(?:yes|yep|sure|absolutely|of course|certainly|definitely|indeed)\b"
    r"|(?:correct|you can|we do|it does|(?:that|this|it)(?: is|['’]s) \w+|that works)\s*[,.!—–:])"
    r"|(?:no|nope|unfortunately not)\s*[,.!—–:]",
    re.IGNORECASE,
)

_MAX_PREMISE_SENTENCES = 4
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?\b)")
_CODES = {"€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
_SYMBOL = re.compile(r"(?<=\d) ?(?P<after>[€£¥₹])|(?P<before>[€£¥₹]) ?(?P<figure>\d+(?:[.,]\d+)*)")


class EntailmentChecker:
    def __init__(self, model: Entailment, judge: RelevanceJudge | None = None) -> None:
        # Without a judge, a sentence answers the question that its writer says it does.
        self._model = model
        self._judge = judge

    def check(self, review: Review) -> Verdicts:
        claims = enumerate(review.claims, 1)
        verdicts = [self._verdict(number, claim, review.questions) for number, claim in claims]
        return Verdicts(verdicts=strike_asides(verdicts, review) if self._judge else verdicts)

    def _verdict(self, number: int, claim: Claim, questions: Sequence[Question]) -> Verdict:
        finding, reason = self._finding(claim, questions)
        is_supported = finding == "supported"
        refers_back = finding != "no_fact" and number > 1 and _REFERS_BACK.match(claim.text)
        return Verdict(
            sentence=number,
            finding=finding,
            reason=reason,
            leans_on=number - 1 if refers_back else None,
            contradicted_by=self._contradicting(claim, finding),
            answers=self._answered(claim, questions) if is_supported else [],
        )

    def _finding(self, claim: Claim, questions: Sequence[Question]) -> tuple[Finding, str]:
        is_copied = _is_copied(claim)
        asked = " ".join(question.text for question in questions)
        if not is_copied and is_courtesy(claim.text, asked):
            return "no_fact", ""
        if not claim.quoted:
            return "unsupported", "it may state a fact, and has no source"
        if _is_instructed(claim):
            keeps = self._keeps_to_the_note(claim, asked)
            return ("supported", "") if keeps else ("unsupported", "it goes beyond your note")
        if not is_copied and not self._follows(claim):
            return "unsupported", "it does not follow from its source"
        if self._judge and not self._supports_yes_or_no(claim, questions):
            return "unsupported", "its source does not bear out that yes or no"
        return "supported", ""

    def _follows(self, claim: Claim) -> bool:
        source = _premise(claim)
        logits = self._logits(source, claim.text)
        words = stems(claim.text)
        new_share = len(words - stems(source)) / len(words) if words else 1
        needed = _BASE_THRESHOLD + _NEW_WORDS_PENALTY * new_share
        if len(words) <= _FEW_WORDS:
            needed = max(needed, _SURE)
        return _log_odds(logits, _FOLLOWS) >= needed and _log_odds(logits, _CONTRADICTS) < 0

    def _keeps_to_the_note(self, claim: Claim, asked: str) -> bool:
        """Check a sentence by the note's words, since the model infers nothing from an order."""
        note = " ".join(claim.quoted)
        # What was asked for may be named, but only with the owner's yes, no or apology.
        is_settled = says_no(claim.text) if says_no(note) else says_yes(note)
        is_settled |= bool(_APOLOGY.search(note) and _APOLOGY.search(claim.text))
        known = stems(f"{note} {asked if is_settled else ''}")
        if _stems_without_figures(claim) - known - _POLITE_WORDS:
            return self._follows(claim)
        return is_settled or self._score(_CONTRADICTS, note, claim.text) < _SURE

    def _supports_yes_or_no(self, claim: Claim, questions: Sequence[Question]) -> bool:
        """Check an opening "Yes" or "No" against the question, whatever true words follow it."""
        if not (opening := _YES_OR_NO.match(claim.text)) or not questions:
            return True
        meant = dict(enumerate(questions, 1)).get(claim.question or 1, questions[0])
        label = _FOLLOWS if opening["yes"] else _CONTRADICTS
        return self._score(label, _premise(claim), meant.text) >= _SURE

    def _contradicting(self, claim: Claim, finding: Finding) -> int | None:
        conflicts = dict(enumerate(claim.conflicts if finding != "no_fact" else (), 1))
        found = next((n for n, rival in conflicts.items() if self._contradicts(rival, claim)), None)
        if found or finding == "supported":
            return found
        # Where code sees no difference, the passages as a whole must deny the sentence too.
        near = {n: rival for n, rival in conflicts.items() if _shares_subject(rival, claim)}
        if not near or self._score(_CONTRADICTS, _premise(claim), claim.text) < _DENIES:
            return None
        denying = (n for n in near if self._conflict(near[n].text, claim.text, _DENIES))
        return next(denying, None)

    def _conflict(self, one: str, other: str, bar: float) -> bool:
        return all(self._score(_CONTRADICTS, *pair) >= bar for pair in ((one, other), (other, one)))

    def _contradicts(self, rival: ConflictingSentence, claim: Claim) -> bool:
        if rival.is_plain or rival.is_same_topic_only:
            return rival.is_plain
        if rival.with_same_figure is None:
            return self._conflict(rival.text, claim.text, _SURE)
        # To the model any two figures contradict. So it is asked whether, given the same figure,
        # the two sentences would say the same.
        theirs = f"{rival.passage.title}. {rival.with_same_figure}"
        either_way = ((theirs, claim.text), (_premise(claim), rival.with_same_figure))
        return any(self._score(_FOLLOWS, *pair) >= _CERTAIN for pair in either_way)

    def _answered(self, claim: Claim, questions: Sequence[Question]) -> list[int]:
        if self._judge and not _is_instructed(claim):
            return self._judge.answered(claim, questions)
        return [claim.question] if claim.question else []

    def _score(self, label: int, source: str, sentence: str) -> float:
        return _log_odds(self._logits(source, sentence), label)

    def _logits(self, source: str, sentence: str) -> list[float]:
        return self._model.scores([(_normalise_prices(source), _normalise_prices(sentence))])[0]


def _log_odds(logits: list[float], label: int) -> float:
    others = [each for at, each in enumerate(logits) if at != label]
    return float(logits[label] - np.logaddexp.reduce(others))


def _shares_subject(rival: ConflictingSentence, claim: Claim) -> bool:
    """Tell whether a rival shares a claim's subject. The model also opposes unrelated facts."""
    shared = stems(claim.text) & stems(f"{rival.passage.title} {rival.text}")
    is_whole = claim.text.endswith((".", "!"))  # an item of a list has lost what it is about
    is_prose = rival.passage.kind is PassageKind.PUBLIC
    return is_whole and is_prose and len(shared) > 1


def _stems_without_figures(claim: Claim) -> frozenset[str]:
    """Return a claim's stems without its figures, which code has already compared."""
    return stems(re.sub(r"\w*\d\w*|\b(?:two|three|four|five|six|ten)\b", " ", claim.text))


def _is_instructed(claim: Claim) -> bool:
    return any(passage.kind is PassageKind.INSTRUCTION for passage in claim.passages)


def _is_copied(claim: Claim) -> bool:
    said = statements_of(claim.text)
    return bool(said) and set(said) <= set(claim.quoted)


def _premise(claim: Claim) -> str:
    """Return the headings and the few nearest quotes: the model does badly on a whole passage."""
    headings = dict.fromkeys(passage.title for passage in claim.passages if passage.title)
    bearing = most_relevant_sentences(claim.text, claim.quoted, _MAX_PREMISE_SENTENCES)
    return " ".join([*(f"{title.replace(' > ', ': ')}." for title in headings), *bearing])


def _normalise_prices(text: str) -> str:
    """Write "€79" as "79 EUR", which the model takes for another price. It does know "$"."""
    text = _DECIMAL_COMMA.sub(".", text)
    return _SYMBOL.sub(lambda m: f"{m['figure'] or ''} {_CODES[m['after'] or m['before']]}", text)
