"""The resident process. It keeps the schedule and watches the mailbox, and spawns the passes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from pathlib import Path

from apscheduler.schedulers.background import BackgroundScheduler
from tenacity import retry, retry_if_exception_type, wait_exponential

from draftd.daemon.config.schema import Config
from draftd.daemon.exits import BAD_SETUP
from draftd.daemon.intake.collect import has_work
from draftd.daemon.leads.schedule import round_due
from draftd.daemon.parts import Parts
from draftd.daemon.report.schedule import is_report_due
from draftd.daemon.server.mounts import BoundPaths
from draftd.daemon.service.health import note_good, noting_faults
from draftd.daemon.service.notify import Watchdog, notify, show_status
from draftd.daemon.service.worker import PASS_SECONDS, Job, Task, run_in_child
from draftd.daemon.wiring import assemble, open_mailbox
from draftd.errors import Outage, SetupError
from draftd.providers.mail.mailbox import Mailbox
from draftd.state.database import worded_faults

log = logging.getLogger(__name__)

_TICK_SECONDS = 20
_BY_THE_CLOCK = (Task.REPORT, Task.FOLLOW_UPS)
_POLL_SECONDS = 10 * 60  # more than all of a poll's time-outs and retries together


def serve(config: Config, folder: Path) -> None:
    """Run until a signal comes, or a fault that only the owner can mend."""
    awake, watchdog, seconds = threading.Event(), Watchdog(), config.schedule.poll_seconds
    desk_seconds = config.desk.poll_seconds if config.desk.is_set else 0
    bound_paths = BoundPaths()
    with (
        noting_faults(config, folder),
        assemble(config, folder) as parts,
        suppress(KeyboardInterrupt),
        _repeating(
            [
                (awake.set, seconds),
                (awake.set, desk_seconds),
                (watchdog.ping, watchdog.ping_seconds),
            ]
        ),
    ):
        notify("READY=1")
        log.info("Watching the mailbox, and polling it every %d s.", seconds)
        _work(parts, Job(config=config, folder=folder, task=Task.FIRST_PASS), watchdog)
        # Only now, so that a wrong password is tried once.
        watched = open_mailbox(config, folder)
        threading.Thread(target=_watch, args=[watched, awake.set], daemon=True).start()
        while True:
            # By the wall clock each time, so that no sleep or change of the clock loses a task.
            for task in _scheduled(parts):
                _work(parts, Job(config=config, folder=folder, task=task), watchdog)
            if awake.wait(_TICK_SECONDS):
                awake.clear()
                bound_paths.check()
                _work(parts, Job(config=config, folder=folder, task=Task.PASS), watchdog)
    show_status("Stopped.")
    log.info("Stopped.")


@contextmanager
def _repeating(intervals: list[tuple[Callable[[], None], float]]) -> Iterator[None]:
    scheduler = BackgroundScheduler(timezone=UTC)
    for job, seconds in intervals:
        if seconds:
            # Without a grace time of None, a job that falls due on a busy machine is dropped.
            scheduler.add_job(job, "interval", seconds=seconds, misfire_grace_time=None)
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)


def _scheduled(parts: Parts) -> list[Task]:
    config, store, now = parts.config, parts.store, parts.now()
    tasks = []
    with suppress(Outage), worded_faults(config.state.dir):  # the next poll says why
        if round_due(config, store, now):
            tasks += [Task.PASS, Task.FOLLOW_UPS]  # a lead may just have answered
        if is_report_due(config, store, now):
            tasks.append(Task.REPORT)
    return tasks


def _work(parts: Parts, job: Job, watchdog: Watchdog) -> None:
    state, status = parts.config.state.dir, 0
    try:
        with noting_faults(job.config, job.folder), worded_faults(state):
            watchdog.allow(_POLL_SECONDS)
            if job.task in _BY_THE_CLOCK or has_work(parts) or job.task is Task.FIRST_PASS:
                watchdog.allow(PASS_SECONDS + _POLL_SECONDS)
                status = run_in_child(job, PASS_SECONDS)
            else:
                note_good(parts)
            if status < 0:
                raise Outage(
                    f"The pass was killed by signal {-status}",
                    remedy="its mail waits for the next, but if this lasts, check the free memory",
                )
            show_status(parts.store.health.fault() or "Watching the mailbox.")
    except Outage as outage:
        log.warning("%s", outage)
        show_status(str(outage))
    if status == BAD_SETUP:
        raise SystemExit(BAD_SETUP)  # the child has said why
    watchdog.allow(parts.config.schedule.poll_seconds + _POLL_SECONDS)


@retry(retry=retry_if_exception_type(Outage), wait=wait_exponential(max=60))
def _watch(mailbox: Mailbox, wake: Callable[[], None]) -> None:
    """Only ever makes things faster, so its faults are left for the next poll to report."""
    with suppress(SetupError):
        for _ in mailbox.watch():
            wake()
