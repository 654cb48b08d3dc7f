"""Measures how well a text answers a question, as far as an embedding model can tell."""

import re
from collections.abc import Sequence

from draftd.prompts.triage import Question
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.local.questions import in_context
from draftd.providers.engines.names import lacks_a_name
from draftd.providers.text import content_words

_LINK = re.compile(r"\(?https?://\S+")


class Relevance:
    def __init__(self, embedder: Embedder, business: str) -> None:
        self._embedder = embedder
        self._business = business

    def fit(self, question: Question, answer: str) -> float:
        """Score an answer up to 1: half for sharing the mail's topic, half for its coverage."""
        answer = _LINK.sub("", answer)
        if lacks_a_name(answer, question, self._business):
            return 0.0
        return (self.nearness(question, [answer]) + self._coverage(question, answer)) / 2

    def nearness(self, question: Question, texts: Sequence[str]) -> float:
        """Return the cosine between the mail and the nearest of the texts."""
        vectors = self._embedder.embed([in_context(question), *texts])
        return float((vectors[1:] @ vectors[0]).max(initial=0))

    def _coverage(self, question: Question, answer: str) -> float:
        """Measure how close the answer comes to each word of the question, on average."""
        asked = content_words(question.text)
        words, vectors = self._embedder.embed_words(in_context(question))
        wanted = vectors[[word.lower() in asked for word in words]]
        _, offered = self._embedder.embed_words(answer)
        if not (len(wanted) and len(offered)):
            return 0.0
        return float((wanted @ offered.T).max(axis=1).mean())
