"""How the daemon's work stands: its health, daily tasks and spending, and the desk's threads."""

from dataclasses import astuple, dataclass
from datetime import date, datetime
from enum import StrEnum, auto

from pydantic import TypeAdapter

from draftd.state.database import Repository


@dataclass(frozen=True)
class Status:
    good_at: datetime | None
    """When a poll or a pass last ended well."""
    fault: str | None
    """The latest fault since then."""
    second_draftd_at: datetime | None
    desk_horizon: datetime | None
    """The time before which the desk's threads are left alone."""
    desk_polled_at: datetime | None
    desk_good_at: datetime | None
    desk_fault: str | None
    upkeep_at: datetime | None
    docs_checked_at: datetime | None
    docs_stamp: str | None
    """A digest of the docs' files, as they were when last checked."""
    expired_through: int
    """The id of the last receipt whose text has expired."""
    note_token: str
    """The secret in the report's links, which proves that a note is the owner's."""


class DailyTask(StrEnum):
    REPORT = auto()
    FOLLOW_UPS = auto()


@dataclass(frozen=True)
class DailyRun:
    task: DailyTask
    day: date
    """The day that it is for, in the owner's time zone."""
    tried_at: datetime
    is_done: bool = False
    last_receipt: int = 0
    """The id of the last receipt that a report covers."""
    fault: str | None = None


_STATUS = TypeAdapter(Status)
_RUN = TypeAdapter(DailyRun)


class StatusRow(Repository):
    def get(self) -> Status:
        return _STATUS.validate_python(dict(self._db.execute("SELECT * FROM status").fetchone()))

    def set(self, **values: datetime | str | int | None) -> None:
        """Change the named fields of the `Status`."""
        assignments = ", ".join(f"{name} = :{name}" for name in values)
        self._db.execute(f"UPDATE status SET {assignments}", values)


class DailyRuns(Repository):
    def put(self, run: DailyRun) -> None:
        self._db.execute("REPLACE INTO daily_runs VALUES (?, ?, ?, ?, ?, ?)", astuple(run))

    def on(self, task: DailyTask, day: date) -> DailyRun | None:
        return self._latest("day = ?", task, day)

    def up_to(self, task: DailyTask, day: date) -> DailyRun | None:
        return self._latest("day <= ?", task, day)

    def done_before(self, task: DailyTask, day: date) -> DailyRun | None:
        return self._latest("day < ? AND is_done", task, day)

    def _latest(self, condition: str, task: DailyTask, day: date) -> DailyRun | None:
        sql = f"SELECT * FROM daily_runs WHERE task = ? AND {condition} ORDER BY day DESC LIMIT 1"
        row = self._db.execute(sql, [task, day]).fetchone()
        return _RUN.validate_python(dict(row)) if row else None


class Spending(Repository):
    def add(self, day: date, usd: float) -> None:
        sql = (
            "INSERT INTO spending VALUES (?, ?) ON CONFLICT DO UPDATE SET usd = usd + excluded.usd"
        )
        self._db.execute(sql, [day, usd])

    def on(self, day: date) -> float:
        sql = "SELECT total(usd) FROM spending WHERE day = ?"
        return float(self._db.execute(sql, [day]).fetchone()[0])


class DeskThreads(Repository):
    def activity(self, thread: str) -> str | None:
        """Return the desk's mark of the thread's activity when it was last queued."""
        return self._column("activity", thread)

    def closed_after(self, thread: str) -> str | None:
        """Return the key of the message after which it was archived, or left to the staff."""
        return self._column("closed_after", thread)

    def set_activity(self, thread: str, activity: str | None) -> None:
        self._db.execute(
            "INSERT INTO desk_threads (id, activity) VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET activity = excluded.activity",
            [thread, activity],
        )

    def close(self, thread: str, key: str) -> None:
        self._db.execute("UPDATE desk_threads SET closed_after = ? WHERE id = ?", [key, thread])

    def _column(self, name: str, thread: str) -> str | None:
        row = self._db.execute("SELECT * FROM desk_threads WHERE id = ?", [thread]).fetchone()
        return row[name] if row else None
