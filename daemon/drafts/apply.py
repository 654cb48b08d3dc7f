"""Carries out a plan, exactly once: first the intent, then the draft, then the result."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import partial

from pydantic import TypeAdapter

from draftd.daemon.drafts.basis import no_longer_holds, was_saved
from draftd.daemon.drafts.fingerprint import fingerprint
from draftd.daemon.drafts.twins import ref_if_outrun, warn_of_a_second_draftd
from draftd.daemon.leads.tracking import track
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Marks, NewDraft, Plan
from draftd.errors import MessageFault, Outage
from draftd.providers.mail.mailbox import Label, Mailbox
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.errands import Cause, Errand
from draftd.state.receipts import Action, Origin, Receipt

log = logging.getLogger(__name__)

_JSON = TypeAdapter(Plan)
_PATIENCE = timedelta(hours=1)


def apply(plan: Plan, parts: Parts) -> Receipt | None:
    """Return the stored receipt, or None if the plan went stale and must be made again."""
    journal = parts.store.journal
    with parts.store.lock("apply"):
        if plan.draft and no_longer_holds(plan, plan.draft, parts):
            return None
        entry = journal.begin(_JSON.dump_json(plan, exclude={"draft": {"raw", "lead"}}).decode())
        if plan.draft:
            under = None if plan.message.is_chat else plan.message.ref
            try:
                saved = parts.mailbox.save_draft(plan.draft.raw, under or None)
            except MessageFault:
                journal.end(entry)  # a plain no, so it is known not to be there
                raise
            # At once, so that after a crash it is known even if the owner has deleted it.
            parts.store.drafts.put(replace(plan.draft.record, fingerprint=fingerprint(saved)))
        return _finish(entry, plan, parts)


def resume(parts: Parts) -> list[Receipt]:
    """Finish the plans that a crash or an outage cut short."""
    receipts = []
    with parts.store.lock("apply"):
        for entry, stored in parts.store.journal.unfinished().items():
            plan = _JSON.validate_json(stored)
            with unless_refused("look for an interrupted draft"):
                if plan.draft is None or was_saved(plan, plan.draft, parts):
                    receipts.append(_finish(entry, plan, parts))
            # Otherwise its mail is still in the queue, and history sees any draft that waits.
            parts.store.journal.end(entry)
    return receipts


def record(plan: Plan, parts: Parts) -> Receipt:
    """Store a plan's result. A dry run does only this, to a copy of the state."""
    store = parts.store
    if plan.handles_message:
        store.handled.put(plan.message, needs_owner=Label.NEEDS_YOU in plan.receipt.labels)
    if plan.errand and not _has_left_a_stale_draft(plan, plan.errand, parts):
        store.queue.remove(plan.errand.ref)
    elif plan.handles_message and not plan.errand:
        store.queue.remove(plan.message.ref)
    track(plan, parts)
    receipt = store.receipts.add(plan.receipt)
    if plan.draft:
        saved = store.drafts.get(plan.draft.record.message_id) or plan.draft.record
        store.drafts.put(replace(saved, receipt=receipt.id))
    if plan.rechecks:
        store.drafts.change(plan.rechecks, checked=receipt.id)
    if plan.once:
        store.calls.put(plan.once, receipt.id)
    return receipt


@contextmanager
def unless_refused(doing: str) -> Iterator[list[MessageFault]]:
    """Go on if the server says no, which must not cost a receipt. The list then holds its no."""
    refusals: list[MessageFault] = []
    try:
        yield refusals
    except MessageFault as fault:
        log.warning("Could not %s: %s", doing, fault)
        refusals.append(fault)


def _finish(entry: int, plan: Plan, parts: Parts) -> Receipt:
    """Each effect here can safely be repeated."""
    if plan.draft:
        with unless_refused("look for a second draft"):
            plan = _giving_way(plan, plan.draft, parts)
    old = plan.draft.replaces if plan.draft else plan.withdraws
    if old:
        with unless_refused("remove the old draft") as refused:
            withdraw(old, parts)
        if refused:
            plan = plan.needing_owner("the old draft could not be removed", Label.OUTDATED)
    is_overdue = parts.now() - plan.receipt.at > _PATIENCE
    if not plan.message.is_chat:  # its thread is archived once this is on record
        mark(plan.message.ref, plan.marks, parts, is_overdue=is_overdue)
    if plan.errand and plan.errand.cause is Cause.NOTE:
        mark(plan.errand.about, plan.note_marks, parts, is_overdue=is_overdue)
    with parts.store.transaction():
        parts.store.journal.end(entry)
        if plan.receipt.origin in (Origin.MAIL, Origin.DESK):
            parts.alerts.for_receipt(plan.receipt)
        return record(plan, parts)


def _giving_way(plan: Plan, draft: NewDraft, parts: Parts) -> Plan:
    """Take our draft back if another got there first."""
    if (ref := ref_if_outrun(draft, parts)) is None:
        return plan
    parts.store.drafts.change(draft.record.message_id, status=DraftStatus.WITHDRAWN)
    parts.mailbox.remove_draft(ref)
    warn_of_a_second_draftd(parts)
    reason = "another draft to them was saved at the same moment, so this one was withdrawn"
    return replace(plan, receipt=replace(plan.receipt, action=Action.SKIPPED, reason=reason))


def mark(ref: str, marks: Marks, parts: Parts, *, is_overdue: bool = False) -> None:
    blaming = partial(_blaming_the_mail, ref, parts.mailbox) if is_overdue else nullcontext
    if ref and (marks.add or marks.remove):
        with unless_refused("label a mail") as refused, blaming():
            parts.mailbox.label(ref, marks.add, marks.remove, star=marks.star)
        if refused and Label.REDRAFT in marks.remove:
            parts.store.queue.mark_stuck(ref)
    if marks.archive:
        with unless_refused("archive a mail"), blaming():
            parts.mailbox.archive(ref)


@contextmanager
def _blaming_the_mail(ref: str, mailbox: Mailbox) -> Iterator[None]:
    """An outage that lasts, and that only this change meets, must not hold up all other mail."""
    try:
        yield
    except Outage as outage:
        mailbox.fetch(ref)
        raise MessageFault("The mailbox keeps failing at it", remedy="see its receipt") from outage


def withdraw(drafts: Mapping[str, DraftRecord], parts: Parts) -> None:
    """Remove those of one person's drafts, given by ref, that are still unedited."""
    for waiting in parts.mailbox.drafts_to(next(iter(drafts.values())).person):
        old = drafts.get(waiting.ref)
        # Checked again, because the owner may have edited it while the new one was saved.
        if old and old.fingerprint == fingerprint(waiting.raw):
            # Noted first, or after a crash it would count as one that the owner discarded.
            status = DraftStatus.WITHDRAWN if old.status in OPEN else old.status
            parts.store.drafts.change(old.message_id, status=status, reply=old.reply)
            parts.mailbox.remove_draft(waiting.ref)


def _has_left_a_stale_draft(plan: Plan, errand: Errand, parts: Parts) -> bool:
    """The owner got to it first. The errand then stays, to see what they made of it."""
    old = parts.store.drafts.get(errand.about) if errand.cause is Cause.DOCS_CHANGED else None
    return old is not None and old.status in OPEN and not plan.rechecks
