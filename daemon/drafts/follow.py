"""Follows each draft to its end, and takes away one that the owner has no more use for."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from draftd.daemon.drafts.apply import apply, unless_refused
from draftd.daemon.drafts.endings import Ours, endings
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Plan, bare_receipt
from draftd.daemon.steps.owner_mail import CLOCK_SKEW, company_mail_to, read_owner_mail
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.handled import Message
from draftd.state.receipts import Origin

_MAX_PEOPLE = 100  # in a pass; each takes several requests
# A mail can leave the phone long after its draft has left the folder.
_MAY_YET_BE_SENT = timedelta(days=30)
_SENT = (DraftStatus.SENT, DraftStatus.SENT_EDITED)


def follow_drafts(written_to: Iterable[str], parts: Parts) -> None:
    """Look at the people who were written to, and at those whose draft is not where it was."""
    waiting = parts.store.drafts.open()
    refs = parts.mailbox.draft_refs() if waiting else set()
    moved = [draft.person for draft in waiting[::-1] if draft.ref not in refs]
    for person in dict.fromkeys([*written_to, *moved[:_MAX_PEOPLE]]):
        with unless_refused("follow a draft"):
            follow(person, parts)


def follow(person: str, parts: Parts) -> None:
    store, addresses = parts.store, parts.config.owner.addresses
    with store.lock("apply"):
        records = store.drafts.to(person)
        if not (undecided := [draft for draft in records if _is_undecided(draft, parts)]):
            return
        # Drafts first: one that is sent between the two looks is then seen in either or both.
        waiting = [read_owner_mail(each, addresses) for each in parts.mailbox.drafts_to(person)]
        sent = company_mail_to(person, undecided[0].made_at - CLOCK_SKEW, parts)
        spent = [draft for draft in records if draft.status in _SENT]
        found = endings([_ours(draft, parts) for draft in undecided], waiting, sent, spent)
        for ending in found:
            if not ending.leftover:
                store.drafts.put(ending.record)
    for ending in found:
        if ending.leftover:
            is_sent = ending.record.status in _SENT
            reply = ending.record.reply
            if any(mail.is_a_teammates and reply and mail.ref == reply.ref for mail in sent):
                cause = "a teammate answered"
            else:
                cause = (
                    "you sent it, and a copy stayed" if is_sent else "you answered by another route"
                )
            _withdraw(ending.leftover, ending.record, cause, parts)


def withdraw_for(messages: Sequence[Message], cause: str, parts: Parts) -> None:
    """Withdraw the unedited drafts that answer nothing but these."""
    if parts.store.is_scratch:
        return
    keys = {message.key for message in messages}
    for person in {message.person for message in messages if message.person}:
        follow(person, parts)
        for draft in parts.store.drafts.to(person):
            is_moot = draft.answers and keys.issuperset(draft.answers)
            if is_moot and draft.ref and draft.status is DraftStatus.WAITING:
                _withdraw(draft.ref, draft, cause, parts)


def answered_by(draft: DraftRecord, parts: Parts) -> Message:
    """Return the newest mail that it answers. Outreach has only a stand-in."""
    known = parts.store.handled.get(draft.answers[-1]) if draft.answers else None
    receipt = parts.store.receipts.get(draft.receipt)
    subject = receipt.subject if receipt else ""
    key = f"draft {draft.message_id}"
    return known or Message(
        key=key, ref="", arrived=draft.made_at, person=draft.person, subject=subject
    )


def _withdraw(ref: str, draft: DraftRecord, cause: str, parts: Parts) -> None:
    message, reason = answered_by(draft, parts), f"{cause}, so the waiting draft was withdrawn"
    receipt = bare_receipt(message, f"draft {draft.message_id}", Origin.OWNER, reason, parts.now())
    apply(Plan(message, receipt, handles_message=False, withdraws={ref: draft}), parts)


def _is_undecided(draft: DraftRecord, parts: Parts) -> bool:
    is_recent = parts.now() - draft.made_at < _MAY_YET_BE_SENT
    may_be_sent = draft.status is DraftStatus.DISCARDED and not draft.reply and is_recent
    return may_be_sent or draft.status in OPEN


def _ours(draft: DraftRecord, parts: Parts) -> Ours:
    receipt, owner = parts.store.receipts.get(draft.receipt), parts.config.owner
    asked = answered_by(draft, parts) if draft.answers else None
    company = f"{owner.name} {owner.signature or ''} {owner.business.split()[0]}"
    text = receipt.draft if receipt else None
    return Ours(draft, text or "", asked, company)
