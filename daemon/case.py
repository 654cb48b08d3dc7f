"""What the path knows of a request once it is sorted."""

from dataclasses import dataclass, replace
from functools import cached_property

from draftd.daemon.leads.notes import SortedNotes
from draftd.daemon.parts import Parts, Skill
from draftd.daemon.reading.quotes import without_added_text
from draftd.daemon.request import Request
from draftd.daemon.research.research import Research
from draftd.daemon.steps.chatbot import BotCheck
from draftd.daemon.steps.outreach import earlier_follow_ups
from draftd.daemon.steps.past import Past
from draftd.daemon.verify.rulings import Verifier
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Brief, Conversation, FollowUp
from draftd.providers.evidence.source import Query
from draftd.state.handled import Message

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

    @cached_property
    def conversation(self) -> Conversation:
        """The conversation as the writer sees it, without what others added to their mail."""
        whole, reads_quotes = self.past.conversation, self.parts.engine.skill is Skill.CAPABLE
        unanswered = (
            replace(
                turn, text=self.own_words(turn.text) or turn.text, quoted=turn.quoted * reads_quotes
            )
            for turn in whole.unanswered
        )
        return replace(whole, unanswered=tuple(unanswered))

    @property
    def to_quote(self) -> list[Message]:
        """The mail that the draft answers, each with only the text that is surely theirs."""
        answered = self.past.unanswered
        said = " ".join(word for each in answered for word in f"{each.text} {each.quoted}".split())
        is_placed = all(" ".join(each.split()) in said for each in self.triage.not_theirs)
        if self.request.is_released or not is_placed:  # it is not known what others added
            return []
        return [replace(m, text=self.own_words(m.text)) for m in answered if m.is_quotable]

    def own_words(self, text: str) -> str:
        return without_added_text(text, self.triage.not_theirs)

    @property
    def queries(self) -> list[Query]:
        if self.request.supplied:
            return []  # each of its sentences is searched for
        if self.request.lead:
            queries = [Query(topic) for topic in self.notes.topics[:_TOPICS]]
        else:
            queries = list(map(self.conversation.query, self.triage.questions))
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
        follow_up = None
        if lead := self.request.lead:
            shareable = " ".join(passage.text for passage in self.notes.passages)
            follow_up = FollowUp(self.notes.topics, earlier_follow_ups(self.past, lead), shareable)
        return Brief(self.conversation, self.triage, (), self.bot.corrections, follow_up)
