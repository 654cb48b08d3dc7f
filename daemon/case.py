"""What the path knows of a request once it is sorted, and how that becomes a plan."""

from dataclasses import dataclass, replace

from draftd.daemon.drafts.render import Rendered
from draftd.daemon.parts import Parts
from draftd.daemon.plan import NewDraft, Outcome, Plan, plan_for
from draftd.daemon.request import Request
from draftd.daemon.steps import history
from draftd.daemon.steps.past import Past
from draftd.daemon.steps.write import Written
from draftd.prompts.triage import Triage
from draftd.state.drafts import DraftRecord
from draftd.state.receipts import Action

_FOR_THE_OWNER = "only you can settle it"
_DISAGREEMENT = "your docs disagree with each other"


@dataclass(frozen=True)
class Case:
    request: Request
    past: Past
    triage: Triage
    parts: Parts

    def unanswered(self, written: Written) -> Outcome:
        if written.disputes:
            reason = _DISAGREEMENT
        elif self.triage.needs_owner:
            reason = _FOR_THE_OWNER
        else:
            reason = "no verified answer was found in the docs"
        return Outcome(Action.SKIPPED, reason, needs_owner=True)

    def drafted(self, written: Written) -> Outcome:
        still_open = sum(not question.answered for question in written.questions)
        gaps = {
            f"{still_open} of {len(written.questions)} questions left open": still_open,
            _DISAGREEMENT: bool(written.disputes),
            _FOR_THE_OWNER: self.triage.needs_owner,
            "it leaves out mail that the replaced draft answered": self.past.drops_an_answer,
        }
        found = [gap for gap, applies in gaps.items() if applies]
        reason = f"drafted, but {' and '.join(found)}" if found else "every question is answered"
        replaced = history.cite_replaced(self.past)
        return Outcome(Action.DRAFTED, reason, needs_owner=bool(found), earlier=replaced)

    def plan(
        self, outcome: Outcome, written: Written | None = None, draft: Rendered | None = None
    ) -> Plan:
        plan = plan_for(
            self.request.message,
            history.mark_outdated(outcome, self.past),
            self.parts.now(),
            had=self.request.labels,
            category=self.triage.category,
            pressing=self.triage.pressing,
            archived_classes=set(self.parts.config.mailbox.archive),
        )
        receipt = replace(plan.receipt, category_reason=self.triage.reason)
        if written:
            receipt = written.noted_in(receipt)
        if draft:
            receipt = replace(receipt, draft=draft.text)
        if draft and outcome.action is Action.DRAFTED:
            return replace(plan, receipt=receipt, draft=self._to_save(draft))
        return replace(plan, receipt=receipt)

    def _to_save(self, draft: Rendered) -> NewDraft:
        record = DraftRecord(
            draft.message_id,
            self.request.audience.to.address,
            self.parts.now(),
            draft.fingerprint,
            answers=tuple(message.key for message in self.past.unanswered),
            passages=draft.passages,
        )
        return NewDraft(record, draft.subject, self.past.basis, self.past.replaceable, draft.raw)
