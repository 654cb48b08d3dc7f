"""Decides which addresses belong to a configured site. No other is ever fetched."""

import re
from collections.abc import Sequence
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from draftd.providers.evidence.docs.files import FORMATS
from draftd.providers.evidence.docs.published import reason_to_skip_name

_LISTING = re.compile(r"/(?:llms\.txt|[\w.-]*sitemap[\w./-]*\.xml)$")
_NO_PAGE = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|svg|webp|ico|pdf|zip|gz|dmg|exe|mp[34]|webm|css|json|xml|csv|woff2?)$"
    r"|/llms[\w-]*\.txt$"
)


class Scope:
    """The configured page, and all below its path. For a file, all that is in its folder."""

    def __init__(self, start: str, excluded: Sequence[str] = ()) -> None:
        self.start = start
        self._own = urlsplit(start)
        self._excluded = tuple(f"/{urlsplit(each).path.strip('/*')}/" for each in excluded)
        folder, _, name = self._own.path.rpartition("/")
        is_file = name.endswith((*FORMATS, ".xml", ".php", ".aspx"))
        self._folder = f"{folder}/" if is_file or not name else f"{self._own.path}/"

    @property
    def listings(self) -> list[str]:
        """Return the addresses at which a list of the site's pages may be, best first."""
        usual = [
            urljoin(self.start, folder + name)
            for name in ("llms.txt", "sitemap.xml")
            for folder in (self._folder, "/")
        ]
        named = [self.start] if is_listing(self.start) else []
        return list(dict.fromkeys([*named, *usual, urljoin(self.start, "/robots.txt")]))

    def on_site(self, link: str, base: str) -> str | None:
        """Return a link as an absolute URL without query or fragment, if it stays on this host."""
        try:
            url = urlsplit(urljoin(base, link.strip()))
            is_own = url.scheme in ("http", "https") and _host(url) == _host(self._own)
        except ValueError:
            return None
        scheme = "https" if self._own.scheme == "https" else url.scheme
        is_plain = link.isprintable() and ".." not in re.split(r"[/\\]", unquote(url.path))
        return f"{scheme}://{url.netloc}{url.path or '/'}" if is_own and is_plain else None

    def holds(self, url: str) -> bool:
        if not url.startswith("http") or not self.on_site(url, self.start):
            return False
        path = urlsplit(url).path
        page = f"{path.removesuffix('.md')}/"
        # A page may well be called "drafts", but a folder of that name is the author's own.
        folders = path.removeprefix(self._folder).rstrip("/").split("/")[:-1]
        return (
            page.startswith(self._folder)
            and not page.startswith(self._excluded)
            and not any(reason_to_skip_name(unquote(each), is_folder=True) for each in folders)
            and not _NO_PAGE.search(path)
        )


def is_listing(url: str) -> bool:
    return _LISTING.search(url) is not None


def canonical_path(url: str) -> str:
    return re.sub(r"/(?:index\.html?)?$", "", urlsplit(url).path)


def _host(url: SplitResult) -> tuple[str, int | None, str | None]:
    port = None if url.port in (80, 443) else url.port
    return (url.hostname or "").removeprefix("www."), port, url.username
