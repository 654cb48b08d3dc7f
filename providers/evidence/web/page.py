"""A page as it was fetched."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath, PurePosixPath
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from draftd.providers.evidence.docs.limits import resource_limits

_MAX_LINK_CHARACTERS = 2_048  # sitemaps.org
_LISTED = re.compile(
    r"<loc>\s*(?:<!\[CDATA\[)?([^<\s\]]+)"  # sitemaps.org
    r"|\]\(<?([^\s()<>]+)"  # llmstxt.org
    r"|(?im:^sitemap:\s*(\S+))"  # robots.txt
)
_NOINDEX = re.compile(rb"(?i)<meta(?=[^<>]{0,200}name=.?robots)[^<>]{0,200}noindex")
# Some hosts put this note to assistants above each page's Markdown.
_NOTE_TO_ASSISTANTS = re.compile(rb"\A(?=(?:>.*\n){0,5}?>.*llms\.txt)(?:>.*\n)+")


@dataclass(frozen=True)
class WebPage:
    place: str
    """The address that was asked for."""
    address: str
    """The address that the redirects led to."""
    media_type: str
    charset: str | None
    body: bytes
    etag: str | None = None
    modified: str | None = None
    html_url: str | None = None
    """The address of the HTML page, if this is its Markdown version."""

    @property
    def path(self) -> PurePath:
        return PurePosixPath(unquote(urlsplit(self.address).path))

    @property
    def is_html(self) -> bool:
        return "html" in self.media_type

    @property
    def is_unlisted(self) -> bool:
        """Tell whether the page is marked noindex, as an old version is, and so is no evidence."""
        return self.is_html and _NOINDEX.search(self.body) is not None

    @property
    def format(self) -> str:
        if self.is_html:
            return "html"
        if "markdown" not in self.media_type and self.path.suffix not in (".md", ".mdx"):
            return "text"
        return "mdx" if re.search(rb"<[A-Z]\w+[ >]", self.body) else "markdown"

    def content(self) -> bytes:
        return _NOTE_TO_ASSISTANTS.sub(b"", self.body)

    def url(self, front_matter: Mapping[str, Any]) -> str:
        return self.html_url or self.address

    def resolve(self, link: str) -> str | None:
        try:
            return urljoin(self.address, link)
        except ValueError:  # a placeholder, such as "//[your-domain]/"
            return None

    def links(self) -> list[str]:
        if self.is_html:
            try:
                return self._html_links()
            except ValueError:  # too much effort
                return []
        found = map("".join, _LISTED.findall(self.body.decode(errors="replace")))
        return [html.unescape(link) for link in found if len(link) <= _MAX_LINK_CHARACTERS]

    @resource_limits()
    def _html_links(self) -> list[str]:
        from bs4 import BeautifulSoup

        from draftd.providers.decoding import decode

        soup = BeautifulSoup(
            f"<!doctype html>{decode(self.body, self.charset, is_html=True)}", "lxml"
        )
        base = [self.resolve(str(tag["href"])) for tag in soup.select("base[href]", limit=1)]
        moved = soup.select("meta[http-equiv=refresh i][content*='=']")
        links = [str(tag["content"]).partition("=")[2].strip("'") for tag in moved]
        links += [str(a["href"]) for a in soup.select("a[href]")]
        page = replace(self, address=next(filter(None, base), self.address))
        return list(filter(None, map(page.resolve, links)))
