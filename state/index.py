"""The docs index: pages, their passages, a full-text index and a vector for each passage."""

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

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
    """The index's store. Each write is one repeatable transaction, so processes may race or die."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.create_function("stemmed", 1, _stemmed, deterministic=True)
        db.execute("CREATE TEMP TABLE IF NOT EXISTS withheld (page TEXT PRIMARY KEY)")

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, stamp FROM pages"))

    def left_out(self) -> list[tuple[str, str]]:
        """Return each place that was left out of a page, with the reason."""
        rows = self._rows("SELECT left_out FROM pages WHERE path NOT IN withheld ORDER BY path")
        return [(place, reason) for (listed,) in rows for place, reason in json.loads(listed)]

    def replace_page(
        self,
        path: str,
        stamp: str,
        passages: Iterable[Row],
        left_out: Sequence[tuple[str, str]] = (),
    ) -> None:
        with transaction(self._db):
            old = self._delete_page(path)
            self._db.execute(
                "INSERT INTO pages VALUES (?, ?, ?)", (path, stamp, json.dumps(left_out))
            )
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
        """Return every passage in reading order, or none if together they exceed this length."""
        rows: list[Row] = []
        for row in self._db.execute(f"{_SELECT} WHERE {_IN_USE} ORDER BY page, id"):
            characters -= len(row["text"])
            if characters < 0:
                return []
            rows.append(tuple(row))
        return rows

    def headings(self) -> list[tuple[str, str, str, str | None]]:
        """Return the page, title, place and URL of each section, in reading order."""
        return self._rows(
            f"SELECT page, title, place, url FROM passages WHERE {_IN_USE}"
            " GROUP BY page, title, place ORDER BY page, min(id)"
        )

    def on_page(self, path: str) -> list[Row]:
        return self._rows(f"{_SELECT} WHERE page = ? AND {_IN_USE} ORDER BY id", (path,))

    def beside(self, version: str, place: str) -> list[Row]:
        """Return the passages at a place, on the first page that has this version there."""
        return self._rows(
            f"{_SELECT} WHERE place = :place AND page = (SELECT min(page) FROM passages"
            f" WHERE version = :version AND place = :place AND {_IN_USE}) ORDER BY id",
            {"version": version, "place": place},
        )

    def matching(self, phrases: Sequence[str], limit: int) -> list[Row]:
        """Return the passages that hold any of the phrases, best first."""
        rare = [phrase for phrase in phrases if not self._is_common(phrase)]
        found = self._ranked(rare, limit)
        return found if len(found) == limit or rare == phrases else self._ranked(phrases, limit)

    def _ranked(self, phrases: Sequence[str], limit: int) -> list[Row]:
        if not phrases:
            return []
        return self._rows(
            f"{_SELECT} JOIN passage_words ON passage_words.rowid = id"
            f" WHERE passage_words MATCH ? AND {_IN_USE}"
            " ORDER BY bm25(passage_words, ?), id LIMIT ?",
            (" OR ".join(map(_quoted, phrases)), _TITLE_WEIGHT, limit),
        )

    def with_versions(self, versions: Iterable[str]) -> list[Row]:
        """Return one passage for each version that still exists, in the order given."""
        query = f"{_SELECT} WHERE version = ? AND {_IN_USE} ORDER BY page, id LIMIT 1"
        return [row for version in versions for row in self._rows(query, (version,))]

    def versions_on(self, path: str) -> set[str]:
        query = f"SELECT version FROM passages WHERE page = ? AND {_IN_USE}"
        return {row["version"] for row in self._db.execute(query, (path,))}

    def has_version(self, version: str) -> bool:
        """Tell whether a passage exists. A withheld page counts, as it is not known to differ."""
        query = "SELECT 1 FROM passages WHERE version = ?"
        return self._db.execute(query, (version,)).fetchone() is not None

    def lacking_vectors(self, model: str) -> list[Row]:
        return self._rows(
            f"{_SELECT} WHERE version NOT IN (SELECT version FROM vectors WHERE model = ?)"
            " GROUP BY version",
            (model,),
        )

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
        return self._rows(
            "SELECT page, version, vector FROM passages JOIN vectors USING (version)"
            f" WHERE model = ? AND {_IN_USE} ORDER BY page, id",
            (model,),
        )

    def _rows(self, query: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        return [tuple(row) for row in self._db.execute(query, parameters)]

    def _is_common(self, phrase: str) -> bool:
        """Tell whether a phrase is so common that ranking its matches is slow and says little."""
        query = "SELECT 1 FROM passage_words WHERE passage_words MATCH ? LIMIT 1 OFFSET ?"
        return self._db.execute(query, (_quoted(phrase), _COMMON)).fetchone() is not None

    def _delete_page(self, path: str) -> list[str]:
        """Delete a page, and return the versions of its passages."""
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


def _quoted(phrase: str) -> str:
    """Quote a phrase, so that FTS5 reads no operator in it (sqlite.org/fts5.html, section 3.1)."""
    return f'"{_stemmed(phrase)}"'
