"""What makes a change happen exactly once: unfinished plans, and idempotency keys."""

from dataclasses import dataclass

from draftd.state.database import Repository


class Journal(Repository):
    """The plans that were begun and not finished. A plan is here before anything is changed."""

    def begin(self, plan: str) -> int:
        row = self._db.execute("INSERT INTO journal (plan) VALUES (?) RETURNING id", [plan])
        return int(row.fetchall()[0]["id"])

    def unfinished(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT id, plan FROM journal ORDER BY id").fetchall())

    def end(self, entry: int) -> None:
        self._db.execute("DELETE FROM journal WHERE id = ?", [entry])


@dataclass(frozen=True)
class IdempotencyKey:
    key: str
    arguments: str = ""
    """A digest of the call's arguments."""


class IdempotencyKeys(Repository):
    def put(self, key: IdempotencyKey, receipt_id: int | None) -> None:
        row = [key.key, key.arguments, receipt_id]
        self._db.execute("INSERT OR IGNORE INTO calls VALUES (?, ?, ?)", row)

    def get(self, key: str) -> tuple[IdempotencyKey, int] | None:
        """Return the key as it was first used, with the id of that call's receipt."""
        row = self._db.execute("SELECT * FROM calls WHERE key = ?", [key]).fetchone()
        return (IdempotencyKey(key, row["arguments"]), row["receipt"]) if row else None
