"""Keeps the fault that ended a poll or a pass, where `doctor` and the resident process find it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from draftd.errors import DraftdError
from draftd.state.store import open_store


@contextmanager
def noting_faults(state_folder: Path) -> Iterator[None]:
    try:
        yield
    except DraftdError as fault:
        with suppress(DraftdError), open_store(state_folder) as store:  # it may be the fault
            store.health.note_fault(str(fault))
        raise
