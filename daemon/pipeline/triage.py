"""Sorts a mail by the model's answer and the owner's corrections.

Code applies the corrections, so that no model sees another customer's mail.
"""

import math
import re
import zlib
from collections.abc import Sequence

from draftd.prompts.triage import Question, Triage
from draftd.providers.engines.engine import Conversation, Writer
from draftd.providers.text import content_words, language
from draftd.state.corrections import Correction, Corrections
from draftd.state.handled import Message

MAX_QUESTIONS = 8
_ALIKE = 0.5
_ALL_BUT_THE_SAME = 0.8
_TELLING_WORDS = 6  # fewer are shared by any two people who ask the price
_CHARACTERS = 4_000
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ie[sd]|e[sd]?|ly|y|(?<!s)s)$")
_LETTERS = 6


def sort(conversation: Conversation, writer: Writer) -> Triage:
    triage = writer.triage(conversation)
    is_noise = triage.category == "noise"
    return triage.model_copy(
        update={
            "questions": triage.questions[:MAX_QUESTIONS],
            "needs_owner": triage.needs_owner or len(triage.questions) > MAX_QUESTIONS,
            "pressing": triage.pressing and not is_noise,
        }
    )


def without_sorting(text: str, topics: Sequence[str] = ()) -> Triage:
    """Return a triage for outreach or a release, in which topics stand in for questions."""
    flags = ("pressing", "reports_a_bug", "needs_owner", "asks_to_stop", "turns_on_attachment")
    questions = [Question(text=topic, search_terms=[]) for topic in topics]
    given = {"reason": "", "category": "other", "language": language(text), "questions": questions}
    return Triage.model_validate(given | dict.fromkeys(flags, False))


def checksums_of(message: Message) -> frozenset[int]:
    """Return a checksum of the first letters of each word, without its ending.

    This is a stored format, and the text that it was made from expires. So it must not change,
    and does not use the stemmer, whose stems differ between its releases.
    """
    words = content_words(f"{message.subject} {message.text[:_CHARACTERS]}")
    cut = (word if word.isdigit() else _ENDING.sub("", word)[:_LETTERS] for word in words)
    return frozenset(zlib.crc32(word.encode()) for word in cut)


def as_corrected(
    triage: Triage, message: Message, corrections: Corrections, *, is_new: bool
) -> Triage | None:
    """Return the triage with the owner's class, if it repeats a mistake that they corrected."""
    words = checksums_of(message)
    repeated = (
        each
        for each in (corrections.latest() if is_new else ())
        if each.was == triage.category and _is_like(each, message, words, pressing=triage.pressing)
    )
    found = corrections.get(message.key) or next(repeated, None)
    if found is None or found.category == triage.category:
        return None
    which = "it" if found.key == message.key else "a mail like it"
    return triage.model_copy(
        update={
            "category": found.category,
            "reason": f"You labelled {which} {found.category.title()}.",
            "pressing": triage.pressing and found.category != "noise",
        }
    )


def class_of_sender(message: Message, corrections: Corrections) -> str | None:
    """Return the class that the owner gave a sender's bulk mail in place of Noise, if any."""
    theirs = (
        each for each in corrections.latest() if message.person and each.person == message.person
    )
    found = next(theirs, None)
    return found.category if found and found.was == "noise" != found.category else None


def _is_like(other: Correction, message: Message, words: frozenset[int], *, pressing: bool) -> bool:
    shared = len(words & other.words)
    likeness = shared / math.sqrt(len(words) * len(other.words)) if shared >= _TELLING_WORDS else 0
    if pressing and other.category == "noise":  # a mistake here would hide an outage
        return likeness >= _ALL_BUT_THE_SAME
    return likeness >= _ALIKE or (message.person is not None and other.person == message.person)
