"""What the path knows of a request once it is sorted."""

from dataclasses import dataclass, replace

from draftd.daemon.leads.notes import SortedNotes
from draftd.daemon.parts import Parts
from draftd.daemon.request import Request
from draftd.daemon.research.research import Research
from draftd.daemon.steps.chatbot import BotCheck
from draftd.daemon.steps.outreach import earlier_follow_ups
from draftd.daemon.steps.past import Past
from draftd.daemon.verify.rulings import Verifier
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Brief, FollowUp
from draftd.providers.evidence.source import Query

_TOPICS = 3


@dataclass(frozen=True)
class Case:
    request: Request
    past: Past
    notes: SortedNotes
    triage: Triage
    bot: BotCheck
    parts: Parts
    research: Research | None = None

    @property
    def queries(self) -> list[Query]:
        if self.request.supplied:
            return []  # each of its sentences is searched for
        if self.request.lead:
            queries = [Query(topic) for topic in self.notes.topics[:_TOPICS]]
        else:
            queries = list(map(self.past.conversation.query, self.triage.questions))
        return [replace(query, limit=self.parts.engine.breadth) for query in queries]

    @property
    def said(self) -> str:
        """What the person is known to have asked about."""
        return " ".join(question.text for question in self.triage.questions)

    @property
    def verifier(self) -> Verifier:
        verifier, lead = self.parts.engine.verifier(self.parts.config.owner), self.request.lead
        person = f"{self.request.audience.to.name} {lead.company if lead else ''}"
        return replace(verifier, person=person, opinions=self.notes.private)

    @property
    def brief(self) -> Brief:
        """What the writer is told, without the passages, which the research adds."""
        lead = self.request.lead
        follow_up = (
            FollowUp(self.notes.topics, earlier_follow_ups(self.past, lead)) if lead else None
        )
        conversation, corrections = self.past.conversation, self.bot.corrections
        return Brief(conversation, self.triage, (), corrections, follow_up)
