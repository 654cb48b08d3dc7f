"""Has the engine's own model grade each draft, against a fresh search of the docs."""

from draftd.daemon.evaluation.cases import MailCase
from draftd.daemon.parts import Engine
from draftd.daemon.research.research import Research
from draftd.daemon.research.sources import DocsSource
from draftd.errors import MessageFault
from draftd.prompts.grade import Grade
from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.evidence.source import Passage, PassageKind, Query
from draftd.state.receipts import Action, Receipt


def grade(case: MailCase, receipt: Receipt | None, engine: Engine) -> Grade | None:
    """Return None if there is no draft, no model that is fit to grade, or no usable answer."""
    if not (engine.grader and receipt and receipt.draft and receipt.action is Action.DRAFTED):
        return None
    mail = Turn(case.subject, case.body)
    docs = DocsSource(engine.docs, case.body, widens=True)
    research = Research(docs, (), Conversation("", (mail,)))
    research.search([Query(each.text, each.terms) for each in receipt.questions])
    for cited in receipt.citations:
        if cited.kind != PassageKind.CUSTOMER:
            passage = Passage(cited.text, cited.where, cited.version, PassageKind(cited.kind))
            research.add(engine.docs.section_of(passage))
    try:
        return engine.grader.grade(mail, receipt.draft, research.passages, case.answer or "")
    except MessageFault:
        return None
