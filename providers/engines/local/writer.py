"""Answers by offering a passage of the docs, word for word, when it is sure of one."""

from collections.abc import Sequence
from itertools import islice

from draftd.prompts.triage import Question, Triage
from draftd.prompts.write import Paragraph, Reply, Sentence
from draftd.providers.engines.engine import Brief, Conversation, Turn
from draftd.providers.engines.local import lines
from draftd.providers.engines.local.embedder import Embedder
from draftd.providers.engines.local.excerpt import excerpt, quoted
from draftd.providers.engines.local.relevance import SURE, VERY_SURE, Relevance
from draftd.providers.engines.local.text import content_words
from draftd.providers.engines.local.triage import Sorter
from draftd.providers.evidence.source import Passage, PassageKind, Query, Source

_CANDIDATES = 3
_MAX_ANSWER_CHARACTERS = 1_800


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
            any(self._relevance.fit(question, text) >= VERY_SURE for text in said)
            for question in triage.questions
        )

    def write(self, brief: Brief) -> Reply:
        paragraphs: list[Paragraph] = []
        open_questions: list[int] = []
        offered: list[Passage] = []
        for number, question in enumerate(brief.triage.questions, 1):
            answers = [] if brief.triage.needs_owner else self._answers(question, brief)
            if not answers:
                open_questions.append(number)
            new = [passage for passage in answers if passage not in offered]
            for passage in new:
                source = brief.passages.index(passage) + 1
                paragraphs.append(_fixed(lines.NEXT_LEAD_IN if offered else lines.LEAD_IN))
                paragraphs += [quoted(text, source, number) for text in excerpt(passage)]
                offered.append(passage)
            if new and new[0].url:
                paragraphs.append(_fixed(lines.more_at(new[0].url)))
        return Reply(
            open_questions=open_questions,
            greeting=lines.greeting(brief.conversation.name),
            paragraphs=paragraphs,
            closing=lines.CLOSING,
        )

    def _answers(self, question: Question, brief: Brief) -> list[Passage]:
        """Return the question's best passage if it will do, perhaps with another of its page.

        The model finds the right page far more often than the right section of it, and a
        runner-up from another page is usually wrong.
        """
        # The brief merges the passages of all questions, so ask again which are this one's.
        found = self._docs.search(Query(question.text, question.search_terms))[:_CANDIDATES]
        # A page on how a feature works resembles a report that it does not.
        bar = VERY_SURE if brief.triage.pressing else SURE
        if not found or self._fit(found[0], question, brief) < bar:
            return []
        best, *others = found
        seconds = (
            other
            for other in others
            if _page(other) == _page(best)
            and len(" ".join(excerpt(best) + excerpt(other))) <= _MAX_ANSWER_CHARACTERS
            and self._fit(other, question, brief) >= SURE
        )
        # A page's introduction comes before its sections.
        return sorted([best, *islice(seconds, 1)], key=lambda passage: "#" in passage.where)

    def _fit(self, passage: Passage, question: Question, brief: Brief) -> float:
        if passage not in brief.passages or passage.kind is not PassageKind.PUBLIC:
            return 0.0
        text = " ".join(excerpt(passage))
        if not text or _is_struck(text, brief) or _was_offered(text, brief.conversation):
            return 0.0
        return self._relevance.fit(question, f"{passage.title}. {text}")


def _page(passage: Passage) -> str:
    return passage.where.partition("#")[0]


def _is_struck(text: str, brief: Brief) -> bool:
    """With one step struck the others would mislead, so the whole passage goes."""
    return any(strike.sentence in text for strike in brief.strikes)


def _was_offered(text: str, conversation: Conversation) -> bool:
    """Someone who writes back after reading a passage is not helped by reading it again."""
    words = set(content_words(text))
    sent = (turn.text for turn in conversation.earlier if turn.by_owner)
    return any(words.issubset(content_words(mail)) for mail in sent)


def _fixed(line: str) -> Paragraph:
    return Paragraph(style="prose", sentences=[Sentence(quotes=[], text=line, question=None)])
