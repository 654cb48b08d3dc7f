"""Takes a person out of the database, and keeps just enough to leave their old mail alone."""

import hashlib
import re
import sqlite3
from datetime import datetime

from draftd.state.times import as_text, as_time

NOBODY = "forgotten@draftd.invalid"
"""Stands where another's record had the address."""

_THEIRS = {
    "calls": "receipt IN (SELECT id FROM receipts WHERE person = :address)",
    "receipts": "person = :address",
    "mail": "person = :address",
    "drafts": "person = :address",
    "corrections": "person = :address",
    "own_answers": "person = :address",
    "journal": "json_extract(plan, '$.receipt.person') = :address",
    "leads": "email = :address",
    "stops": "address = :address",
}
_MAY_MENTION = {
    "receipts": "record",
    "mail": "record",
    "drafts": "record",
    "own_answers": "record",
    "leads": "record",
    "journal": "plan",
    "health": "fault",
    "desk": "fault",
    "reports": "fault",
}


def digest_of(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()


def mentions_of(address: str) -> re.Pattern[str]:
    """Match an address, but not within a longer one. In JSON it may follow "\\n"."""
    before = r"(?:(?<![a-z0-9])(?<![a-z0-9][._+'&-])|(?<=\\[nt]))"
    return re.compile(rf"{before}{re.escape(address)}(?![.-]?[a-z0-9])", re.IGNORECASE)


class Forgotten:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def covers(self, address: str | None, arrived: datetime) -> bool:
        """Tell whether a mail of theirs is from before they were forgotten."""
        sql = "SELECT at FROM forgotten WHERE digest = ?"
        row = self._db.execute(sql, [digest_of(address or "")]).fetchone()
        return row is not None and arrived <= (as_time(row["at"]) or arrived)

    def add(self, address: str, now: datetime, stop: str | None) -> None:
        """Remove their own records, and blot their address out of all others."""
        row = [digest_of(address), as_text(now), stop]
        self._db.execute("REPLACE INTO forgotten VALUES (?, ?, ?)", row)
        for table, condition in _THEIRS.items():
            self._db.execute(f"DELETE FROM {table} WHERE {condition}", {"address": address})
        pattern = mentions_of(address)
        alerts = self._db.execute("SELECT key, line FROM alerts").fetchall()
        theirs = ([key] for key, line in alerts if pattern.search(line))
        self._db.executemany("DELETE FROM alerts WHERE key = ?", theirs)
        for table, column in _MAY_MENTION.items():
            rows = self._db.execute(f"SELECT rowid, {column} FROM {table}")
            found = [(at, text) for at, text in rows if text and pattern.search(text)]
            changed = ((pattern.sub(NOBODY, text), at) for at, text in found)
            self._db.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changed)
