"""The writer and the checker, for any chat model that can answer in a schema."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Protocol, TypeVar

from pydantic import BaseModel

from draftd.prompts import prompt
from draftd.prompts.check import Verdict, Verdicts
from draftd.prompts.repeat import Repeat
from draftd.prompts.triage import Triage
from draftd.prompts.write import Reply
from draftd.providers.engines.engine import Brief, Claim, Conversation, Turn
from draftd.providers.evidence.source import Passage

Answer = TypeVar("Answer", bound=BaseModel)


class ChatModel(Protocol):
    def ask(self, task: str, system: str, material: str, answer: type[Answer]) -> Answer: ...


@dataclass(frozen=True)
class Founder:
    name: str
    business: str
    instructions: str = ""


class PromptedEngine:
    """All that outsiders wrote goes to the model as JSON, so that it cannot pose as the prompt."""

    def __init__(
        self, model: ChatModel, founder: Founder, docs_topics: Callable[[], Sequence[str]]
    ) -> None:
        self._model = model
        self._docs_topics = docs_topics
        self._about = f"## The founder\n\n{founder.name}, of {founder.business}"
        self._instructions = (
            f"## The founder's instructions\n\n{founder.instructions}"
            if founder.instructions
            else ""
        )

    def triage(self, conversation: Conversation) -> Triage:
        topics = f"## docs_topics\n\n{_json(self._docs_topics())}"
        return self._ask("triage", Triage, _conversation(conversation), topics, self._instructions)

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        material = {
            "earlier": [_turn(turn) for turn in earlier],
            "questions": [question.text for question in triage.questions],
        }
        return self._ask("repeat", Repeat, material).already_answered

    def write(self, brief: Brief) -> Reply:
        questions = enumerate(brief.triage.questions, 1)
        material = {
            "passages": _passages(brief.passages),
            **_conversation(brief.conversation),
            "questions": [{"number": number, "text": each.text} for number, each in questions],
        }
        if brief.rejected:
            material["rejected"] = brief.rejected.model_dump()
            material["struck"] = [asdict(strike) for strike in brief.strikes]
        return self._ask("write", Reply, material, self._instructions)

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        """The checker gets neither the mail nor the instructions, so neither can sway it."""
        passages = list(dict.fromkeys(passage for claim in claims for passage in claim.passages))
        sentences = [
            {
                "number": number,
                "text": claim.text,
                "rests_on": [passages.index(passage) + 1 for passage in claim.passages],
            }
            for number, claim in enumerate(claims, 1)
        ]
        material = {"passages": _passages(passages), "sentences": sentences}
        return self._ask("check", Verdicts, material).verdicts

    def _ask(self, task: str, answer: type[Answer], material: object, *sections: str) -> Answer:
        # The system prompt is the same for every mail, which is what lets it be cached.
        system = "\n\n".join(filter(None, [prompt(task).strip(), self._about, *sections]))
        return self._model.ask(task, system, _json(material), answer)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _conversation(conversation: Conversation) -> dict[str, object]:
    return {
        "name": conversation.name,
        "earlier": [_turn(turn) for turn in conversation.earlier],
        "unanswered": [_turn(turn) for turn in conversation.unanswered],
    }


def _turn(turn: Turn) -> dict[str, object]:
    return {
        "by": "founder" if turn.by_owner else "person",
        "subject": turn.subject,
        "text": turn.text,
        **({"attachments": turn.attachments} if turn.attachments else {}),
    }


def _passages(passages: Sequence[Passage]) -> list[dict[str, object]]:
    return [
        {
            "number": number,
            "kind": passage.kind,
            "title": passage.title,
            **({"url": passage.url} if passage.url else {}),
            "text": passage.text,
        }
        for number, passage in enumerate(passages, 1)
    ]
