"""Finds the files of the docs, and the addresses at which customers can read them."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urljoin

from draftd.errors import SetupError
from draftd.providers.evidence.docs import docusaurus
from draftd.providers.evidence.docs.published import (
    LeftOut,
    reason_to_skip_copy,
    reason_to_skip_name,
)

log = logging.getLogger(__name__)

MAX_PAGE_BYTES = 2_000_000
_FRONT_MATTER_BYTES = 8_000
MAX_FILES = 20_000  # in one folder of knowledge.docs, with its subfolders
FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "mdx",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
    ".rst": "rst",
}
# Contracts, invoices and customer lists come in these, so a folder's are not read unasked.
_LISTED_FORMATS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".csv": "questions",
    ".tsv": "questions",
    ".zip": "export",
}
_ALL_FORMATS = FORMATS | _LISTED_FORMATS
NOT_LISTED = "it may be private; if it is for customers, list it in knowledge.docs by its name"
OLD_WORD_FORMAT = "it is in Word's old format; save it as .docx, and list that in knowledge.docs"
TOO_LARGE = f"it is larger than {MAX_PAGE_BYTES:,} bytes; split it, or save it without pictures"
UNKNOWN_FORMAT = "draftd does not read this kind of file; save it as Markdown, HTML or text"
# Site generators publish "a.md" as "a", and "a/index.md" as "a/".
_SOURCE_ENDING = re.compile(r"(?:(?<=/)(?:_?index|readme))?\.(?:mdx?|markdown)(?=$|[#?])", re.I)


@dataclass(frozen=True)
class DocsRoot:
    path: Path
    """A folder, a single file, or a folder's files of one kind, such as "manuals/*.pdf"."""
    url: str | None = None
    """The address at which that folder or file is published."""
    private: Path | None = None
    """A file that is no part of the docs, though it may stand in their folder."""
    may_be_missing: bool = False

    @cached_property
    def base(self) -> Path:
        """The folder or the single file."""
        return self.path.parent if self.path.stem == "*" else self.path

    @cached_property
    def _depth(self) -> int:
        return len(self.base.parent.parts)

    @cached_property
    def is_docusaurus(self) -> bool:
        return self.base.is_dir() and docusaurus.is_site(self.base.absolute())

    def check(self) -> None:
        if self.may_be_missing:
            return
        if not os.access(self.base, os.R_OK):
            raise SetupError(
                f"The docs at {self.base} are missing or cannot be read",
                remedy="correct the path in knowledge.docs, or its permissions",
            )
        if not self.path.is_dir() and self.path.suffix.lower() not in _ALL_FORMATS:
            raise SetupError(
                f"{self.path} is not a kind of file that draftd reads",
                remedy="list folders in knowledge.docs, or save it as one of "
                + ", ".join(_ALL_FORMATS),
            )

    def files(self) -> Iterator["DocsFile"]:
        """Return the files that may be quoted to a customer: none hidden, none outside the root."""
        pages = (each for each in self._walk() if isinstance(each, DocsFile))
        found = list(islice(pages, MAX_FILES + 1))
        if len(found) > MAX_FILES:
            raise SetupError(
                f"{self.base} holds more than {MAX_FILES:,} docs files",
                remedy="in knowledge.docs, list only the folders that customers may read",
            )
        return iter(found)

    def left_out(self) -> list[LeftOut]:
        """Return the files and folders that are passed over unread."""
        return [each for each in self._walk() if isinstance(each, LeftOut)]

    def _walk(self) -> Iterator["DocsFile | LeftOut"]:
        if not self.base.is_dir():
            if self.base.exists():
                yield DocsFile(self, self.base)
            return
        inside, unreadable = self.base.resolve(), list[OSError]()
        for folder, subfolders, names in os.walk(self.base, onerror=unreadable.append):
            if self.base != self.path:
                subfolders.clear()
                names[:] = [
                    each for each in names if each.lower().endswith(self.path.suffix.lower())
                ]
            reasons = {name: _reason_to_prune(Path(folder, name)) for name in sorted(subfolders)}
            subfolders[:] = [name for name, reason in reasons.items() if reason is None]
            for name, reason in reasons.items():
                if reason:
                    yield LeftOut(f"{self.place_of(Path(folder, name))}/", reason)
            for path in map(Path(folder).joinpath, sorted(names)):
                reason = self._reason_to_skip(path, inside)
                yield LeftOut(self.place_of(path), reason) if reason else DocsFile(self, path)
        for error in unreadable:
            log.warning("Left %s out of the docs: %s", error.filename, error.strerror)
            yield LeftOut(f"{self.place_of(Path(error.filename))}/", str(error.strerror))

    def place_of(self, path: Path) -> str:
        """Return the path from the root's own name on, such as "docs/pricing.md"."""
        return "/".join(path.parts[self._depth :])

    def _reason_to_skip(self, path: Path, inside: Path) -> str | None:
        if (suffix := path.suffix.lower()) not in _ALL_FORMATS:
            return OLD_WORD_FORMAT if suffix == ".doc" else UNKNOWN_FORMAT
        if _links_outside_docs(path, inside):
            return "it is a link to a file that is not among the docs"
        if self._is_private(path):
            return "it holds your instructions"
        return (
            reason_to_skip_name(path.name, is_folder=False)
            or reason_to_skip_copy(path, Path.exists)
            or (NOT_LISTED if suffix in _LISTED_FORMATS and self.base == self.path else None)
        )

    def _is_private(self, path: Path) -> bool:
        if self.private is None or path.name != self.private.name:
            return False
        return os.path.realpath(path) == os.path.realpath(self.private)


