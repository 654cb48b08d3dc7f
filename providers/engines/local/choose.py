"""Chooses which passages to offer, for a question or a follow-up, with an embedding model."""

import re
from collections.abc import Sequence
from itertools import chain, islice
from operator import attrgetter

from draftd.evidence import Passage, PassageKind
from draftd.prompts.triage import Question
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.engines.local.excerpt import excerpt
from draftd.providers.engines.local.questions import in_context
from draftd.providers.engines.names import lacks_a_name
from draftd.providers.evidence.docs.search import gist
from draftd.providers.text import content_words, sentences, topic_stems

_LINK = re.compile(r"\(?https?://\S+")

_MIN_CONFIDENCE = 0.585
"""The confidence from which about four offers in five are to the point."""
_MAX_ANSWER_CHARACTERS = 1_800

_MAX_LEAD = 0.15
"""The cap on a page's lead. In small docs some page always leads by far, even a wrong one."""
_INTRODUCTION_BONUS = 0.05
"""The bonus for a page's opening, which says what is possible. A section may be a special case."""
_PRESSING_PENALTY = 0.05
"""The penalty for a pressing mail: a fault report resembles the page on how the feature works."""
_MIN_SECOND_FIT = 0.53
_FOR_SOME_PLANS = re.compile(
    r"\b(?:only|requires?|needs?)\b[^.\n]{0,40}\b(?:plan|tier)s?\b"
    r"|\b(?:plan|tier)s?\b[^.\n]{0,40}\bonly\b|\(\w+ plan\)"
)

_MAX_FOLLOW_UP_WORDS = 85
_MIN_FOLLOW_UP_FIT = 0.3
"""The least fit for a follow-up. Below it, a passage only happens to share a word with a note."""


class Relevance:
    """A measure of how well a text answers a question."""

    def __init__(self, embedder: Embedder, business: str) -> None:
        self._embedder = embedder
        self._business = business

    def fit(self, question: Question, answer: str) -> float:
        """Score an answer up to 1: half for sharing the mail's topic, half for its coverage."""
        answer = _LINK.sub("", answer)
        if lacks_a_name(answer, question, self._business):
            return 0.0
        return (self.word_overlap(question, [answer]) + self._coverage(question, answer)) / 2

    def word_overlap(self, question: Question, texts: Sequence[str]) -> float:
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


def choose_answer(
    question: Question, found: Sequence[Passage], relevance: Relevance, *, pressing: bool
) -> list[Passage]:
    """Return up to two of a question's search results in reading order, or none when unsure."""
    # The model finds the right page far more often than the right section of it, and a runner-up
    # from another page is usually wrong. So only the first result's page is considered.
    on_page = [passage for passage in found if passage.page == found[0].page]
    usable = [passage for passage in on_page if excerpt(passage)]
    if not usable:
        return []
    best, *others = usable
    own = relevance.word_overlap(question, [gist(passage) for passage in on_page])
    rival = relevance.word_overlap(question, [gist(p) for p in found if p not in on_page])
    confidence = (
        relevance.fit(question, _offered_text(best))
        + min(own - rival, _MAX_LEAD) / 2
        + _INTRODUCTION_BONUS * _is_introduction(best)
        - _PRESSING_PENALTY * pressing
    )
    if confidence < _MIN_CONFIDENCE:
        return []
    first = excerpt(best)
    short = [o for o in others if len(" ".join(first + excerpt(o))) <= _MAX_ANSWER_CHARACTERS]
    # A page's opening makes the offer, and a section below it often holds the small print.
    small_print = [o for o in short if _is_introduction(best) and _has_plan_limits([o])]
    fitting = (o for o in short if relevance.fit(question, _offered_text(o)) >= _MIN_SECOND_FIT)
    chosen = sorted([best, *islice(chain(small_print, fitting), 1)], key=attrgetter("position"))
    omits_limits = _has_plan_limits(on_page) and not _has_plan_limits(chosen)
    hides_small_print = _is_introduction(best) and omits_limits
    is_limited = any(_limits(other, best) for other in on_page if other not in chosen)
    return [] if hides_small_print or is_limited else chosen


def _has_plan_limits(passages: Sequence[Passage]) -> bool:
    return any(_FOR_SOME_PLANS.search(passage.text) for passage in passages)


def _limits(other: Passage, offered: Passage) -> bool:
    """Tell whether another passage, in the same section or above, ties the offer to a plan."""
    covers = f"{offered.title} > ".startswith(f"{other.title} > ")
    return covers and _has_plan_limits([other])


def _offered_text(passage: Passage) -> str:
    return " ".join([f"{passage.title}.", *excerpt(passage)])


def _is_introduction(passage: Passage) -> bool:
    return " > " not in passage.title


def choose_follow_up(brief: Brief, relevance: Relevance) -> Passage | None:
    """Return the passage nearest to the notes, preferring one that no earlier reply offered."""
    assert brief.follow_up
    topics = [each for topic in brief.follow_up.topics for each in sentences(topic)]
    usable = [
        passage
        for passage in brief.passages
        if passage.kind is PassageKind.PUBLIC
        and (text := " ".join(short_excerpt(passage)))
        and any(_is_about(topic, f"{passage.title}. {text}", relevance) for topic in topics)
        and not any(strike.text and strike.text in text for strike in brief.strikes)
        and not any(_contains(mail, text) for mail in brief.follow_up.earlier)
    ]
    near = usable[:2]  # the brief has the nearest first
    return min(near, key=lambda p: was_offered(excerpt(p)[0], brief.conversation), default=None)


def short_excerpt(passage: Passage) -> list[str]:
    """Return an excerpt for a follow-up: short, and with no link or question."""

    def fits(paragraphs: list[str]) -> bool:
        text = " ".join([passage.title, *paragraphs])
        return (
            len(text.split()) <= _MAX_FOLLOW_UP_WORDS
            and "://" not in text
            and "?" not in " ".join(paragraphs)
        )

    return excerpt(passage, fits)


def _is_about(topic: str, text: str, relevance: Relevance) -> bool:
    if topic_stems(topic).isdisjoint(topic_stems(text)):
        return False
    return relevance.fit(Question(text=topic, search_terms=[]), text) >= _MIN_FOLLOW_UP_FIT


def was_offered(text: str, conversation: Conversation) -> bool:
    """Tell whether the owner has already sent a text, which would not help a second time."""
    return any(_contains(turn.text, text) for turn in conversation.earlier if turn.by_owner)


def _contains(mail: str, text: str) -> bool:
    words = {word for word in content_words(text) if word.isalpha()}  # a list may be renumbered
    return words.issubset(content_words(mail))
