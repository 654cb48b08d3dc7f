"""Picks the passage for a follow-up: the nearest to the notes. No note is copied."""

from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.engines.local.excerpt import excerpt
from draftd.providers.engines.local.relevance import Relevance
from draftd.providers.evidence.source import Passage, PassageKind
from draftd.providers.text import content_words, sentences, topic_stems

_MAX_WORDS = 85
_FITS = 0.3
"""The least fit for a follow-up. Below it, a passage only happens to share a word with a note."""


def nearest(brief: Brief, relevance: Relevance) -> Passage | None:
    """Return the passage nearest to the notes, preferring one that no earlier reply offered."""
    assert brief.follow_up
    topics = [each for topic in brief.follow_up.topics for each in sentences(topic)]
    usable = [
        passage
        for passage in brief.passages
        if passage.kind is PassageKind.PUBLIC
        and (text := " ".join(short_excerpt(passage)))
        and any(_is_about(topic, f"{passage.title}. {text}", relevance) for topic in topics)
        and not any(strike.sentence and strike.sentence in text for strike in brief.strikes)
        and not any(_contains(mail, text) for mail in brief.follow_up.earlier)
    ]
    near = usable[:2]  # the brief has the nearest first
    return min(near, key=lambda p: was_offered(excerpt(p)[0], brief.conversation), default=None)


def short_excerpt(passage: Passage) -> list[str]:
    """Return an excerpt for a follow-up: short, and with no link or question."""

    def fits(paragraphs: list[str]) -> bool:
        text = " ".join([passage.title, *paragraphs])
        return (
            len(text.split()) <= _MAX_WORDS
            and "://" not in text
            and "?" not in " ".join(paragraphs)
        )

    return excerpt(passage, fits)


def _is_about(topic: str, text: str, relevance: Relevance) -> bool:
    if topic_stems(topic).isdisjoint(topic_stems(text)):
        return False
    return relevance.fit(Question(text=topic, search_terms=[]), text) >= _FITS


def was_offered(text: str, conversation: Conversation) -> bool:
    """Tell whether the owner has already sent a text, which would not help a second time."""
    return any(_contains(turn.text, text) for turn in conversation.earlier if turn.by_owner)


def _contains(mail: str, text: str) -> bool:
    words = {word for word in content_words(text) if word.isalpha()}  # a list may be renumbered
    return words.issubset(content_words(mail))
