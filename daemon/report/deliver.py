"""Places the day's report in the inbox, unless it is there already."""

from dataclasses import replace
from pathlib import Path

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.effects import PlaceMail
from draftd.daemon.reading.report_mail import report_message_id
from draftd.daemon.report.contents import gather
from draftd.daemon.report.render import as_mail
from draftd.state.status import DailyRun


def place_report(run: DailyRun, applier: Applier, folder: Path) -> bool:
    """Place the report, and tell whether that was needed. After a crash it may be there."""
    context, runs = applier.context, applier.context.store.daily_runs
    is_there = context.mailbox.has_report(report_message_id(run.day, context.config.user))
    if not is_there:
        report = gather(context, folder)
        runs.put(run := replace(run, last_receipt=report.last_receipt))
        applier.perform(PlaceMail(as_mail(report, context.config, context.now())))
    runs.put(replace(run, is_done=True))
    return not is_there
