"""Opens a SQLite file that only its owner can read, and brings its schema up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime
from importlib.resources import files
from pathlib import Path

from draftd.errors import DraftdError, Outage, SetupError

_BUSY_SECONDS = 30
_BATCH = 200

# Times are stored as UTC in ISO 8601, so that they sort as text.
sqlite3.register_adapter(datetime, lambda at: at.astimezone(UTC).isoformat(timespec="microseconds"))
sqlite3.register_adapter(date, date.isoformat)


class Repository:
    """The base of the classes that each read and write one kind of record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _count(self, table: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])

    def _latest_rows(self, table: str, limit: int | None) -> Iterator[sqlite3.Row]:
        """Yield the last `limit` rows of a table, or all that it has now, oldest first.

        No lock is held between two batches, so a reader that waits on a pager keeps nobody out.
        """
        first, last = 0, self._db.execute(f"SELECT max(id) FROM {table}").fetchone()[0]
        if limit:
            ids = f"SELECT id FROM {table} WHERE id <= ? ORDER BY id DESC LIMIT ?"
            first = self._db.execute(f"SELECT min(id) FROM ({ids})", [last, limit]).fetchone()[0]
        sql = f"SELECT * FROM {table} WHERE id BETWEEN ? AND ? ORDER BY id LIMIT {_BATCH}"
        while rows := self._db.execute(sql, [first, last]).fetchall():
            yield from rows
            first = rows[-1]["id"] + 1


class Damaged(SetupError):
    """A database file is corrupt. SQLite does not say which of the open files it is."""


def open_database(path: Path, schema: str) -> sqlite3.Connection:
    """Open `path`, applying the scripts in `migrations/<schema>/` that it has not had yet."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            # SQLite would create it readable by all. Its journal inherits this mode.
            os.close(os.open(path, os.O_CREAT, 0o600))
        elif path.stat().st_mode & 0o077:  # as after a careless restore
            path.chmod(0o600)
    except OSError as error:
        raise SetupError(
            f"{path} cannot be set up ({error.strerror})",
            remedy="set state.dir to a folder that you can write to",
        ) from error
    with explaining_database_errors(path):
        db = _connect(path)
        try:
            _migrate(db, schema, path)
        except BaseException:
            db.close()
            raise
    return db


def scratch_copy(path: Path, schema: str) -> sqlite3.Connection:
    """Return a temporary copy, so that whatever is done to it leaves `path` as it was."""
    db = _connect("")  # SQLite spills what outgrows its cache into a file that has no name
    with explaining_database_errors(path):
        if path.exists():
            with closing(_connect(path)) as original:
                original.backup(db)
        _migrate(db, schema, path)
    return db


def copy_or_blank(path: Path, schema: str) -> sqlite3.Connection:
    """Return a temporary copy, or a blank database if the file is of no use."""
    with suppress(DraftdError, OSError):
        if path.exists() and is_sound(path):
            return scratch_copy(path, schema)
    return blank_database(schema)


def blank_database(schema: str) -> sqlite3.Connection:
    db = _connect(":memory:")
    _migrate(db, schema, Path())
    return db


def is_sound(path: Path) -> bool:
    try:
        with closing(_connect(path)) as db:
            return bool(db.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def explaining_database_errors(path: Path) -> Iterator[None]:
    """Turn a full disk, a lock or a damaged file into an error that says what to do."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Outage(
            f"{path} cannot be used ({error})",
            remedy="check its permissions, the free disk space, and that no other program holds it",
        ) from error
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        raise Damaged(
            f"{path} is damaged ({error})",
            remedy="restore it from a backup, or move it away to start afresh",
        ) from error


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA secure_delete = ON")  # or expired text would stay in the free pages
    return db


def _migrate(db: sqlite3.Connection, schema: str, path: Path) -> None:
    folder = files("draftd.state") / "migrations" / schema
    scripts = sorted(folder.iterdir(), key=lambda script: script.name)
    if _version(db) > len(scripts):
        raise SetupError(
            f"{path} was written by a newer release of draftd and has been left as it is",
            remedy="upgrade draftd, or restore a backup made by this release",
        )
    if _version(db) == len(scripts):
        return
    with transaction(db):
        # Read again under the lock: another process may have migrated in the meantime.
        for script in scripts[_version(db) :]:
            for statement in _statements(script.read_text(encoding="utf-8")):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(scripts)}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _statements(script: str) -> Iterator[str]:
    """Split a script, because `executescript` would commit the transaction around it."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
