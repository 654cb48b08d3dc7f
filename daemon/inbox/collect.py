"""Asks the mailbox what is new. The resident process uses this too, so it parses no mail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from draftd.daemon.config.schema import Config
from draftd.daemon.core.context import Context
from draftd.errors import Outage, SetupError
from draftd.providers.mail.mailbox import Changes
from draftd.state.jobs import Job, JobKind, Position
from draftd.state.store import Store

# When a server renumbers its mail, the rescan reaches this far back into what was already done.
_RESCAN_OVERLAP = timedelta(days=3)
_A_FLOOD = 50
_BEFORE_DRAFTD = datetime(2025, 1, 1, tzinfo=UTC)
_BEFORE_ALL_MAIL = datetime(1900, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class News:
    position: Position
    jobs: Sequence[Job]


def find_news(context: Context) -> News:
    if (now := context.now()) < _BEFORE_DRAFTD:  # as on a machine that has just lost its clock
        raise Outage(
            f"This machine's clock says {now:%Y-%m-%d}", remedy="the mail waits until it is set"
        )
    position = position_of(context.config, context.store, now)
    changes = _changes_since(position, context)
    # A first run under a clock that was ahead would otherwise shut out all mail.
    if position.horizon > now and _came_just_now(changes.arrived[-1:], context):
        position = _first_position(position.mailbox, context.config, now)
        changes = _changes_since(position, context)
    queued = set(context.store.queue.all())
    stuck = context.store.queue.stuck_redrafts()
    for ref in stuck.difference(changes.redraft):
        context.store.queue.unmark_stuck(ref)
    # While drafts are off, Redraft stays on the mail until they are on again.
    redraft = tuple(r for r in changes.redraft if context.is_drafting and r not in stuck)
    found = [Job(JobKind.SENT, ref) for ref in changes.sent]
    found += [Job(JobKind.MAIL, ref) for ref in changes.arrived + redraft]
    caught_up_at = position.caught_up_at if found or queued else now
    moved = replace(position, cursor=changes.cursor, caught_up_at=caught_up_at)
    return News(moved, [job for job in found if job not in queued])


def _changes_since(position: Position, context: Context) -> Changes:
    caught_up_at = min(position.caught_up_at, context.now())
    return context.mailbox.changes(
        position.cursor, max(position.horizon, caught_up_at - _RESCAN_OVERLAP)
    )


def _came_just_now(refs: Sequence[str], context: Context) -> bool:
    """Tell whether the mailbox's clock bears ours out."""
    found = filter(None, map(context.mailbox.fetch, refs))
    return any(abs(each.arrived - context.now()) < timedelta(days=1) for each in found)


def workable(context: Context) -> list[Job]:
    """Return the jobs that are due, except those that only wait for tomorrow's budget."""
    is_spent, is_short = context.budget.is_spent, is_rationed(context)
    due = context.store.queue.due(context.now())
    return [
        each
        for each in due
        if not (is_spent and each.readable) and not (is_short and each.can_wait)
    ]


def is_rationed(context: Context) -> bool:
    """Tell whether there is a flood, in which the last of the budget is kept for pressing mail."""
    store, since = context.store, context.now() - timedelta(days=1)
    return context.budget.is_low and (
        store.queue.count(JobKind.MAIL) + store.receipts.count_since(since) > _A_FLOOD
    )


def position_of(config: Config, store: Store, now: datetime) -> Position:
    mailbox = "files" if config.mailbox.kind == "files" else config.user.lower()
    if (position := store.queue.position()) is None:
        return _first_position(mailbox, config, now)
    if position.mailbox != mailbox:
        raise SetupError(
            f"{config.state.dir} holds the state of another mailbox ({position.mailbox})",
            remedy="give each mailbox its own state.dir",
        )
    return position


def _first_position(mailbox: str, config: Config, now: datetime) -> Position:
    days = config.mailbox.backlog_days
    horizon = _BEFORE_ALL_MAIL if days is None else now - timedelta(days=days)
    return Position(mailbox, horizon, cursor=None, caught_up_at=horizon)
