"""Keeps waiting drafts true, and open questions open no longer than the docs leave them so."""

from dataclasses import replace
from datetime import datetime, timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import answered_by, plan_about
from draftd.daemon.core.effects import (
    ChangeLabels,
    MarkRechecked,
    RemoveDrafts,
    ReopenFollowUp,
    SaveDraft,
)
from draftd.daemon.core.meetings import times_in
from draftd.daemon.core.plan import Outcome, Plan
from draftd.daemon.core.waiting import open_questions
from draftd.daemon.inbox.again import as_second_decision, failure_plan, plan_again, request_again
from draftd.daemon.pipeline.decide import decide
from draftd.daemon.pipeline.research.research import NEAREST
from draftd.daemon.upkeep.recheck import cited_sentences, is_stale, recheck
from draftd.daemon.upkeep.tracking import track_drafts_to
from draftd.providers.evidence.source import Query
from draftd.providers.mail.mailbox import Label
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.obligations import Owed
from draftd.state.receipts import Asked, Origin, Reason
from draftd.state.store import Store

_CHANGED = "the docs changed under its draft"
_TAKEN = "a time that its draft offered is taken or past"
_GAINED = "the docs changed while its question was open"
_WORTH_ANSWERING = timedelta(days=30)
_REWRITES_A_DAY = 2
_OUTDATED = frozenset({Label.OUTDATED})


def queue_what_the_docs_changed(applier: Applier) -> None:
    context, store, now = applier.context, applier.context.store, applier.context.now()
    grounds = {draft: cited_sentences(draft, store) for draft in store.drafts.open()}
    if cited := [each for said in grounds.values() for line in said for each in line.sources]:
        context.engine.docs.refetch_and_check((each.where, each.version) for each in cited)
    for draft, said in grounds.items():
        if any(is_stale(line, context) for line in said):
            store.queue.add(Job(JobKind.REFRESH, draft.message_id, readable=True), now)
            if _is_ours_to_rewrite(draft, store):  # at once, since the model may be down for long
                _label(draft, applier, add=_OUTDATED)
    keys = (
        dict.fromkeys(each.key for each in store.obligations.all()) if context.is_drafting else ()
    )
    for message in filter(None, map(store.handled.get, keys)):
        if _may_still_be_answered(message, store, now) and any(
            _has_a_new_passage(each, context) for each in _tried_questions(message, store)
        ):
            store.queue.add(Job(JobKind.REOPEN, message.key, readable=True), now)


def refresh_draft(job: Job, applier: Applier) -> None:
    """Replace, withdraw or recheck a waiting draft whose passages have changed."""
    context, store = applier.context, applier.context.store

    def plan() -> Plan | None:
        if known := store.drafts.get(job.target):
            track_drafts_to(known.person, applier)
        draft = store.drafts.get(job.target)
        if draft and draft.status not in OPEN:
            _label(draft, applier, remove=_OUTDATED)
        is_open = draft and draft.status in OPEN
        return (
            _leaving_nothing_untrue(_refreshed(draft, context), draft, context)
            if draft and is_open
            else None
        )

    applier.run_job(job, plan)


def refresh_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    if (draft := context.store.drafts.get(job.target)) is None:
        return failure_plan(None, job, outcome, context)
    if message := answered_by(draft, context.store):
        plan = failure_plan(message, job, outcome, context)
    else:
        plan = plan_about(draft, Origin.DOCS, outcome, context)
    return _leaving_nothing_untrue(plan, draft, context)


def reopen_question(job: Job, applier: Applier) -> None:
    """Take up again a mail whose open question the docs may now answer."""
    context, store = applier.context, applier.context.store

    def plan() -> Plan | None:
        if (message := store.handled.get(job.target)) is None:
            return None
        track_drafts_to(message.person or "", applier)
        if not _may_still_be_answered(message, store, context.now()):
            return None
        if waiting := [
            d for d in store.drafts.answering(message) if d.status is DraftStatus.WAITING
        ]:
            plan = _instead_of(waiting[-1], message, context)
        else:
            plan = plan_again(message, Origin.DOCS, context)
        return as_second_decision(plan, Origin.DOCS, _GAINED, store)

    applier.run_job(job, plan)


def reopen_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    plan = failure_plan(context.store.handled.get(job.target), job, outcome, context)
    return as_second_decision(plan, Origin.DOCS, _GAINED, context.store)


