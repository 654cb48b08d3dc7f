"""The docs index: pages, their passages, a full-text index and a vector for each passage."""

import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from draftd.state.database import transaction
from draftd.stemmer import stem

Row = tuple[str, str, str, str, str | None, int, str]
"""A passage's version, title, text, place, URL, position and part."""

_SELECT = "SELECT version, passages.title, passages.text, place, url, position, part FROM passages"
_IN_USE = "page NOT IN withheld"
_TITLE_WEIGHT = 3.0
# Chinese and Japanese have no spaces, so each character counts as a word, and a word as a phrase.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_COMMON = 2_000  # passages


class DocsIndex:
    """Each write is one transaction that can be repeated, so processes may race or be killed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.create_function("stemmed", 1, _stemmed, deterministic=True)
        db.execute("CREATE TEMP TABLE IF NOT EXISTS withheld (page TEXT PRIMARY KEY)")

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, stamp FROM pages"))

    def replace_page(self, path: str, stamp: str, passages: Iterable[Row]) -> None:
        with transaction(self._db):
            old = self._delete_page(path)
            self._db.execute("INSERT INTO pages (path, stamp) VALUES (?, ?)", (path, stamp))
            self._db.executemany(
                "INSERT INTO passages (page, version, title, text, place, url, position, part)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((path, *passage) for passage in passages),
            )
            self._db.execute(
                "INSERT INTO passage_words (rowid, title, text)"
                " SELECT id, stemmed(title), stemmed(text) FROM passages WHERE page = ?",
                (path,),
            )
            self._drop_unused_vectors(old)

    def restamp(self, path: str, stamp: str) -> None:
        self._db.execute("UPDATE pages SET stamp = ? WHERE path = ?", (stamp, path))

    def withhold(self, paths: Iterable[str]) -> None:
        """Keep these pages out of every search, for as long as this connection lasts."""
        self._db.executemany("REPLACE INTO withheld VALUES (?)", ((path,) for path in paths))

    def remove_page(self, path: str) -> None:
        with transaction(self._db):
            self._drop_unused_vectors(self._delete_page(path))

    def all_within(self, characters: int) -> list[Row]:
        """Return every passage in reading order, or none if together they are any longer."""
        rows: list[Row] = []
        for row in self._db.execute(f"{_SELECT} WHERE {_IN_USE} ORDER BY page, id"):
            characters -= len(row["text"])
            if characters < 0:
                return []
            rows.append(tuple(row))
        return rows

    def headings(self) -> list[tuple[str, str, str, str | None]]:
        """Return the page, title, place and URL of each section, in reading order."""
        found = self._db.execute(
            f"SELECT page, title, place, url FROM passages WHERE {_IN_USE}"
            " GROUP BY page, title, place ORDER BY page, min(id)"
        )
        return [tuple(row) for row in found]

    def on_page(self, path: str) -> list[Row]:
        found = self._db.execute(f"{_SELECT} WHERE page = ? AND {_IN_USE} ORDER BY id", (path,))
        return [tuple(row) for row in found]

    def beside(self, version: str, place: str) -> list[Row]:
        """Return the passages at a place, on the first page that has this version there."""
        found = self._db.execute(
            f"{_SELECT} WHERE place = :place AND page = (SELECT min(page) FROM passages"
            f" WHERE version = :version AND place = :place AND {_IN_USE}) ORDER BY id",
            {"version": version, "place": place},
        )
        return [tuple(row) for row in found]

    def matching(self, phrases: Sequence[str], limit: int) -> list[Row]:
        """Return the passages that hold any of the phrases, best first."""
        telling = [phrase for phrase in phrases if not self._is_common(phrase)]
        found = self._ranked(telling, limit)
        return found if len(found) == limit or telling == phrases else self._ranked(phrases, limit)

    def _ranked(self, phrases: Sequence[str], limit: int) -> list[Row]:
        if not phrases:
            return []
        found = self._db.execute(
            f"{_SELECT} JOIN passage_words ON passage_words.rowid = id"
            f" WHERE passage_words MATCH ? AND {_IN_USE}"
            " ORDER BY bm25(passage_words, ?), id LIMIT ?",
            (" OR ".join(map(_literal, phrases)), _TITLE_WEIGHT, limit),
        )
        return [tuple(row) for row in found]

    def with_versions(self, versions: Iterable[str]) -> list[Row]:
        """Return one passage for each version that still exists, in the order given."""
        query = f"{_SELECT} WHERE version = ? AND {_IN_USE} ORDER BY page, id LIMIT 1"
        return [tuple(row) for version in versions for row in self._db.execute(query, (version,))]

    def versions_on(self, path: str) -> set[str]:
        query = f"SELECT version FROM passages WHERE page = ? AND {_IN_USE}"
        return {row["version"] for row in self._db.execute(query, (path,))}

    def has_version(self, version: str) -> bool:
        """A page that is withheld counts: nothing says that it has changed."""
        query = "SELECT 1 FROM passages WHERE version = ?"
        return self._db.execute(query, (version,)).fetchone() is not None

    def lacking_vectors(self, model: str) -> list[Row]:
        found = self._db.execute(
            f"{_SELECT} WHERE version NOT IN (SELECT version FROM vectors WHERE model = ?)"
            " GROUP BY version",
            (model,),
        )
        return [tuple(row) for row in found]

    def store_vectors(self, model: str, vectors: Mapping[str, bytes]) -> None:
        """Store vectors by version, except where the passage has gone in the meantime."""
        with transaction(self._db):
            self._db.executemany(
                "INSERT OR REPLACE INTO vectors (version, model, vector)"
                " SELECT version, ?, ? FROM passages WHERE version = ? LIMIT 1",
                ((model, vector, version) for version, vector in vectors.items()),
            )

    def vectors(self, model: str) -> list[tuple[str, str, bytes]]:
        """Return each passage's page, version and vector, page by page."""
        found = self._db.execute(
            "SELECT page, version, vector FROM passages JOIN vectors USING (version)"
            f" WHERE model = ? AND {_IN_USE} ORDER BY page, id",
            (model,),
        )
        return [tuple(row) for row in found]

    def _is_common(self, phrase: str) -> bool:
        """Such a phrase tells little, and ranking all that has it is most of a search's time."""
        query = "SELECT 1 FROM passage_words WHERE passage_words MATCH ? LIMIT 1 OFFSET ?"
        return self._db.execute(query, (_literal(phrase), _COMMON)).fetchone() is not None

    def _delete_page(self, path: str) -> list[str]:
        """Return the versions of the passages that went with it."""
        gone = self._db.execute("DELETE FROM passages WHERE page = ? RETURNING version", (path,))
        versions = [row["version"] for row in gone]
        self._db.execute("DELETE FROM pages WHERE path = ?", (path,))
        return versions

    def _drop_unused_vectors(self, versions: Iterable[str]) -> None:
        self._db.executemany(
            "DELETE FROM vectors WHERE version = ?"
            " AND NOT EXISTS (SELECT 1 FROM passages WHERE passages.version = vectors.version)",
            ((version,) for version in versions),
        )


def _stemmed(text: str) -> str:
    return " ".join(map(stem, _WORD.findall(text)))


def _literal(phrase: str) -> str:
    """Quote a phrase, so that FTS5 reads no operator in it (sqlite.org/fts5.html, section 3.1)."""
    return f'"{_stemmed(phrase)}"'
