"""Runs jobs and counts their attempts, so that none is tried for ever and none blocks another."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import NamedTuple, TypeVar

from draftd.daemon.apply.applier import Applier
from draftd.daemon.core.budget import OverBudget
from draftd.daemon.core.context import Context
from draftd.daemon.core.plan import Outcome, Plan, failed
from draftd.daemon.inbox.again import failure_plan
from draftd.daemon.learning.answers import learn_from_reply, learning_failure
from draftd.daemon.learning.voice import renew_voice, voice_failure
from draftd.daemon.owner.corrections import handle_reclassified, reclassified_failure
from draftd.daemon.owner.notes import note_failure, run_note
from draftd.daemon.service.supplied import release_failure, run_release
from draftd.daemon.upkeep.promises import promise_failure, read_for_promises
from draftd.daemon.upkeep.refresh import (
    refresh_draft,
    refresh_failure,
    reopen_failure,
    reopen_question,
)
from draftd.errors import Outage, SetupError, Unanswerable, to_user_error
from draftd.state.database import explaining_database_errors
from draftd.state.handled import Message
from draftd.state.jobs import LONGEST_WAIT, Job, JobKind

log = logging.getLogger(__name__)

T = TypeVar("T")

_BACK_OFF = (timedelta(minutes=1), timedelta(minutes=5), timedelta(minutes=15))
MAX_ATTEMPTS = len(_BACK_OFF) + 1
_CALLS_PER_HOUR_OF_WAIT = 20


class Handler(NamedTuple):
    run: Callable[[Job, Applier], None]
    give_up: Callable[[Job, Outcome, Context], Plan]


HANDLERS = {
    JobKind.NOTE: Handler(run_note, note_failure),
    JobKind.RELEASE: Handler(run_release, release_failure),
    JobKind.PROMISE: Handler(read_for_promises, promise_failure),
    JobKind.LEARN: Handler(learn_from_reply, learning_failure),
    JobKind.VOICE: Handler(renew_voice, voice_failure),
    JobKind.RECLASSIFIED: Handler(handle_reclassified, reclassified_failure),
    JobKind.REFRESH: Handler(refresh_draft, refresh_failure),
    JobKind.REOPEN: Handler(reopen_question, reopen_failure),
}
"""The handlers of the jobs that are not about new mail."""


class Attempts:
    """Counts an attempt before it starts, so that one which kills the process counts too."""

    def __init__(self, applier: Applier) -> None:
        self._applier = applier
        self._context = applier.context
        self._queue = applier.context.store.queue
        self.postponed = 0

    def read(self, job: Job, work: Callable[[], T | None]) -> T | None:
        """Read a job's mail. That is an attempt only if it fails."""
        if job.attempts >= MAX_ATTEMPTS and not job.readable:
            self._fail(job, None, "reading it stopped draftd each time")
            return None
        result = self._attempt(replace(job, readable=False), None, work)
        if result is not None:
            self._queue.update(replace(job, readable=True))
        return result

    def handle(self, job: Job, work: Callable[[], None], message: Message | None = None) -> None:
        if job.attempts >= MAX_ATTEMPTS:
            self._fail(job, message, "handling it stopped draftd each time")
            return
        with suppress(OverBudget):  # what is behind it may need no model
            self._attempt(replace(job, readable=True), message, work)

    def _attempt(self, job: Job, message: Message | None, work: Callable[[], T]) -> T | None:
        self._queue.update(counted := replace(job, attempts=job.attempts + 1))
        try:
            with explaining_database_errors(self._context.config.state.dir):
                return work()
        except (Outage, SetupError, KeyboardInterrupt):
            self._put_back(job)
            raise
        except Exception as error:
            problem = str(to_user_error(error))
            if isinstance(error, Unanswerable) or counted.attempts >= MAX_ATTEMPTS:
                self._fail(job, message, problem)
            else:
                self._postpone(counted, message, problem)
            return None
        finally:
            self._context.meter.reset()

    def _put_back(self, job: Job) -> None:
        """Take the attempt back. The job goes last all the same, in case it is to blame."""
        # An outage that strikes after the model was paid, such as a full mailbox, would
        # otherwise be paid for again at every poll.
        calls = self._context.meter.calls
        hours = len(job.calls + calls) // _CALLS_PER_HOUR_OF_WAIT if calls else 0
        self._retry(job, min(timedelta(hours=hours), LONGEST_WAIT))

    def _postpone(self, job: Job, message: Message | None, problem: str) -> None:
        self._retry(job, wait := _BACK_OFF[job.attempts - 1])
        self.postponed += 1
        who = message.person if message and message.person else job.target
        log.warning("postponed %s for %d min: %s", who, wait // timedelta(minutes=1), problem)

    def _retry(self, job: Job, wait: timedelta) -> None:
        paid_for = replace(job, calls=job.calls + self._context.meter.calls)
        self._queue.update(paid_for, due_at=self._context.now() + wait)

    def _fail(self, job: Job, message: Message | None, problem: str) -> None:
        give_up = (
            HANDLERS[job.kind].give_up if job.kind in HANDLERS else partial(failure_plan, message)
        )
        self._applier.run_job(job, lambda: give_up(job, failed(problem), self._context))
