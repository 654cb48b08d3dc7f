"""The rules for a draft that the person did not ask for, whoever requests it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from draftd.daemon.core.company_mail import CompanyMail
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import CompleteFollowUp, LeadUnchanged, OptOut, OutreachAllowed
from draftd.daemon.core.leads import ASKED_TO_STOP, LEAD_HISTORY, receipt_key
from draftd.daemon.core.plan import Outcome, Plan, held, left_to_owner
from draftd.daemon.core.request import Outreach
from draftd.daemon.pipeline.case import Case, Work
from draftd.daemon.pipeline.history import cite_mail, load_history
from draftd.daemon.pipeline.lead_notes import SortedNotes, sort_notes
from draftd.daemon.pipeline.render import Envelope
from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.pipeline.triage import without_sorting
from draftd.daemon.pipeline.write import Written
from draftd.daemon.reading.subjects import topic
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.verify import VerifiedReply
from draftd.providers.engines.engine import Brief, Conversation, FollowUp
from draftd.providers.evidence.source import Query
from draftd.state.drafts import DraftRecord, DraftStatus
from draftd.state.leads import Lead
from draftd.state.receipts import Action, Reason

MAX_UNANSWERED = 2
_TOPICS = 3
_NEVER_SENT = (DraftStatus.DISCARDED, DraftStatus.WITHDRAWN)


class OutreachCase(Case):
    request: Outreach

    def __init__(self, request: Outreach, context: Context) -> None:
        self.request, self.context, self._lead = request, context, request.lead
        span = max(timedelta(days=context.config.outreach.per_address_days + 1), LEAD_HISTORY)
        self.history = load_history(request.audience, context.now() - span, context)
        earlier = self.history.turns(self.history.sent, self.history.received)
        self.conversation = Conversation(request.audience.to.name, (), earlier)
        self.new_subject = "" if request.parent else request.subject
        self._notes = SortedNotes()
        if request.audience.to.address:
            self._notes = sort_notes(request.lead, request.unsorted, context.engine.writer)
        theirs = [turn.text for turn in earlier if not turn.by_owner]
        text = request.supplied.body if request.supplied else " ".join(theirs or self._notes.topics)
        self.triage = without_sorting(text, [passage.text for passage in self._notes.passages])

    @property
    def brief(self) -> Brief:
        shareable = " ".join(passage.text for passage in self._notes.passages)
        follow_up = FollowUp(self._notes.topics, self._earlier_follow_ups(), shareable)
        return Brief(self.conversation, self.triage, (), follow_up=follow_up)

    @property
    def verifier(self) -> Verifier:
        person = f"{self.request.audience.to.name} {self._lead.company}"
        return replace(super().verifier, person=person, opinions=self._notes.private)

    def reason_to_skip(self) -> Outcome | None:
        # The 30-day rule does not bind it, and its own limits come last, so that a hold has a text.
        if not self.request.audience.to.address:
            why = "is a teammate" if self._lead.email else "has no address"
            return Outcome(Reason.NO_RECIPIENT, f"the lead {why}")
        if self._notes.asks_to_stop:
            return self._held_if_supplied(Outcome(Reason.OPTED_OUT, ASKED_TO_STOP))
        if self.request.supplied:
            return None if self.is_released else self._held_if_supplied(self._drafts_off())
        if not self._lead.follow_up:
            return Outcome(Reason.NOT_DUE, "the follow-up is no longer due")
        if not self._notes.topics:
            return Outcome(Reason.NO_ANSWER, "the lead has no usable notes")
        return self._drafts_off()

    def start_research(self) -> Research:
        research = self._research(self._limited(map(Query, self._notes.topics[:_TOPICS])), ())
        research.add(self._notes.passages)
        research.add(turn.passage for turn in self.conversation.turns if not turn.by_owner)
        return research

    def envelope(self, reply: VerifiedReply) -> Envelope:
        request = self.request
        if request.parent:
            subject = f"Re: {topic(request.parent.subject)}"
        else:
            company = re.split(r"[:,]| [-–—] ", self.context.config.owner.business)[0]
            subject = topic(request.subject) or reply.subject or company
        attachments = request.supplied.attachments if request.supplied else ()
        return Envelope(request.audience, subject, request.parent, attachments=attachments)

    def hold_for_its_kind(self, written: Written) -> Outcome | None:
        if stopped := self.context.store.leads.stopped(self._lead.email):
            return held(Reason.OPTED_OUT, f"no more outreach to them: {stopped}")
        if self.is_released:
            return None
        if self._notes.forbid_mail:
            return held(Reason.OPTED_OUT, "one of your notes says not to write to them")
        return self._hold_by_limit()

    def without_a_draft(self, written: Written) -> Outcome:
        reason = "the notes and the docs made no verified follow-up; note what they asked about"
        return left_to_owner(Reason.NO_ANSWER, reason)

    def plan(self, outcome: Outcome, work: Work) -> Plan:
        lead, parent, address = self._lead, self.request.parent, self.request.audience.to.address
        subject = (work.draft or parent or self.request).subject
        receipt = replace(
            outcome.receipt(self.context.now(), receipt_key(lead), lead.email, subject),
            message_id=parent.message_id if parent else None,
            ref=parent.ref if parent else None,
            lead_id=lead.id,
            category=self.triage.category,
        )
        receipt = self._with_work(receipt, work)
        if not work.draft or outcome.action is not Action.DRAFTED:
            return Plan(receipt, (OptOut(address),) if self._notes.asks_to_stop else ())
        save = self._save(work.draft, parent, answers=(), outreach=work.draft.text)
        limits = () if self.is_released else (OutreachAllowed(),)
        preconditions = (LeadUnchanged(lead), *limits, self.history.seen)
        return Plan(receipt, (save, CompleteFollowUp(address)), preconditions)

    def _hold_by_limit(self) -> Outcome | None:
        config, history = self.context.config, self.history
        days, today = config.outreach.per_address_days, self.context.today
        # By the calendar, or one that falls due at nine would be held for a mail sent at three.
        recent = [mail for mail in history.sent if (today - config.day_of(mail.at)).days < days]
        per_address = f"outreach.per_address_days: one mail an address in {days} days"
        if history.waiting:
            rule = f"{per_address}, and a draft to them is waiting"
        elif recent:
            rule = f"{per_address}, and you wrote to them on {config.day_of(recent[-1].at)}"
        elif len(unanswered_follow_ups(history.sent, history.drafts, self._lead)) >= MAX_UNANSWERED:
            rule = f"{MAX_UNANSWERED} unanswered follow-ups are the most"
        elif not (rule := outreach_limit_reached(self.context)):
            return None
        earlier = cite_mail("sent", recent) + cite_mail("draft of", history.waiting)
        return replace(held(Reason.LIMIT, rule), earlier=earlier)

    def _earlier_follow_ups(self) -> tuple[str, ...]:
        """Return the texts of the follow-ups that have reached them."""
        sent, drafts = self.history.sent, self.history.drafts
        went = (d for d in drafts if any(m.at >= d.made_at.replace(microsecond=0) for m in sent))
        drafted = [d.outreach for d in went if d.outreach and d.status not in _NEVER_SENT]
        typed = [mail.text for mail in unanswered_follow_ups(sent, drafts, self._lead)]
        return tuple(drafted if len(drafted) >= len(typed) else typed)


def outreach_limit_reached(context: Context) -> str:
    """Name the rule by which nobody gets outreach at present, if there is one."""
    config, now = context.config, context.now()
    midnight = datetime.combine(config.day_of(now), time(), config.owner.timezone)
    if not config.is_within_outreach_hours(now):
        return f"outreach.hours: only {config.outreach.hours}, your time"
    if context.store.drafts.outreach_since(midnight) >= config.outreach.per_day:
        return f"outreach.per_day: at most {config.outreach.per_day} a day"
    return ""


def unanswered_follow_ups(
    sent: Sequence[CompanyMail], drafts: Sequence[DraftRecord], lead: Lead
) -> list[CompanyMail]:
    """Return the mail sent since they last wrote, except the owner's own first mail or reply."""
    outreach = (draft for draft in drafts if draft.outreach)
    since = [mail for mail in sent if lead.heard_at is None or mail.at > lead.heard_at]
    drafted = (d.made_at for d in outreach if lead.heard_at is None or d.made_at > lead.heard_at)
    first_was_drafted = since and any(at.replace(microsecond=0) <= since[0].at for at in drafted)
    return since if first_was_drafted else since[1:]
