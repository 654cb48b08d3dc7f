"""Notices a class label that the owner has changed, and acts on it."""

from datetime import datetime, timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import withdrawals_for
from draftd.daemon.core.effects import ChangeLabels, SaveCorrection
from draftd.daemon.core.plan import CLASS_LABELS, Outcome, Plan, side_plan
from draftd.daemon.inbox.again import as_second_decision, failure_plan, plan_again
from draftd.daemon.pipeline.triage import checksums_of
from draftd.errors import unless_refused
from draftd.providers.mail.mailbox import Label
from draftd.state.corrections import Correction
from draftd.state.drafts import DraftStatus
from draftd.state.handled import Message
from draftd.state.jobs import Job
from draftd.state.receipts import Origin, Reason
from draftd.state.store import Store

_CAUSE = "you changed its class"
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
    known, given = context.store.corrections.get(message.key), _class_given(message, context.store)
    was, before = (known.was, known.category) if known else (given, given)
    if label.lower() == before:
        return
    # A search may lag behind the labels, and two new classes say nothing.
    if stored := context.mailbox.fetch(message.ref):
        new_classes = {each for each in stored.labels & CLASS_LABELS if each.lower() != before}
        if new_classes != {label}:
            return
    correction = Correction(message.key, message.person, was, label.lower(), checksums_of(message))
    if label is Label.NOISE:  # first, so that after a crash the label is noticed again
        for plan in withdrawals_for([message], "you labelled it Noise", context):
            applier.apply(plan)
    reopens = label is not Label.NOISE and bool(message.text) and before in ("noise", "other")
    applier.apply(_plan(message, label, context.now()).adding(SaveCorrection(correction, reopens)))


def _class_given(message: Message, store: Store) -> str:
    labels = (each for r in store.receipts.for_key(message.key) for each in r.labels)
    return next((each.lower() for each in reversed(list(labels)) if each in CLASS_LABELS), "other")


def _plan(message: Message, label: Label, now: datetime) -> Plan:
    outcome = Outcome(Reason.RECLASSIFIED, f"you labelled it {label}, and mail like it will follow")
    plan = side_plan(message, f"class {message.key}", outcome, now)
    others = CLASS_LABELS - {label} | ({Label.NEEDS_YOU} if label is Label.NOISE else set())
    plan = plan.with_receipt(category=label.lower(), labels=(label,))
    return plan.adding(ChangeLabels(message.ref, remove=others))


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
