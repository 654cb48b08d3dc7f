"""Takes a person out of the database, and keeps just enough to leave their old mail alone."""

import hashlib
import re
from datetime import datetime

from draftd.state.database import Repository

NOBODY = "forgotten@draftd.invalid"
"""The address that replaces theirs in other people's records."""

_THEIRS = {
    "calls": "receipt IN (SELECT id FROM receipts WHERE person = :address)",
    "receipts": "person = :address",
    "mail": "person = :address",
    "drafts": "person = :address",
    "corrections": "person = :address",
    "proposals": "person = :address",
    "journal": "json_extract(plan, '$.receipt.person') = :address",
    "leads": "email = :address",
    "obligations": "person = :address",
    "owner_rules": "target = :address",
    "stops": "address = :address",
}
_MAY_MENTION = (
    *(
        (table, "record")
        for table in ("receipts", "mail", "drafts", "proposals", "leads", "obligations")
    ),
    ("journal", "plan"),
    ("status", "fault"),
    ("status", "desk_fault"),
    ("daily_runs", "fault"),
)


def digest_of(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()


def mentions_of(address: str) -> re.Pattern[str]:
    """Match an address, but not within a longer one. In JSON it may follow "\\n"."""
    before = r"(?:(?<![a-z0-9])(?<![a-z0-9][._+'&-])|(?<=\\[nt]))"
    return re.compile(rf"{before}{re.escape(address)}(?![.-]?[a-z0-9])", re.IGNORECASE)


def like_pattern_for(address: str) -> str:
    """Return a pattern for LIKE that every text matches in which `mentions_of` finds an address.

    LIKE knows only ASCII's cases, and Unicode has further forms of "i", "k" and "s".
    """
    return f"%{re.sub(r'[^a-hjl-rt-z0-9@.-]', '_', address)}%"


class Forgotten(Repository):
    def covers(self, address: str | None, arrived: datetime) -> bool:
        """Tell whether a mail of theirs is from before they were forgotten."""
        sql = "SELECT at FROM forgotten WHERE digest = ?"
        row = self._db.execute(sql, [digest_of(address or "")]).fetchone()
        return row is not None and arrived <= datetime.fromisoformat(row["at"])

    def add(self, address: str, now: datetime, stop: str | None) -> None:
        """Remove their own records, and blot their address out of all others."""
        row = [digest_of(address), now, stop]
        self._db.execute("REPLACE INTO forgotten VALUES (?, ?, ?)", row)
        for table, condition in _THEIRS.items():
            self._db.execute(f"DELETE FROM {table} WHERE {condition}", {"address": address})
        pattern = mentions_of(address)
        alerts = self._db.execute("SELECT key, line FROM alerts").fetchall()
        theirs = ([key] for key, line in alerts if pattern.search(line))
        self._db.executemany("DELETE FROM alerts WHERE key = ?", theirs)
        for table, column in _MAY_MENTION:
            sql = f"SELECT rowid, {column} FROM {table} WHERE {column} LIKE ?"
            rows = self._db.execute(sql, [like_pattern_for(address)])
            found = [(at, text) for at, text in rows if pattern.search(text)]
            changed = ((pattern.sub(NOBODY, text), at) for at, text in found)
            self._db.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changed)
