"""The resident process. It keeps the schedule and watches the mailbox, and spawns the passes."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from pathlib import Path

from apscheduler.schedulers.background import BackgroundScheduler
from tenacity import retry, retry_if_exception_type, wait_exponential

from draftd.daemon.config.schema import Config
from draftd.daemon.exits import BAD_SETUP
from draftd.daemon.intake.collect import has_work
from draftd.daemon.parts import Parts
from draftd.daemon.service.worker import Job, run_in_child
from draftd.daemon.wiring import assemble, open_mailbox
from draftd.errors import Outage, SetupError
from draftd.providers.mail.mailbox import Mailbox
from draftd.state.database import worded_faults

log = logging.getLogger(__name__)

PASS_SECONDS = 20 * 60


def serve(config: Config, folder: Path) -> None:
    """Run until a signal comes, or a fault that only the owner can mend."""
    awake = threading.Event()
    scheduler = BackgroundScheduler(timezone=UTC)
    seconds = config.schedule.poll_seconds
    # Without a grace time of None, a poll that falls due while the machine is busy is dropped.
    scheduler.add_job(awake.set, "interval", seconds=seconds, misfire_grace_time=None)
    with assemble(config, folder) as parts, suppress(KeyboardInterrupt):
        scheduler.start()
        try:
            log.info("Watching the mailbox, and polling it every %d s.", seconds)
            _work(parts, Job(config=config, folder=folder, warm_up=True))
            # Only now, so that a wrong password is tried once.
            watched = open_mailbox(config, folder)
            threading.Thread(target=_watch, args=[watched, awake.set], daemon=True).start()
            while awake.wait():
                awake.clear()
                _work(parts, Job(config=config, folder=folder, warm_up=False))
        finally:
            scheduler.shutdown(wait=False)
    log.info("Stopped.")


def _work(parts: Parts, job: Job) -> None:
    try:
        with worded_faults(parts.config.state.dir):
            if not has_work(parts) and not job.warm_up:
                return
    except Outage as outage:
        log.warning("%s", outage)
        return
    status = run_in_child(job, PASS_SECONDS)
    if status == BAD_SETUP:
        raise SystemExit(BAD_SETUP)  # the child has said why
    if status < 0:
        log.warning("The pass was killed by signal %d; its mail waits for the next.", -status)


@retry(retry=retry_if_exception_type(Outage), wait=wait_exponential(max=60))
def _watch(mailbox: Mailbox, wake: Callable[[], None]) -> None:
    """Only ever makes things faster, so its faults are left for the next poll to report."""
    with suppress(SetupError):
        for _ in mailbox.watch():
            wake()
