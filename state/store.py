"""The state folder: its database, and the locks that let processes share it."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from draftd.errors import Outage
from draftd.state.calls import Calls
from draftd.state.database import (
    blank_database,
    open_database,
    scratch_copy,
    transaction,
    worded_faults,
)
from draftd.state.desk import DeskLog
from draftd.state.drafts import Drafts
from draftd.state.forgotten import Forgotten
from draftd.state.handled import Handled
from draftd.state.health import Health
from draftd.state.journal import Journal
from draftd.state.leads import Leads, Rounds
from draftd.state.lessons import Corrections, OwnAnswers
from draftd.state.outbox import Outbox
from draftd.state.queue import Queue
from draftd.state.receipts import Receipts
from draftd.state.reports import Reports
from draftd.state.spending import Spending
from draftd.state.upkeep import UpkeepLog

DATABASE_NAME = "draftd.db"
INDEX_NAME = "index.db"


class Store:
    def __init__(self, db: sqlite3.Connection, folder: Path, *, is_scratch: bool) -> None:
        self._db = db
        self._folder = folder
        self.is_scratch = is_scratch
        self.queue = Queue(db)
        self.journal = Journal(db)
        self.handled = Handled(db)
        self.drafts = Drafts(db)
        self.receipts = Receipts(db)
        self.health = Health(db)
        self.desk = DeskLog(db)
        self.reports = Reports(db)
        self.spending = Spending(db)
        self.outbox = Outbox(db)
        self.leads = Leads(db)
        self.rounds = Rounds(db)
        self.calls = Calls(db)
        self.upkeep = UpkeepLog(db)
        self.corrections = Corrections(db)
        self.own_answers = OwnAnswers(db)
        self.forgotten = Forgotten(db)

    def compact(self) -> None:
        """Write the file afresh, so that nothing that was ever deleted lingers in it."""
        self._db.execute("VACUUM")

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self._db)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for a lock. The kernel frees it when its holder dies, so none is ever stale."""
        with self._lock_file(name) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield

    def is_locked(self, name: str) -> bool:
        with self._lock_file(name) as descriptor:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    @contextmanager
    def _lock_file(self, name: str) -> Iterator[int]:
        try:
            descriptor = os.open(self._folder / f"{name}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise Outage(
                f"{self._folder} cannot be written ({error.strerror})",
                remedy="check its permissions and the free disk space",
            ) from error
        try:
            yield descriptor
        finally:
            os.close(descriptor)


@contextmanager
def open_store(folder: Path, *, scratch: bool = False) -> Iterator[Store]:
    """Open the state in `folder`; with `scratch`, a copy of it that is thrown away."""
    path = folder / DATABASE_NAME
    db = scratch_copy(path, "state") if scratch else open_database(path, "state")
    with closing(db), worded_faults(path):
        yield Store(db, folder, is_scratch=scratch)


@contextmanager
def blank_store() -> Iterator[Store]:
    """A scratch store that knows nothing."""
    with closing(blank_database("state")) as db:
        yield Store(db, Path(), is_scratch=True)
