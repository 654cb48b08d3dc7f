"""Keeps the index in step with the files."""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Protocol, TypeVar

from draftd.providers.evidence.docs.files import DocsFile, DocsRoot
from draftd.providers.evidence.source import Passage

log = logging.getLogger(__name__)

T = TypeVar("T")

_MAX_TOPICS = 60
_TOPIC_CHARACTERS = 60

Row = tuple[str, str, str, str, str | None, int]
"""A passage's version, title, text, place, URL and position."""


class Index(Protocol):
    def stamps(self) -> dict[str, str]: ...
    def replace_page(self, path: str, stamp: str, passages: Iterable[Row]) -> None: ...
    def remove_page(self, path: str) -> None: ...
    def all_within(self, characters: int) -> list[Row]: ...
    def page_titles(self) -> list[str]: ...
    def matching(self, phrases: Sequence[str], limit: int) -> list[Row]: ...
    def with_versions(self, versions: Iterable[str]) -> list[Row]: ...
    def lacking_vectors(self, model: str) -> list[Row]: ...
    def store_vectors(self, model: str, vectors: Mapping[str, bytes]) -> None: ...
    def vectors(self, model: str) -> list[tuple[str, str, bytes]]: ...


class Progress(Protocol):
    """Wraps a long loop, as `rich.progress.track` does."""

    def __call__(self, items: Sequence[T], description: str, /) -> Iterable[T]: ...


class Docs:
    def __init__(self, roots: Sequence[DocsRoot], index: Index, progress: Progress) -> None:
        self._roots = roots
        self._index = index
        self._refreshed = False
        self.progress = progress

    def check(self) -> None:
        """Raise SetupError if a root is missing. Reads no file."""
        for root in self._roots:
            root.check()

    def refresh(self) -> None:
        """Index the files that are new or changed, and forget those that are gone."""
        self.check()
        # Reversed, so that a file under two roots belongs to the first.
        found = {str(file.path): file for root in reversed(self._roots) for file in root.files()}
        known = self._index.stamps()
        for path in known.keys() - found.keys():
            self._index.remove_page(path)
        release = _release_stamp()
        stamps = {path: f"{release} {_file_stamp(file)}" for path, file in found.items()}
        if changed := [path for path, stamp in stamps.items() if stamp != known.get(path)]:
            for path in self.progress(changed, "Reading the docs"):
                self._read(found[path], stamps[path])
        self._refreshed = True

    def index(self) -> Index:
        """Return the index, which is refreshed on first use."""
        if not self._refreshed:
            self.refresh()
        return self._index

    def topics(self) -> list[str]:
        """Return page titles from all over the docs, which show their language and their words."""
        pages = (
            title.partition(" > ")[0][:_TOPIC_CHARACTERS] for title in self.index().page_titles()
        )
        titles = list(dict.fromkeys(pages))
        return titles[:: len(titles) // _MAX_TOPICS + 1]

    def _read(self, file: DocsFile, stamp: str) -> None:
        # The parsers take long to import, and on most passes no file has changed.
        from draftd.providers.evidence.docs.split import split

        try:
            passages = split(file)
        except (OSError, ValueError, RecursionError) as error:
            log.warning("Left %s out of the docs: %s", file.path, error)
            passages = []
            if isinstance(error, OSError):
                stamp = ""  # the fault may pass, so the next refresh tries again
        rows = [(p.version, p.title, p.text, p.where, p.url, n) for n, p in enumerate(passages)]
        self._index.replace_page(str(file.path), stamp, rows)


def to_passage(row: Row) -> Passage:
    version, title, text, place, url, position = row
    return Passage(text, place, version, title=title, url=url, position=position)


def _file_stamp(file: DocsFile) -> str:
    try:
        status = file.path.stat()
    except OSError as error:
        return str(error)
    # The change time moves even when a copy keeps the old date.
    times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return f"{times} {status.st_size} {file.place} {file.root.url}"


def _release_stamp() -> str:
    """Digest this package's code, so that no change to the splitting can leave old passages."""
    modules = sorted(files(__package__).iterdir(), key=lambda module: module.name)
    code = b"".join(module.read_bytes() for module in modules if module.name.endswith(".py"))
    return hashlib.sha256(code).hexdigest()[:16]
