"""Sorts a mail by the examples that it is nearest to, and by what code can tell."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import chain

import numpy as np

from draftd.prompts.triage import Category, Triage
from draftd.providers.engines.encoders.embedder import Embedder, Vectors
from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.engines.local import cues
from draftd.providers.engines.local.questions import (
    MAX_CHARACTERS,
    is_question,
    questions,
    statements,
    topic,
)
from draftd.providers.evidence.docs.search import gist
from draftd.providers.evidence.source import Query, Searchable
from draftd.providers.text import content_words, language

# Cosines, between a mail and an example or a passage.
_SIMILAR = 0.28
_VERY_SIMILAR = 0.42
_SAME = 0.55
_ON_TOPIC = 0.38
_CLEAR_LEAD = 0.06
_SURE_LEAD = 0.10
_WIDE_LEAD = 0.15

_SHORT_MAIL_WORDS = 30
_OPENING_SENTENCES = 4
_EMPTY_OR_TEST = re.compile(r"(?:test(?:ing)?|[\W\d])*+", re.I)
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our)\b", re.I)


@dataclass(frozen=True)
class Intent:
    """A thing that a mail can ask for, and what that means for the owner."""

    category: Category
    reason: str
    pressing: bool = False
    needs_owner: bool = False
    is_a_bug: bool = False


INTENTS = {
    "prospect": Intent("prospect", "It reads like a question from someone who may buy."),
    "sales": Intent("prospect", "They ask for a quote, a demo or paperwork.", needs_owner=True),
    "how_to": Intent("urgent", "It reads like a customer's question."),
    "favour": Intent("urgent", "They ask you to do something for them.", needs_owner=True),
    "broken": Intent("urgent", "Something does not work for them.", pressing=True, is_a_bug=True),
    "outage": Intent(
        "urgent", "It may be an outage or a loss.", pressing=True, needs_owner=True, is_a_bug=True
    ),
    "billing": Intent("urgent", "It is about a charge.", pressing=True, needs_owner=True),
    "cancellation": Intent("urgent", "It is about cancelling.", pressing=True, needs_owner=True),
    "human": Intent("urgent", "They ask for a human.", pressing=True, needs_owner=True),
    "tried": Intent(
        "urgent", "What they tried did not work.", pressing=True, needs_owner=True, is_a_bug=True
    ),
    "personal": Intent("other", "It reads like personal or business mail, not a support request."),
    "noise": Intent("noise", "It reads like an advert, a newsletter or a scam."),
}
_EMPTY = Intent("noise", "It is empty, or a test.")
_FOREIGN = Intent("other", "It is not in English, the only language of the local engine.")
_UNSURE = Intent("other", "The local engine cannot tell what it is.")


class Classifier:
    def __init__(self, embedder: Embedder, docs: Searchable) -> None:
        self._embedder = embedder
        self._docs = docs

    def triage(self, conversation: Conversation) -> Triage:
        """Classify each unanswered mail alone. The most urgent one decides the category."""
        turns = conversation.unanswered
        known = any(turn.by_owner for turn in conversation.earlier)
        complaints = [self._complaints(turn) for turn in turns]
        languages = [language(_subject_and_body(turn)) for turn in turns]
        intents = [
            self._intent(turn, found, known=known) if code == "en" else _FOREIGN
            for turn, found, code in zip(turns, complaints, languages, strict=True)
        ]
        chief = max(intents, key=_urgency)
        is_partly_read = any(len(turn.text) > MAX_CHARACTERS for turn in turns)
        return Triage(
            reason=chief.reason,
            category=chief.category,
            pressing=chief.pressing,
            reports_a_bug=any(intent.is_a_bug for intent in intents)
            or any(cues.FAULT.search(_subject_and_body(turn)) for turn in turns),
            needs_owner=any(intent.needs_owner for intent in intents) or is_partly_read,
            asks_to_stop=False,  # the writer sets it, by wording
            turns_on_attachment=any(map(_turns_on_attachment, turns)),
            language=languages[intents.index(chief)],
            questions=list(chain(*map(questions, turns, complaints))),
        )

    def _intent(self, turn: Turn, complaints: dict[str, Intent], *, known: bool) -> Intent:
        text = _subject_and_body(turn)
        # From all of the mail: a refund may be asked for in the greeting, or in a PS.
        whole = " ".join(f"{turn.subject}. {turn.text}".split())
        stated = next((name for name, cue in cues.INTENTS.items() if cue.search(whole)), None)
        is_customer = (
            known or stated or cues.CUSTOMER.search(whole) or cues.EVALUATING.search(whole)
        )
        if not stated and _EMPTY_OR_TEST.fullmatch(text):
            return _UNSURE if is_customer or turn.attachments or _is_a_code(text) else _EMPTY
        [mail] = self._embedder.embed([text])
        similarity = self._similarities(mail)
        noise, personal = similarity.pop("noise"), similarity.pop("personal")
        on_topic = self._nearness_to_docs(text, mail)
        support = max(*similarity.values(), on_topic if on_topic >= _ON_TOPIC else 0)
        is_mailing = cues.MAILING.search(whole) is not None
        lead = noise - max(support, personal)
        if noise >= _SIMILAR and lead >= (0 if is_mailing else _SURE_LEAD):
            return _UNSURE if is_customer else INTENTS["noise"]
        if personal >= max(support, _SIMILAR):
            return INTENTS["personal"]
        # A signature can say "click here" too.
        if is_mailing and not (_asks_for_themselves(turn) and support >= noise + _SURE_LEAD):
            return _UNSURE
        if stated and INTENTS[stated].needs_owner:
            # Adverts say "money back" and "cancel any time".
            return INTENTS[stated] if support > noise else _UNSURE
        is_evaluating = cues.EVALUATING.search(text) is not None
        if support < max(noise, _SIMILAR) and not (is_evaluating and _asks_for_themselves(turn)):
            return _UNSURE
        intent = INTENTS[_kind_of_request(similarity, stated, text)]
        return max([intent, *complaints.values()], key=lambda it: (it.needs_owner, it.pressing))

    def _complaints(self, turn: Turn) -> dict[str, Intent]:
        """Return the complaints, judged one by one: beside a question they hardly show."""
        said = [s for s in statements(turn) if not is_question(s) and len(content_words(s)) > 1]
        found = {s: INTENTS["broken"] for s in said if cues.INTENTS["broken"].search(s)}
        for sentence, vector in zip(said, self._embedder.embed(said), strict=True):
            similarity = self._similarities(vector)
            nearest = max(similarity, key=similarity.__getitem__)
            is_plain = similarity[nearest] >= max(_SAME, _baseline(similarity) + _WIDE_LEAD)
            if is_plain and INTENTS[nearest].pressing:
                found[sentence] = INTENTS[nearest]
        return found

    def _similarities(self, vector: Vectors) -> dict[str, float]:
        return {name: float((rows @ vector).max()) for name, rows in self._examples.items()}

    def _nearness_to_docs(self, text: str, mail: Vectors) -> float:
        best = self._docs.search(Query(text))[:1]
        return float((self._embedder.embed([gist(p) for p in best]) @ mail).max(initial=0))

    @cached_property
    def _examples(self) -> dict[str, Vectors]:
        examples = tomllib.loads((files(__package__) / "examples.toml").read_text("utf-8"))
        # All in one call, which is twice as fast.
        names = np.array([name for name, texts in examples.items() for _ in texts])
        vectors = self._embedder.embed([text for texts in examples.values() for text in texts])
        return {name: vectors[names == name] for name in examples}


def _kind_of_request(similarity: dict[str, float], stated: str | None, text: str) -> str:
    """Return the name of a request's intent, from its cue words and its nearest example."""
    if not cues.FAVOUR.search(text):  # asking about the trial is not asking to extend it
        similarity = {**similarity, "favour": 0}
    nearest = max(similarity, key=similarity.__getitem__)
    if cues.EVALUATING.search(text):
        return "sales" if nearest == "sales" else "prospect"
    # A weak similarity is one of topic: a question about payments is not yet a complaint.
    if similarity[nearest] >= max(_VERY_SIMILAR, _baseline(similarity) + _CLEAR_LEAD):
        return nearest
    if stated:
        return stated
    is_customer = cues.CUSTOMER.search(text) or similarity["how_to"] > similarity["prospect"]
    return "how_to" if is_customer else "prospect"


def _baseline(similarity: dict[str, float]) -> float:
    return max(similarity["prospect"], similarity["how_to"])


def _asks_for_themselves(turn: Turn) -> bool:
    """Tell whether a mail asks in the first person. Adverts ask too, but about "you"."""
    said = statements(turn)[:_OPENING_SENTENCES]
    return any(map(is_question, said)) and any(map(_FIRST_PERSON.search, said))


def _is_a_code(text: str) -> bool:
    """Tell whether a text may be a bare error code: "502" is all that some people write."""
    return "test" not in text.lower() and any(map(str.isdigit, text))


def _subject_and_body(turn: Turn) -> str:
    return " ".join([topic(turn), *statements(turn)])


def _turns_on_attachment(turn: Turn) -> bool:
    said = " ".join(statements(turn))
    is_pointer = cues.ATTACHMENT.search(said) and len(said.split()) < _SHORT_MAIL_WORDS
    return bool(turn.attachments and (is_pointer or not content_words(said)))


def _urgency(intent: Intent) -> tuple[bool, int]:
    return intent.pressing, ("noise", "other", "prospect", "urgent").index(intent.category)
