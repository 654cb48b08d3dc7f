"""Stores a plan's receipt, and what the plan changes in the database."""

import textwrap
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import assert_never

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import (
    ArchiveMail,
    CloseObligations,
    CompleteFollowUp,
    FinishJob,
    MarkHandled,
    MarkRechecked,
    OptOut,
    PutObligations,
    PutProposals,
    QueueJob,
    RemoveDrafts,
    RemoveLead,
    ReopenFollowUp,
    SaveCorrection,
    SaveDraft,
    SaveVoice,
    SetLeadStatus,
    SetRule,
    StateEffect,
    UpdateLeadFromMail,
    UseKey,
)
from draftd.daemon.core.leads import ASKED_TO_STOP, heard_from, opt_out
from draftd.daemon.core.plan import WAITING_LABELS, Plan
from draftd.daemon.core.waiting import REMIND_AFTER
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN, DraftStatus
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.leads import Lead, Note
from draftd.state.obligations import Obligation, Owed
from draftd.state.receipts import Reason, Receipt
from draftd.state.store import Store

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
    if plan.find(ArchiveMail):  # which, unlike the owner's archiving, closes nothing
        for owed in store.obligations.of(receipt.key):
            store.obligations.put(replace(owed, has_left_the_inbox=True))
    return receipt


def pretend(plan: Plan, context: Context) -> Receipt:
    """Record a plan of a dry run as if its drafts had been removed."""
    for draft in (plan.find(RemoveDrafts) or RemoveDrafts({})).drafts.values():
        context.store.drafts.change(draft.message_id, status=DraftStatus.WITHDRAWN)
    return record(plan, context)


def _change(effect: StateEffect, receipt: Receipt, context: Context) -> None:  # noqa: C901 (a table)
    store, day = context.store, context.config.day_of(receipt.at)
    match effect:
        case MarkHandled():
            _mark_handled(effect, receipt, store)
        case PutObligations(obligations):
            for owed in obligations:
                store.obligations.put(owed)
        case CloseObligations(obligations):
            close_obligations(obligations, store)
        case QueueJob(job):
            store.queue.add(job, receipt.at)
        case SetRule(rule, is_on):
            (store.rules.put if is_on else store.rules.remove)(rule)
        case SetLeadStatus(message, status):
            _set_lead_status(message, status, context)
        case RemoveLead(address):
            store.leads.remove(address)
        case PutProposals(proposals, withdrawn):
            for proposal_id in withdrawn:
                store.proposals.withdraw(proposal_id)
            for proposal in proposals:
                store.proposals.put(proposal)
        case SaveVoice(voice):
            store.voice.put(voice)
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
        case SaveCorrection(correction):
            store.corrections.put(correction)
        case _:
            assert_never(effect)


def _finish(job: Job, receipt: Receipt, context: Context) -> None:
    store = context.store
    store.queue.remove(job)
    draft = store.drafts.get(job.target) if job.kind is JobKind.REFRESH else None
    if draft and draft.status in OPEN and draft.checked != receipt.id:
        # The owner edited it before it could be removed, so their version has yet to be checked.
        store.queue.add(replace(job, attempts=job.attempts + 1), context.now())


def close_obligations(obligations: Iterable[Obligation], store: Store) -> None:
    for owed in obligations:
        store.obligations.remove(owed.key, owed.kind)
        store.handled.set_needs_owner(owed.key, False)


def _mark_handled(handled: MarkHandled, receipt: Receipt, store: Store) -> None:
    message = handled.message
    store.handled.put(message, needs_owner=Label.NEEDS_YOU in receipt.labels)
    kind = Owed.ATTENTION if receipt.reason_code is Reason.IMPORTANT else Owed.REPLY
    if handled.is_answered or WAITING_LABELS.isdisjoint(receipt.labels):
        store.obligations.remove(message.key, kind)
        return
    owed = store.obligations.get(message.key, kind) or Obligation(
        key=message.key,
        kind=kind,
        person=message.person,
        since=message.arrived,
        is_pressing=handled.is_pressing,
        remind_at=receipt.at + REMIND_AFTER if handled.is_pressing else None,
    )
    has_our_star = owed.has_our_star or (receipt.starred and not message.was_starred)
    store.obligations.put(replace(owed, has_our_star=has_our_star, is_unconfirmed=False))


def _set_lead_status(message: Message, status: str, context: Context) -> None:
    lead = context.store.leads.at(message.person)
    if lead is None:
        lead = Lead(
            name=message.name, email=message.person, made_by=message.key, heard_at=message.arrived
        )
        lead = replace(
            lead, notes=(_their_words(message.text or message.subject, message.arrived, context),)
        )
    context.store.leads.put(
        replace(lead, status=status, has_unknown_status=False, needs_review=True)
    )


def _their_words(text: str, arrived: datetime, context: Context) -> Note:
    words = textwrap.shorten(text[:5_000], _THEIR_WORDS_CHARACTERS, placeholder=" …")
    return Note(words, context.config.day_of(arrived), is_theirs=True)


def _update_lead(mail: UpdateLeadFromMail, context: Context) -> None:
    lead = context.store.leads.at(mail.author.address)
    if lead is None and mail.is_prospect:
        lead = Lead(name=mail.author.name, email=mail.author.address, made_by=mail.key)
    if lead is None:
        return
    note = _their_words(mail.words, mail.arrived, context)
    if mail.is_prospect and note.text and note not in lead.notes:
        # A person's mail is handled newest first.
        at = len(lead.notes) if not lead.heard_at or mail.arrived >= lead.heard_at else 0
        lead = replace(lead, notes=(*lead.notes[:at], note, *lead.notes[at:]))
    lead = heard_from(lead, mail.arrived, context.now())
    if mail.is_only_thanks and not context.store.obligations.to(lead.email):
        quiet = timedelta(days=context.config.outreach.per_address_days)
        lead = replace(
            lead, follow_up=lead.cancelled_follow_up or context.config.day_of(mail.arrived) + quiet
        )
    context.store.leads.put(lead)
