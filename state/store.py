"""The state folder: its database, and the locks that let processes share it."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from draftd.errors import Outage
from draftd.state.corrections import Corrections, OwnerRules
from draftd.state.database import (
    blank_database,
    explaining_database_errors,
    open_database,
    scratch_copy,
    transaction,
)
from draftd.state.drafts import Drafts
from draftd.state.forgotten import Forgotten
from draftd.state.handled import Handled
from draftd.state.jobs import Queue
from draftd.state.journal import IdempotencyKeys, Journal
from draftd.state.leads import Leads
from draftd.state.learnt import Proposals, VoiceRow
from draftd.state.obligations import Obligations
from draftd.state.outbox import Outbox
from draftd.state.receipts import Receipts
from draftd.state.status import DailyRuns, DeskThreads, Spending, StatusRow

DATABASE_NAME = "draftd.db"
INDEX_NAME = "index.db"


class Store:
    """The records in `draftd.db`. Without a folder it is in memory, and needs no locks."""

    def __init__(self, db: sqlite3.Connection, folder: Path | None) -> None:
        self._db = db
        self._folder = folder
        self.queue = Queue(db)
        self.journal = Journal(db)
        self.handled = Handled(db)
        self.drafts = Drafts(db)
        self.receipts = Receipts(db)
        self.status = StatusRow(db)
        self.daily_runs = DailyRuns(db)
        self.desk_threads = DeskThreads(db)
        self.spending = Spending(db)
        self.outbox = Outbox(db)
        self.leads = Leads(db)
        self.idempotency_keys = IdempotencyKeys(db)
        self.corrections = Corrections(db)
        self.proposals = Proposals(db)
        self.voice = VoiceRow(db)
        self.rules = OwnerRules(db)
        self.obligations = Obligations(db)
        self.forgotten = Forgotten(db)

    def compact(self) -> None:
        """Write the file afresh, so that nothing that was ever deleted lingers in it."""
        self._db.execute("VACUUM")

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self._db)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Hold a lock. The kernel frees it when its holder dies, so none is ever stale."""
        if self._folder is None:
            yield
            return
        try:
            descriptor = os.open(self._folder / f"{name}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise Outage(
                f"{self._folder} cannot be written ({error.strerror})",
                remedy="check its permissions and the free disk space",
            ) from error
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        finally:
            os.close(descriptor)

    def is_locked(self, name: str) -> bool:
        with suppress(BlockingIOError), self.lock(name, wait=False):
            return False
        return True


@contextmanager
def open_store(folder: Path, *, scratch: bool = False) -> Iterator[Store]:
    """Open the state in `folder`; with `scratch`, a copy of it that is thrown away."""
    path = folder / DATABASE_NAME
    db = scratch_copy(path, "state") if scratch else open_database(path, "state")
    with closing(db), explaining_database_errors(path):
        yield Store(db, None if scratch else folder)


def existing_store(folder: Path) -> AbstractContextManager[Store]:
    """Open the state without creating it: made by the wrong user, it would lock the daemon out."""
    return open_store(folder, scratch=not (folder / DATABASE_NAME).exists())


@contextmanager
def blank_store() -> Iterator[Store]:
    """Open an empty store in memory."""
    with closing(blank_database("state")) as db:
        yield Store(db, None)
