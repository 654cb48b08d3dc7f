"""When the waiting drafts were last looked after, and how far text has expired."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from draftd.state.times import as_text, as_time


@dataclass(frozen=True)
class UpkeepStatus:
    done_at: datetime | None
    docs_checked_at: datetime | None
    docs_stamp: str | None
    expired_through: int
    note_token: str
    """The report's links carry it, to prove that a note is the owner's."""


class UpkeepLog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def status(self) -> UpkeepStatus:
        done_at, checked_at, *rest = self._db.execute("SELECT * FROM upkeep").fetchone()
        return UpkeepStatus(as_time(done_at), as_time(checked_at), *rest)

    def note_done(self, at: datetime) -> None:
        self._db.execute("UPDATE upkeep SET done_at = ?", [as_text(at)])

    def note_docs(self, at: datetime, stamp: str) -> None:
        sql = "UPDATE upkeep SET docs_checked_at = ?, docs_stamp = ?"
        self._db.execute(sql, [as_text(at), stamp])

    def note_expired(self, receipt_id: int | None) -> None:
        self._db.execute("UPDATE upkeep SET expired_through = ?", [receipt_id])
