"""Tells when a pass or a daily task is due. The resident process asks, so this loads little."""

from contextlib import suppress
from datetime import date, datetime, timedelta

from draftd.daemon.config.schema import Config
from draftd.daemon.core.context import Context
from draftd.daemon.inbox.collect import find_news, position_of, workable
from draftd.daemon.wiring.context import all_roots
from draftd.errors import SetupError
from draftd.providers.evidence.docs.library import docs_digest
from draftd.state.status import DailyRun, DailyTask, Status
from draftd.state.store import Store

# No mailbox tells of a deleted draft or a changed label cheaply enough for every poll.
_FOR_THE_MAILBOX = timedelta(minutes=15)
_RETRY = timedelta(minutes=15)
_ON_TIME = 0.9  # a timer for the same interval fires just before it is over
_SATURDAY = 5


def has_work(context: Context) -> bool:
    news, store, now = find_news(context), context.store, context.now()
    if news.jobs or workable(context) or store.journal.unfinished() or _is_upkeep_due(context):
        return True
    between_polls = timedelta(seconds=context.config.desk.poll_seconds * _ON_TIME)
    if context.desk and _is_over(between_polls, store.status.get().desk_polled_at, now):
        return True
    # A cursor that stood still through a quiet week would expire.
    if news.position.cursor != position_of(context.config, store, now).cursor:
        store.queue.advance(news.position, (), now)
    return False


def may_docs_have_changed(stamp: str, status: Status, now: datetime) -> bool:
    return stamp != status.docs_stamp or is_hourly_look_due(status, now)


def is_hourly_look_due(status: Status, now: datetime) -> bool:
    """Tell whether it is time to look at sites, code, calendars and archived mail."""
    return _is_over(timedelta(hours=1), status.docs_checked_at, now)


def docs_stamp(config: Config) -> str:
    for root in (roots := all_roots(config)):
        root.check()
    return docs_digest(roots)


def is_report_due(config: Config, store: Store, now: datetime) -> bool:
    """Tell whether today's report is due. An hour that comes twice or never changes nothing."""
    hour, local = config.schedule.report, now.astimezone(config.owner.timezone)
    run = store.daily_runs.on(DailyTask.REPORT, local.date())
    return hour is not None and local.time() >= hour and _is_open(run, now)


def round_due(config: Config, store: Store, now: datetime) -> date | None:
    """Return the weekday whose follow-ups are due. However many were missed, it is one."""
    hour, local = config.schedule.follow_ups, now.astimezone(config.owner.timezone)
    # Outside the hours, every draft would only be held.
    if hour is None or not config.is_drafting(now) or not config.is_within_outreach_hours(now):
        return None
    day = local.date() - timedelta(days=local.time() < hour)
    while day.weekday() >= _SATURDAY:
        day -= timedelta(days=1)
    if (last := store.daily_runs.up_to(DailyTask.FOLLOW_UPS, day)) is None:
        return day if day == local.date() else None  # before the first, none can have been missed
    return day if last.day < day or _is_open(last, now) else None


def _is_open(run: DailyRun | None, now: datetime) -> bool:
    return run is None or (not run.is_done and abs(now - run.tried_at) >= _RETRY)


def _is_upkeep_due(context: Context) -> bool:
    store, status = context.store, context.store.status.get()
    if _is_over(_FOR_THE_MAILBOX, status.upkeep_at, context.now()):
        return True
    with suppress(SetupError):  # as for a moment while the docs are deployed
        has_a_stake = store.drafts.open() or store.obligations.all()
        return bool(has_a_stake) and docs_stamp(context.config) != status.docs_stamp
    return False


def _is_over(span: timedelta, since: datetime | None, now: datetime) -> bool:
    """Tell whether a span has passed. It has if the clock was set back."""
    return since is None or not timedelta() <= now - since < span
