"""Keeps waiting drafts true, and open questions open no longer than the docs leave them so."""

from dataclasses import replace
from datetime import timedelta

from draftd.daemon.drafts.apply import mark
from draftd.daemon.drafts.follow import answered_by, follow
from draftd.daemon.drafts.recheck import recheck
from draftd.daemon.drafts.staleness import grounds_of, is_stale
from draftd.daemon.intake.again import request_again
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Marks, Outcome, Plan, plan_for
from draftd.daemon.request import Request
from draftd.daemon.research.research import NEAREST
from draftd.providers.evidence.source import Query
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.errands import Cause, Errand
from draftd.state.handled import Message
from draftd.state.receipts import Action, Asked, Origin

_WORTH_ANSWERING = timedelta(days=30)
_REWRITES_A_DAY = 2
_OUTDATED = frozenset({Label.OUTDATED})


def queue_what_the_docs_changed(parts: Parts) -> None:
    store, now = parts.store, parts.now()
    grounds = {draft: grounds_of(draft, parts) for draft in store.drafts.open()}
    if cited := [each for said in grounds.values() for line in said for each in line.sources]:
        parts.engine.docs.still_has((each.where, each.version) for each in cited)
    for draft, said in grounds.items():
        if any(is_stale(line, parts) for line in said):
            store.queue.add_errand(Errand(Cause.DOCS_CHANGED, draft.message_id), now)
            if is_ours_to_rewrite(draft, parts):  # at once, since the model may be down for long
                _mark(answered_by(draft, parts), Marks(add=_OUTDATED), parts)
    for message in store.handled.needing_owner() if parts.is_drafting else ():
        if _may_still_be_answered(message, parts) and any(
            _has_a_new_passage(question, parts) for question in _open_questions(message, parts)
        ):
            store.queue.add_errand(Errand(Cause.DOCS_GAINED, message.key), now)


def refresh(message_id: str, parts: Parts) -> Request | Plan | None:
    """Take up a draft whose passages have changed. None if it no longer waits."""
    if known := parts.store.drafts.get(message_id):
        follow(known.person, parts)
    if (draft := parts.store.drafts.get(message_id)) is None:
        return None
    message = answered_by(draft, parts)
    if draft.status not in OPEN:
        _mark(message, Marks(remove=_OUTDATED), parts)
        return None
    if not is_ours_to_rewrite(draft, parts):
        return recheck(draft, message, parts)
    if _is_restless(message, parts) and not (plan := recheck(draft, message, parts)).receipt.struck:
        return plan
    if draft.outreach:
        outcome = Outcome(Action.SKIPPED, "the follow-up was withdrawn, and is due again")
        return plan_for(message, outcome, parts.now()).leaving_the_message()
    return _instead_of(draft, message, parts)


def reopen(key: str, parts: Parts) -> Request | Plan | None:
    """Take up a mail whose open question the docs may now answer."""
    if (message := parts.store.handled.get(key)) is None:
        return None
    follow(message.person or "", parts)
    if not _may_still_be_answered(message, parts):
        return None
    draft = _latest_draft(message, parts)
    if draft and draft.status is DraftStatus.WAITING:
        return _instead_of(draft, message, parts)
    if not message.is_chat and parts.mailbox.fetch(message.ref) is None:
        parts.store.handled.settle(key)  # the owner has archived or deleted it
        return None
    return request_again(message, Origin.DOCS, parts)


def is_ours_to_rewrite(draft: DraftRecord, parts: Parts) -> bool:
    """Not if the owner or their assistant wrote any of it."""
    receipt = parts.store.receipts.get(draft.receipt)
    is_supplied = not receipt or receipt.origin in (Origin.ASSISTANT, Origin.RELEASE)
    return draft.status is DraftStatus.WAITING and not is_supplied


def _is_restless(message: Message, parts: Parts) -> bool:
    """A passage with a counter in it changes all day, and is not worth a rewrite each time."""
    since, receipts = parts.now() - timedelta(days=1), parts.store.receipts.for_key(message.key)
    return sum(r.origin is Origin.DOCS and r.at > since for r in receipts) >= _REWRITES_A_DAY


def _instead_of(draft: DraftRecord, message: Message, parts: Parts) -> Request | Plan:
    taken, receipt = (
        request_again(message, Origin.DOCS, parts),
        parts.store.receipts.get(draft.receipt),
    )
    if isinstance(taken, Request):
        return replace(taken, instead_of=draft, instruction=receipt.instruction if receipt else "")
    return taken


def _may_still_be_answered(message: Message, parts: Parts) -> bool:
    draft = _latest_draft(message, parts)
    has_none = draft is None or (draft.status is DraftStatus.WITHDRAWN and not draft.reply)
    return (
        parts.now() - message.arrived < _WORTH_ANSWERING
        and parts.store.handled.needs_owner(message.key)
        and (has_none or bool(draft and _is_its_own(draft, message, parts)))
    )


def _is_its_own(draft: DraftRecord, message: Message, parts: Parts) -> bool:
    return draft.answers[-1] == message.key and is_ours_to_rewrite(draft, parts)


def _latest_draft(message: Message, parts: Parts) -> DraftRecord | None:
    drafts = parts.store.drafts.to(message.person or "")
    return next((draft for draft in drafts[::-1] if message.key in draft.answers), None)


def _open_questions(message: Message, parts: Parts) -> list[Asked]:
    receipt = parts.store.receipts.latest_for(message.key)
    return receipt.open_questions if receipt else []


def _has_a_new_passage(question: Asked, parts: Parts) -> bool:
    """No model is asked until the search that found nothing finds something else."""
    docs = parts.engine.docs
    found = docs.search(
        Query(question.text, question.terms, question.context, parts.engine.breadth)
    )
    tried = {cited.version for cited in question.nearest}
    return not docs.outages() and any(each.version not in tried for each in found[:NEAREST])


def _mark(message: Message, marks: Marks, parts: Parts) -> None:
    if message.ref and not message.is_chat:
        mark(message.ref, marks, parts)
