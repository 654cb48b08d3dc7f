"""The queue of jobs, and how far the mailbox has been read into it."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum, auto

from pydantic import TypeAdapter

from draftd.state.database import Repository, transaction
from draftd.usage import ModelCall

LONGEST_WAIT = timedelta(hours=12)


class JobKind(StrEnum):
    MAIL = auto()
    """Handle the received mail with the target as its ref."""
    CHAT = auto()
    """Handle what is new in the desk thread with the target as its id."""
    SENT = auto()
    """Take in the sent mail with the target as its ref."""
    NOTE = auto()
    """Carry out the owner's note with the target as its ref."""
    RECLASSIFIED = auto()
    """Handle again the mail with the target as its key, since the owner has changed its class."""
    PROMISE = auto()
    """Read the sent reply with the target as its ref for a promise, made or kept."""
    LEARN = auto()
    """Propose as answers what the sent reply with the target as its ref says."""
    VOICE = auto()
    """Renew the guide to the owner's voice. It has no target."""
    RELEASE = auto()
    """Save the held text of the receipt with the target as its id."""
    REFRESH = auto()
    """Bring up to date the waiting draft with the target as its Message-ID."""
    REOPEN = auto()
    """Try again the open question of the mail with the target as its key."""


@dataclass(frozen=True, slots=True)
class Job:
    """A piece of work in the queue. Its kind and its target identify it."""

    kind: JobKind
    target: str
    attempts: int = field(default=0, compare=False)
    readable: bool = field(default=False, compare=False)
    """Whether its mail has been read without harm, so that a crash must have come later."""
    can_wait: bool = field(default=False, compare=False)
    """Whether it was put off in a flood, until tomorrow's budget."""
    calls: tuple[ModelCall, ...] = field(default=(), compare=False)
    """The model calls of its failed attempts."""


@dataclass(frozen=True)
class Position:
    mailbox: str
    horizon: datetime
    """The time before which mail is left alone. The first run fixes it."""
    cursor: str | None
    caught_up_at: datetime
    """When the queue was last empty: all that came before has its receipt."""


_JOB = TypeAdapter(Job)
_POSITION = TypeAdapter(Position)


class Queue(Repository):
    def position(self) -> Position | None:
        row = self._db.execute("SELECT * FROM position").fetchone()
        return _POSITION.validate_python(dict(row)) if row else None

    def advance(self, to: Position, jobs: Iterable[Job], now: datetime) -> None:
        """Move the cursor and queue what it passed, both or neither."""
        with transaction(self._db):
            self._db.execute("REPLACE INTO position VALUES (?, ?, ?, ?)", astuple(to))
            for job in jobs:
                self.add(job, now)

    def add(self, job: Job, now: datetime) -> None:
        """Queue a job, unless it is queued already."""
        self._db.execute(
            "INSERT OR IGNORE INTO jobs (kind, target, attempts, readable, due_at)"
            " VALUES (?, ?, ?, ?, ?)",
            [job.kind, job.target, job.attempts, job.readable, now],
        )

    def update(self, job: Job, due_at: datetime | None = None) -> None:
        values = _JOB.dump_python(job)
        self._db.execute(
            "UPDATE jobs SET attempts = :attempts, readable = :readable, can_wait = :can_wait,"
            " calls = :calls, due_at = coalesce(:due_at, due_at)"
            " WHERE kind = :kind AND target = :target",
            values | {"calls": json.dumps(values["calls"]), "due_at": due_at},
        )

    def remove(self, job: Job) -> None:
        self._db.execute("DELETE FROM jobs WHERE kind = ? AND target = ?", [job.kind, job.target])

    def wake(self, kind: JobKind, now: datetime, within: timedelta) -> None:
        """Make due now the jobs of a kind that have never failed and would be due soon."""
        self._db.execute(
            "UPDATE jobs SET due_at = ? WHERE kind = ? AND NOT attempts AND due_at BETWEEN ? AND ?",
            [now, kind, now, now + within],
        )

    def due(self, now: datetime) -> list[Job]:
        """Return the jobs that are due, and those stamped by a clock that was since set back."""
        return self._where("due_at <= ? OR due_at > ?", now, now + LONGEST_WAIT)

    def all(self) -> list[Job]:
        return self._where("true")

    def count(self, kind: JobKind) -> int:
        sql = "SELECT count(*) FROM jobs WHERE kind = ?"
        return int(self._db.execute(sql, [kind]).fetchone()[0])

    def stuck_redrafts(self) -> set[str]:
        """Return the refs of the mail whose Redraft was served, but could not be taken off."""
        return {row["ref"] for row in self._db.execute("SELECT ref FROM stuck_redrafts")}

    def mark_stuck(self, ref: str) -> None:
        self._db.execute("REPLACE INTO stuck_redrafts (ref) VALUES (?)", [ref])

    def unmark_stuck(self, ref: str) -> None:
        self._db.execute("DELETE FROM stuck_redrafts WHERE ref = ?", [ref])

    def _where(self, condition: str, *values: datetime) -> list[Job]:
        sql = f"SELECT * FROM jobs WHERE {condition} ORDER BY due_at, rowid"
        rows = self._db.execute(sql, values)
        return [_JOB.validate_python({**row, "calls": json.loads(row["calls"])}) for row in rows]
