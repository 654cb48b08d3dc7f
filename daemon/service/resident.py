"""The resident process. It keeps the schedule and watches the mailbox, and spawns the passes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger
from tenacity import retry, retry_if_exception_type, wait_exponential

from draftd.daemon.config.schema import Config
from draftd.daemon.core.context import Context, utc_now
from draftd.daemon.core.settings import with_resets
from draftd.daemon.service.exits import BAD_SETUP
from draftd.daemon.service.health import note_good, noting_faults
from draftd.daemon.service.schedule import has_work, is_report_due, round_due
from draftd.daemon.service.systemd import BoundPaths, Watchdog, notify, show_status
from draftd.daemon.service.worker import PASS_SECONDS, Assignment, ChildTask, run_in_child
from draftd.daemon.wiring.context import open_context, open_mailbox
from draftd.errors import Outage, SetupError
from draftd.providers.mail.mailbox import MailboxReader
from draftd.state.database import explaining_database_errors

log = logging.getLogger(__name__)

_CHECK_MINUTES = 5
_POLL_SECONDS = 10 * 60  # more than all of a poll's time-outs and retries together


def serve(config: Config, folder: Path) -> None:
    """Run until a signal comes, or a fault that only the owner can mend."""
    agenda, watchdog, bound_paths = _Agenda(), Watchdog(), BoundPaths()
    with (
        noting_faults(config, folder),
        open_context(config, folder) as context,
        suppress(KeyboardInterrupt),
        _scheduling(config, agenda, watchdog),
    ):
        notify("READY=1")
        log.info("Watching the mailbox, and polling it every %d s.", config.schedule.poll_seconds)
        _work(ChildTask.FIRST_PASS, context, config, folder, watchdog)
        # Only now, so that a wrong password is tried once.
        watch = partial(_watch, open_mailbox(config, folder), partial(agenda.add, ChildTask.PASS))
        threading.Thread(target=watch, daemon=True).start()
        while True:
            task = agenda.take()
            bound_paths.check()
            with suppress(Outage), explaining_database_errors(config.state.dir):
                context = replace(context, config=with_resets(config, context.store))
            if _is_due(task, context):
                if task is ChildTask.FOLLOW_UPS:  # a lead may just have answered
                    _work(ChildTask.PASS, context, config, folder, watchdog)
                _work(task, context, config, folder, watchdog)
    show_status("Stopped.")
    log.info("Stopped.")


class _Agenda:
    """The tasks that wait for the main thread, each at most once."""

    def __init__(self) -> None:
        self._waiting: set[ChildTask] = set()
        self._queue = SimpleQueue[ChildTask]()

    def add(self, task: ChildTask) -> None:
        if task not in self._waiting:
            self._waiting.add(task)
            self._queue.put(task)

    def take(self) -> ChildTask:
        self._waiting.discard(task := self._queue.get())
        return task


@contextmanager
def _scheduling(config: Config, agenda: _Agenda, watchdog: Watchdog) -> Iterator[None]:
    # Without a grace time of None, a job that falls due on a busy or sleeping machine is dropped.
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    poll, schedule = partial(agenda.add, ChildTask.PASS), config.schedule
    scheduler.add_job(poll, "interval", seconds=schedule.poll_seconds)
    if config.desk.is_set:
        scheduler.add_job(poll, "interval", seconds=config.desk.poll_seconds)
    if watchdog.ping_seconds:
        scheduler.add_job(watchdog.ping, "interval", seconds=watchdog.ping_seconds)
    daily = {ChildTask.FOLLOW_UPS: schedule.follow_ups, ChildTask.REPORT: schedule.report}
    for task, at in daily.items():
        if at is not None:
            on_time = CronTrigger(hour=at.hour, minute=at.minute, timezone=config.owner.timezone)
            # The start and the interval make up for a run that was missed or has failed.
            trigger = OrTrigger([on_time, IntervalTrigger(minutes=_CHECK_MINUTES, timezone=UTC)])
            scheduler.add_job(agenda.add, trigger, [task], next_run_time=utc_now())
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)


def _is_due(task: ChildTask, context: Context) -> bool:
    is_due = {ChildTask.FOLLOW_UPS: round_due, ChildTask.REPORT: is_report_due}.get(task)
    with (
        suppress(Outage),
        explaining_database_errors(context.config.state.dir),
    ):  # the next poll says why
        return is_due is None or bool(is_due(context.config, context.store, context.now()))
    return False


def _work(
    task: ChildTask, context: Context, config: Config, folder: Path, watchdog: Watchdog
) -> None:
    """Run a task in a child. That gets the config as it was loaded, and applies the notes anew."""
    status = 0
    try:
        with noting_faults(config, folder), explaining_database_errors(config.state.dir):
            watchdog.allow(_POLL_SECONDS)
            # The first pass polls too, so that a wrong password stops this process as well.
            is_daily = task in (ChildTask.FOLLOW_UPS, ChildTask.REPORT)
            if is_daily or has_work(context) or task is ChildTask.FIRST_PASS:
                watchdog.allow(PASS_SECONDS + _POLL_SECONDS)
                status = run_in_child(
                    Assignment(config=config, folder=folder, task=task), PASS_SECONDS
                )
            else:
                note_good(context)
            if status < 0:
                raise Outage(
                    f"The pass was killed by signal {-status}",
                    remedy="its mail waits for the next, but if this lasts, check the free memory",
                )
            show_status(context.store.status.get().fault or "Watching the mailbox.")
    except Outage as outage:
        log.warning("%s", outage)
        show_status(str(outage))
    if status == BAD_SETUP:
        raise SystemExit(BAD_SETUP)  # the child has said why
    watchdog.allow(config.schedule.poll_seconds + _POLL_SECONDS)


@retry(retry=retry_if_exception_type(Outage), wait=wait_exponential(max=60))
def _watch(mailbox: MailboxReader, wake: Callable[[], None]) -> None:
    """Call `wake` whenever the mailbox may have changed. Faults are left to the next poll."""
    with suppress(SetupError):
        for _ in mailbox.watch():
            wake()
