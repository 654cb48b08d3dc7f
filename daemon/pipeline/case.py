"""What the path needs to know of a request, whether that is a reply or outreach."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from draftd.daemon.core.company_mail import CompanyMail
from draftd.daemon.core.context import Context, Skill
from draftd.daemon.core.effects import SaveDraft
from draftd.daemon.core.plan import Outcome, Plan
from draftd.daemon.core.request import Request
from draftd.daemon.pipeline.history import History
from draftd.daemon.pipeline.render import Envelope, Rendered
from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.pipeline.research.sources import DocsSource, Source, booking
from draftd.daemon.pipeline.write import Written
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.verify import VerifiedReply
from draftd.evidence import Passage
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.evidence.source import Query
from draftd.state.drafts import DraftRecord
from draftd.state.handled import Message, is_chat_ref
from draftd.state.receipts import Action, Origin, Reason, Receipt

_AS_REQUESTED = {
    Origin.LEAD: "a follow-up was due",
    Origin.ASSISTANT: "your assistant wrote it, and every sentence passed",
    Origin.RELEASE: "you released it as it stood",
}


@dataclass(frozen=True)
class Work:
    """What the path has produced by the time that it ends."""

    research: Research | None = None
    written: Written | None = None
    draft: Rendered | None = None


class Case(ABC):
    """A request with its history and its triage. A subclass has the rules for one kind."""

    request: Request
    context: Context
    history: History
    triage: Triage
    conversation: Conversation
    """The conversation as the writer sees it."""
    new_subject: str = ""
    """A subject that the caller supplied, which is verified with the body."""

    @property
    @abstractmethod
    def brief(self) -> Brief:
        """What the writer is told, without the passages, which the research adds."""

    @abstractmethod
    def reason_to_skip(self) -> Outcome | None:
        """Return the outcome that ends the request before anything is written, if any."""

    @abstractmethod
    def start_research(self) -> Research:
        """Choose the sources, and make the first search."""

    @abstractmethod
    def envelope(self, reply: VerifiedReply) -> Envelope:
        """Return what goes around the verified text."""

    @abstractmethod
    def without_a_draft(self, written: Written) -> Outcome:
        """Return the outcome if nothing useful passed verification."""

    @abstractmethod
    def plan(self, outcome: Outcome, work: Work) -> Plan:
        """Return the receipt, the preconditions and the effects that follow from an outcome."""

    def hold_for_its_kind(self, written: Written) -> Outcome | None:
        """Return the outcome if a limit on this kind of request holds the draft back."""
        return None

    def with_a_draft(self, written: Written) -> Outcome:
        return Outcome(Reason.AS_REQUESTED, _AS_REQUESTED[self.request.origin], Action.DRAFTED)

    @property
    def is_released(self) -> bool:
        """Whether the owner has read the text, and wants it saved whatever was held against it."""
        return self.request.origin is Origin.RELEASE

    @property
    def verifier(self) -> Verifier:
        verifier = self.context.engine.verifier(self.context.config.owner)
        return replace(verifier, person=self.request.audience.to.name)

    def _drafts_off(self) -> Outcome | None:
        outcome = Outcome(Reason.DRAFTS_OFF, "sorted only: drafts are off")
        return None if self.context.is_drafting else outcome

    def _held_if_supplied(self, skip: Outcome | None) -> Outcome | None:
        """Turn a skip into a hold if there is a text already, which the owner may still want."""
        return replace(skip, action=Action.HELD) if skip and self.request.supplied else skip

    def _limited(self, queries: Iterable[Query]) -> list[Query]:
        """Fit queries to the engine. A supplied body needs none: its sentences are searched for."""
        wanted = () if self.request.supplied else queries
        return [replace(query, limit=self.context.engine.breadth) for query in wanted]

    def _research(
        self, queries: Sequence[Query], sources: Sequence[Source], first: Iterable[Passage] = ()
    ) -> Research:
        """Search the docs, and add what the owner has said: the booking link and earlier mail."""
        engine = self.context.engine
        asked = (words for query in queries for words in (query.text, *query.terms))
        wanted = " ".join([*asked, *self.triage.their_case])
        docs = DocsSource(engine.docs, wanted, widens=engine.skill is Skill.CAPABLE)
        research = Research(docs, sources, self.conversation)
        research.add(first)
        research.search(queries)
        research.add(booking(self.context.config.owner))
        research.add(turn.passage for turn in self.conversation.earlier if turn.by_owner)
        return research

    def _with_work(self, receipt: Receipt, work: Work) -> Receipt:
        """Add to a receipt what was searched, written and struck."""
        receipt = replace(receipt, origin=self.request.origin, category_reason=self.triage.reason)
        if supplied := self.request.supplied:
            names = tuple(each.name for each in supplied.attachments)
            receipt = replace(receipt, draft=supplied.body, attachments=names)
        if research := work.research:
            receipt = replace(
                receipt,
                look_ups=research.look_ups,
                searches=tuple(research.searches),
                not_consulted=tuple(
                    dict.fromkeys([*receipt.not_consulted, *research.not_consulted])
                ),
            )
        receipt = work.written.noted_in(receipt) if work.written else receipt
        return replace(receipt, draft=work.draft.text) if work.draft else receipt

    def _save(
        self, draft: Rendered, parent: Message | CompanyMail | None, **fields: Any
    ) -> SaveDraft:
        """Return the effect that saves a draft, with these further fields in its record."""
        seen, now = self.history.seen, self.context.now()
        record = DraftRecord(
            draft.message_id, seen.person, now, draft.fingerprint, earlier=seen.refs, **fields
        )
        ref = parent.ref if parent and parent.ref and not is_chat_ref(parent.ref) else None
        parent_id = parent.message_id if parent else None
        return SaveDraft(record, draft.subject, seen, ref, parent_id, draft.raw)
