"""Splits a tool's result, JSON or Markdown, into records that are safe to show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from draftd.providers.mcp.tools import ToolResult
from draftd.providers.redaction import redact

Rows = list[dict[str, Any]]

_MAX_DEPTH = 6
_MAX_CHARACTERS = 4_000
_LINK_FIELDS = ("permalink", "web_url", "html_url", "issue_url", "link", "url")
_PAGING = re.compile(r"links|meta|pagination|(?:\w+_)?(?:page|cursor)(?:_url)?|has_more")
# Where a tracker keeps who met the error and what they sent. The link leads the owner to it.
_PERSONAL_FIELDS = re.compile(
    r"user|customer|request|headers|cookies|locals|vars|extra|env|payload"
)
# Sentry's results are written for an assistant, and tell it what to say and do next.
_SENTRY_ADVICE = re.compile(
    r"(?mi)^(?:\*\*Suggested presentation|Please tell the user|Try adjusting).*\n?"
    r"|^\*\*View these results.*\n.*\n?|^#+ Search Results.*\n?|^#+ Next Steps(?:\n(?!#).*)*"
)
_URL = re.compile(r"https?://[^\s<>\"'()]+")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\([^\s()]*\)")
_DECORATION = re.compile(
    r"(?m)^#+ +(?:\d+\. )?|\*\*|`+|^[-*] +|^[-|: ]{3,}$|^\| *|(?:(?<! ) +)?\|$"
)


@dataclass(frozen=True)
class Record:
    """One error, row or figure, without secrets or people's details."""

    text: str
    url: str | None = None


def records(result: ToolResult) -> list[Record]:
    data = result.data
    found = _in_prose(result.text) if data is None else _in_json(data)
    shown = (Record(redact(r.text[:_MAX_CHARACTERS]).strip(), _safe_url(r.url)) for r in found)
    return [each for each in shown if each.text]


def lists_in(data: Any, name: str = "", depth: int = _MAX_DEPTH) -> Iterator[tuple[str, Rows]]:
    """Yield each list of objects with its name, however it is wrapped, and even if it is empty."""
    if isinstance(data, list) and all(isinstance(row, dict) for row in data):
        yield name, data
    elif isinstance(data, dict) and depth:
        for key, value in data.items():
            if not _PAGING.fullmatch(key):
                yield from lists_in(value, key, depth - 1)


def _safe_url(url: str | None) -> str | None:
    """Return a URL without its query, or None if it holds a secret, as a failed request's may."""
    bare = re.sub(r"[?#].*", "", url or "")
    # An error's own id looks as random as a key does.
    named = re.sub(r"(?<=/issues/)[\w-]+|(?<=/events/)[\w-]+|://[\d.]+(?=[:/])", "", bare)
    return bare if bare and redact(named) == named else None


def _in_json(data: Any) -> Iterator[Record]:
    is_one = isinstance(data, dict) and not data.keys().isdisjoint({"id", "title", "message"})
    lists = [] if is_one else [rows for _, rows in lists_in(data)]
    if any(lists) and isinstance(data, dict):  # such as the totals above a table
        beside = {k: v for k, v in data.items() if not (_PAGING.fullmatch(k) or [*lists_in(v)])}
        yield Record("\n".join(_lines(beside)))
    for row in chain.from_iterable(lists) if lists else [data]:
        links = (row.get(key) for key in _LINK_FIELDS) if isinstance(row, dict) else ()
        url = next((each for each in links if isinstance(each, str) and _URL.fullmatch(each)), None)
        yield Record("\n".join(line for line in _lines(row) if not url or url not in line), url)


def _lines(value: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if not isinstance(value, dict | list):
        if value not in (None, ""):
            yield f"{'.'.join(filter(None, path[-2:]))}: {value}".removeprefix(": ")
    elif len(path) < _MAX_DEPTH and not (path and _PERSONAL_FIELDS.fullmatch(path[-1])):
        named = value.items() if isinstance(value, dict) else (("", each) for each in value)
        for key, each in named:
            yield from _lines(each, (*path, key))


def _in_prose(text: str) -> Iterator[Record]:
    text = _SENTRY_ADVICE.sub("", text)
    has_headings = re.search(r"(?m)^#{1,3} ", text)
    for part in re.split(r"\n(?=#{1,3} |\|)" if has_headings else r"\n\s*\n|\n(?=\|)", text):
        plain = _DECORATION.sub("", _MARKDOWN_LINK.sub(r"\1", part))
        link = _URL.search(part)
        yield Record(re.sub(r"\n\s*\n", "\n", plain), link[0].rstrip(".,") if link else None)
