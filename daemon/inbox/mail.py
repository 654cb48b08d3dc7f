"""Parses received mail, and turns it into a request, or into a plan if it needs no model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Self

from draftd.daemon.core.company_mail import CLOCK_SKEW, company_mail_to, is_by_a_teammate, sent_to
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import ChangeLabels, MarkHandled, PutObligations
from draftd.daemon.core.plan import WAITING_LABELS, Outcome, Plan, failed, left_to_owner, plan_for
from draftd.daemon.core.request import Audience, Reply, audience_of
from draftd.daemon.inbox.thread import in_its_thread
from draftd.daemon.pipeline.decide import decide
from draftd.daemon.pipeline.triage import class_of_sender
from draftd.daemon.reading.bounces import undeliverable
from draftd.daemon.reading.company import Company
from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import FAILS_DMARC, Mail, Route, Screen, Screened
from draftd.errors import Unanswerable
from draftd.providers.mail.mailbox import Label, RawMail
from draftd.state.handled import Message
from draftd.state.obligations import Obligation, Owed
from draftd.state.receipts import Origin, Reason

_ARRIVAL_LAG = timedelta(hours=1)
_HEADER_BYTES = 100_000
_A_NOTE = Screened(Screen.NOTE, "a received copy of a note to draftd")
PRIVATE = (Screen.IGNORED, Screen.CODE, Screen.NOTE)
_BOUNCES_WITHIN = timedelta(days=7)
_CLOCKS_AGREE_WITHIN = timedelta(minutes=1)


@dataclass(frozen=True)
class ParsedMail:
    mail: Mail
    message: Message
    audience: Audience | None
    labels: frozenset[Label]
    refusal: str | None
    """Why only its headers could be read."""
    bounced: frozenset[str] = frozenset()
    """The addresses that a bounce may be about."""

    @property
    def redraft(self) -> bool:
        return Label.REDRAFT in self.labels

    @property
    def without_redraft(self) -> Self:
        return replace(self, labels=self.labels - {Label.REDRAFT})

    @property
    def sender(self) -> str | None:
        return self.mail.sender.address if self.mail.sender else None


def parse_mail(stored: RawMail, context: Context, *, past_a_note: bool = False) -> ParsedMail:
    """Read a stored mail. With `past_a_note`, a note to draftd is read as the mail in it."""
    identity = context.identity
    try:
        mail, refusal = read(stored.raw, identity), None
    except Unanswerable as fault:
        # The headers alone still tell the receipt which mail it was.
        head = re.split(rb"\r?\n\r?\n", stored.raw[:_HEADER_BYTES], maxsplit=1)[0]
        mail, refusal = read(head, identity), str(fault)
    if mail.note and not past_a_note:
        mail = replace(mail, person=None, screened=_A_NOTE)
    # An address of the owner's domain that has written to this mailbox is no catch-all.
    company, written_to = Company(identity), (party.address for party in mail.to)
    own_domain = (a for a in written_to if company.may_be_the_owner(a) and not company.is_owner(a))
    team = (*identity.team, *filter(context.store.handled.written_by, own_domain))
    audience = audience_of(mail, replace(identity, team=team), context.aliases)
    # A sign-in code often stands in the subject.
    is_private = mail.screened and mail.screened.kind in PRIVATE
    is_a_notice = mail.screened and mail.screened.kind is Screen.NOTICE
    # Below a forward, a quote may be of the colleagues' own mail.
    has_own_quote = not mail.screened and mail.route is not Route.FORWARD
    message = Message(
        key=mail.key,
        ref=stored.ref,
        arrived=min(stored.arrived, context.now()),
        message_id=mail.message_id,
        references=mail.references,
        person=audience.to.address if audience else None,
        sender=mail.sender.address if mail.sender and (audience or is_a_notice) else None,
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
        was_starred=stored.is_starred,
    )
    labels = stored.labels if context.is_drafting else stored.labels - {Label.REDRAFT}
    is_bounce = mail.screened and mail.screened.kind is Screen.BOUNCE
    bounced = undeliverable(stored.raw, mail) if is_bounce else frozenset()
    return ParsedMail(mail, message, audience, labels, refusal, bounced)


def plan_mail(parsed: ParsedMail, older: Sequence[ParsedMail], context: Context) -> Plan:
    """Return the plan for a new mail. `older` is their other mail and chats in this pass."""
    # On Gmail, a note's copy is the note itself, which may just have been labelled.
    if parsed.labels and not parsed.redraft and not parsed.mail.note:
        return _handled_before(parsed, context)
    taken = to_request(parsed, context, older)
    if isinstance(taken, Plan):
        return taken
    plan = decide(taken, context)
    is_a_notice = parsed.mail.may_be_automatic and plan.receipt.reason_code is Reason.NOISE
    return (_if_important(parsed, context) if is_a_notice else None) or plan


def to_request(
    parsed: ParsedMail, context: Context, older: Sequence[ParsedMail] = ()
) -> Reply | Plan:
    mail, message, audience = parsed.mail, parsed.message, parsed.audience
    if mail.screened:
        return _screened(parsed, mail.screened, context)
    if parsed.refusal:
        return plan_for(message, failed(parsed.refusal), context.now(), had=parsed.labels)
    company = Company(context.identity)
    if audience is None or company.is_insider(audience.to.address):
        return plan_for(
            message, _without_a_customer(mail, company), context.now(), had=parsed.labels
        )
    alike = tuple(
        in_its_thread(other.message, context)
        for other in older
        if (other.sender == parsed.sender or other.message.is_chat)
        and other.message.readers == message.readers
        and other.message.key != message.key
        and not (other.message.fails_dmarc or message.fails_dmarc)
        and other.message.key not in context.store.handled
        and not (
            other.mail.screened or other.labels or other.refusal or other.message.is_with_staff
        )
    )
    first_hand = mail.route in (Route.DIRECT, Route.GROUP) and parsed.sender == audience.to.address
    origin = Origin.DESK if message.is_chat else Origin.MAIL
    threaded = message if message.is_chat else in_its_thread(message, context)
    return Reply(
        audience=audience,
        message=threaded,
        origin=origin,
        first_hand=first_hand,
        labels=parsed.labels,
        older=alike,
    )


def _without_a_customer(mail: Mail, company: Company) -> Outcome:
    if is_by_a_teammate(mail, company) and any(company.is_outsider(to.address) for to in mail.to):
        return Outcome(Reason.SCREENED, "it is a teammate's mail to someone else")
    # A draft to a colleague would quote their note, perhaps to a customer in Cc.
    reason = "it is from a colleague" if mail.person else f"whom to answer is unclear: {mail.doubt}"
    return left_to_owner(Reason.NO_RECIPIENT, FAILS_DMARC if mail.fails_dmarc else reason)


def _handled_before(parsed: ParsedMail, context: Context) -> Plan:
    """Return the plan for mail that only its labels remember, as after the state was lost."""
    message, good_at = parsed.message, context.store.status.get().good_at
    if good_at and message.arrived > good_at - _ARRIVAL_LAG:
        context.alerts.for_second_draftd()
    outcome = Outcome(Reason.SCREENED, "its labels show that it was handled before")
    may_wait = message.person and parsed.labels & WAITING_LABELS
    sent = (
        company_mail_to(message.person or "", message.arrived - CLOCK_SKEW, context)
        if may_wait
        else []
    )
    is_answered = message.marked_answered or Label.DONE in parsed.labels
    is_answered |= any(mail.answers(message, context.config.owner) for mail in sent)
    handled = MarkHandled(replace(message, quoted=""), is_answered)
    plan = Plan(outcome.receipt_about(message, context.now()), (handled,))
    return plan.with_receipt(labels=tuple(sorted(parsed.labels)))


def _screened(parsed: ParsedMail, screened: Screened, context: Context) -> Plan:
    message, now, kind = parsed.message, context.now(), screened.kind
    if kind is Screen.BULK and (wanted := class_of_sender(message, context.store.corrections)):
        outcome = left_to_owner(Reason.FOR_THE_OWNER, f"{screened.reason}, but you want theirs")
        return plan_for(message, outcome, now, had=parsed.labels, category=wanted)
    if kind in (Screen.BULK, Screen.NOTICE) and (plan := _if_important(parsed, context)):
        return plan
    is_listed = kind in (Screen.NOTICE, Screen.AUTO_REPLY)
    outcome = Outcome(Reason.NOTICE if is_listed else Reason.SCREENED, screened.reason)
    if kind in (Screen.IGNORED, Screen.NOTE):
        unmark = ChangeLabels(message.ref, remove=parsed.labels & {Label.REDRAFT})
        return Plan(outcome.receipt_about(message, now), (unmark, MarkHandled(message)))
    # A bounce or a sign-in code needs no reply, but it is no noise that may be archived.
    category = "noise" if kind in (Screen.BULK, Screen.AUTO_REPLY) else None
    archived = context.config.mailbox.archive
    plan = plan_for(
        message, outcome, now, had=parsed.labels, category=category, archived_classes=archived
    )
    bounced = tuple(
        filter(None, (_bounced_reply(each, message, context) for each in parsed.bounced))
    )
    return plan.adding(PutObligations(bounced)) if bounced else plan


def _if_important(parsed: ParsedMail, context: Context) -> Plan | None:
    named = (parsed.sender or "", parsed.mail.subject.lower())
    if not any(
        fnmatchcase(each, pattern) for each in named for pattern in context.config.mailbox.important
    ):
        return None
    sender, store = parsed.message.sender, context.store
    noise = (store.handled.get(c.key) for c in store.corrections.latest() if c.category == "noise")
    if sender and any(each and each.sender == sender for each in noise):
        return None
    outcome = left_to_owner(Reason.IMPORTANT, "it is machine mail that matches mailbox.important")
    return plan_for(parsed.message, outcome, context.now(), had=parsed.labels, pressing=True)


def _bounced_reply(address: str, bounce: Message, context: Context) -> Obligation | None:
    """Return what is owed to someone who wrote, if the owner's last mail to them has bounced."""
    asked = [each for each in context.store.handled.written_by(address) if each.text]
    sent = sent_to(address, bounce.arrived - _BOUNCES_WITHIN, context) if asked else []
    answered = [each for each in asked if sent and sent[-1].answers(each, context.config.owner)]
    if not answered or sent[-1].at > bounce.arrived + _CLOCKS_AGREE_WITHIN:
        return None
    return Obligation(
        key=answered[-1].key,
        kind=Owed.NEW_REPLY,
        person=address,
        since=bounce.arrived,
        has_left_the_inbox=True,
    )
