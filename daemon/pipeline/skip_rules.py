"""The rules by which a mail gets no draft: its triage, and the 30-day rule.

The 30-day rule keeps anyone from getting a second, slightly different answer from the company.
"""

from collections.abc import Sequence
from datetime import timedelta

from draftd.daemon.config.schema import HistorySettings
from draftd.daemon.core.company_mail import CompanyMail
from draftd.daemon.core.plan import Outcome, left_to_owner
from draftd.daemon.pipeline.history import ReplyHistory, cite_mail
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Conversation, Writer
from draftd.state.receipts import Action, Reason

_MAX_COMPARED = 5


def if_answered(history: ReplyHistory) -> Outcome | None:
    message = history.request.message
    if history.request.redraft or not history.is_answered(message):
        return None
    answers = history.answers_to(message)
    reason = f"{'a teammate has' if _are_teammates(answers) else 'you have'} already answered it"
    return Outcome(Reason.ALREADY_ANSWERED, reason, earlier=cite_mail("sent", answers))


def by_triage(triage: Triage, conversation: Conversation, *, is_corrected: bool) -> Outcome | None:
    if triage.turns_on_attachment and any(turn.attachments for turn in conversation.unanswered):
        reason = "I could not read the attachment, and the question depends on it"
    elif triage.category == "noise":
        why = "it follows your label" if is_corrected else "there is nothing to answer"
        return Outcome(Reason.NOISE, f"noise: {why}")
    elif triage.category == "other":
        reason = "it is not plainly a customer's or a prospect's question"
    elif not triage.questions:
        reason = "no question was found in it"
    else:
        return None
    return left_to_owner(Reason.FOR_THE_OWNER, reason)


def by_thirty_day_rule(
    history: ReplyHistory, triage: Triage, settings: HistorySettings, writer: Writer
) -> Outcome | None:
    request, was_drafted = history.request, history.request.message.key in history.drafted_keys
    kept = [draft for draft in history.superseded if draft.ref not in history.replaceable]
    if request.redraft:
        return None
    if request.supplied and (history.superseded or was_drafted):
        return _skip(history, "your own reply to it is in Drafts", kept) if kept else None
    if was_drafted:
        mail = "their mail" if request.message.is_chat else "their newer mail"
        reason = f"the draft under {mail} takes it up too"
        return Outcome(Reason.DRAFT_WAITING, reason, Action.DRAFTED, triage.needs_owner)
    if history.replies_waiting:
        return _skip(history, "a reply to it is already in Drafts", history.replies_waiting)
    if history.is_overtaken:
        return _skip(history, "their newer mail got the draft", history.waiting)
    if not history.continues_a_conversation:
        return _for_a_new_conversation(history, triage, settings, writer)
    reason = "they wrote again, but the waiting draft has your own words, or is to someone else"
    return _skip(history, reason, kept) if kept else None


def _for_a_new_conversation(
    history: ReplyHistory, triage: Triage, settings: HistorySettings, writer: Writer
) -> Outcome | None:
    since = history.request.message.arrived - timedelta(days=settings.days)
    recent = [mail for mail in history.sent if mail.at >= since][-_MAX_COMPARED:]
    if not recent and not history.waiting:
        return None
    if settings.skip == "answered":
        earlier = [mail.turn for mail in (*recent, *history.waiting[-_MAX_COMPARED:])]
        if not writer.already_answers(earlier, triage):
            return None
        reason = "what you wrote to them earlier answers it"
    elif recent:
        who = "a teammate" if _are_teammates(recent) else "you"
        reason = f"{who} wrote to them within {settings.days} days"
    else:
        reason = "another draft to them is still waiting"
    return _skip(history, reason, history.waiting, recent)


def _are_teammates(mails: Sequence[CompanyMail]) -> bool:
    return bool(mails) and all(mail.is_from_a_teammate for mail in mails)


def _skip(
    history: ReplyHistory,
    reason: str,
    waiting: Sequence[CompanyMail],
    sent: Sequence[CompanyMail] = (),
) -> Outcome:
    wrote_since = any(mail.at > history.request.message.arrived for mail in history.sent)
    code = Reason.RECENT_CONTACT if sent else Reason.DRAFT_WAITING
    earlier = cite_mail("sent", sent) + cite_mail("draft of", waiting)
    return Outcome(code, reason, needs_owner=not wrote_since, earlier=earlier)
