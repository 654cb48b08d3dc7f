"""Works out what a note such as "done" or "ignore" changes, and how that is undone."""

from dataclasses import replace
from datetime import date, timedelta

from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import (
    Effect,
    PutObligations,
    QueueJob,
    RemoveLead,
    SetLeadStatus,
    SetRule,
)
from draftd.daemon.core.plan import Outcome, Plan, side_plan
from draftd.daemon.core.settings import WHEN_RESET, choices_in
from draftd.daemon.core.waiting import (
    WaitingEntry,
    change_key,
    closing_effects,
    entry_for,
    waiting_list,
)
from draftd.daemon.owner.corrections import correction_plan
from draftd.daemon.owner.orders import Order, Verb
from draftd.daemon.owner.sent_note import NoteRefused
from draftd.daemon.reading.company import Company
from draftd.state.corrections import OwnerRule, RuleKind
from draftd.state.handled import Message
from draftd.state.jobs import Job, JobKind
from draftd.state.obligations import Obligation
from draftd.state.receipts import Action, Origin, Reason, Receipt

_LONGEST_SNOOZE = timedelta(days=366)
_LEAD_STATUSES = {Verb.LEAD: "new", Verb.WON: "won", Verb.LOST: "lost"}

Change = tuple[Outcome, list[Effect]]


def plan_for_order(order: Order, message: Message, context: Context) -> Plan:
    """Return the plan for an order about one message, or raise `NoteRefused`."""
    match order.verb:
        case Verb.DONE:
            effects = closing_effects(_entry(message, context), context)
            change = Outcome(Reason.CLOSED, "you said done, so it no longer waits"), effects
        case Verb.SNOOZE:
            change = _snooze(_entry(message, context), date.fromisoformat(order.words), context)
        case Verb.NOISE | Verb.URGENT | Verb.PROSPECT:
            return correction_plan(message, order.verb, context)
        case Verb.LEAD | Verb.WON | Verb.LOST:
            change = _set_lead_status(message, _LEAD_STATUSES[order.verb], context)
        case _:
            return _undo(message, context)
    return _plan(message, change, context)


def ignoring(address: str | None, context: Context) -> list[Plan]:
    """Return the plans that close all that a sender is owed, and leave their further mail alone."""
    address, store = _outsider(address, context), context.store
    outcome = Outcome(Reason.CLOSED, "you ignore its sender, so it no longer waits")
    entries = [each for each in waiting_list(store) if each.message.person == address]
    plans = [_plan(e.message, (outcome, closing_effects(e, context)), context) for e in entries]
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
    return entry


def _snooze(entry: WaitingEntry, day: date, context: Context) -> Change:
    if day - context.today > _LONGEST_SNOOZE:
        raise NoteRefused("a mail can be snoozed for a year at most")
    snoozed = tuple(replace(each, snoozed_until=day) for each in entry.obligations)
    return Outcome(Reason.SNOOZED, f"snoozed until {day:%a} {day.day} {day:%b}"), [
        PutObligations(snoozed)
    ]


def _set_lead_status(message: Message, status: str, context: Context) -> Change:
    if stop := context.store.leads.stopped(_outsider(message.person, context)):
        raise NoteRefused(f"outreach to them is stopped, since {stop}")
    reason = (
        "they are a lead now" if status == "new" else f"the lead is {status}, and gets no follow-up"
    )
    return Outcome(Reason.LEAD_CHANGED, reason), [SetLeadStatus(message, status)]


def _undo(message: Message, context: Context) -> Plan:
    """Return the plan that takes back the owner's latest change to a message."""
    store = context.store
    last = store.receipts.latest_for(change_key(message))
    code, correction = last and last.reason_code, store.corrections.get(message.key)
    if code is Reason.RECLASSIFIED and correction:
        return correction_plan(message, correction.was, context).with_receipt(
            reason_code=Reason.UNDONE
        )
    if code in (Reason.CLOSED, Reason.SNOOZED):
        entry = entry_for(message, store)
        again = Obligation(
            key=message.key, person=message.person, since=message.arrived, has_left_the_inbox=True
        )
        owed = tuple(
            replace(o, snoozed_until=None) for o in (entry.obligations if entry else [again])
        )
        return _plan(
            message,
            (Outcome(Reason.UNDONE, "it is waiting again"), [PutObligations(owed)]),
            context,
        )
    if code is Reason.LEAD_CHANGED and (lead := store.leads.at(message.person)) and lead.email:
        is_only_made = lead.status == "new" and lead.made_by == message.key
        effect = (
            RemoveLead(lead.email)
            if is_only_made
            else SetLeadStatus(message, "contacted" if lead.written_at else "new")
        )
        reason = "they are no lead any more" if is_only_made else "the lead is open again"
        return _plan(message, (Outcome(Reason.UNDONE, reason), [effect]), context)
    raise NoteRefused("there is no change to undo")


def _outsider(address: str | None, context: Context) -> str:
    if not address or not Company(context.identity).is_outsider(address):
        raise NoteRefused("it names nobody outside your company")
    return address


def _plan(message: Message, change: Change, context: Context) -> Plan:
    outcome, effects = change
    return side_plan(message, change_key(message), outcome, context.now()).adding(*effects)


def _rule_plan(reason: str, person: str | None, effect: SetRule, context: Context) -> Plan:
    subject = "Ignored senders" if person else "Settings"
    receipt = Outcome(Reason.NOTE_DONE, reason).receipt(context.now(), "rule", person, subject)
    return Plan(replace(receipt, origin=Origin.OWNER), (effect,))
