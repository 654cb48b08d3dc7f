"""Has the reply written and verified, with one rewrite if anything is struck."""

import re
from dataclasses import dataclass, replace

from draftd.daemon.config.schema import Owner
from draftd.daemon.parts import Engine
from draftd.daemon.steps.investigate import Evidence
from draftd.daemon.verify.verify import VerifiedReply, verify
from draftd.prompts.triage import Triage
from draftd.prompts.write import Reply
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.evidence.source import Passage
from draftd.state.receipts import Asked, Citation, Receipt, Said, Struck


@dataclass(frozen=True)
class Written:
    reply: VerifiedReply | None
    """None if nothing useful survived."""
    questions: tuple[Asked, ...]
    struck: tuple[Struck, ...]

    def noted_in(self, receipt: Receipt) -> Receipt:
        sentences = tuple(
            Said(line.text, tuple(_cite(each.passage, each.text) for each in line.quotes))
            for line in (self.reply.lines if self.reply else ())
        )
        return replace(receipt, questions=self.questions, sentences=sentences, struck=self.struck)


def write(
    conversation: Conversation, triage: Triage, evidence: Evidence, engine: Engine, owner: Owner
) -> Written:
    brief = Brief(conversation, triage, evidence.passages)
    attempt = _unsigned(engine.writer.write(brief), owner.name)
    result = verify(attempt, brief, engine.checker)
    strikes = result.strikes
    if strikes:
        rewrite = engine.writer.write(replace(brief, rejected=attempt, strikes=strikes))
        second = verify(_unsigned(rewrite, owner.name), brief, engine.checker)
        strikes += second.strikes
        result = max(second, result, key=lambda each: (len(each.answered), each.reply is not None))
    pairs = enumerate(zip(triage.questions, evidence.nearest, strict=True), 1)
    questions = tuple(
        Asked(question.text, number in result.answered, tuple(_cite(p, p.text) for p in nearest))
        for number, (question, nearest) in pairs
    )
    struck = tuple(Struck(strike.sentence, strike.reason) for strike in dict.fromkeys(strikes))
    return Written(result.reply, questions, struck)


def _unsigned(reply: Reply, name: str) -> Reply:
    """Cut the owner's name from the closing, since the signature follows it."""
    names = "|".join(map(re.escape, name.split()))
    closing = re.sub(rf"(?s)(?:[\s–—-]+|^(?=\S+$))(?:{names})(?![\w,]).*", "", reply.closing)
    return reply.model_copy(update={"closing": closing})


def _cite(passage: Passage, text: str) -> Citation:
    return Citation(passage.where, passage.version, passage.kind, text)
