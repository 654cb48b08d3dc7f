"""Stops all outreach to an address, and leaves a receipt for it."""

from datetime import datetime

from draftd.state.receipts import STOP_KEY, Action, Origin, Receipt
from draftd.state.store import Store

ASKED_TO_STOP = "they asked you to stop"


def add_stop(address: str, reason: str, store: Store, now: datetime) -> None:
    if store.leads.stopped(address):
        return
    store.leads.stop(address, reason)
    lead = store.leads.at(address)
    undo = f"; `draftd leads resume {lead.id}` undoes that" if lead else ""
    receipt = Receipt(
        at=now,
        key=STOP_KEY,
        message_id=None,
        person=address,
        subject="No more follow-ups",
        action=Action.SKIPPED,
        reason=f"outreach is stopped, since {reason}{undo}",
        origin=Origin.LEAD,
        lead_id=lead.id if lead else None,
    )
    store.receipts.add(receipt)
