"""Fetches one page: only if it has changed, never off the site, and within limits."""

import time
from enum import Enum, auto
from importlib.metadata import version

import httpx2

from draftd.providers.evidence.docs.files import MAX_PAGE_BYTES
from draftd.providers.evidence.web.page import WebPage
from draftd.providers.evidence.web.scope import Scope
from draftd.providers.network import http_client_options

_SECONDS = 15
_MAX_REDIRECTS = 5
_MAX_LISTING_BYTES = 10_000_000
_READABLE = (
    *("text/html", "text/plain", "text/markdown", "text/x-markdown", "text/xml"),
    *("application/xhtml", "application/xml", "application/octet-stream"),
)


class Unavailable(Exception):
    """The page may exist, but cannot be fetched now."""


class Unreachable(Unavailable):
    """The host does not answer at all."""


class NoPage(Enum):
    UNCHANGED = auto()
    GONE = auto()


class Fetcher:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.start_leads_to: str | None = None
        """The target of the configured address's last redirect."""
        headers = {"User-Agent": f"draftd/{version('draftd')}", "Cache-Control": "no-cache"}
        self._http = httpx2.Client(
            headers=headers, timeout=_SECONDS, **http_client_options(scope.start)
        )

    def get(
        self, url: str, etag: str | None, modified: str | None, *, is_listing: bool = False
    ) -> WebPage | NoPage:
        conditions = {"If-None-Match": etag, "If-Modified-Since": modified}
        headers = {name: value for name, value in conditions.items() if value and value.isascii()}
        at, deadline = url, time.monotonic() + _SECONDS
        try:
            for _ in range(_MAX_REDIRECTS):
                with self._http.stream("GET", at, headers=headers) as response:
                    if not response.has_redirect_location:
                        limit = _MAX_LISTING_BYTES if is_listing else MAX_PAGE_BYTES
                        return _page(url, response, limit, deadline)
                    if url == self._scope.start:
                        self.start_leads_to = response.headers["location"].partition("?")[0][:200]
                    at = self._scope.on_site(response.headers["location"], at) or ""
                    if not at or not (is_listing or self._scope.holds(at)):
                        break  # it leads out of scope, such as to a sign-in page
        except httpx2.InvalidURL:
            pass
        except (httpx2.ConnectError, httpx2.TimeoutException) as error:
            raise Unreachable("it cannot be reached") from error
        except httpx2.HTTPError as error:
            raise Unavailable("its answer broke off") from error
        return NoPage.GONE

    def exists(self, url: str) -> bool:
        try:
            return self._http.head(url).status_code < 400
        except httpx2.HTTPError:
            return False

    def close(self) -> None:
        self._http.close()


def _page(url: str, response: httpx2.Response, limit: int, deadline: float) -> WebPage | NoPage:
    status, headers = response.status_code, response.headers
    media_type = headers.get("content-type", "text/html").lower()
    if status == 304:
        return NoPage.UNCHANGED
    if status >= 500 or status in (408, 429):
        raise Unavailable(f"it answers {status}")
    if status != 200 or not media_type.startswith(_READABLE):
        return NoPage.GONE
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            return NoPage.GONE
        if time.monotonic() > deadline:
            raise Unavailable("it is too slow")
    validators = headers.get("etag"), headers.get("last-modified")
    charset = response.charset_encoding
    return WebPage(url, str(response.url), media_type, charset, bytes(body), *validators)
