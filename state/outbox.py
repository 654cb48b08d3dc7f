"""Alerts on their way to the webhook. Each has a key, and is raised once."""

from datetime import datetime

from draftd.state.database import Repository


class Outbox(Repository):
    def add(self, key: str, line: str, at: datetime) -> None:
        sql = "INSERT OR IGNORE INTO alerts (key, at, line) VALUES (?, ?, ?)"
        self._db.execute(sql, [key, at, line])

    def __contains__(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM alerts WHERE key = ?", [key]).fetchone() is not None

    def count_since(self, moment: datetime) -> int:
        sql = "SELECT count(*) FROM alerts WHERE at >= ?"
        return int(self._db.execute(sql, [moment]).fetchone()[0])

    def unsent_since(self, moment: datetime) -> dict[str, str]:
        sql = "SELECT key, line FROM alerts WHERE NOT is_sent AND at >= ? ORDER BY rowid"
        return dict(self._db.execute(sql, [moment]).fetchall())

    def mark_sent(self, key: str) -> None:
        self._db.execute("UPDATE alerts SET is_sent = 1 WHERE key = ?", [key])

    def forget_before(self, moment: datetime) -> None:
        self._db.execute("DELETE FROM alerts WHERE at < ?", [moment])
