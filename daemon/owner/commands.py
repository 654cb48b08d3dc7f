"""Works out what a note such as "done" or "ignore" changes, and how that is undone."""

from dataclasses import replace
from datetime import date, timedelta

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import (
    PutObligations,
    QueueJob,
    RemoveLead,
    SetLeadStatus,
    SetRule,
)
from draftd.daemon.core.plan import Outcome, Plan, owners_plan, side_plan
from draftd.daemon.core.settings import WHEN_RESET, choices_in
from draftd.daemon.core.waiting import WaitingEntry, change_key, closed, entry_for, waiting_list
from draftd.daemon.owner.corrections import correction_plan
from draftd.daemon.owner.orders import Order, Verb
from draftd.daemon.owner.sent_note import NoteRefused
from draftd.daemon.reading.company import Company
from draftd.state.corrections import OwnerRule, RuleKind
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.receipts import Action, Before, Origin, Reason, Receipt

_LONGEST_SNOOZE = timedelta(days=366)
_LEAD_STATUSES = {Verb.LEAD: "new", Verb.WON: "won", Verb.LOST: "lost"}


def plan_for_order(order: Order, message: Message, context: Context) -> Plan:
    """Return the plan for an order about one message, or raise `NoteRefused`."""
    match order.verb:
        case Verb.DONE:
            plan = _plan(message, Reason.CLOSED, "you said done, so it no longer waits", context)
            return closed(plan, _entry(message, context), context)
        case Verb.SNOOZE:
            return _snooze(message, date.fromisoformat(order.words), context)
        case Verb.NOISE | Verb.URGENT | Verb.PROSPECT:
            return correction_plan(message, order.verb, context)
        case Verb.LEAD | Verb.WON | Verb.LOST:
            return _set_lead_status(message, _LEAD_STATUSES[order.verb], context)
        case _:
            return _undo(message, context)


def ignoring(address: str | None, context: Context) -> list[Plan]:
    """Return the plans that close all that a sender is owed, and leave their further mail alone."""
    address, store = _outsider(address, context), context.store
    reason = "you ignore its sender, so it no longer waits"
    entries = [each for each in waiting_list(store) if each.message.person == address]
    plans = [closed(_plan(e.message, Reason.CLOSED, reason, context), e, context) for e in entries]
    rule = SetRule(OwnerRule(RuleKind.IGNORE, address), is_on=True)
    return [*plans, _rule_plan("their mail is left alone from now on", address, rule, context)]


def undoing_rule(name: str, context: Context) -> Plan:
    """Return the plan that stops ignoring an address, or switches one of `init`'s choices."""
    rules = context.store.rules
    if (ignored := OwnerRule(RuleKind.IGNORE, name)) in rules.of(RuleKind.IGNORE):
        return _rule_plan("their mail is read again", name, SetRule(ignored, is_on=False), context)
    if choice := next((each for each in choices_in(context.config) if each.name == name), None):
        return _rule_plan(WHEN_RESET[name], None, SetRule(choice.rule, is_on=True), context)
    if reset := next((each for each in rules.of(RuleKind.RESET) if each.target == name), None):
        return _rule_plan("the config counts again", None, SetRule(reset, is_on=False), context)
    raise NoteRefused("there is nothing of that name to undo")


def release_plan(named: Receipt, context: Context) -> Plan:
    """Return the plan that has the latest held text for a mail or a lead saved."""
    held = context.store.receipts.latest_for(named.about or named.key)
    if held is None or held.action is not Action.HELD or not held.draft:
        raise NoteRefused("no text is held for it")
    outcome = Outcome(Reason.NOTE_DONE, "you released the held text")
    receipt = outcome.receipt(context.now(), f"release {held.id}", held.person, held.subject)
    job = Job(JobKind.RELEASE, str(held.id), readable=True)
    return Plan(replace(receipt, origin=Origin.OWNER), (QueueJob(job),))


def _entry(message: Message, context: Context) -> WaitingEntry:
    if (entry := entry_for(message, context.store)) is None:
        raise NoteRefused("it is not on the waiting list")
    if entry.message.arrived > message.arrived:  # as when a link in an old report is tapped
        raise NoteRefused(f"they have written since, which is #{entry.receipt.id}")
    return entry


def _snooze(message: Message, day: date, context: Context) -> Plan:
    if day - context.today > _LONGEST_SNOOZE:
        raise NoteRefused("a mail can be snoozed for a year at most")
    owed = _entry(message, context).obligations
    plan = _plan(message, Reason.SNOOZED, f"snoozed until {day:%a} {day.day} {day:%b}", context)
    return plan.adding(PutObligations(tuple(replace(each, snoozed_until=day) for each in owed)))


def _set_lead_status(message: Message, status: str, context: Context) -> Plan:
    if stop := context.store.leads.stopped(_outsider(message.person, context)):
        raise NoteRefused(f"outreach to them is stopped, since {stop}")
    reason = (
        "they are a lead" if status == "new" else f"the lead is {status}, and gets no follow-up"
    )
    lead = context.store.leads.at(message.person)
    plan = _plan(message, Reason.LEAD_CHANGED, reason, context).adding(
        SetLeadStatus(message, status)
    )
    return plan.with_receipt(before=Before(lead_status=lead.status if lead else None))


def _undo(message: Message, context: Context) -> Plan:
    """Return the plan that takes back the owner's latest change to a message."""
    store = context.store
    last = store.receipts.latest_for(change_key(message))
    code, before = (last.reason_code, last.before) if last else (None, None)
    # The star is off by now, and a mail that has left the inbox must not close it again.
    owed = tuple(
        replace(o, has_our_star=False, has_left_the_inbox=True)
        for o in (before or Before()).obligations
    )
    if code is Reason.RECLASSIFIED and (correction := store.corrections.get(message.key)):
        plan = correction_plan(message, correction.was, context).adding(PutObligations(owed))
        return plan.with_receipt(reason_code=Reason.UNDONE)
    if code is Reason.SNOOZED and (entry := entry_for(message, store)):
        awake = tuple(replace(each, snoozed_until=None) for each in entry.obligations)
        return _plan(message, Reason.UNDONE, "it is waiting again", context).adding(
            PutObligations(awake)
        )
    if code is Reason.CLOSED and before:
        again = (
            [QueueJob(Job(JobKind.RECLASSIFIED, message.key, readable=True))]
            if before.had_a_draft
            else []
        )
        return _plan(message, Reason.UNDONE, "it is waiting again", context).adding(
            PutObligations(owed), *again
        )
    if (
        code is Reason.LEAD_CHANGED
        and before
        and message.person
        and not store.leads.stopped(message.person)
    ):
        status = before.lead_status
        plan = _plan(
            message,
            Reason.UNDONE,
            f"the lead is {status} again" if status else "they are no lead",
            context,
        )
        return plan.adding(SetLeadStatus(message, status) if status else RemoveLead(message.person))
    raise NoteRefused("there is no change to undo")


def _outsider(address: str | None, context: Context) -> str:
    if not address or not Company(context.identity).is_outsider(address):
        raise NoteRefused("it names nobody outside your company")
    return address


def _plan(message: Message, code: Reason, reason: str, context: Context) -> Plan:
    return side_plan(message, change_key(message), Outcome(code, reason), context.now())


def _rule_plan(reason: str, person: str | None, effect: SetRule, context: Context) -> Plan:
    subject = "Ignored senders" if person else "Settings"
    return owners_plan(subject, Outcome(Reason.NOTE_DONE, reason), context.now(), person).adding(
        effect
    )
