"""The leads, and the addresses that get no more outreach."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime

from pydantic import TypeAdapter

from draftd.state.database import Repository
from draftd.state.forgotten import digest_of


@dataclass(frozen=True)
class Note:
    text: str
    """The words, on one line."""
    day: date | None = None
    """The day it was written, or None if it was imported without one."""
    is_theirs: bool = False
    """Whether these are the lead's own words. All others are the owner's."""


@dataclass(frozen=True, kw_only=True)
class Lead:
    id: int = 0
    """The number in the store, or 0 until it is stored."""
    name: str = ""
    email: str | None = None
    company: str = ""
    status: str = "new"
    follow_up: date | None = None
    notes: tuple[Note, ...] = ()
    cancelled_follow_up: date | None = None
    """The date that their latest mail cancelled, which stands again if that was a mere thanks."""
    made_by: str | None = None
    """The key of the mail that made them a lead, if one did."""
    heard_at: datetime | None = None
    """When their latest mail or chat came."""
    written_at: datetime | None = None
    """When the owner's latest mail to them went, as far as `follow_up` has taken it in."""
    withdraw_before: datetime | None = None
    """The time before which any drafted outreach is out of date."""
    resumed_at: datetime | None = None
    """When the owner lifted a stop. No mail from before that stops them again."""
    has_unknown_status: bool = False
    """Whether it was imported with a status that may mean no, and so is not due."""
    needs_review: bool = False
    """Whether mail has come or gone since the mailbox was last looked at."""


_JSON = TypeAdapter(Lead)
_FOLLOW_UP = "json_extract(record, '$.follow_up')"


class Leads(Repository):
    def put(self, lead: Lead) -> Lead:
        row = [lead.id or None, lead.email, _JSON.dump_json(lead, exclude={"id"}).decode()]
        stored = self._db.execute(
            "INSERT INTO leads (id, email, record) VALUES (?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET email = excluded.email, record = excluded.record",
            row,
        )
        return replace(lead, id=lead.id or stored.lastrowid or 0)

    def remove(self, email: str) -> None:
        self._db.execute("DELETE FROM leads WHERE email = ?", [email])

    def get(self, lead_id: int) -> Lead | None:
        # As text, because a number that someone typed may be too large for SQLite.
        return next(iter(self._where("id = ?", str(lead_id))), None)

    def at(self, email: str | None) -> Lead | None:
        return next(iter(self._where("email = ?", email)), None)

    def all(self) -> list[Lead]:
        return self._where("true")

    def latest(self, limit: int | None = None) -> Iterator[Lead]:
        """Yield the `limit` leads that were added last, or all of them, oldest first."""
        return map(_lead, self._latest_rows("leads", limit))

    def page(self, skipped: int, limit: int) -> list[Lead]:
        sql = "SELECT * FROM leads ORDER BY id LIMIT ? OFFSET ?"
        return list(map(_lead, self._db.execute(sql, [limit, skipped])))

    def count(self) -> int:
        return self._count("leads")

    def to_follow_up_by(self, day: date) -> Iterator[Lead]:
        """Yield the leads whose date has come, the longest overdue first, whatever their status."""
        sql = f"SELECT * FROM leads WHERE {_FOLLOW_UP} <= ? ORDER BY {_FOLLOW_UP}, id"
        return map(_lead, self._db.execute(sql, [day]).fetchall())

    def mark_for_review(self, email: str) -> None:
        sql = "UPDATE leads SET record = json_set(record, '$.needs_review', json('true'))"
        self._db.execute(f"{sql} WHERE email = ?", [email])

    def to_review(self) -> list[Lead]:
        return self._where("json_extract(record, '$.needs_review')")

    def with_their_words_from(self, day: date) -> list[Lead]:
        """Return the leads that have a note in their own words from this day or before."""
        return self._where(
            "EXISTS (SELECT 1 FROM json_each(record, '$.notes') WHERE"
            " json_extract(value, '$.is_theirs') AND json_extract(value, '$.day') <= ?)",
            str(day),
        )

    def is_empty(self) -> bool:
        return self._db.execute("SELECT 1 FROM leads").fetchone() is None

    def stop(self, address: str, reason: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO stops VALUES (?, ?)", [address, reason])

    def resume(self, address: str | None) -> None:
        self._db.execute("DELETE FROM stops WHERE address = ?", [address])
        sql = "UPDATE forgotten SET stop = NULL WHERE digest = ?"
        self._db.execute(sql, [digest_of(address or "")])

    def stopped(self, address: str | None) -> str | None:
        """Say why this address gets no outreach, if it gets none."""
        row = self._db.execute(
            "SELECT reason FROM stops WHERE address = ?"
            " UNION ALL SELECT stop FROM forgotten WHERE digest = ?",
            [address, digest_of(address or "")],
        ).fetchone()
        return row["reason"] if row else None

    def _where(self, condition: str, *values: str | None) -> list[Lead]:
        rows = self._db.execute(f"SELECT * FROM leads WHERE {condition} ORDER BY id", values)
        return list(map(_lead, rows))


def _lead(row: sqlite3.Row) -> Lead:
    return replace(_JSON.validate_json(row["record"]), id=row["id"])
