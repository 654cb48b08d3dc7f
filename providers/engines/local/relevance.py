"""Measures how well a text answers a question, as far as an embedding model can tell."""

import calendar
import re
from collections.abc import Sequence

from draftd.prompts.triage import Question
from draftd.providers.engines.local.embedder import Embedder
from draftd.providers.engines.local.questions import in_context
from draftd.providers.engines.local.text import content_words, sentences

_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\b[a-z]*[A-Z]+[A-Z\d]\w*|\b[a-z]+[A-Z]\w*")
_ERROR_CODE = re.compile(r"\b(?:error|code) #?([a-z_-]*\d[\w-]*)", re.I)
_CALENDAR = " ".join([*calendar.day_name, *calendar.month_name])
_LINK = re.compile(r"\(?https?://\S+")


class Relevance:
    def __init__(self, embedder: Embedder, business: str) -> None:
        self._embedder = embedder
        self._own_words = _singulars(f"{business} {_CALENDAR}")

    def fit(self, question: Question, answer: str) -> float:
        """Return up to 1: half for sharing the mail's topic, half for covering the question."""
        answer = _LINK.sub("", answer)
        if self._names(question) - _singulars(answer):
            return 0.0
        return (self.nearness(question, [answer]) + self._coverage(question, answer)) / 2

    def nearness(self, question: Question, texts: Sequence[str]) -> float:
        """Return the cosine between the mail and the nearest of the texts."""
        vectors = self._embedder.embed([in_context(question), *texts])
        return float((vectors[1:] @ vectors[0]).max(initial=0))

    def _names(self, question: Question) -> set[str]:
        """To the model, one error code or brand is much like another, so these must match."""
        asked = " ".join(sentence for sentence in sentences(question.text) if "?" in sentence)
        names = _NAME.findall(asked) + _ERROR_CODE.findall(in_context(question))
        return _singulars(" ".join(names)) - self._own_words

    def _coverage(self, question: Question, answer: str) -> float:
        """Measure how close the answer comes to each word of the question, on average."""
        asked = content_words(question.text)
        words, vectors = self._embedder.embed_words(in_context(question))
        wanted = vectors[[word.lower() in asked for word in words]]
        _, offered = self._embedder.embed_words(answer)
        if not (len(wanted) and len(offered)):
            return 0.0
        return float((wanted @ offered.T).max(axis=1).mean())


def _singulars(text: str) -> set[str]:
    return {word.removesuffix("s") for word in content_words(text)}
