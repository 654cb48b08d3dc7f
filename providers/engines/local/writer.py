"""Answers by offering a passage of the docs, word for word, when it is sure of one."""

from collections.abc import Sequence
from dataclasses import dataclass

from draftd.prompts.triage import Question, Triage
from draftd.prompts.write import Paragraph, Reply, Sentence
from draftd.providers.engines.engine import Brief, Conversation, Turn
from draftd.providers.engines.local import lines
from draftd.providers.engines.local.embedder import Embedder
from draftd.providers.engines.local.excerpt import excerpt, quoted
from draftd.providers.engines.local.relevance import SURE, Relevance
from draftd.providers.engines.local.triage import Sorter
from draftd.providers.evidence.source import Passage, PassageKind, Query, Source

_CANDIDATES = 3
_RANK_PENALTY = 0.03
"""The search also knows what a passage's page is about, so its order counts."""
_SURELY_ANSWERED = SURE + 0.05


@dataclass(frozen=True)
class _Offer:
    passage: Passage
    paragraphs: list[str]
    fit: float


class LocalWriter:
    def __init__(self, embedder: Embedder, docs: Source, business: str) -> None:
        self._docs = docs
        self._sorter = Sorter(embedder, docs)
        self._relevance = Relevance(embedder, business)

    def triage(self, conversation: Conversation) -> Triage:
        return self._sorter.triage(conversation)

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        if triage.pressing or triage.needs_owner or not triage.questions:
            return False
        # Without the subject, which only repeats what was asked.
        said = [turn.text for turn in earlier if turn.by_owner]
        return all(
            any(self._relevance.fit(question, text) >= _SURELY_ANSWERED for text in said)
            for question in triage.questions
        )

    def write(self, brief: Brief) -> Reply:
        paragraphs: list[Paragraph] = []
        open_questions: list[int] = []
        offered: list[Passage] = []
        for number, question in enumerate(brief.triage.questions, 1):
            offer = None if brief.triage.needs_owner else self._best_offer(question, brief)
            if offer is None:
                open_questions.append(number)
            elif offer.passage not in offered:
                source = brief.passages.index(offer.passage) + 1
                paragraphs.append(_fixed(lines.NEXT_LEAD_IN if offered else lines.LEAD_IN))
                paragraphs += [quoted(text, source, number) for text in offer.paragraphs]
                if offer.passage.url:
                    paragraphs.append(_fixed(lines.more_at(offer.passage.url)))
                offered.append(offer.passage)
        return Reply(
            open_questions=open_questions,
            greeting=lines.greeting(brief.conversation.name),
            paragraphs=paragraphs,
            closing=lines.CLOSING,
        )

    def _best_offer(self, question: Question, brief: Brief) -> _Offer | None:
        # The brief merges the passages of all questions, so ask again which are this one's.
        found = self._docs.search(Query(question.text, question.search_terms))[:_CANDIDATES]
        offers = []
        for rank, passage in enumerate(found):
            if passage not in brief.passages or passage.kind is not PassageKind.PUBLIC:
                continue
            paragraphs = excerpt(passage)
            text = " ".join(paragraphs)
            if paragraphs and not any(strike.sentence in text for strike in brief.strikes):
                fit = self._relevance.fit(question, f"{passage.title}. {text}")
                offers.append(_Offer(passage, paragraphs, fit - rank * _RANK_PENALTY))
        return max((o for o in offers if o.fit >= SURE), key=lambda o: o.fit, default=None)


def _fixed(line: str) -> Paragraph:
    return Paragraph(style="prose", sentences=[Sentence(quotes=[], text=line, question=None)])
