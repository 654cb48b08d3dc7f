"""The writer, the checker and the grader, for any chat model that can answer in a schema."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from draftd.prompts import examples, prompt
from draftd.prompts.check import Verdicts
from draftd.prompts.grade import Grade
from draftd.prompts.repeat import Repeat
from draftd.prompts.triage import Triage
from draftd.prompts.write import Reply
from draftd.providers.engines import material
from draftd.providers.engines.engine import Brief, Conversation, Review, Turn
from draftd.providers.evidence.source import Passage, PassageKind
from draftd.providers.text import statements_of, stems

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Task:
    name: str
    system: str
    material: str
    examples: Sequence[dict[str, Any]] = ()
    """Each with its `material` and its `answer`."""
    quotable: tuple[tuple[str, ...], ...] = ()
    """The sentences of each passage, for a model that cannot be trusted to copy one."""


class ChatModel(Protocol):
    def ask(self, task: Task, answer: type[Answer]) -> Answer: ...


@dataclass(frozen=True)
class Founder:
    name: str
    business: str
    instructions: str = ""


@dataclass(frozen=True)
class PromptedEngine:
    """All that outsiders wrote goes to the model as JSON, so that it cannot pose as the prompt."""

    model: ChatModel
    founder: Founder
    docs_outline: Callable[[], str] = str
    is_small: bool = False
    """The model follows examples better than rules, and cannot be trusted to copy a quote."""
    has_local_checker: bool = False
    """If so, the writer is told to keep close to the words of its passages."""

    def triage(self, conversation: Conversation) -> Triage:
        outline = f"## docs_outline\n\n{self.docs_outline()}"
        task = self._task("triage", material.conversation(conversation), outline, self._own_rules)
        return self.model.ask(task, Triage)

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        given = {
            "earlier": list(map(material.turn, earlier)),
            "questions": [question.text for question in triage.questions],
        }
        return self.model.ask(self._task("repeat", given), Repeat).already_answered

    def write(self, brief: Brief) -> Reply:
        task = self._task(
            "follow_up" if brief.follow_up else "write",
            material.for_the_writer(brief, best_last=self.is_small),
            prompt("literal") if self.has_local_checker else "",
            self._own_rules,
        )
        if self.is_small:
            quotable = tuple(_quotable(passage, brief) for passage in brief.passages)
            task = replace(task, quotable=quotable)
        return self.model.ask(task, Reply)

    def check(self, review: Review) -> Verdicts:
        # The prompt comes last here, so that it ends on its request to think.
        system = f"{self._about}\n\n## Your task\n\n{prompt('check').strip()}"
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
    def _about(self) -> str:
        return f"## The founder\n\n{self.founder.name}, of {self.founder.business}"

    @property
    def _own_rules(self) -> str:
        rules = self.founder.instructions
        return rules and f"## The founder's instructions\n\n{rules}"

    def _task(self, name: str, given: object, *sections: str) -> Task:
        # The system prompt is the same for every mail, which is what lets it be cached.
        parts = (part.strip() for part in (prompt(name), self._about, *sections) if part)
        return Task(
            name, "\n\n".join(parts), as_json(given), examples(name) if self.is_small else ()
        )


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _quotable(passage: Passage, brief: Brief) -> tuple[str, ...]:
    """Given the choice, a small model copies the mail back, or the docs in place of a note."""
    note = brief.instruction
    is_apart = note and passage.text != note and stems(note).isdisjoint(stems(passage.text))
    is_their_mail = passage.kind is PassageKind.CUSTOMER and not brief.follow_up
    return () if is_apart or is_their_mail else tuple(statements_of(passage.text))
