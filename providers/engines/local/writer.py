"""Answers by offering a passage of the docs, word for word, when it is sure of one."""

from collections.abc import Iterator, Sequence

from draftd.evidence import Passage, PassageKind
from draftd.prompts.lead import LeadReview
from draftd.prompts.note import AS_AN_INSTRUCTION, NoteMeaning
from draftd.prompts.promise import PromiseReading
from draftd.prompts.triage import Question, Triage
from draftd.prompts.write import Paragraph, Quote, Sentence, WriterAnswer
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.engine import (
    Brief,
    Contradiction,
    Conversation,
    LeadFile,
    NoteFile,
    SentReplyFile,
    Turn,
)
from draftd.providers.engines.local import lines
from draftd.providers.engines.local.choose import (
    Relevance,
    choose_answer,
    choose_follow_up,
    short_excerpt,
    was_offered,
)
from draftd.providers.engines.local.excerpt import excerpt, quoted_paragraph
from draftd.providers.engines.local.questions import is_aside
from draftd.providers.engines.local.triage import Classifier
from draftd.providers.engines.wording.leads import review_by_wording
from draftd.providers.engines.wording.mail import with_flags_by_wording
from draftd.providers.engines.wording.promises import promise_by_wording
from draftd.providers.evidence.source import Searchable

_SURELY_ANSWERED = 0.6
_MAX_QUESTIONS = 3
"""The most questions that are answered. More passages would no longer read as a reply."""


class LocalWriter:
    def __init__(self, embedder: Embedder, docs: Searchable, business: str) -> None:
        self._docs = docs
        self._classifier = Classifier(embedder, docs)
        self._relevance = Relevance(embedder, business)

    def triage(self, conversation: Conversation) -> Triage:
        return with_flags_by_wording(self._classifier.triage(conversation), conversation)

    def review_lead(self, lead: LeadFile) -> LeadReview:
        return review_by_wording(lead)

    def read_promise(self, sent: SentReplyFile) -> PromiseReading:
        return promise_by_wording(sent)

    def read_note(self, note: NoteFile) -> NoteMeaning:
        return AS_AN_INSTRUCTION

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        if triage.pressing or triage.needs_owner or not triage.questions:
            return False
        # Without the subject, which only repeats what was asked.
        said = [turn.text for turn in earlier if turn.by_owner]
        return all(
            any(self._relevance.fit(question, text) >= _SURELY_ANSWERED for text in said)
            for question in triage.questions
        )

    def write(self, brief: Brief) -> WriterAnswer:
        if brief.follow_up:
            passage = choose_follow_up(brief, self._relevance)
            return _follow_up(brief, passage, len(brief.follow_up.earlier))
        corrected = (each.passage for each in brief.corrections if _may_correct(each, brief))
        answers_by_question: dict[int | None, list[Passage]] = {}
        for number, question in enumerate(brief.triage.questions, 1):
            is_left = brief.triage.needs_owner or number > _MAX_QUESTIONS
            answers_by_question[number] = [] if is_left else self._answers(question, brief)
        answers_by_question[None] = list(dict.fromkeys(corrected))
        return WriterAnswer(
            look_ups=[],
            open_questions=[n for n, found in answers_by_question.items() if n and not found],
            greeting=lines.greeting(brief.conversation.name),
            paragraphs=[
                *(_admission(brief) if answers_by_question[None] else ()),
                *_offers(answers_by_question, brief),
            ],
            closing=lines.CLOSING,
        )

    def _answers(self, question: Question, brief: Brief) -> list[Passage]:
        # "Please change it" wants an action, and a wish taken alone finds the wrong page.
        if any(is_aside(question, turn) for turn in brief.conversation.unanswered):
            return []
        # The brief merges the passages of all questions, so ask again which are this one's.
        found = self._docs.search(brief.conversation.query(question))
        chosen = choose_answer(question, found, self._relevance, pressing=brief.triage.pressing)
        # With one step struck the others would mislead, so it is all or nothing.
        return chosen if all(_may_offer(passage, brief) for passage in chosen) else []


def _follow_up(brief: Brief, passage: Passage | None, earlier: int) -> WriterAnswer:
    paragraphs = []
    if passage:
        source, questions = brief.passages.index(passage) + 1, lines.FOLLOW_UP_QUESTIONS
        paragraphs = [
            _lead_in(passage, source, first=True, thanks=False),
            *(quoted_paragraph(text, source, None) for text in short_excerpt(passage)),
            _own_line(questions[earlier % len(questions)]),
        ]
    greeting = lines.greeting(brief.conversation.name)
    return WriterAnswer(
        look_ups=[],
        greeting=greeting,
        paragraphs=paragraphs,
        closing=lines.FOLLOW_UP_CLOSING,
        open_questions=[],
    )


def _offers(by_question: dict[int | None, list[Passage]], brief: Brief) -> Iterator[Paragraph]:
    offered: list[Passage] = []
    # What puts the chatbot right has to follow the admission that it was wrong.
    others_last = sorted(
        by_question.items(), key=lambda each: {*each[1]}.isdisjoint(by_question[None])
    )
    for number, passages in others_last:
        new = [passage for passage in passages if passage not in offered]
        for passage in new:
            source = brief.passages.index(passage) + 1
            if not offered or offered[-1].title != passage.title:
                yield _lead_in(passage, source, first=not offered, thanks=not by_question[None])
            yield from (quoted_paragraph(text, source, number) for text in excerpt(passage))
            offered.append(passage)
        if new and new[0].url:
            yield _own_line(lines.more_at(new[0].url))


def _admission(brief: Brief) -> Iterator[Paragraph]:
    for source, passage in enumerate(brief.passages, 1):
        if passage.kind is PassageKind.CHAT:
            yield quoted_paragraph(passage.text, source, None)


def _may_correct(correction: Contradiction, brief: Brief) -> bool:
    is_offered = correction.text in " ".join(excerpt(correction.passage))
    return is_offered and _may_offer(correction.passage, brief)


def _may_offer(passage: Passage, brief: Brief) -> bool:
    text = " ".join(excerpt(passage))
    return (
        passage in brief.passages
        and passage.kind is PassageKind.PUBLIC
        and not any(
            strike.text in text or lines.is_lead_in(strike.text, passage.title)
            for strike in brief.strikes
        )
        and not was_offered(text, brief.conversation)
    )


def _lead_in(passage: Passage, source: int, *, first: bool, thanks: bool) -> Paragraph:
    title = Quote(passage=source, text=passage.title)
    return _own_line(lines.lead_in(passage.title, first=first, thanks=thanks), title)


def _own_line(text: str, *quotes: Quote) -> Paragraph:
    sentence = Sentence(quotes=list(quotes), text=text, question=None)
    return Paragraph(style="prose", sentences=[sentence])
