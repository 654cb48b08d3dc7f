"""Turns received mail into requests. Mail that needs no model gets its plan right here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from draftd.daemon.drafts.twins import warn_of_a_second_draftd
from draftd.daemon.intake.thread import in_its_thread
from draftd.daemon.learning.likeness import class_of_sender
from draftd.daemon.parts import Parts
from draftd.daemon.plan import Marks, Outcome, Plan, plan_for
from draftd.daemon.reading.bounces import undeliverable
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import FAILS_DMARC, Mail, Route, Screen, Screened
from draftd.daemon.request import Audience, Request, audience_of
from draftd.daemon.steps.owner_mail import is_by_a_teammate
from draftd.errors import Unanswerable
from draftd.providers.mail.mailbox import Label, Stored
from draftd.state.handled import Message
from draftd.state.receipts import Action, Origin

_ARRIVAL_LAG = timedelta(hours=1)
_HEADER_BYTES = 100_000
_A_NOTE = Screened(Screen.NOTE, "a received copy of a note to draftd")


PRIVATE = (Screen.IGNORED, Screen.NOTICE, Screen.NOTE)


@dataclass(frozen=True)
class Arrival:
    mail: Mail
    message: Message
    audience: Audience | None
    labels: frozenset[Label]
    refusal: str | None
    """Why only its headers could be read."""
    bounced: frozenset[str] = frozenset()
    """Of a bounce: the addresses that it may be about."""

    @property
    def redraft(self) -> bool:
        return Label.REDRAFT in self.labels

    @property
    def sender(self) -> str | None:
        return self.mail.sender.address if self.mail.sender else None


def admit(stored: Stored, parts: Parts, *, past_a_note: bool = False) -> Arrival:
    """With `past_a_note`, a note to draftd is read as the mail that it forwards."""
    identity = parts.identity
    try:
        mail, refusal = read(stored.raw, identity), None
    except Unanswerable as fault:
        # The headers alone still tell the receipt which mail it was.
        head = re.split(rb"\r?\n\r?\n", stored.raw[:_HEADER_BYTES], maxsplit=1)[0]
        mail, refusal = read(head, identity), str(fault)
    if mail.note and not past_a_note:
        mail = replace(mail, person=None, screened=_A_NOTE)
    audience = audience_of(mail, identity, parts.aliases)
    # A sign-in code often stands in the subject.
    is_private = mail.screened and mail.screened.kind in PRIVATE
    # Below a forward, a quote may be of the colleagues' own mail.
    has_own_quote = not mail.screened and mail.route is not Route.FORWARD
    message = Message(
        key=mail.key,
        ref=stored.ref,
        arrived=min(stored.arrived, parts.now()),
        message_id=mail.message_id,
        references=mail.references,
        person=audience.to.address if audience else None,
        sender=mail.sender.address if mail.sender and audience else None,
        name=audience.to.name if audience else "",
        alias=audience.alias.address if audience else "",
        readers=audience.readers if audience else frozenset(),
        subject="" if is_private else mail.subject,
        text="" if mail.screened else mail.text,
        quoted=mail.quoted if has_own_quote else "",
        attachments=() if mail.screened else mail.attachments,
        is_quotable=mail.is_quotable,
        is_cut=mail.is_cut or stored.is_cut,
        fails_dmarc=mail.fails_dmarc,
        may_be_automatic=mail.may_be_automatic,
        marked_answered=stored.answered,
    )
    labels = stored.labels if parts.is_drafting else stored.labels - {Label.REDRAFT}
    is_bounce = mail.screened and mail.screened.kind is Screen.BOUNCE
    bounced = undeliverable(stored.raw, mail) if is_bounce else frozenset()
    return Arrival(mail, message, audience, labels, refusal, bounced)


def take_in(arrival: Arrival, older: Sequence[Arrival], parts: Parts) -> Request | Plan:
    """`older` is the same person's other mail and chats in this pass."""
    mail, message, audience = arrival.mail, arrival.message, arrival.audience
    if arrival.labels and not arrival.redraft:
        return _handled_before(arrival, parts)
    if mail.screened:
        return _screened(arrival, mail.screened.kind, mail.screened.reason, parts)
    if arrival.refusal:
        return _left_to_owner(arrival, Action.FAILED, arrival.refusal, parts)
    company = Company(parts.identity)
    if audience is None or company.is_insider(audience.to.address):
        return _without_a_customer(arrival, company, parts)
    alike = tuple(
        in_its_thread(other.message, parts)
        for other in older
        if (other.sender == arrival.sender or other.message.is_chat)
        and other.message.readers == message.readers
        and other.message.key != message.key
        and not (other.message.fails_dmarc or message.fails_dmarc)
        and other.message.key not in parts.store.handled
        and not (
            other.mail.screened or other.labels or other.refusal or other.message.is_with_staff
        )
    )
    first_hand = mail.route in (Route.DIRECT, Route.GROUP) and arrival.sender == audience.to.address
    origin = Origin.DESK if message.is_chat else Origin.MAIL
    threaded = message if message.is_chat else in_its_thread(message, parts)
    return Request(threaded, audience, first_hand, arrival.labels, alike, origin)


