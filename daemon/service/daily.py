"""Runs the two daily tasks, and records each run so that a day has only one."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from draftd.daemon.apply.applier import Applier
from draftd.daemon.config.connections import webhook_of
from draftd.daemon.config.schema import Config
from draftd.daemon.core.alerts import Alerts
from draftd.daemon.core.context import utc_now
from draftd.daemon.core.settings import with_resets
from draftd.daemon.leads.rounds import RoundSummary, draft_follow_ups
from draftd.daemon.reading.own_mail import report_message_id
from draftd.daemon.report.contents import gather
from draftd.daemon.report.render import as_mail
from draftd.daemon.service.schedule import round_due
from draftd.daemon.wiring.context import open_applier
from draftd.errors import to_user_error
from draftd.state.status import DailyRun, DailyTask
from draftd.state.store import open_store

log = logging.getLogger(__name__)


def deliver_report(config: Config, folder: Path, now: Callable[[], datetime] = utc_now) -> bool:
    """Place today's report, and tell whether that was done now and not earlier."""
    with open_store(config.state.dir) as store, store.lock("report"):
        runs, day = store.daily_runs, config.day_of(now())
        run = runs.on(DailyTask.REPORT, day) or DailyRun(DailyTask.REPORT, day, now())
        if run.is_done:
            return False
        runs.put(run := replace(run, tried_at=now(), fault=None))
        try:
            with open_applier(config, folder, now=now) as applier:
                is_new = _place_report(run, applier, folder)
        except Exception as error:
            fault = to_user_error(error)
            runs.put(replace(runs.on(DailyTask.REPORT, day) or run, fault=str(fault)))
            alerts = Alerts(webhook_of(config, folder), store, now)
            alerts.add(f"report {day}", f"The morning report was not placed. {fault}")
            alerts.send()
            raise
    if is_new:
        log.info("The report for %s is in your inbox.", day)
    return is_new


def draft_if_due(
    config: Config, folder: Path, now: Callable[[], datetime] = utc_now
) -> RoundSummary:
    summary = RoundSummary()
    with open_store(config.state.dir) as store:
        if day := round_due(with_resets(config, store), store, now()):
            store.daily_runs.put(run := DailyRun(DailyTask.FOLLOW_UPS, day, now()))
            if not store.leads.is_empty():
                with open_applier(config, folder, now=now) as applier:
                    summary = draft_follow_ups(applier)
            store.daily_runs.put(replace(run, is_done=True))
    return summary


def _place_report(run: DailyRun, applier: Applier, folder: Path) -> bool:
    """Place the report, and tell whether that was needed. After a crash it may be there."""
    context, runs = applier.context, applier.context.store.daily_runs
    is_there = context.mailbox.has_placed(report_message_id(run.day, context.config.user))
    if not is_there:
        report = gather(context, folder)
        runs.put(run := replace(run, last_receipt=report.last_receipt))
        applier.perform(as_mail(report, context))
    runs.put(replace(run, is_done=True))
    return not is_there
