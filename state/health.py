"""Whether the daemon is doing its work, for `doctor` and for the service's status."""

import sqlite3
from datetime import datetime

from draftd.state.times import as_text, as_time


class Health:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note_good(self, at: datetime) -> None:
        self._db.execute("UPDATE health SET good_at = ?, fault = NULL", [at.isoformat()])

    def note_fault(self, fault: str) -> None:
        self._db.execute("UPDATE health SET fault = ?", [fault])

    def good_at(self) -> datetime | None:
        return as_time(self._db.execute("SELECT good_at FROM health").fetchone()[0])

    def fault(self) -> str | None:
        """Return the latest fault, unless a good pass has followed it."""
        fault: str | None = self._db.execute("SELECT fault FROM health").fetchone()[0]
        return fault

    def second_draftd_at(self) -> datetime | None:
        return as_time(self._db.execute("SELECT second_draftd_at FROM health").fetchone()[0])

    def note_second_draftd(self, at: datetime) -> None:
        self._db.execute("UPDATE health SET second_draftd_at = ?", [as_text(at)])
