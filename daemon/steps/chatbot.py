"""Checks what the desk's chatbot told the visitor."""

from dataclasses import dataclass
from itertools import chain

from draftd.daemon.parts import Parts
from draftd.daemon.research.given import notice
from draftd.daemon.research.sources import CodeSource
from draftd.daemon.steps.past import Past
from draftd.daemon.verify.contradictions import ChatAnswer, contradictions
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Correction
from draftd.providers.evidence.source import Passage, PassageKind, Query

_MAX_ANSWERS = 10


@dataclass(frozen=True)
class BotCheck:
    corrections: tuple[Correction, ...] = ()
    not_consulted: tuple[str, ...] = ()

    @property
    def passages(self) -> list[Passage]:
        """What the writer needs to put it right."""
        right = [each.passage for each in self.corrections]
        return [*right, notice(PassageKind.CHAT, "the chatbot check")] if right else []


def check_chatbot(past: Past, triage: Triage, parts: Parts) -> BotCheck:
    was_checked = past.request.message.key in past.drafted_keys  # for the draft that took it up
    said = [answer for message in past.unanswered for answer in message.bot_answers]
    if was_checked or past.request.supplied or triage.category == "noise" or not said:
        return BotCheck()
    code, answers = CodeSource(parts.checkouts), []
    for each in said[-_MAX_ANSWERS:]:
        windows = code.search(Query(each.text, limit=1)).sections
        answers.append(ChatAnswer(each.question, each.text, list(chain(*windows))))
    found = contradictions(answers, parts.engine.verifier(parts.config.owner))
    return BotCheck(tuple(found), tuple(code.outages()))