def _refreshed(draft: DraftRecord, context: Context) -> Plan:
    message = answered_by(draft, context.store)
    if not _is_ours_to_rewrite(draft, context.store):
        return recheck(draft, context)
    if message is None:
        outcome = Outcome(Reason.WITHDRAWN, "the follow-up was withdrawn, and is due again")
        return plan_about(draft, Origin.DOCS, outcome, context)
    if (
        _was_rewritten_often(message, context)
        and not (plan := recheck(draft, context)).receipt.struck
    ):
        return plan
    return _instead_of(draft, message, context)


def _leaving_nothing_untrue(plan: Plan, old: DraftRecord, context: Context) -> Plan:
    """Withdraw or mark the old draft, if the plan neither replaces it nor has checked it again."""
    store, cause = context.store, _why_it_is_stale(old, context)
    if plan.find(SaveDraft) or plan.find(MarkRechecked):
        return as_second_decision(plan, Origin.DOCS, cause, store)
    plan = plan.with_receipt(origin=Origin.DOCS, reason=f"{cause}; {plan.receipt.reason}")
    if not old.ref or not _is_ours_to_rewrite(old, store):
        plan = plan.adding(MarkRechecked(old.message_id))
        return plan.needing_owner("the draft may be out of date", Label.OUTDATED)
    plan = plan.adding(RemoveDrafts({old.ref: old}))
    if old.outreach:
        return plan.adding(ReopenFollowUp(old.person))
    plan = plan.relabelled(set(), {Label.DRAFTED, Label.OUTDATED})
    return plan.needing_owner("an unedited draft is withdrawn")


def _why_it_is_stale(draft: DraftRecord, context: Context) -> str:
    offers = (said for said in cited_sentences(draft, context.store) if times_in(said.sources))
    return _TAKEN if any(is_stale(said, context) for said in offers) else _CHANGED


def _instead_of(draft: DraftRecord, message: Message, context: Context) -> Plan:
    if isinstance(taken := request_again(message, Origin.DOCS, context), Plan):
        return taken
    receipt = context.store.receipts.get(draft.receipt)
    return decide(
        replace(taken, instead_of=draft, instruction=receipt.instruction if receipt else ""),
        context,
    )


def _is_ours_to_rewrite(draft: DraftRecord, store: Store) -> bool:
    """Tell whether a draft waits with no words of the owner's or their assistant's in it."""
    receipt = store.receipts.get(draft.receipt)
    is_supplied = not receipt or receipt.origin in (Origin.ASSISTANT, Origin.RELEASE)
    return draft.status is DraftStatus.WAITING and not is_supplied


def _was_rewritten_often(message: Message, context: Context) -> bool:
    # A passage with a counter in it changes all day, and is not worth a rewrite each time.
    since, receipts = context.now() - timedelta(days=1), context.store.receipts.for_key(message.key)
    return sum(r.origin is Origin.DOCS and r.at > since for r in receipts) >= _REWRITES_A_DAY


def _tried_questions(message: Message, store: Store) -> list[Asked]:
    """Return the open questions that the docs were searched for in vain, or that were promised."""
    if store.obligations.get(message.key, Owed.PROMISE):
        return open_questions(message.key, store)
    receipt = store.receipts.latest_for(message.key)
    return receipt.open_questions if receipt else []


def _may_still_be_answered(message: Message, store: Store, now: datetime) -> bool:
    if promise := store.obligations.get(message.key, Owed.PROMISE):
        # A draft for anything newer of theirs comes first, and a deleted one never comes back.
        is_all = all(each.kind is Owed.PROMISE for each in store.obligations.to(message.person))
        since = (d for d in store.drafts.answering(message) if not d.reply)
        is_undrafted = all(
            d.status is DraftStatus.WITHDRAWN or d.made_at < promise.since for d in since
        )
        return promise.is_about_questions and is_all and is_undrafted
    return (
        now - message.arrived < _WORTH_ANSWERING
        and store.handled.needs_owner(message.key)
        and all(
            (last.status is DraftStatus.WITHDRAWN and not last.reply)
            or (last.answers[-1] == message.key and _is_ours_to_rewrite(last, store))
            for last in store.drafts.answering(message)[-1:]
        )
    )


def _has_a_new_passage(question: Asked, context: Context) -> bool:
    """Tell whether the search that found no answer now finds something else."""
    docs = context.engine.docs
    found = docs.search(
        Query(question.text, question.terms, question.context, context.engine.breadth)
    )
    tried = {cited.version for cited in question.nearest}
    return not docs.outages() and any(each.version not in tried for each in found[:NEAREST])


def _label(
    draft: DraftRecord,
    applier: Applier,
    add: frozenset[Label] = frozenset(),
    remove: frozenset[Label] = frozenset(),
) -> None:
    if (message := answered_by(draft, applier.context.store)) and not message.is_chat:
        applier.perform(ChangeLabels(message.ref, add, remove))
