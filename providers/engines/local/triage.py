"""Sorts a mail by the examples that it is nearest to, and by what code can tell."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np

from draftd.prompts.triage import Category, Triage
from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.engines.local import cues
from draftd.providers.engines.local.embedder import Embedder, Vectors
from draftd.providers.engines.local.questions import questions, statements, topic
from draftd.providers.engines.local.text import content_words, language
from draftd.providers.evidence.docs.search import gist
from draftd.providers.evidence.source import Query, Source

# Cosines, between a mail and an example or a passage.
_ALIKE = 0.28
_MUCH_ALIKE = 0.42
_ON_TOPIC = 0.38
_CLEAR_LEAD = 0.06
_SURE_LEAD = 0.10

_SHORT_MAIL_WORDS = 30


@dataclass(frozen=True)
class _Intent:
    category: Category
    reason: str
    pressing: bool = False
    needs_owner: bool = False


_INTENTS = {
    "prospect": _Intent("prospect", "It reads like a question from someone who may buy."),
    "sales": _Intent("prospect", "They ask for a quote, a demo or paperwork.", needs_owner=True),
    "how_to": _Intent("urgent", "It reads like a customer's question."),
    "favour": _Intent("urgent", "They ask you to do something for them.", needs_owner=True),
    "broken": _Intent("urgent", "Something does not work for them.", pressing=True),
    "outage": _Intent("urgent", "It may be an outage or a loss.", pressing=True, needs_owner=True),
    "billing": _Intent("urgent", "It is about a charge.", pressing=True, needs_owner=True),
    "cancellation": _Intent("urgent", "It is about cancelling.", pressing=True, needs_owner=True),
    "human": _Intent("urgent", "They ask for a human.", pressing=True, needs_owner=True),
    "personal": _Intent("other", "It reads like personal or business mail, not a support request."),
    "noise": _Intent("noise", "It reads like an advert, a newsletter or a scam."),
}
_EMPTY = _Intent("noise", "It is empty, or a test.")
_FOREIGN = _Intent("other", "It is not in English, the only language of the local engine.")
_UNSURE = _Intent("other", "The local engine cannot tell what it is.")


class Sorter:
    def __init__(self, embedder: Embedder, docs: Source) -> None:
        self._embedder = embedder
        self._docs = docs

    def triage(self, conversation: Conversation) -> Triage:
        """Judge each unanswered mail alone. The weightiest one decides the category."""
        turns = conversation.unanswered
        known = any(turn.by_owner for turn in conversation.earlier)
        languages = [language(_words(turn)) for turn in turns]
        intents = [
            self._intent(turn, known=known) if code == "en" else _FOREIGN
            for turn, code in zip(turns, languages, strict=True)
        ]
        chief = max(intents, key=_weight)
        return Triage(
            reason=chief.reason,
            category=chief.category,
            pressing=chief.pressing,
            needs_owner=any(intent.needs_owner for intent in intents),
            turns_on_attachment=any(map(_turns_on_attachment, turns)),
            language=languages[intents.index(chief)],
            questions=[question for turn in turns for question in questions(turn)],
        )

    def _intent(self, turn: Turn, *, known: bool) -> _Intent:
        text = _words(turn)
        if re.fullmatch(r"(?:test(?:ing)?|[\W\d])*+", text, re.I):
            return _UNSURE if known or turn.attachments else _EMPTY
        [mail] = self._embedder.embed([text])
        likeness = {name: float((rows @ mail).max()) for name, rows in self._examples.items()}
        noise, personal = likeness.pop("noise"), likeness.pop("personal")
        on_topic = self._nearness_to_docs(text, mail)
        support = max(*likeness.values(), on_topic if on_topic >= _ON_TOPIC else 0)
        is_mailing = cues.MAILING.search(turn.text) is not None
        lead = noise - max(support, personal)
        if noise >= _ALIKE and lead >= (0 if is_mailing else _SURE_LEAD) and not known:
            return _INTENTS["noise"]
        if personal >= max(support, _ALIKE):
            return _INTENTS["personal"]
        if is_mailing or support < max(noise, _ALIKE):
            return _UNSURE
        return _INTENTS[_kind_of_request(likeness, text)]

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


def _kind_of_request(likeness: dict[str, float], text: str) -> str:
    """Go by what the mail says outright, and otherwise by the nearest example."""
    stated = next((name for name, cue in cues.INTENTS.items() if cue.search(text)), None)
    nearest = max(likeness, key=likeness.__getitem__)
    if stated and _INTENTS[stated].needs_owner:
        return stated
    if cues.EVALUATING.search(text):
        return "sales" if nearest == "sales" else "prospect"
    # A weak likeness is one of topic: a question about payments is not yet a complaint.
    calm = max(likeness["prospect"], likeness["how_to"])
    if likeness[nearest] >= max(_MUCH_ALIKE, calm + _CLEAR_LEAD):
        return nearest
    if stated:
        return stated
    is_customer = cues.CUSTOMER.search(text) or likeness["how_to"] > likeness["prospect"]
    return "how_to" if is_customer else "prospect"


def _words(turn: Turn) -> str:
    return " ".join([topic(turn), *statements(turn)])


def _turns_on_attachment(turn: Turn) -> bool:
    said = " ".join(statements(turn))
    is_pointer = cues.ATTACHMENT.search(said) and len(said.split()) < _SHORT_MAIL_WORDS
    return bool(turn.attachments and (is_pointer or not content_words(said)))


def _weight(intent: _Intent) -> tuple[bool, int]:
    return intent.pressing, ("noise", "other", "prospect", "urgent").index(intent.category)
