"""Stores a plan's receipt, and what the plan changes in the database."""

import textwrap
from dataclasses import replace
from typing import assert_never

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import (
    CompleteFollowUp,
    FinishJob,
    MarkHandled,
    MarkRechecked,
    OptOut,
    RemoveDrafts,
    ReopenFollowUp,
    SaveCorrection,
    SaveDraft,
    StateEffect,
    UpdateLeadFromMail,
    UseKey,
)
from draftd.daemon.core.leads import ASKED_TO_STOP, heard_from, opt_out
from draftd.daemon.core.plan import Plan
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN, DraftStatus
from draftd.state.jobs import Job, JobKind
from draftd.state.leads import Lead, Note
from draftd.state.receipts import Receipt

_THEIR_WORDS_CHARACTERS = 500


def record(plan: Plan, context: Context) -> Receipt:
    store = context.store
    receipt = store.receipts.add(plan.receipt)
    if save := plan.find(SaveDraft):
        saved = store.drafts.get(save.record.message_id) or save.record
        store.drafts.put(replace(saved, receipt=receipt.id))
    for effect in plan.effects:
        if isinstance(effect, StateEffect):
            _change(effect, receipt, context)
    return receipt


def pretend(plan: Plan, context: Context) -> Receipt:
    """Record a plan of a dry run as if its drafts had been removed."""
    for draft in (plan.find(RemoveDrafts) or RemoveDrafts({})).drafts.values():
        context.store.drafts.change(draft.message_id, status=DraftStatus.WITHDRAWN)
    return record(plan, context)


def _change(effect: StateEffect, receipt: Receipt, context: Context) -> None:  # noqa: C901 (a table)
    store, day = context.store, context.config.day_of(receipt.at)
    match effect:
        case MarkHandled(message):
            store.handled.put(message, needs_owner=Label.NEEDS_YOU in receipt.labels)
        case MarkRechecked(message_id):
            store.drafts.change(message_id, checked=receipt.id)
        case FinishJob(job):
            _finish(job, receipt, context)
        case UseKey(key):
            store.idempotency_keys.put(key, receipt.id)
        case UpdateLeadFromMail():
            _update_lead(effect, context)
        case OptOut(address):
            opt_out(address, ASKED_TO_STOP, store, context.now())
        case CompleteFollowUp(address):
            if (lead := store.leads.at(address)) and lead.follow_up and lead.follow_up <= day:
                store.leads.put(replace(lead, follow_up=None))
        case ReopenFollowUp(address):
            if lead := store.leads.at(address):
                store.leads.put(replace(lead, follow_up=day))
        case SaveCorrection(correction, reopens):
            store.corrections.put(correction)
            if correction.category == "noise":
                store.handled.settle(correction.key)
            if reopens:
                store.queue.add(
                    Job(JobKind.RECLASSIFIED, correction.key, readable=True), receipt.at
                )
        case _:
            assert_never(effect)


def _finish(job: Job, receipt: Receipt, context: Context) -> None:
    store = context.store
    store.queue.remove(job)
    draft = store.drafts.get(job.target) if job.kind is JobKind.REFRESH else None
    if draft and draft.status in OPEN and draft.checked != receipt.id:
        # The owner edited it before it could be removed, so their version has yet to be checked.
        store.queue.add(replace(job, attempts=job.attempts + 1), context.now())


def _update_lead(mail: UpdateLeadFromMail, context: Context) -> None:
    lead = context.store.leads.at(mail.author.address)
    if lead is None and mail.is_prospect:
        lead = Lead(name=mail.author.name, email=mail.author.address)
    if lead is None:
        return
    words = textwrap.shorten(mail.words[:5_000], _THEIR_WORDS_CHARACTERS, placeholder=" …")
    note = Note(words, context.config.day_of(mail.arrived), is_theirs=True)
    if mail.is_prospect and words and note not in lead.notes:
        # A person's mail is handled newest first.
        at = len(lead.notes) if not lead.heard_at or mail.arrived >= lead.heard_at else 0
        lead = replace(lead, notes=(*lead.notes[:at], note, *lead.notes[at:]))
    context.store.leads.put(heard_from(lead, mail.arrived, context.now()))
