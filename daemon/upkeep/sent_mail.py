"""Lets a reply by the owner or a teammate settle the mail that it answers."""

import re
from collections.abc import Sequence

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.company_mail import (
    CompanyMail,
    as_company_mail,
    is_by_a_teammate,
)
from draftd.daemon.core.context import Context
from draftd.daemon.core.effects import ChangeLabels
from draftd.daemon.core.saved_answers import MAX_NOTE_CHARS
from draftd.daemon.inbox.mail import ParsedMail
from draftd.daemon.pipeline.signature import signature_lines
from draftd.daemon.reading.company import Company
from draftd.daemon.upkeep.tracking import track_drafts
from draftd.daemon.verify.layout import laid_out
from draftd.errors import unless_refused
from draftd.providers.mail.mailbox import Label
from draftd.providers.text import stems
from draftd.state.corrections import OwnAnswer
from draftd.state.handled import Message

_TELLING_WORDS = 3
_IS_NO_POLICY = re.compile(r"\?$|\b(?:give|offer) you\b|\bfor you\b", re.IGNORECASE)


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
    said = (s.text for each in laid_out(sent.text, signed).paragraphs for s in each.sentences)
    own = " ".join(text for text in said if text not in drafted and not _IS_NO_POLICY.search(text))
    if len(stems(own)) >= _TELLING_WORDS:
        questions = tuple(question.text for question in asked)
        answer = OwnAnswer(message.key, message.person, questions, own[:MAX_NOTE_CHARS])
        context.store.own_answers.add(answer, context.now())
