"""Drafts the follow-ups that are due, and reschedules the leads with whom mail has passed."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import CompanyMail, sent_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import unedited_drafts
from draftd.daemon.core.effects import RemoveDrafts
from draftd.daemon.core.leads import LEAD_HISTORY, receipt_key
from draftd.daemon.core.plan import Outcome, Plan, failed
from draftd.daemon.core.terminal import progress
from draftd.daemon.leads.book import due_leads, is_due, known_lead
from draftd.daemon.leads.incoming import update_leads_from_new_mail
from draftd.daemon.leads.outreach import outreach_to
from draftd.daemon.pipeline.outreach import (
    MAX_UNANSWERED,
    outreach_limit_reached,
    unanswered_follow_ups,
)
from draftd.errors import (
    message_fault_text,
    unless_refused,
)
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.leads import Lead
from draftd.state.receipts import Action, Origin, Reason, Receipt
from draftd.state.store import Store

# Each refusal has its text, which a model is paid for. A long list must not cost that every day.
MAX_REFUSED = 10


@dataclass
class RoundSummary:
    receipts: list[tuple[Lead, Receipt]] = field(default_factory=list)
    not_reached: int = 0


def draft_follow_ups(applier: Applier) -> RoundSummary:
    context, summary, refused = applier.context, RoundSummary(), 0
    store, today = context.store, context.today
    with store.lock("round"):
        applier.resume()
        update_leads_from_new_mail(context)
        review_leads(applier)
        for lead in progress(_in_turn(due_leads(store, today), store), "Following up"):
            if refused >= MAX_REFUSED:
                summary.not_reached += 1
            elif is_due(known_lead(lead.id, store), store, today):  # they may just have written
                receipt = _follow_up(lead, applier)
                summary.receipts.append((lead, receipt))
                is_in_vain = receipt.calls or (receipt.draft and outreach_limit_reached(context))
                refused += receipt.action is not Action.DRAFTED and bool(is_in_vain)
    return summary


def _in_turn(due: list[Lead], store: Store) -> list[Lead]:
    """Put last the leads that were refused, or they could use up every round."""

    def last_refusal(lead: Lead) -> int:
        latest = store.receipts.latest_for(receipt_key(lead))
        return (latest.id or 0) if latest and latest.action is not Action.DRAFTED else 0

    return sorted(due, key=last_refusal)


def _follow_up(lead: Lead, applier: Applier) -> Receipt:
    """Draft one follow-up. A lead that fails holds up no other, and stays due."""
    try:
        return applier.submit(partial(outreach_to, lead.id, Origin.LEAD, applier.context))
    except Exception as error:
        outcome = failed(message_fault_text(error))
    receipt = outcome.receipt(applier.context.now(), receipt_key(lead), lead.email, "")
    return applier.apply(Plan(replace(receipt, origin=Origin.LEAD, lead_id=lead.id)))


def review_leads(applier: Applier) -> None:
    for lead in applier.context.store.leads.to_review():
        with unless_refused("review a lead"):
            if plan := _withdrawal(lead, applier.context):
                applier.apply(plan)
            # If the mailbox refuses again, the lead stays marked, and the next pass retries.
            if left := _overtaken(lead, {DraftStatus.WITHDRAWN}, applier.context):
                applier.perform(RemoveDrafts(left))
            _reschedule(lead, applier.context)


def _reschedule(lead: Lead, context: Context) -> None:
    store, address = context.store, lead.email or ""
    sent = sent_to(address, lead.heard_at or context.now() - LEAD_HISTORY, context)
    with store.transaction():
        if store.leads.get(lead.id) == lead:  # or it has just changed, and is reviewed next time
            done = replace(lead, needs_review=False, withdraw_before=None)
            store.leads.put(_rescheduled(done, sent, context))


def _withdrawal(lead: Lead, context: Context) -> Plan | None:
    if not (moot := _overtaken(lead, OPEN, context)):
        return None
    cause = context.store.leads.stopped(lead.email) or "they have written"
    outcome = Outcome(Reason.WITHDRAWN, f"the waiting follow-up was withdrawn: {cause}")
    receipt = outcome.receipt(
        context.now(), f"{receipt_key(lead)} withdrawn", lead.email, "Follow-up"
    )
    return Plan(replace(receipt, origin=Origin.LEAD), (RemoveDrafts(moot),))


def _overtaken(
    lead: Lead, statuses: Collection[DraftStatus], context: Context
) -> dict[str, DraftRecord]:
    """Return, by ref, the unedited outreach in Drafts which their mail has overtaken."""
    if not lead.email or not (before := lead.withdraw_before):
        return {}
    unedited = unedited_drafts(lead.email, context, statuses).items()
    return {ref: draft for ref, draft in unedited if draft.outreach and draft.made_at <= before}


def _rescheduled(lead: Lead, sent: list[CompanyMail], context: Context) -> Lead:
    if not sent or sent[-1].at == lead.written_at or context.store.leads.stopped(lead.email):
        return lead
    quiet = timedelta(days=context.config.outreach.per_address_days)
    day = context.config.day_of(sent[-1].at) + quiet
    # A later date is the owner's own choice, such as "after their holidays".
    follow_up = max(day, lead.follow_up or day)
    drafts = context.store.drafts.to(lead.email or "")
    is_enough = len(unanswered_follow_ups(sent, drafts, lead)) >= MAX_UNANSWERED
    return replace(
        lead,
        written_at=sent[-1].at,
        follow_up=None if is_enough else follow_up,
        status="contacted" if lead.status == "new" else lead.status,
    )
