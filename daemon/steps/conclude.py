"""Turns a case and its outcome into a plan: the receipt, the labels and any draft to save."""

from contextlib import suppress
from dataclasses import replace

from draftd.daemon.case import Case
from draftd.daemon.drafts.render import Rendered
from draftd.daemon.plan import CLASS_LABELS, Heard, NewDraft, Outcome, Plan, plan_for
from draftd.daemon.reading.company import Company
from draftd.daemon.steps import history
from draftd.daemon.steps.outcomes import with_warnings
from draftd.daemon.steps.owner_mail import read_owner_mail
from draftd.daemon.steps.write import Written, asked, cite
from draftd.errors import MessageFault
from draftd.state.drafts import DraftRecord
from draftd.state.receipts import Action, BotError, Receipt

_PARENTS_TRIED = 3


def conclude(
    case: Case, outcome: Outcome, written: Written | None = None, draft: Rendered | None = None
) -> Plan:
    request = case.request
    plan = _labelled(case, history.mark_outdated(with_warnings(case, outcome), case.past))
    receipt = _with_what_was_found(plan.receipt, case)
    if written:
        receipt = written.noted_in(receipt)
    if draft:
        subject = draft.subject if request.lead else receipt.subject
        receipt = replace(receipt, draft=draft.text, subject=subject)
    to_save = _to_save(draft, case) if draft and outcome.action is Action.DRAFTED else None
    plan = replace(plan, receipt=receipt, draft=to_save, heard=_heard(case))
    is_only_a_receipt = request.lead or (request.supplied and not to_save)
    return plan.leaving_the_message() if is_only_a_receipt else plan


def _labelled(case: Case, outcome: Outcome) -> Plan:
    request, is_bot_wrong = case.request, bool(case.bot.corrections)
    # A release sorts nothing, so the mail keeps its class.
    kept = CLASS_LABELS if request.is_released else frozenset()
    return plan_for(
        request.message,
        outcome,
        case.parts.now(),
        had=request.labels - kept,
        category="urgent" if is_bot_wrong else case.triage.category,
        pressing=case.triage.pressing or is_bot_wrong,
        archived_classes=set(case.parts.config.mailbox.archive),
    )


def _with_what_was_found(receipt: Receipt, case: Case) -> Receipt:
    request, supplied = case.request, case.request.supplied
    research = case.research
    docs_down = case.parts.engine.docs.outages() if request.message.bot_answers else []
    down = (*docs_down, *case.bot.not_consulted, *(research.not_consulted if research else ()))
    nearest = research.nearest if research and not request.lead else ()
    return replace(
        receipt,
        origin=request.origin,
        lead_id=request.lead.id if request.lead else None,
        draft=supplied.body if supplied else None,
        attachments=tuple(each.name for each in supplied.attachments) if supplied else (),
        instruction=request.instruction,
        category_reason=case.triage.reason,
        questions=tuple(
            asked(query, passages, answered=None)
            for query, passages in zip(case.queries, nearest, strict=False)
        ),
        bot_errors=tuple(BotError(c.said, cite(c.passage, c.text)) for c in case.bot.corrections),
        look_ups=research.look_ups if research else (),
        searches=tuple(research.searches) if research else (),
        not_consulted=tuple(dict.fromkeys(down)),
    )


def _to_save(draft: Rendered, case: Case) -> NewDraft:
    request, past = case.request, case.past
    record = DraftRecord(
        draft.message_id,
        request.audience.to.address,
        case.parts.now(),
        draft.fingerprint,
        answers=() if request.lead else tuple(each.key for each in past.unanswered),
        outreach=draft.text if request.lead else None,
        is_steered=bool(request.instruction),
        earlier=past.basis.refs,
    )
    return NewDraft(
        record,
        draft.subject,
        past.basis,
        past.replaceable,
        request.lead,
        must_replace=request.instead_of is not None,
        raw=draft.raw,
    )


def _heard(case: Case) -> Heard:
    author, message = case.request.audience.to, case.request.message
    if case.request.lead or not author.address:
        return Heard(stops=(author.address,) if case.notes.asks_to_stop else ())
    stops = (author.address, *_answered_for(case)) if case.triage.asks_to_stop else ()
    is_automatic = message.may_be_automatic and case.triage.category == "noise"
    if message.fails_dmarc or is_automatic:
        return Heard(stops=stops)
    return Heard(author, case.own_words(message.text), stops)


def _answered_for(case: Case) -> set[str]:
    """Return the address that the owner wrote to, if the reply comes from another."""
    message, parts = case.request.message, case.parts
    if message.sender and parts.store.leads.at(message.sender):  # with another in Reply-To
        return {message.sender}
    with suppress(MessageFault):  # some servers cannot search by header
        found = map(parts.mailbox.find_sent, message.references[::-1][:_PARENTS_TRIED])
        if parent := next(filter(None, found), None):
            readers = read_owner_mail(parent, parts.config.owner.addresses).readers
            outside = set(filter(Company(parts.identity).is_outsider, readers))
            # Whoever answers a mail to several speaks only for themselves.
            return outside if len(outside) == 1 else set()
    return set()
