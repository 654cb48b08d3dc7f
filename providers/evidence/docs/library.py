"""Keeps the index in step with the files and the sites."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from draftd.providers.evidence.docs.files import DocsFile, DocsRoot
from draftd.providers.evidence.docs.index import Index, release_stamp, to_rows
from draftd.providers.evidence.docs.outline import Outline
from draftd.providers.evidence.docs.published import LeftOut

log = logging.getLogger(__name__)

T = TypeVar("T")


class Progress(Protocol):
    """Wraps a long loop, as `rich.progress.track` does."""

    def __call__(self, items: Sequence[T], description: str, /) -> Iterable[T]: ...


class LiveSite(Protocol):
    outage: str | None
    left_out: list[LeftOut]

    def refresh(self, index: Index) -> set[str]:
        """Update the site's pages in the index, and return those that are to stay there."""

    def fetch_again(self, page: str, index: Index) -> None: ...
    def holds(self, page: str) -> bool: ...


class Docs:
    def __init__(
        self,
        roots: Sequence[DocsRoot],
        index: Index,
        progress: Progress,
        sites: Sequence[LiveSite] = (),
        *,
        is_part: bool = False,
    ) -> None:
        """With `is_part`, the index may hold other docs too. Those are hidden, and not removed."""
        self._is_part = is_part
        self._roots = roots
        self._sites = sites
        self._index = index
        self._refreshed = False
        self._outline: tuple[int, Outline] | None = None
        self.progress = progress
        self.revision = 0
        """A counter that rises when the index may have changed after its first refresh."""

    def check(self) -> None:
        """Raise SetupError if a root is missing, without reading any file."""
        for root in self._roots:
            root.check()

    def refresh(self) -> None:
        """Index the pages that are new or changed, and forget those that are gone."""
        self.check()
        # Reversed, so that a file under two roots belongs to the first.
        found = {str(file.path): file for root in reversed(self._roots) for file in root.files()}
        known = self._index.stamps()
        live = [site.refresh(self._index) for site in self._sites]
        others = set(known).difference(found, *live)
        if self._is_part:
            self._index.withhold(others)
        else:
            for path in others:
                self._index.remove_page(path)
        stamps = {path: f"{release_stamp()} {_file_stamp(file)}" for path, file in found.items()}
        if changed := [path for path, stamp in stamps.items() if stamp != known.get(path)]:
            for path in self.progress(changed, "Reading the docs"):
                self._read(found[path], stamps[path])
        if self._refreshed:
            self.revision += 1
        self._refreshed = True

    def index(self) -> Index:
        """Return the index, which is refreshed on first use."""
        if not self._refreshed:
            self.refresh()
        return self._index

    def refetch_and_check(self, cited: Iterable[tuple[str, str]]) -> bool:
        versions = {(where.partition("#")[0], version) for where, version in cited}
        live = {page: site for page, _ in versions for site in self._sites if site.holds(page)}
        before = {page: self._index.versions_on(page) for page in live}
        for page, site in live.items():
            site.fetch_again(page, self._index)
        now = {page: self._index.versions_on(page) for page in live}
        if now != before:
            self.revision += 1
        return all(version in now[page] for page, version in versions if page in live)

    def outages(self) -> list[str]:
        return [site.outage for site in self._sites if site.outage]

    def places(self) -> list[str]:
        """Return the pages that customers may be told of."""
        return sorted({place.partition("#")[0] for _, _, place, _ in self.index().headings()})

    def left_out(self) -> list[LeftOut]:
        """Return the files, pages and sections that were skipped."""
        unread = (each for root in self._roots for each in root.left_out())
        read = (LeftOut(*each) for each in self.index().left_out())
        return [*unread, *read, *(each for site in self._sites for each in site.left_out)]

    def outline(self) -> Outline:
        index = self.index()
        if self._outline is None or self._outline[0] != self.revision:
            self._outline = self.revision, Outline(index.headings())
        return self._outline[1]

    def _read(self, file: DocsFile, stamp: str) -> None:
        # The parsers take long to import, and on most passes no file has changed.
        from draftd.providers.evidence.docs.export import split_export
        from draftd.providers.evidence.docs.split import Split, split

        try:
            page = split_export(file) if file.format == "export" else split(file)
        except (OSError, ValueError, RecursionError) as error:
            log.warning("Left %s out of the docs: %s", file.path, error)
            page = Split([], [LeftOut(file.place, str(error))])
            if isinstance(error, OSError):
                stamp = ""  # the fault may pass, so the next refresh tries again
        left_out = [(each.place, each.reason) for each in page.left_out]
        self._index.replace_page(str(file.path), stamp, to_rows(page.passages), left_out)


def docs_digest(roots: Sequence[DocsRoot]) -> str:
    """Return a digest that changes whenever a docs file does, without reading any."""
    digest = hashlib.sha256()
    for root in roots:
        for file in root.files():
            digest.update(ascii(_file_stamp(file)).encode())
    return digest.hexdigest()


def _file_stamp(file: DocsFile) -> str:
    try:
        status = file.path.stat()
    except OSError as error:
        return str(error)
    # The change time moves even when a copy keeps the old date.
    times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return f"{times} {status.st_size} {file.place} {file.root.url} {file.root.is_docusaurus}"
