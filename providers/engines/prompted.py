"""The writer, the checker and the grader, for any chat model that can answer in a schema."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from draftd.evidence import Passage, PassageKind
from draftd.prompts import examples, prompt
from draftd.prompts.attachment import AttachmentReading
from draftd.prompts.check import Verdicts
from draftd.prompts.grade import Grade
from draftd.prompts.lead import LeadReview
from draftd.prompts.note import AS_AN_INSTRUCTION, NoteMeaning
from draftd.prompts.promise import PromiseReading
from draftd.prompts.repeat import Repeat
from draftd.prompts.triage import Triage
from draftd.prompts.write import WriterAnswer
from draftd.providers.engines import material
from draftd.providers.engines.engine import (
    Brief,
    Conversation,
    LeadFile,
    NoteFile,
    Review,
    SentReplyFile,
    Turn,
)
from draftd.providers.engines.media import Media
from draftd.providers.engines.wording import leads, mail
from draftd.providers.engines.wording.promises import promise_by_wording
from draftd.providers.text import statements_of, stems

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Task:
    name: str
    system: str
    material: str
    examples: Sequence[dict[str, Any]] = ()
    """The worked examples, each with a `material` and an `answer`."""
    quotable: tuple[tuple[str, ...], ...] = ()
    """The sentences of each passage, for a model that cannot be trusted to copy one."""
    media: Media | None = None

    @property
    def estimated_tokens(self) -> int:
        """The size of its text, on the high side."""
        return len(self.system + self.material) // 3


class ChatModel(Protocol):
    def ask(self, task: Task, answer: type[Answer]) -> Answer: ...


@dataclass(frozen=True)
class Founder:
    name: str
    business: str
    instructions: str = ""

    @property
    def section(self) -> str:
        """The part of a prompt that says whom the model works for."""
        return f"## The founder\n\n{self.name}, of {self.business}"


@dataclass(frozen=True)
class PromptedEngine:
    """An engine that prompts a chat model. Outsiders' text goes as JSON, never as the prompt."""

    model: ChatModel
    founder: Founder
    docs_outline: Callable[[], str] = str
    has_local_checker: bool = False
    """Whether drafts are checked locally, so that the writer must stay close to its passages."""

    def triage(self, conversation: Conversation) -> Triage:
        outline = f"## docs_outline\n\n{self.docs_outline()}"
        task = self._task("triage", material.conversation(conversation), outline, self._rules)
        return self.model.ask(task, Triage)

    def review_lead(self, lead: LeadFile) -> LeadReview:
        return self.model.ask(self._task("lead", material.lead_file(lead)), LeadReview)

    def read_promise(self, sent: SentReplyFile) -> PromiseReading:
        return self.model.ask(self._task("promise", material.fields_of(sent)), PromiseReading)

    def read_note(self, note: NoteFile) -> NoteMeaning:
        return self.model.ask(self._task("note", material.fields_of(note)), NoteMeaning)

    def read_file(self, media: Media, name: str, mail: str) -> AttachmentReading:
        task = self._task("attachment", {"name": name, "mail": mail})
        return self.model.ask(replace(task, media=media), AttachmentReading)

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        given = {
            "earlier": list(map(material.turn, earlier)),
            "questions": [question.text for question in triage.questions],
        }
        return self.model.ask(self._task("repeat", given), Repeat).already_answered

    def write(self, brief: Brief) -> WriterAnswer:
        return self.model.ask(self._writing_task(brief, best_last=False), WriterAnswer)

    def check(self, review: Review) -> Verdicts:
        # The prompt comes last here, so that it ends on its request to think.
        system = f"{self.founder.section}\n\n## Your task\n\n{prompt('check').strip()}"
        task = Task("check", system, as_json(material.for_the_checker(review)))
        return self.model.ask(task, Verdicts)

    def grade(
        self, mail: Turn, draft: str, passages: Sequence[Passage], known_answer: str
    ) -> Grade:
        given = {
            "passages": material.passages(passages),
            "mail": material.turn(mail),
            "draft": draft,
            **({"known_answer": known_answer} if known_answer else {}),
        }
        return self.model.ask(self._task("grade", given), Grade)

    @property
    def _rules(self) -> str:
        rules = self.founder.instructions
        return rules and f"## The founder's instructions\n\n{rules}"

    def _writing_task(self, brief: Brief, *, best_last: bool) -> Task:
        return self._task(
            "follow_up" if brief.follow_up else "write",
            material.for_the_writer(brief, best_last=best_last),
            prompt("literal") if self.has_local_checker else "",
            self._rules,
        )

    def _task(self, name: str, given: object, *sections: str) -> Task:
        return task_for(name, given, self.founder, *sections)


def task_for(name: str, given: object, founder: Founder, *sections: str) -> Task:
    # The system prompt is the same for every mail, which is what lets it be cached.
    parts = (part.strip() for part in (prompt(name), founder.section, *sections) if part)
    return Task(name, "\n\n".join(parts), as_json(given))


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class SmallEngine(PromptedEngine):
    """A writer that is shown examples, which a small model follows better than rules.

    It picks its quotes from a list. Rules on wording find stops and promises, and sort notes.
    """

    def triage(self, conversation: Conversation) -> Triage:
        return mail.with_flags_by_wording(super().triage(conversation), conversation)

    def review_lead(self, lead: LeadFile) -> LeadReview:
        return leads.review_by_wording(lead)

    def read_promise(self, sent: SentReplyFile) -> PromiseReading:
        return promise_by_wording(sent)

    def read_note(self, note: NoteFile) -> NoteMeaning:
        return AS_AN_INSTRUCTION

    def write(self, brief: Brief) -> WriterAnswer:
        quotable = tuple(_quotable(passage, brief) for passage in brief.passages)
        task = replace(self._writing_task(brief, best_last=True), quotable=quotable)
        return self.model.ask(task, WriterAnswer)

    def _task(self, name: str, given: object, *sections: str) -> Task:
        return replace(super()._task(name, given, *sections), examples=examples(name))


def _quotable(passage: Passage, brief: Brief) -> tuple[str, ...]:
    """Return the sentences of a passage that the model may quote."""
    # Given the choice, a small model copies the mail back, or the docs in place of a note.
    note = brief.instruction
    is_off_the_note = note and passage.text != note and stems(note).isdisjoint(stems(passage.text))
    is_their_mail = passage.kind is PassageKind.CUSTOMER and not brief.follow_up
    return () if is_off_the_note or is_their_mail else tuple(statements_of(passage.text))
