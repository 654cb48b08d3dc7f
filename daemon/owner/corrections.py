"""Acts on a class that the owner has corrected, by a label or by a note."""

from dataclasses import replace
from datetime import timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import ChangeLabels, PutObligations, QueueJob, SaveCorrection
from draftd.daemon.core.plan import CLASS_LABELS, LABEL_OF_CLASS, Outcome, Plan, side_plan
from draftd.daemon.core.waiting import change_key, closed, entry_for
from draftd.daemon.inbox.again import as_second_decision, failure_plan, plan_again
from draftd.daemon.pipeline.triage import checksums_of
from draftd.errors import unless_refused
from draftd.providers.mail.mailbox import Label
from draftd.state.corrections import Correction
from draftd.state.drafts import DraftStatus
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.obligations import Obligation, Owed
from draftd.state.receipts import Origin, Reason
from draftd.state.store import Store

_CAUSE = "you had it taken up again"
_WATCHED_FOR = timedelta(days=14)


def take_in_corrections(applier: Applier) -> None:
    context = applier.context
    store, since = context.store, context.now() - _WATCHED_FOR
    ours = store.receipts.labels_after(store.receipts.last_id_before(since))
    if not ours:
        return
    with unless_refused("look for changed labels"):
        for label in sorted(CLASS_LABELS):
            for ref in sorted(context.mailbox.labelled(label, since).intersection(ours)):
                if label not in ours[ref] and (messages := store.handled.at(ref)):
                    _compare(messages[-1], label, applier)


def _compare(message: Message, label: Label, applier: Applier) -> None:
    context = applier.context
    if label.lower() == (before := _class_now(message, context.store)):
        return
    # A search may lag behind the labels, and two new classes say nothing.
    if stored := context.mailbox.fetch(message.ref):
        new_classes = {each for each in stored.labels & CLASS_LABELS if each.lower() != before}
        if new_classes != {label}:
            return
    applier.apply(correction_plan(message, label.lower(), context))


def correction_plan(message: Message, category: str, context: Context) -> Plan:
    """Return the plan that gives a mail another class, so that mail like it follows."""
    store, label = context.store, LABEL_OF_CLASS.get(category)
    known, before = store.corrections.get(message.key), _class_now(message, store)
    correction = Correction(
        message.key, message.person, known.was if known else before, category, checksums_of(message)
    )
    outcome = Outcome(
        Reason.RECLASSIFIED, f"you labelled it {category.title()}, and mail like it will follow"
    )
    plan = side_plan(message, change_key(message), outcome, context.now())
    labels = frozenset({label} if label else ())
    plan = plan.with_receipt(category=category, labels=tuple(labels)).adding(
        SaveCorrection(correction)
    )
    if message.ref and not message.is_chat:
        plan = plan.adding(ChangeLabels(message.ref, labels, CLASS_LABELS - labels))
    entry = entry_for(message, store)
    if label is Label.NOISE:
        if not entry or message.key not in {each.key for each in entry.messages}:
            return plan
        # What they wrote later, or were promised for another mail, is still owed.
        older = (Owed.REPLY, Owed.ATTENTION)
        meant = entry.only(
            lambda o: o.key == message.key or (o.kind in older and o.since <= message.arrived)
        )
        return closed(plan, meant, context)
    if message.text and before in ("noise", "other"):
        return plan.adding(QueueJob(Job(JobKind.RECLASSIFIED, message.key, readable=True)))
    if entry:
        is_pressing = label is Label.URGENT
        return plan.adding(
            PutObligations(tuple(replace(o, is_pressing=is_pressing) for o in entry.obligations))
        )
    owed = Obligation(key=message.key, person=message.person, since=message.arrived)
    return plan.adding(PutObligations((owed,))) if before == "noise" else plan


def _class_now(message: Message, store: Store) -> str:
    if known := store.corrections.get(message.key):
        return known.category
    labels = (each for r in store.receipts.for_key(message.key) for each in r.labels)
    return next((each.lower() for each in reversed(list(labels)) if each in CLASS_LABELS), "other")


def handle_reclassified(job: Job, applier: Applier) -> None:
    store = applier.context.store

    def plan() -> Plan | None:
        message = store.handled.get(job.target)
        if not message or any(
            d.status is not DraftStatus.WITHDRAWN for d in store.drafts.answering(message)
        ):
            return None
        return as_second_decision(
            plan_again(message, Origin.OWNER, applier.context), Origin.OWNER, _CAUSE, store
        )

    applier.run_job(job, plan)


def reclassified_failure(job: Job, outcome: Outcome, context: Context) -> Plan:
    plan = failure_plan(context.store.handled.get(job.target), job, outcome, context)
    return as_second_decision(plan, Origin.OWNER, _CAUSE, context.store)
