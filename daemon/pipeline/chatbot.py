"""Checks what the desk's chatbot told the visitor."""

from dataclasses import dataclass
from itertools import chain

from draftd.daemon.core.context import Context
from draftd.daemon.pipeline.history import ReplyHistory
from draftd.daemon.pipeline.research.sources import CodeSource, notice
from draftd.daemon.verify.contradictions import ChatAnswer, contradictions
from draftd.evidence import Passage, PassageKind
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Contradiction
from draftd.providers.evidence.source import Query

_MAX_ANSWERS = 10


@dataclass(frozen=True)
class BotCheck:
    corrections: tuple[Contradiction, ...] = ()
    not_consulted: tuple[str, ...] = ()

    @property
    def passages(self) -> list[Passage]:
        """The passages that the writer needs to put the chatbot right."""
        right = [each.passage for each in self.corrections]
        return [*right, notice(PassageKind.CHAT, "the chatbot check")] if right else []


def check_chatbot(history: ReplyHistory, triage: Triage, context: Context) -> BotCheck:
    was_checked = (
        history.request.message.key in history.drafted_keys
    )  # for the draft that took it up
    said = [answer for message in history.unanswered for answer in message.bot_answers]
    if was_checked or history.request.supplied or triage.category == "noise" or not said:
        return BotCheck()
    code, answers = CodeSource(context.checkouts), []
    for each in said[-_MAX_ANSWERS:]:
        windows = code.search(Query(each.text, limit=1)).sections
        answers.append(ChatAnswer(each.question, each.text, list(chain(*windows))))
    found = contradictions(answers, context.engine.verifier(context.config.owner))
    return BotCheck(tuple(found), tuple(code.outages()))
