"""The tasks in which a capable model learns from the owner's sent mail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Protocol

from draftd.evidence import Passage
from draftd.prompts.distil import Statements
from draftd.prompts.manner import MannerReview
from draftd.prompts.merge import Groups
from draftd.prompts.voice import Styles
from draftd.providers.engines import material
from draftd.providers.engines.prompted import ChatModel, Founder, task_for


class DatedAnswer(NamedTuple):
    question: str
    answer: str
    said_on: date
    is_known: bool


class Learner(Protocol):
    def distil(self, exchanges: Sequence[tuple[str, str]]) -> Statements:
        """List what replies state, and for whom it holds. Each comes after its question."""

    def merge(self, answers: Sequence[DatedAnswer], passages: Sequence[Passage]) -> Groups:
        """Group answers by their matter, and compare each group with the docs."""

    def describe_voice(
        self,
        replies: Sequence[str],
        edits: Sequence[tuple[str, str]],
        current: Mapping[str, object],
    ) -> Styles:
        """Write a style guide for each language. An edit is a draft and what was sent."""

    def only_manner(self, lines: Sequence[str]) -> set[str]:
        """Return the lines of a guide that hold no fact, offer or person."""


@dataclass(frozen=True)
class PromptedLearner:
    model: ChatModel
    founder: Founder

    def distil(self, exchanges: Sequence[tuple[str, str]]) -> Statements:
        numbered = [
            {"number": number, "asked": asked, "reply": reply}
            for number, (asked, reply) in enumerate(exchanges, 1)
        ]
        return self.model.ask(task_for("distil", {"exchanges": numbered}, self.founder), Statements)

    def merge(self, answers: Sequence[DatedAnswer], passages: Sequence[Passage]) -> Groups:
        statements = [
            {
                "number": number,
                "said_on": str(each.said_on),
                "question": each.question,
                "answer": each.answer,
            }
            | ({"known": True} if each.is_known else {})
            for number, each in enumerate(answers, 1)
        ]
        given = {"passages": material.passages(passages), "statements": statements}
        return self.model.ask(task_for("merge", given, self.founder), Groups)

    def describe_voice(
        self,
        replies: Sequence[str],
        edits: Sequence[tuple[str, str]],
        current: Mapping[str, object],
    ) -> Styles:
        pairs = [{"draft": draft, "sent": sent} for draft, sent in edits]
        given = {"current": current, "replies": replies, "edits": pairs}
        return self.model.ask(task_for("voice", given, self.founder), Styles)

    def only_manner(self, lines: Sequence[str]) -> set[str]:
        numbered = dict(enumerate(lines, 1))
        review = self.model.ask(task_for("manner", {"lines": numbered}, self.founder), MannerReview)
        return {line for number, line in numbered.items() if number not in review.more_than_manner}
