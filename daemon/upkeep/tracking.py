"""Follows each draft to its end, and takes away one that the owner has no more use for."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import (
    CLOCK_SKEW,
    CompanyMail,
    company_mail_to,
    drafts_to,
)
from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import answered_by, withdrawal
from draftd.daemon.upkeep.draft_status import TrackedDraft, statuses_of
from draftd.errors import unless_refused
from draftd.state.drafts import OPEN, SENT, DraftRecord, DraftStatus

_MAX_PEOPLE = 100  # in a pass; each takes several requests
# A mail can leave the phone long after its draft has left the folder.
_MAY_YET_BE_SENT = timedelta(days=30)


def track_drafts(written_to: Iterable[str], applier: Applier) -> None:
    """Look at the people who were written to, and at those whose draft is not where it was."""
    waiting = applier.context.store.drafts.open()
    refs = applier.context.mailbox.draft_refs() if waiting else set()
    moved = [draft.person for draft in waiting[::-1] if draft.ref not in refs]
    for person in dict.fromkeys([*written_to, *moved[:_MAX_PEOPLE]]):
        with unless_refused("follow a draft"):
            track_drafts_to(person, applier)


def track_drafts_to(person: str, applier: Applier) -> None:
    context, store = applier.context, applier.context.store
    with store.lock("apply"):
        records = store.drafts.to(person)
        if not (undecided := [draft for draft in records if _is_undecided(draft, context.now())]):
            return
        # Drafts first: one that is sent between the two looks is then seen in either or both.
        waiting = drafts_to(person, context)
        sent = company_mail_to(person, undecided[0].made_at - CLOCK_SKEW, context)
        spent = [draft for draft in records if draft.status in SENT]
        changes = statuses_of([_tracked(each, context) for each in undecided], waiting, sent, spent)
        for change in changes:
            if not change.leftover:
                store.drafts.put(change.record)
    for change in changes:
        if change.leftover:
            cause = _why_it_is_left_over(change.record, sent)
            applier.apply(withdrawal(change.leftover, change.record, cause, context))


def _why_it_is_left_over(draft: DraftRecord, sent: Sequence[CompanyMail]) -> str:
    if any(
        mail.is_from_a_teammate and draft.reply and mail.ref == draft.reply.ref for mail in sent
    ):
        return "a teammate answered"
    return (
        "you sent it, and a copy stayed"
        if draft.status in SENT
        else "you answered by another route"
    )


def _is_undecided(draft: DraftRecord, now: datetime) -> bool:
    is_recent = now - draft.made_at < _MAY_YET_BE_SENT
    may_be_sent = draft.status is DraftStatus.DISCARDED and not draft.reply and is_recent
    return may_be_sent or draft.status in OPEN


def _tracked(draft: DraftRecord, context: Context) -> TrackedDraft:
    receipt, owner = context.store.receipts.get(draft.receipt), context.config.owner
    text = receipt.draft if receipt else None
    return TrackedDraft(draft, text or "", answered_by(draft, context.store), owner)
