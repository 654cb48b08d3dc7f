"""Keeps one site's pages in the index: by llms.txt, else by the sitemap, else by its links."""

import hashlib
import logging
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import BaseModel, ValidationError

from draftd.providers.evidence.docs.index import Index, Row, release_stamp, to_rows
from draftd.providers.evidence.docs.published import LeftOut
from draftd.providers.evidence.web.fetch import Fetcher, NoPage, Unavailable, Unreachable
from draftd.providers.evidence.web.page import WebPage
from draftd.providers.evidence.web.scope import Scope, canonical_path, is_listing

log = logging.getLogger(__name__)

MAX_PAGES = 2_000
_MAX_LISTINGS = 20
_FRONT_PAGES = 2
_MAX_FAILURES = 3
# A mail waits for this. So each pass checks only a few pages, besides those that are new or stale.
_CHECKED_IN_TURN = 20
_STALE = timedelta(days=1)
_SECONDS_FOR_KNOWN = 20
_SECONDS_FOR_NEW = 120


class Visit(BaseModel, frozen=True):
    """The result of the last fetch of an address, stored as its stamp in the index."""

    release: str
    at: datetime
    digest: str = ""
    etag: str | None = None
    modified: str | None = None
    links: tuple[str, ...] | None = None


class Site:
    def __init__(self, url: str, now: Callable[[], datetime], excluded: Sequence[str] = ()) -> None:
        self._scope = Scope(url, excluded)
        self._fetcher = Fetcher(self._scope)
        self._now = now
        self._visits: dict[str, Visit] = {}
        self._failures = 0
        self._follows_links = False
        self.outage: str | None = None
        self.left_out: list[LeftOut] = []

    def holds(self, page: str) -> bool:
        return self._scope.holds(page)

    def refresh(self, index: Index) -> set[str]:
        stamps = index.stamps()
        self._visits = dict(_visits_in(stamps))
        try:
            listings, pages = self._listed(index)
            self._follows_links = not pages
            reached = self._walk(pages or [self._scope.start], index)
        except Unavailable as cause:
            return self._mark_down(cause, index)
        if not any(map(index.versions_on, reached)):
            moved = f" (it leads to {to})" if (to := self._fetcher.start_leads_to) else ""
            self.outage = f"{self._scope.start}: no page of it could be read{moved}"
        return listings | reached

    def fetch_again(self, page: str, index: Index) -> None:
        try:
            self._visit_page(page, index)
        except Unavailable as cause:
            self._mark_down(cause, index)

    def close(self) -> None:
        self._fetcher.close()

    def _listed(self, index: Index) -> tuple[set[str], list[str]]:
        """Return the listings that were read, and the pages in the first that has any."""
        read: set[str] = set()
        for first in self._scope.listings:
            waiting, pages = deque([first]), list[str]()
            while waiting and len(read) < _MAX_LISTINGS:
                if (url := waiting.popleft()) not in read:
                    read.add(url)
                    links = self._links_in_listing(url, index)
                    waiting += filter(is_listing, links)
                    pages += filter(self.holds, links)
            # Some list only the front page, or that of each version.
            if len(set(pages)) > _FRONT_PAGES or not all(map(self._is_a_front_page, pages)):
                return read, pages
        return read, []

    def _is_a_front_page(self, url: str) -> bool:
        return url.endswith("/") or url == self._scope.start

    def _links_in_listing(self, url: str, index: Index) -> tuple[str, ...]:
        try:
            self._visit(url, index, as_listing=True)
        except Unavailable as cause:
            if isinstance(cause, Unreachable) or url in self._visits:
                raise
        return self._links_of(url)

    def _walk(self, first: Iterable[str], index: Index) -> set[str]:
        began, due = time.monotonic(), self._due()
        waiting, reached = deque(first), dict[str, str]()
        while waiting:
            if canonical_path(url := waiting.popleft()) in reached:
                continue
            if len(reached) >= MAX_PAGES:
                log.warning("Read only %d pages of %s.", MAX_PAGES, self._scope.start)
                break
            reached[canonical_path(url)], spent = url, time.monotonic() - began
            if self._is_new(url) and spent > _SECONDS_FOR_NEW:
                self.outage = f"{self._scope.start}: some pages are yet to be read"
            elif self._is_new(url) or (url in due and spent < _SECONDS_FOR_KNOWN):
                self._visit_page(url, index)
            waiting += self._links_of(url) if self._follows_links else ()
        return set(reached.values())

    def _due(self) -> set[str]:
        oldest = sorted(filter(self.holds, self._visits), key=lambda url: self._visits[url].at)
        stale = (url for url in oldest if self._now() - self._visits[url].at > _STALE)
        return {self._scope.start, *oldest[:_CHECKED_IN_TURN], *stale}

    def _is_new(self, url: str) -> bool:
        visit = self._visits.get(url)
        return visit is None or (self._follows_links and visit.links is None)

    def _links_of(self, url: str) -> tuple[str, ...]:
        return (self._visits[url].links or ()) if url in self._visits else ()

    def _visit_page(self, url: str, index: Index) -> None:
        """Visit a page and withhold it if that fails. Several failures mean the site is down."""
        try:
            self._visit(url, index)
        except Unavailable as cause:
            self._failures += 1
            if self._failures >= _MAX_FAILURES or url == self._scope.start:
                raise
            index.withhold([url])
            self.outage = f"{url}: {cause}"

    def _mark_down(self, cause: Unavailable, index: Index) -> set[str]:
        """Withhold the site's pages and return them. They stay in the index for when it is back."""
        self.outage = f"{self._scope.start}: {cause}"
        index.withhold(pages := set(filter(self.holds, index.stamps())))
        return pages

    def _visit(self, url: str, index: Index, *, as_listing: bool = False) -> None:
        known = None if self._is_new(url) and not as_listing else self._visits.get(url)
        visit = known or Visit(release=release_stamp(), at=self._now())
        page = self._fetcher.get(url, visit.etag, visit.modified, is_listing=as_listing)
        rows: list[Row] | None = None
        # Many a site answers any address with its front page.
        if page is NoPage.GONE or (as_listing and isinstance(page, WebPage) and page.is_html):
            if as_listing:
                self._visits.pop(url, None)
                index.remove_page(url)
                return
            self.left_out.append(
                LeftOut(url, "it is gone, too large, not a page, or behind a sign-in")
            )
            visit, rows = Visit(release=visit.release, at=visit.at, links=()), []
        elif isinstance(page, WebPage):
            digest = hashlib.sha256(page.body).hexdigest()
            if digest != visit.digest:
                rows = [] if as_listing else self._rows(page)
            links = self._links(page, as_listing) if as_listing or self._follows_links else None
            found = {"digest": digest, "etag": page.etag, "modified": page.modified, "links": links}
            visit = visit.model_copy(update=found)
        self._visits[url] = visit = visit.model_copy(update={"at": self._now()})
        if rows is None:
            index.restamp(url, visit.model_dump_json())
        else:
            index.replace_page(url, visit.model_dump_json(), rows)

    def _links(self, page: WebPage, as_listing: bool) -> tuple[str, ...]:
        on_site = (self._scope.on_site(link, page.address) for link in page.links())
        unique = dict.fromkeys(filter(None, on_site))
        return tuple(url for url in unique if self.holds(url) or (as_listing and is_listing(url)))

    def _rows(self, page: WebPage) -> list[Row]:
        from draftd.providers.evidence.docs.split import Split, split

        if page.is_unlisted:
            self.left_out.append(LeftOut(page.place, "it is marked noindex"))
            return []
        html_url = re.sub(r"(?:(?<=/)index(?:\.html)?)?\.md$", "", page.address)
        if html_url != page.address and self._fetcher.exists(html_url):
            page = replace(page, html_url=html_url)
        try:
            found = split(page)
        except (ValueError, RecursionError) as error:
            log.warning("Left %s out of the docs: %s", page.place, error)
            found = Split([], [LeftOut(page.place, str(error))])
        self.left_out += found.left_out
        return to_rows(found.passages)


def _visits_in(stamps: dict[str, str]) -> Iterable[tuple[str, Visit]]:
    for url, stamp in stamps.items():
        with suppress(ValidationError):  # a file's stamp is no Visit
            if (visit := Visit.model_validate_json(stamp)).release == release_stamp():
                yield url, visit
