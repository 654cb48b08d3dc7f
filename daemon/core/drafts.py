"""Builds the receipts and plans that concern a draft which already waits."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from draftd.daemon.core.company_mail import fingerprint
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import RemoveDrafts
from draftd.daemon.core.plan import Outcome, Plan, side_plan
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.handled import Message
from draftd.state.receipts import Origin, Reason
from draftd.state.store import Store


def answered_by(draft: DraftRecord, store: Store) -> Message | None:
    """Return the newest message that a draft answers. Outreach answers none."""
    return store.handled.get(draft.answers[-1]) if draft.answers else None


def plan_about(draft: DraftRecord, origin: Origin, outcome: Outcome, context: Context) -> Plan:
    """Return a plan with only a receipt, for a decision about a waiting draft."""
    store, key, now = context.store, f"draft {draft.message_id}", context.now()
    if message := answered_by(draft, store):
        return side_plan(message, key, outcome, now).with_receipt(origin=origin)
    first = store.receipts.get(draft.receipt)
    receipt = outcome.receipt(now, key, draft.person, first.subject if first else "")
    return Plan(replace(receipt, origin=origin))


def withdrawal(ref: str, draft: DraftRecord, cause: str, context: Context) -> Plan:
    outcome = Outcome(Reason.WITHDRAWN, f"{cause}, so the waiting draft was withdrawn")
    return plan_about(draft, Origin.OWNER, outcome, context).adding(RemoveDrafts({ref: draft}))


def removals_for(messages: Sequence[Message], context: Context) -> list[RemoveDrafts]:
    """Return the removal of one person's unedited drafts that only these messages need."""
    keys, person = {each.key for each in messages}, messages[-1].person if messages else None
    unedited = unedited_drafts(person, context) if person else {}
    owed = {each.key for each in context.store.obligations.to(person)} - keys
    moot = {
        ref: draft
        for ref, draft in unedited.items()
        if keys.intersection(draft.answers) and owed.isdisjoint(draft.answers)
    }
    return [RemoveDrafts(moot)] if moot else []


def unedited_drafts(
    person: str, context: Context, statuses: Collection[DraftStatus] = OPEN
) -> dict[str, DraftRecord]:
    """Return, by ref, the drafts to a person that wait just as draftd saved them."""
    ours = {d.fingerprint: d for d in context.store.drafts.to(person) if d.status in statuses}
    waiting = context.mailbox.drafts_to(person) if ours else []
    return {each.ref: draft for each in waiting if (draft := ours.get(fingerprint(each.raw)))}