def _without_a_customer(arrival: Arrival, company: Company, parts: Parts) -> Plan:
    mail = arrival.mail
    if is_by_a_teammate(mail, company) and any(company.is_outsider(to.address) for to in mail.to):
        outcome = Outcome(Action.SKIPPED, "it is a teammate's mail to someone else")
        return plan_for(arrival.message, outcome, parts.now(), had=arrival.labels)
    # A draft to a colleague would quote their note, perhaps to a customer in Cc.
    reason = "it is from a colleague" if mail.person else f"whom to answer is unclear: {mail.doubt}"
    return _left_to_owner(
        arrival, Action.SKIPPED, FAILS_DMARC if mail.fails_dmarc else reason, parts
    )


def _left_to_owner(arrival: Arrival, action: Action, reason: str, parts: Parts) -> Plan:
    outcome = Outcome(action, reason, needs_owner=True)
    return plan_for(arrival.message, outcome, parts.now(), had=arrival.labels)


def _handled_before(arrival: Arrival, parts: Parts) -> Plan:
    """The state was lost, or another draftd came first, and only the labels remember this mail."""
    good_at = parts.store.health.good_at()
    if good_at and arrival.message.arrived > good_at - _ARRIVAL_LAG:
        warn_of_a_second_draftd(parts)
    outcome = Outcome(Action.SKIPPED, "its labels show that it was handled before")
    plan = plan_for(arrival.message, outcome, parts.now())
    receipt = replace(plan.receipt, labels=tuple(sorted(arrival.labels)))
    return Plan(plan.message, receipt)


def _screened(arrival: Arrival, kind: Screen, reason: str, parts: Parts) -> Plan:
    if kind is Screen.BULK and (
        wanted := class_of_sender(arrival.message, parts.store.corrections)
    ):
        outcome = Outcome(Action.SKIPPED, f"{reason}, but you want theirs", needs_owner=True)
        return plan_for(arrival.message, outcome, parts.now(), had=arrival.labels, category=wanted)
    plan = plan_for(
        arrival.message,
        Outcome(Action.SKIPPED, reason),
        parts.now(),
        had=arrival.labels,
        # A bounce or a sign-in code needs no reply, but it is no noise that may be archived.
        category="noise" if kind in (Screen.BULK, Screen.AUTO_REPLY) else None,
        archived_classes=set(parts.config.mailbox.archive),
    )
    if kind in (Screen.IGNORED, Screen.NOTE):
        marks = Marks(remove=arrival.labels & {Label.REDRAFT})
        return Plan(arrival.message, replace(plan.receipt, labels=()), marks)
    return plan
