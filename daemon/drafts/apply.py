"""Carries out a plan, exactly once: first the intent, then the draft, then the result."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pydantic import TypeAdapter

from draftd.daemon.drafts.fingerprint import fingerprint
from draftd.daemon.parts import Parts
from draftd.daemon.plan import NewDraft, Plan
from draftd.daemon.steps.owner_mail import read_owner_mail
from draftd.errors import MessageFault
from draftd.providers.mail.mailbox import Label, Mailbox, Stored
from draftd.state.drafts import DraftStatus
from draftd.state.receipts import Receipt
from draftd.state.store import Store

log = logging.getLogger(__name__)

_JSON = TypeAdapter(Plan)


def apply(plan: Plan, parts: Parts) -> Receipt | None:
    """Return the stored receipt, or None if the plan went stale and must be made again."""
    with parts.store.lock("apply"):
        draft = plan.draft
        if draft and _correspondence(draft, parts.mailbox).keys() != draft.basis.refs:
            return None
        entry = parts.store.journal.begin(
            _JSON.dump_json(plan, exclude={"draft": {"raw"}}).decode()
        )
        if draft:
            parts.mailbox.save_draft(draft.raw)
            parts.store.drafts.put(draft.record)
        return _finish(entry, plan, parts)


def resume(parts: Parts) -> list[Receipt]:
    """Finish the plans that a crash or an outage cut short."""
    receipts = []
    with parts.store.lock("apply"):
        for entry, stored in parts.store.journal.unfinished().items():
            plan = _JSON.validate_json(stored)
            if plan.draft is None or _was_saved(plan, plan.draft, parts):
                receipts.append(_finish(entry, plan, parts))
            else:
                parts.store.journal.end(entry)  # its mail is still in the queue
    return receipts


def record(plan: Plan, store: Store) -> Receipt:
    """Store a plan's result. A dry run does only this, to a copy of the state."""
    if plan.draft:
        store.drafts.put(plan.draft.record)
    store.handled.put(plan.message, needs_owner=Label.NEEDS_YOU in plan.receipt.labels)
    store.queue.remove(plan.message.ref)
    return store.receipts.add(plan.receipt)


@contextmanager
def unless_refused(doing: str) -> Iterator[None]:
    """A label that the server will not take must not hold up the receipt, which keeps it."""
    try:
        yield
    except MessageFault as fault:
        log.warning("Could not %s: %s", doing, fault)


def _finish(entry: int, plan: Plan, parts: Parts) -> Receipt:
    """Each effect here can safely be repeated."""
    marks, ref = plan.marks, plan.message.ref
    if plan.draft and plan.draft.replaces:
        with unless_refused("remove the old draft"):
            _withdraw_replaced(plan.draft, parts)
    if marks.add or marks.remove:
        with unless_refused("label a mail"):
            parts.mailbox.label(ref, marks.add, marks.remove, star=marks.star)
    if marks.archive:
        with unless_refused("archive a mail"):
            parts.mailbox.archive(ref)
    with parts.store.transaction():
        parts.store.journal.end(entry)
        return record(plan, parts.store)


def _withdraw_replaced(draft: NewDraft, parts: Parts) -> None:
    for waiting in parts.mailbox.drafts_to(draft.record.person):
        old = draft.replaces.get(waiting.ref)
        # Checked again, because the owner may have edited it while the new one was saved.
        if old and old.fingerprint == fingerprint(waiting.raw):
            parts.mailbox.remove_draft(waiting.ref)
            parts.store.drafts.put(replace(old, status=DraftStatus.WITHDRAWN))


def _was_saved(plan: Plan, draft: NewDraft, parts: Parts) -> bool:
    """Look for the draft, which the owner may have edited or sent in the meantime."""
    if draft.record in parts.store.drafts.to(draft.record.person):
        return True
    newer = [
        read_owner_mail(stored, parts.config.owner.addresses)
        for ref, stored in _correspondence(draft, parts.mailbox).items()
        if ref not in draft.basis.refs
    ]
    # A phone gives an edited draft a new Message-ID, but keeps its thread and its subject.
    return any(
        plan.message.message_id in mail.references or mail.subject == draft.subject
        for mail in newer
        if not mail.is_auto_reply
    )


def _correspondence(draft: NewDraft, mailbox: Mailbox) -> dict[str, Stored]:
    person = draft.record.person
    # Drafts first: one that is sent between the two looks is then seen in either or both.
    found = mailbox.drafts_to(person) + mailbox.sent_to(person, draft.basis.since)
    return {stored.ref: stored for stored in found}
