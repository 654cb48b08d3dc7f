"""Tells which questions a true sentence answers, and strikes one that is beside the point."""

from collections.abc import Sequence

from draftd.evidence import Passage, PassageKind
from draftd.prompts.check import Verdict
from draftd.prompts.triage import Question
from draftd.providers.engines.encoders.cross import Answering
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.engines.names import lacks_a_name
from draftd.providers.text import stems, topic_stems

# To the answering model any number of days answers "How long?", and the embedder knows only the
# topic. So a sentence needs the one's logit and the other's cosine together.
_COSINE_WEIGHT = 10
_MIN_ANSWER_SCORE = 10
_ASIDE = {"finding": "unsupported", "reason": "it is true, but answers no question that was asked"}


class RelevanceJudge:
    def __init__(self, model: Answering, embedder: Embedder, business: str) -> None:
        self._model = model
        self._embedder = embedder
        self._business = business

    def answered(self, claim: Claim, questions: Sequence[Question]) -> list[int]:
        # The quote is judged too, since a writer can echo the question around any fact.
        heading = claim.passages[0].heading
        texts = dict.fromkeys(f"{heading}. {each}" for each in (claim.text, " ".join(claim.quoted)))
        source = " ".join(f"{passage.title} {passage.text}" for passage in claim.passages)
        return [
            number
            for number, question in enumerate(questions, 1)
            if not lacks_a_name(source, question, self._business)
            and all(self._answers(question.text, text) for text in texts)
        ]

    def _answers(self, question: str, text: str) -> bool:
        # The model learned on "who" and "when", and scores the plainest "Can I…?" low.
        asked = stems(question)
        if len(asked) > 1 and asked <= stems(text):
            return True
        [[logit]] = self._model.scores([(question, text)])
        one, other = self._embedder.embed([question, text])
        return logit + _COSINE_WEIGHT * float(one @ other) >= _MIN_ANSWER_SCORE


def strike_asides(verdicts: Sequence[Verdict], review: Review) -> list[Verdict]:
    """Strike each fact from a passage that answers nothing, which a small writer often copies.

    Beside an answer, more from the same passage may stand: it is often the small print.
    """
    if review.mail is None:  # it is no reply, so it has no point to miss
        return list(verdicts)
    pairs = list(zip(review.claims, verdicts, strict=True))
    to_the_point = _passages_on_topic(review).union(*(c.passages for c, v in pairs if v.answers))
    return [
        verdict.model_copy(update=_ASIDE) if _is_an_aside(claim, verdict, to_the_point) else verdict
        for claim, verdict in pairs
    ]


def _is_an_aside(claim: Claim, verdict: Verdict, to_the_point: set[Passage]) -> bool:
    proofs = {p for p in claim.passages if p.kind in (PassageKind.PUBLIC, PassageKind.CODE)}
    is_stated = verdict.finding == "supported" or (claim.links and not verdict.objects)
    return bool(is_stated and proofs) and proofs.isdisjoint(to_the_point)


def _passages_on_topic(review: Review) -> set[Passage]:
    """Return the passages that share a word with the review's other topics."""
    topics = topic_stems(review.topics)
    return {each for each in review.read if topics & topic_stems(f"{each.title} {each.text}")}
