"""A pass in a process of its own: its time limit is a real kill, and its memory is given back."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum, auto
from pathlib import Path

from pydantic import BaseModel

from draftd.daemon.config.schema import Config
from draftd.daemon.core.terminal import log_events
from draftd.daemon.service.exits import FAILED, run_to_exit
from draftd.daemon.service.health import noting_faults
from draftd.daemon.wiring.context import open_applier
from draftd.errors import DraftdError, Outage
from draftd.providers.evidence.source import Query

log = logging.getLogger(__package__)  # in the child, this module is __main__

PASS_SECONDS = 20 * 60
_GRACE_SECONDS = 10
# Otherwise glibc keeps the memory of a large file once it is freed. Local models reuse theirs.
_ALLOCATOR = {"claude": {"MALLOC_MMAP_THRESHOLD_": str(128 * 1024)}}


def out_of_time() -> Outage:
    return Outage(
        f"The pass was stopped at its time limit of {PASS_SECONDS // 60} minutes",
        remedy="the next one goes on from there",
    )


class ChildTask(StrEnum):
    PASS = auto()
    FIRST_PASS = auto()
    """A pass that also fetches the model and indexes the docs, so that no mail waits for that."""
    REPORT = auto()
    FOLLOW_UPS = auto()


class Assignment(BaseModel):
    config: Config
    folder: Path
    task: ChildTask


def run_in_child(assignment: Assignment, time_limit: float) -> int:
    """Return the child's exit status, or raise an `Outage` at the limit. The child always ends."""
    # -P keeps the working directory off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    environment = _ALLOCATOR.get(assignment.config.model.engine, {}) | os.environ
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, env=environment) as child:
        try:
            assert child.stdin
            with suppress(BrokenPipeError):
                child.stdin.write(assignment.model_dump_json().encode() + b"\n")
            child.wait(time_limit)
        except subprocess.TimeoutExpired:
            raise out_of_time() from None
        except KeyboardInterrupt:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE_SECONDS)
            raise
        finally:
            child.kill()
    return child.returncode


@contextmanager
def ending_at(time_limit: float) -> Iterator[None]:
    """Give a pass in this very process the same limit. The journal makes any end a safe one."""

    def end() -> None:
        log.warning("%s", out_of_time())
        os._exit(FAILED)

    timer = threading.Timer(time_limit, end)
    timer.start()
    signal.alarm(int(time_limit) + _GRACE_SECONDS)  # kills even code that lets no thread run
    try:
        yield
    finally:
        signal.alarm(0)
        timer.cancel()


def _die_with_parent() -> None:
    """Exit when standard input ends, whose other end the parent holds."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


# Each task imports what it needs: the resident process loads this module too, and must stay small.
def _report(assignment: Assignment) -> bool:
    from draftd.daemon.service.daily import deliver_report

    try:
        deliver_report(assignment.config, assignment.folder)
    except DraftdError as fault:  # not even one that only the owner can mend stops the drafts
        log.warning("The report was not placed. %s", fault)
    return True


def _follow_ups(assignment: Assignment) -> bool:
    from draftd.daemon.service.daily import draft_if_due

    with noting_faults(assignment.config, assignment.folder):
        for lead, receipt in draft_if_due(assignment.config, assignment.folder).receipts:
            log.info("#%s %s lead %s: %s", receipt.id, receipt.action, lead.id, receipt.reason)
    return True


def _pass(assignment: Assignment) -> bool:
    from draftd.daemon.service.one_pass import run_pass

    with (
        noting_faults(assignment.config, assignment.folder),
        open_applier(assignment.config, assignment.folder) as applier,
    ):
        summary = run_pass(applier)
        if assignment.task is ChildTask.FIRST_PASS:
            applier.context.engine.docs.search(Query(assignment.config.owner.business))
    return summary.went_well


def _main() -> bool:
    assignment = Assignment.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    return {ChildTask.REPORT: _report, ChildTask.FOLLOW_UPS: _follow_ups}.get(
        assignment.task, _pass
    )(assignment)


if __name__ == "__main__":
    log_events()
    run_to_exit(_main)
