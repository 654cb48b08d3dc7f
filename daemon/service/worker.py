"""A pass in a process of its own: its time limit is a real kill, and its memory is given back."""

import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from draftd.daemon.config.schema import Config
from draftd.daemon.exits import run_to_exit
from draftd.daemon.service.health import noting_faults
from draftd.daemon.terminal import log_events

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10


class Job(BaseModel):
    config: Config
    folder: Path
    warm_up: bool
    """Fetch the model and index the docs now, so that the first mail need not wait for that."""


def run_in_child(job: Job, time_limit: float) -> int:
    """Return the child's exit status. However this ends, the child has ended too."""
    # -P keeps the working directory off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as child:
        try:
            assert child.stdin
            with suppress(BrokenPipeError):
                child.stdin.write(job.model_dump_json().encode() + b"\n")
            child.wait(time_limit)
        except subprocess.TimeoutExpired:
            log.warning("The pass ran past its time limit; the next one goes on from there.")
        except KeyboardInterrupt:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE_SECONDS)
            raise
        finally:
            child.kill()
    return child.returncode


def _die_with_parent() -> None:
    """The parent holds the other end of standard input, so that ends when the parent does."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> bool:
    # Imported here, because the resident process loads this module too and has to stay small.
    from draftd.daemon.service.one_pass import run_pass
    from draftd.daemon.wiring import assemble
    from draftd.providers.evidence.source import Query

    job = Job.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with noting_faults(job.config.state.dir), assemble(job.config, job.folder) as parts:
        summary = run_pass(parts)
        if job.warm_up:
            parts.engine.docs.search(Query(job.config.owner.business))
    return summary.went_well


if __name__ == "__main__":
    log_events()
    run_to_exit(_main)
