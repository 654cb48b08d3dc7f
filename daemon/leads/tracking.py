"""What a plan changes about the leads. It is stored with the plan's receipt, or not at all."""

import textwrap
from dataclasses import replace
from datetime import datetime

from draftd.daemon.leads.stops import ASKED_TO_STOP, add_stop
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Plan
from draftd.daemon.reading.types import Party
from draftd.state.leads import Lead, Note

_THEIR_WORDS_CHARACTERS = 500


def track(plan: Plan, parts: Parts) -> None:
    leads, heard = parts.store.leads, plan.heard
    if heard.author:
        _note_their_message(heard.author, plan, parts)
    for address in heard.stops:
        stop(address, ASKED_TO_STOP, parts)
    if plan.draft and (lead := leads.get(plan.receipt.lead_id or 0)):
        is_served = lead.follow_up and lead.follow_up <= parts.config.day_of(plan.receipt.at)
        leads.put(replace(lead, follow_up=None) if is_served else lead)
    is_untrue = plan.errand and any(draft.outreach for draft in plan.withdraws.values())
    if is_untrue and (lead := leads.at(plan.receipt.person)):
        leads.put(replace(lead, follow_up=parts.config.day_of(plan.receipt.at)))


def _note_their_message(author: Party, plan: Plan, parts: Parts) -> None:
    message, is_prospect = plan.message, plan.receipt.category == "prospect"
    lead = parts.store.leads.at(author.address)
    if lead is None and is_prospect:
        lead = Lead(name=author.name, email=author.address)
    if lead is None:
        return
    words = textwrap.shorten(
        plan.heard.words[:5_000] or message.subject, _THEIR_WORDS_CHARACTERS, placeholder=" …"
    )
    note = Note(words, parts.config.day_of(message.arrived), is_theirs=True)
    if is_prospect and words and note not in lead.notes:
        # A person's mail is handled newest first.
        at = len(lead.notes) if not lead.heard_at or message.arrived >= lead.heard_at else 0
        lead = replace(lead, notes=(*lead.notes[:at], note, *lead.notes[at:]))
    parts.store.leads.put(heard_from(lead, message.arrived, parts))


def heard_from(lead: Lead, at: datetime, parts: Parts) -> Lead:
    if lead.heard_at and at <= lead.heard_at:
        return lead
    return replace(_cancelled(lead, parts), heard_at=at, written_at=None)


def stop(address: str, reason: str, parts: Parts) -> None:
    add_stop(address, reason, parts.store, parts.now())
    if lead := parts.store.leads.at(address):
        parts.store.leads.put(replace(_cancelled(lead, parts), status="stopped"))


def _cancelled(lead: Lead, parts: Parts) -> Lead:
    return replace(lead, follow_up=None, withdraw_before=parts.now(), needs_review=True)
