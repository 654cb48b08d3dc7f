"""Reads the `leads` table of someone else's SQLite file, and leaves the file as it is."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from draftd.errors import DraftdError

MAGIC = b"SQLite format 3\0"


def leads_table(path: Path, most: int) -> list[list[str]]:
    """Return its column names, and then its first rows, all as text."""
    with TemporaryDirectory() as folder:
        # Even a reader would leave files beside one that has a write-ahead log.
        for ending in ("", "-wal", "-journal"):
            if (file := Path(f"{path}{ending}")).is_file():
                shutil.copyfile(file, Path(folder, f"copy{ending}"))
        try:
            with closing(sqlite3.connect(Path(folder, "copy"))) as db:
                db.text_factory = lambda data: data.decode(errors="replace")
                found = db.execute("SELECT * FROM leads LIMIT ?", [most])
                names = [column[0] for column in found.description]
                return [names, *(["" if v is None else str(v) for v in row] for row in found)]
        except sqlite3.Error as error:
            raise DraftdError(
                f"{path} cannot be read ({error})", remedy="name a database with a leads table"
            ) from None
