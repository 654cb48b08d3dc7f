"""Reads HTML as a visitor sees it: headings, paragraphs, list items and code."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement

_UNSEEN = (
    "title, script, style, template, noscript, iframe, object, svg, video, audio, select, textarea,"
    " nav, footer, dialog, body > header:not(:has(h1)), body > aside, del, s, strike,"
    " [hidden], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo],"
    " .hidden, .d-none, .sr-only, .visually-hidden, .headerlink, .hash-link"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SUMMARY_LEVEL = 7  # the title of a fold-out ranks below every heading
_BLOCK_TAGS = {
    *_HEADINGS,
    *("p", "div", "section", "article", "main", "header", "aside", "blockquote", "hr", "pre"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "details", "summary", "figure", "form"),
}
_CODE_INDENT = "    "


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "prose", "item", "code"]
    text: str
    level: int = 0
    anchor: str = ""


def read_html(html: str, resolve: Callable[[str], str | None]) -> tuple[str, list[Block]]:
    """Return the page's title and its blocks. `resolve` makes a relative link absolute."""
    # The prefix keeps Beautiful Soup from warning that a short page looks like a URL, or like XML.
    soup = BeautifulSoup(f"<!doctype html>{html}", "lxml")
    title = _words(soup.title) if soup.title else ""
    for unseen in [*soup.select(_UNSEEN), *soup.find_all(style=_HIDING_STYLE)]:
        unseen.extract()
    for line_break in soup.find_all("br"):
        line_break.replace_with("\n")
    for link in soup.find_all("a", href=True):
        _spell_out(link, resolve)
    content = soup.select_one("main, [role=main]") or soup
    return title, [block for block in _blocks(content) if block.text or block.kind == "heading"]


def _spell_out(link: Tag, resolve: Callable[[str], str | None]) -> None:
    words, href = _words(link), str(link["href"]).strip()
    if href.startswith("mailto:"):
        target: str | None = href.removeprefix("mailto:").partition("?")[0]
    elif re.match(r"\w+:", href):
        target = href if href.lower().startswith(("https://", "http://")) else None
    else:
        target = resolve(href)
    if words and target and target.rstrip("/") not in words and not link.find_parent(_HEADINGS):
        link.append(f" ({target.replace(' ', '%20')})")


def _blocks(parent: Tag) -> Iterator[Block]:
    for is_block, nodes in groupby(parent.children, _is_block):
        if is_block:
            for node in nodes:
                assert isinstance(node, Tag)
                yield from _block(node)
        elif text := _words(*nodes):
            yield Block("prose", text)


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and (
        node.name in _BLOCK_TAGS or any(map(_is_block, node.children))
    )


def _block(tag: Tag) -> Iterator[Block]:
    if tag.name in _HEADINGS:
        named = tag if tag.has_attr("id") else tag.find(id=True)
        yield Block("heading", _words(tag), int(tag.name[1]), str(named["id"]) if named else "")
    elif tag.name == "summary":
        yield Block("heading", _words(tag), _SUMMARY_LEVEL)
    elif tag.name == "details":
        yield from _blocks(tag)
        yield Block("heading", "", _SUMMARY_LEVEL)  # what follows is not under its summary
    elif tag.name == "pre":
        lines = textwrap.dedent(tag.get_text()).splitlines()
        yield Block("code", "\n".join(_CODE_INDENT + line for line in lines if line.strip()))
    elif tag.name in ("ul", "ol"):
        yield from _items(tag)
    elif tag.name == "table" and not tag.find(["table", *_HEADINGS]):  # else it is only layout
        yield from _rows(tag)
    else:
        yield from _blocks(tag)


def _items(listing: Tag) -> Iterator[Block]:
    start = str(listing.get("start", ""))
    items = listing.find_all(True, recursive=False)
    for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
        marker = f"{number}. " if listing.name == "ol" else "- "
        for is_prose, blocks in groupby(_block(item), lambda block: block.kind == "prose"):
            if is_prose:
                text = " ".join(block.text for block in blocks)
                yield Block("item", marker + text) if marker else Block("prose", text)
                marker = ""
            else:
                yield from blocks


def _rows(table: Tag) -> Iterator[Block]:
    """Make each row a list item that names its columns, so that it can be quoted alone."""
    if table.caption:
        yield Block("prose", _words(table.caption))
    columns: list[str] = []
    for row, cells in _grid(table):
        if not columns and not row.find("td"):
            columns = cells
            continue
        names = columns + [""] * len(cells)
        pairs = dict.fromkeys(zip(names, cells, strict=False))
        said = [f"{name}: {cell}" if name else cell for name, cell in pairs if cell]
        if said:
            yield Block("item", "- " + "; ".join(said))


def _grid(table: Tag) -> Iterator[tuple[Tag, list[str]]]:
    """Repeat merged cells, or the values after them would land under the wrong column."""
    from_above: dict[int, list[str]] = {}
    for row in table.find_all("tr"):
        cells: list[str] = []
        for cell in [*row.find_all(["th", "td"]), None]:
            while from_above.get(len(cells)):
                cells.append(from_above[len(cells)].pop())
            if cell is not None:
                text = " ".join(block.text.strip() for block in _blocks(cell))
                for _ in range(_span(cell, "colspan")):
                    from_above[len(cells)] = [text] * (_span(cell, "rowspan") - 1)
                    cells.append(text)
        yield row, cells


def _span(cell: Tag, direction: str) -> int:
    span = str(cell.get(direction, ""))
    return int(span) if re.fullmatch("[1-9][0-9]?", span) else 1


def _words(*nodes: PageElement) -> str:
    return " ".join(_INVISIBLE.sub("", "".join(node.get_text() for node in nodes)).split())
