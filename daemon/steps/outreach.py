"""The guards on every draft that the person did not ask for, whoever requests it."""

from collections.abc import Sequence
from datetime import datetime, time

from draftd.daemon.parts import Parts
from draftd.daemon.plan import Outcome
from draftd.daemon.steps.history import cite_mail
from draftd.daemon.steps.owner_mail import OwnerMail
from draftd.daemon.steps.past import Past
from draftd.state.drafts import DraftRecord, DraftStatus
from draftd.state.leads import Lead
from draftd.state.receipts import Action

MAX_UNANSWERED = 2
_NEVER_WENT = (DraftStatus.DISCARDED, DraftStatus.WITHDRAWN)


def guard_outreach(past: Past, lead: Lead, parts: Parts) -> Outcome | None:
    config, days = parts.config, parts.config.outreach.per_address_days
    # By the calendar, or one that falls due at nine would be held for a mail sent at three.
    today = config.day_of(parts.now())
    recent = [mail for mail in past.sent if (today - config.day_of(mail.at)).days < days]
    per_address = f"outreach.per_address_days: one mail an address in {days} days"
    if past.waiting:
        rule = f"{per_address}, and a draft to them is waiting"
    elif recent:
        rule = f"{per_address}, and you wrote to them on {config.day_of(recent[-1].at)}"
    elif len(unanswered_follow_ups(past.sent, past.outreach, lead)) >= MAX_UNANSWERED:
        rule = f"{MAX_UNANSWERED} unanswered follow-ups are the most"
    elif not (rule := closed_for_now(parts)):
        return None
    return Outcome(Action.HELD, rule, needs_owner=True, earlier=cite_mail(recent, past.waiting))


def closed_for_now(parts: Parts) -> str:
    """Name the rule by which nobody gets outreach at present, if there is one."""
    config, now = parts.config, parts.now()
    midnight = datetime.combine(config.day_of(now), time(), config.owner.timezone)
    if not config.is_within_outreach_hours(now):
        return f"outreach.hours: only {config.outreach.hours}, your time"
    if parts.store.drafts.outreach_since(midnight) >= config.outreach.per_day:
        return f"outreach.per_day: at most {config.outreach.per_day} a day"
    return ""


def unanswered_follow_ups(
    sent: Sequence[OwnerMail], outreach: Sequence[DraftRecord], lead: Lead
) -> list[OwnerMail]:
    """All that went out since they last wrote, but for the owner's own first mail or reply."""
    since = [mail for mail in sent if lead.heard_at is None or mail.at > lead.heard_at]
    drafted = (d.made_at for d in outreach if lead.heard_at is None or d.made_at > lead.heard_at)
    first_was_drafted = since and any(at.replace(microsecond=0) <= since[0].at for at in drafted)
    return since if first_was_drafted else since[1:]


def earlier_follow_ups(past: Past, lead: Lead) -> tuple[str, ...]:
    """One that was discarded or withdrawn has reached nobody."""
    went = (
        d for d in past.outreach if any(m.at >= d.made_at.replace(microsecond=0) for m in past.sent)
    )
    drafted = [draft.outreach or "" for draft in went if draft.status not in _NEVER_WENT]
    typed = [mail.text for mail in unanswered_follow_ups(past.sent, past.outreach, lead)]
    return tuple(drafted if len(drafted) >= len(typed) else typed)
