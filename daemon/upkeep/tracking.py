"""Follows each draft to its end, and lets the company's replies settle what they answer."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import (
    CLOCK_SKEW,
    CompanyMail,
    as_company_mail,
    company_mail_to,
    drafts_to,
    is_by_a_teammate,
)
from draftd.daemon.core.context import Context
from draftd.daemon.core.drafts import answered_by, withdrawal
from draftd.daemon.core.effects import ChangeLabels
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.inbox.mail import ParsedMail
from draftd.daemon.pipeline.signature import signature_lines
from draftd.daemon.reading.company import Company
from draftd.daemon.upkeep.draft_status import TrackedDraft, statuses_of
from draftd.daemon.verify.layout import parse_body
from draftd.errors import unless_refused
from draftd.providers.mail.mailbox import Label
from draftd.providers.text import stems
from draftd.state.corrections import OwnAnswer
from draftd.state.drafts import OPEN, DraftRecord, DraftStatus
from draftd.state.handled import Message

_MAX_PEOPLE = 100  # in a pass; each takes several requests
# A mail can leave the phone long after its draft has left the folder.
_MAY_YET_BE_SENT = timedelta(days=30)
_SENT = (DraftStatus.SENT, DraftStatus.SENT_EDITED)
_TELLING_WORDS = 3
_IS_NO_POLICY = re.compile(r"\?$|\b(?:give|offer) you\b|\bfor you\b", re.IGNORECASE)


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
        spent = [draft for draft in records if draft.status in _SENT]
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
        if draft.status in _SENT
        else "you answered by another route"
    )


def _is_undecided(draft: DraftRecord, now: datetime) -> bool:
    is_recent = now - draft.made_at < _MAY_YET_BE_SENT
    may_be_sent = draft.status is DraftStatus.DISCARDED and not draft.reply and is_recent
    return may_be_sent or draft.status in OPEN


def _tracked(draft: DraftRecord, context: Context) -> TrackedDraft:
    receipt, owner = context.store.receipts.get(draft.receipt), context.config.owner
    company = f"{owner.name} {owner.signature or ''} {owner.business.split()[0]}"
    text = receipt.draft if receipt else None
    return TrackedDraft(draft, text or "", answered_by(draft, context.store), company)


def take_in_teammates_mail(parsed: ParsedMail, applier: Applier) -> None:
    """Let a teammate's reply settle what the owner's own would. It can safely be repeated."""
    context, message = applier.context, parsed.message
    if is_by_a_teammate(parsed.mail, Company(context.identity)):
        answer = as_company_mail(parsed.mail, message.ref, message.arrived, by_teammate=True)
        with unless_refused("follow up a teammate's mail"):
            settle(
                answer, context.store.handled.needing_owner() if answer.references else [], applier
            )
        track_drafts(sorted(answer.readers), applier)


def settle(sent: CompanyMail, needing_owner: Sequence[Message], applier: Applier) -> None:
    """Take NeedsYou off what a sent mail answers, and have its readers' leads reviewed."""
    store, stale = applier.context.store, frozenset({Label.NEEDS_YOU, Label.OUTDATED})
    for address in sent.readers:
        store.leads.mark_for_review(address)
    for message in (each for each in needing_owner if _settles(sent, each)):
        if message.ref and not message.is_chat:
            applier.perform(ChangeLabels(message.ref, remove=stale))
        if not sent.is_from_a_teammate:
            _keep_own_answer(sent, message, applier.context)
        store.handled.settle(message.key)


def _settles(sent: CompanyMail, message: Message) -> bool:
    if sent.is_auto_reply or (message.person and message.person not in sent.readers):
        return False
    # A reply in another thread answers another mail, but a fresh one may well answer this.
    may_answer = message.is_chat or not sent.references
    is_later = message.person is not None and sent.at >= message.arrived
    return message.message_id in sent.references or (may_answer and is_later)


def _keep_own_answer(sent: CompanyMail, message: Message, context: Context) -> None:
    """Keep for the report what the owner answered where the docs could not. No draft sees it."""
    receipts, owner = context.store.receipts.for_key(message.key), context.config.owner
    asked = next((each.open_questions for each in receipts[::-1] if each.questions), [])
    if not asked or not message.person:
        return
    drafted = " ".join(" ".join((each.draft or "").split()) for each in receipts)
    signed = signature_lines(owner)
    said = (s.text for each in parse_body(sent.text, signed).paragraphs for s in each.sentences)
    own = " ".join(text for text in said if text not in drafted and not _IS_NO_POLICY.search(text))
    if len(stems(own)) >= _TELLING_WORDS:
        questions = tuple(question.text for question in asked)
        answer = OwnAnswer(message.key, message.person, questions, own[:MAX_NOTE_CHARS])
        context.store.own_answers.add(answer, context.now())
