"""Plans that were begun and not finished. A plan is written here before anything is changed."""

import sqlite3


class Journal:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def begin(self, plan: str) -> int:
        row = self._db.execute("INSERT INTO journal (plan) VALUES (?) RETURNING id", [plan])
        return int(row.fetchall()[0]["id"])

    def unfinished(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT id, plan FROM journal ORDER BY id").fetchall())

    def end(self, entry: int) -> None:
        self._db.execute("DELETE FROM journal WHERE id = ?", [entry])
