"""Reads the pages in a zip file, such as Notion's export, as those of a folder."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from draftd.errors import DraftdError
from draftd.providers.archives import unpack
from draftd.providers.evidence.docs.files import (
    FORMATS,
    MAX_PAGE_BYTES,
    TOO_LARGE,
    UNKNOWN_FORMAT,
    DocsFile,
)
from draftd.providers.evidence.docs.published import (
    LeftOut,
    reason_to_skip_copy,
    reason_to_skip_name,
    without_notion_id,
)
from draftd.providers.evidence.docs.split import Split, split

_MAX_MEGABYTES = 100
_FORMATS = {**FORMATS, ".csv": "questions"}


@dataclass(frozen=True)
class _Member:
    path: PurePosixPath
    place: str
    data: bytes
    charset = None

    @property
    def format(self) -> str:
        return _FORMATS[self.path.suffix.lower()]

    def content(self) -> bytes:
        if len(self.data) > MAX_PAGE_BYTES:
            raise ValueError(TOO_LARGE)
        return self.data

    def url(self, front_matter: Mapping[str, Any]) -> None:
        return None

    def resolve(self, link: str) -> None:
        return None


def split_export(file: DocsFile) -> Split:
    members = {PurePosixPath(name): data for name, data in _members(file).items()}
    folders = {each.parent.with_name(_title(each.parent)) for each in members if each.parent.name}
    whole = Split([], [])
    for path, data in sorted(members.items()):
        page = _Member(path, f"{file.place}/{path}", data)
        try:
            if reason := _reason_to_skip(path) or reason_to_skip_copy(path, members.__contains__):
                raise ValueError(reason)
            if page.format == "questions" and path.with_name(_title(path)) in folders:
                raise ValueError("its rows are read from their own pages")
            found = split(page)
        except (ValueError, RecursionError) as error:
            found = Split([], [LeftOut(page.place, str(error))])
        whole.passages.extend(found.passages)
        whole.left_out.extend(found.left_out)
    return whole


def _members(file: DocsFile) -> dict[str, bytes]:
    if not file.path.is_file():
        raise ValueError("it is not an ordinary file")
    try:
        with file.path.open("rb") as opened:
            members = unpack(opened, _MAX_MEGABYTES, lambda n: _is_a_page(n) or _is_a_part(n))
        parts = [members.pop(name) for name in list(filter(_is_a_part, members))]
        for part in parts:
            members |= unpack(io.BytesIO(part), _MAX_MEGABYTES // len(parts), _is_a_page)
    except DraftdError as fault:
        raise ValueError(str(fault)) from None
    return members


def _is_a_page(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _FORMATS


def _is_a_part(name: str) -> bool:
    """Tell whether a member is one of the zip files that Notion wraps in another."""
    return PurePosixPath(name).match("*-Part-*.zip")


def _title(path: PurePosixPath) -> str:
    return without_notion_id(path.name.removesuffix(".csv")) or path.name


def _reason_to_skip(path: PurePosixPath) -> str | None:
    if not _is_a_page(path.name):
        return UNKNOWN_FORMAT
    reasons = (reason_to_skip_name(each, is_folder=True) for each in path.parent.parts)
    return next(filter(None, reasons), None) or reason_to_skip_name(path.name, is_folder=False)
