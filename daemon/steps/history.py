"""The 30-day rule: nobody gets a second, slightly different answer from the same company."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from draftd.daemon.config.schema import History
from draftd.daemon.plan import Outcome
from draftd.daemon.steps.owner_mail import OwnerMail
from draftd.daemon.steps.past import Past
from draftd.prompts.triage import Triage
from draftd.providers.engines.engine import Writer
from draftd.state.receipts import Action

_MAX_CITED = 5


def stop_if_answered(past: Past) -> Outcome | None:
    message = past.request.message
    if past.request.redraft or not past.is_answered(message):
        return None
    answers = past.answers_to(message)
    who = "a teammate has" if _are_teammates(answers) else "you have"
    return Outcome(Action.SKIPPED, f"{who} already answered it", earlier=cite_mail(answers))


def stop_by_thirty_day_rule(
    past: Past, triage: Triage, settings: History, writer: Writer
) -> Outcome | None:
    if past.request.redraft:
        return None
    if past.request.supplied and (past.superseded or past.request.message.key in past.drafted_keys):
        edited = [draft for draft in past.superseded if draft.ref not in past.replaceable]
        return _skip(past, "your own reply to it is in Drafts", waiting=edited) if edited else None
    if past.request.message.key in past.drafted_keys:
        mail = "their mail" if past.request.message.is_chat else "their newer mail"
        reason = f"the draft under {mail} takes it up too"
        return Outcome(Action.DRAFTED, reason, needs_owner=triage.needs_owner)
    if past.replies_waiting:
        return _skip(past, "a reply to it is already in Drafts", waiting=past.replies_waiting)
    if past.is_overtaken:
        return _skip(past, "their newer mail got the draft", waiting=past.waiting)
    if not past.continues_a_conversation:
        return _stop_new_conversation(past, triage, settings, writer)
    if kept := [draft for draft in past.superseded if draft.ref not in past.replaceable]:
        reason = "they wrote again, but the waiting draft has your own words, or is to someone else"
        return _skip(past, reason, waiting=kept)
    return None


def mark_outdated(outcome: Outcome, past: Past) -> Outcome:
    """A draft that the person has since added to, and that nothing replaces, is out of date."""
    request = past.request
    if (
        outcome.action is Action.DRAFTED
        or request.redraft
        or request.supplied
        or request.message.fails_dmarc
    ):
        return outcome
    return replace(
        outcome, outdated=bool(past.superseded) and not past.is_answered(past.request.message)
    )


def cite_replaced(past: Past) -> tuple[str, ...]:
    replaced = [draft for draft in past.superseded if draft.ref in past.replaceable]
    return tuple(f"replaces the {each}" for each in cite_mail(waiting=replaced))


def _stop_new_conversation(
    past: Past, triage: Triage, settings: History, writer: Writer
) -> Outcome | None:
    since = past.request.message.arrived - timedelta(days=settings.days)
    recent = [mail for mail in past.sent if mail.at >= since][-_MAX_CITED:]
    if not recent and not past.waiting:
        return None
    if settings.skip == "answered":
        earlier = [mail.turn for mail in recent + past.waiting[-_MAX_CITED:]]
        if not writer.already_answers(earlier, triage):
            return None
        reason = "what you wrote to them earlier answers it"
    elif recent:
        who = "a teammate" if _are_teammates(recent) else "you"
        reason = f"{who} wrote to them within {settings.days} days"
    else:
        reason = "another draft to them is still waiting"
    return _skip(past, reason, recent, past.waiting)


def _are_teammates(mails: Sequence[OwnerMail]) -> bool:
    return bool(mails) and all(mail.is_a_teammates for mail in mails)


def _skip(
    past: Past, reason: str, sent: Sequence[OwnerMail] = (), waiting: Sequence[OwnerMail] = ()
) -> Outcome:
    wrote_since = any(mail.at > past.request.message.arrived for mail in past.sent)
    return Outcome(Action.SKIPPED, reason, not wrote_since, earlier=cite_mail(sent, waiting))


def cite_mail(sent: Sequence[OwnerMail] = (), waiting: Sequence[OwnerMail] = ()) -> tuple[str, ...]:
    return tuple(
        f'{what} {mail.at:%Y-%m-%d}: "{mail.subject}" {mail.message_id or ""}'.strip()
        for what, mails in (("sent", sent), ("draft of", waiting))
        for mail in mails[-_MAX_CITED:]
    )
