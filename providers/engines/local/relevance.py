"""Judges whether a text answers a question. The model is poor at this, so the bar is high."""

import re

from draftd.prompts.triage import Question
from draftd.providers.engines.local.embedder import Embedder
from draftd.providers.engines.local.questions import in_context
from draftd.providers.engines.local.text import content_words

SURE = 0.56
"""Of the best passages that fit at least this well, about four in five are to the point."""
VERY_SURE = 0.60

_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\b[a-z]*[A-Z]+[A-Z\d]\w*|\b[a-z]+[A-Z]\w*")
_LINK = re.compile(r"\(?https?://\S+")


class Relevance:
    def __init__(self, embedder: Embedder, business: str) -> None:
        self._embedder = embedder
        self._own_words = set(content_words(business))

    def fit(self, question: Question, answer: str) -> float:
        """Return up to 1: half for sharing the mail's topic, half for covering the question."""
        answer = _LINK.sub("", answer)
        if self._names(question) - set(content_words(answer)):
            return 0.0
        mail, answered = self._embedder.embed([in_context(question), answer])
        return (float(mail @ answered) + self._coverage(question, answer)) / 2

    def _names(self, question: Question) -> set[str]:
        """To the model, one error code or brand is much like another, so these must match."""
        return set(content_words(" ".join(_NAME.findall(question.text)))) - self._own_words

    def _coverage(self, question: Question, answer: str) -> float:
        """Measure how close the answer comes to each word of the question, on average."""
        asked = content_words(question.text)
        words, vectors = self._embedder.embed_words(in_context(question))
        wanted = vectors[[word.lower() in asked for word in words]]
        _, offered = self._embedder.embed_words(answer)
        if not (len(wanted) and len(offered)):
            return 0.0
        return float((wanted @ offered.T).max(axis=1).mean())