@dataclass(frozen=True)
class DocsFile:
    root: DocsRoot
    path: Path
    charset = None

    @property
    def format(self) -> str:
        return _ALL_FORMATS[self.path.suffix.lower()]

    @property
    def place(self) -> str:
        return self.root.place_of(self.path)

    def content(self) -> bytes:
        if not self.path.is_file():
            raise ValueError("it is not an ordinary file")
        if self.path.stat().st_size > MAX_PAGE_BYTES:
            raise ValueError(TOO_LARGE)
        return self.path.read_bytes()

    def url(self, front_matter: Mapping[str, Any]) -> str | None:
        """Return the page's address. A slug in its front matter overrides the file's name."""
        if not self.root.url or self.path == self.root.base:
            return self.root.url
        base, slug = self.root.url.rstrip("/"), str(front_matter.get("slug") or "")
        source = PurePosixPath(self.path.relative_to(self.root.base))
        if self.format == "rst":  # as Sphinx publishes it
            return f"{base}/{quote(str(source.with_suffix('.html')))}"
        if self.root.is_docusaurus:
            return urljoin(f"{base}/", quote(docusaurus.published_path(source, front_matter)))
        if slug.startswith("/"):
            return base + quote(slug)
        return self._url_by_path(quote(slug or source.name))

    def resolve(self, link: str) -> str | None:
        """Return the address that a relative link on this page leads to."""
        name, mark, anchor = link.partition("#")
        if self.root.url and (page := self._page_at(unquote(name))):
            return f"{page.url(page._front_matter())}{mark}{anchor}"
        return self._url_by_path(link)

    def _page_at(self, name: str) -> "DocsFile | None":
        """Return the Markdown file of the docs that a link names. With no name, it is this one."""
        root = self.root.base
        if not name or not root.is_dir():
            return None if name else self
        folder = root if name.startswith("/") else self.path.parent
        path = Path(os.path.normpath(folder / name.lstrip("/")))
        is_source = FORMATS.get(path.suffix.lower()) in ("markdown", "mdx")
        is_there = is_source and path.is_relative_to(root) and os.path.isfile(path)  # noqa: PTH113
        return DocsFile(self.root, path) if is_there else None

    def _front_matter(self) -> dict[str, Any]:
        # The parser takes long to import, and on most passes no file has changed.
        from draftd.providers.decoding import decode
        from draftd.providers.evidence.docs.markdown import front_matter

        try:
            with self.path.open("rb") as file:
                lines = decode(file.read(_FRONT_MATTER_BYTES)).splitlines()
            return front_matter("\n".join(lines))[0]
        except (OSError, ValueError):
            return {}

    def _url_by_path(self, link: str) -> str | None:
        """Return a link's address on a site that publishes each file at its own path."""
        base = self.root.url
        if not base:
            return None
        if self.path != self.root.base:
            base = base.rstrip("/")
            if self._starts_at_root(link):
                link = base + link
            source = PurePosixPath(self.path.relative_to(self.root.base))
            own = docusaurus.published_path(source, {}) if self.root.is_docusaurus else str(source)
            base += "/" + quote(own)
        try:
            return _SOURCE_ENDING.sub("", urljoin(base, link))
        except ValueError:  # a placeholder, such as "//[your-domain]/"
            return None

    def _starts_at_root(self, link: str) -> bool:
        """Tell whether "/a" means the docs' own page "a", and not the host's."""
        page = re.match(r"/([\w-][\w./-]*?)/?(?=$|[#?])", link)
        return page is not None and any(
            (self.root.base / f"{page[1]}{ending}").exists() for ending in ("", ".md", ".mdx")
        )


def _links_outside_docs(path: Path, root: Path) -> bool:
    if not path.is_symlink():
        return False
    target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links
    if not target.is_relative_to(root) or target == root:
        return True
    *folders, name = target.relative_to(root).parts
    reasons = (reason_to_skip_name(each, is_folder=True) for each in folders)
    return any(reasons) or reason_to_skip_name(name, is_folder=False) is not None


def _reason_to_prune(folder: Path) -> str | None:
    if folder.is_symlink():
        return "it is a link; list the folder itself in knowledge.docs"
    return reason_to_skip_name(folder.name, is_folder=True)
