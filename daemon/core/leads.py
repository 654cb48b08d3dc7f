"""How mail from a lead, a bounce or a request to stop changes that lead."""

from dataclasses import replace
from datetime import datetime, timedelta

from draftd.daemon.core.plan import Outcome
from draftd.state.leads import Lead
from draftd.state.receipts import Origin, Reason
from draftd.state.store import Store

ASKED_TO_STOP = "they asked you to stop"
LEAD_HISTORY = timedelta(days=180)
"""How far back mail with a lead counts."""


def heard_from(lead: Lead, at: datetime, now: datetime) -> Lead:
    """Return the lead after a mail of theirs, which cancels their follow-up."""
    if lead.heard_at and at <= lead.heard_at:
        return lead
    return replace(
        _cancelled(lead, now), heard_at=at, written_at=None, cancelled_follow_up=lead.follow_up
    )


def opt_out(address: str, reason: str, store: Store, now: datetime) -> None:
    """End all outreach to an address, and cancel what was due or drafted."""
    record_opt_out(address, reason, store, now)
    if lead := store.leads.at(address):
        store.leads.put(replace(_cancelled(lead, now), status="stopped"))


def record_opt_out(address: str, reason: str, store: Store, now: datetime) -> None:
    """Store that an address gets no more outreach, with a receipt, unless that is known."""
    if store.leads.stopped(address):
        return
    store.leads.stop(address, reason)
    lead = store.leads.at(address)
    undo = f"; `draftd leads resume {lead.id}` undoes that" if lead else ""
    outcome = Outcome(Reason.OPT_OUT_RECORDED, f"outreach is stopped, since {reason}{undo}")
    receipt = outcome.receipt(now, "stop", address, "No more follow-ups")
    store.receipts.add(replace(receipt, origin=Origin.LEAD, lead_id=lead.id if lead else None))


def receipt_key(lead: Lead) -> str:
    return f"lead {lead.id}"


def _cancelled(lead: Lead, now: datetime) -> Lead:
    return replace(lead, follow_up=None, withdraw_before=now, needs_review=True)
