"""Reads HTML as a visitor sees it: headings, paragraphs, list items, tables and code."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement

from draftd.providers.evidence.docs.unfold import unfold
from draftd.providers.evidence.docs.visible import CROSS, TICK, prune, take_footnotes, text_of

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SUMMARY_LEVEL = 7  # the title of a fold-out ranks below every heading
_BLOCK_TAGS = {
    *_HEADINGS,
    *("p", "div", "section", "article", "main", "header", "aside", "blockquote", "hr", "pre"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "details", "summary", "figure", "form"),
}
_CALLOUT_CLASS = re.compile(r"(?<![a-z])(?:callout|admonition|alert|hint|notice)(?![\w-])", re.I)
_CODE_INDENT = "    "
# Bylines and votes, where no class gives them away.
_BOILERPLATE = re.compile(
    r"(?:(?:Written|Posted) by (?-i:[A-Z])|(?:Was|Is) this (?:\w+ )?(?:helpful|useful)\?"
    r"|Did this (?:answer your question|help)\?|\d+ (?:out of \d+|\w+) found this|\d+ min read"
    r"|(?:Last )?(?:updated|modified|edited|published)(?::|\b.{0,25}(?:\bago|\b20\d\d)\W*$))"
    r".{0,80}",
    re.I,
)
_CELL_MARKS = {**dict.fromkeys(f"{TICK}✔✅☑", "Yes"), **dict.fromkeys(f"{CROSS}✘✕✖❌×", "No")}
_VALUE = re.compile(r"\W?\d|(?:yes|no|unlimited)$", re.I)


@dataclass(frozen=True)
class HtmlBlock:
    kind: Literal["heading", "prose", "callout", "item", "code"]
    text: str
    level: int = 0
    anchor: str = ""


def read_html(html: str, resolve: Callable[[str], str | None]) -> tuple[str, list[HtmlBlock]]:
    """Return the page's title and its blocks. `resolve` makes a relative link absolute."""
    # The prefix keeps Beautiful Soup from warning that a short page looks like a URL, or like XML.
    soup = BeautifulSoup(f"<!doctype html>{html}", "lxml")
    title = text_of(*soup.select("title:not(svg title)", limit=1))
    unfold(soup)
    footnotes = take_footnotes(soup)
    for part in [soup, *(note for _, note in footnotes)]:
        prune(part)
    for link in soup.find_all("a", href=True):
        _append_url(link, resolve)
    for mark, note in footnotes:
        for link in note.select("a[href^=http]"):
            _append_url(link, resolve)
        mark.string = " (" + text_of(note).rstrip(" ↩\ufe0e") + ")"
    blocks = _blocks(soup.select_one("main, [role=main]") or soup)
    content = (block for block in blocks if not _BOILERPLATE.fullmatch(block.text))
    return title, [block for block in content if block.text or block.kind == "heading"]


def _append_url(link: Tag, resolve: Callable[[str], str | None]) -> None:
    label, href = text_of(link), str(link["href"]).strip()
    if href.startswith("mailto:"):
        target: str | None = href.removeprefix("mailto:").partition("?")[0]
    elif re.match(r"\w+:", href):
        target = href if href.lower().startswith(("https://", "http://")) else None
    else:
        target = resolve(href)
    if label and target and target.rstrip("/") not in label and not link.find_parent(_HEADINGS):
        link.append(f" ({target.replace(' ', '%20')})")


def _blocks(parent: Tag) -> Iterator[HtmlBlock]:
    for is_block, nodes in groupby(parent.children, _is_block):
        if is_block:
            for node in nodes:
                assert isinstance(node, Tag)
                yield from _block(node)
        elif text := text_of(*nodes):
            yield HtmlBlock("prose", text)


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and (
        node.name in _BLOCK_TAGS or any(map(_is_block, node.children))
    )


def _block(tag: Tag) -> Iterator[HtmlBlock]:
    if tag.name in _HEADINGS:
        named = tag if tag.has_attr("id") else tag.find(id=True)
        anchor = str(named["id"]) if named else ""
        yield HtmlBlock("heading", text_of(tag), int(tag.name[1]), anchor)
    elif tag.name == "summary":
        yield HtmlBlock("heading", text_of(tag), _SUMMARY_LEVEL)
    elif tag.name == "details":
        yield from _blocks(tag)
        yield HtmlBlock("heading", "", _SUMMARY_LEVEL)  # what follows is not under its summary
    elif _is_a_callout(tag):
        yield from _callout(tag)
    elif tag.name == "pre":
        lines = textwrap.dedent(tag.get_text()).splitlines()
        yield HtmlBlock("code", "\n".join(_CODE_INDENT + line for line in lines if line.strip()))
    elif tag.name in ("ul", "ol"):
        yield from _items(tag)
    elif tag.name == "table" and not tag.find(["table", *_HEADINGS]):  # else it is only layout
        if tag.caption:
            yield HtmlBlock("prose", text_of(tag.caption))
        yield from (HtmlBlock("item", f"- {row}") for row in _table_rows(tag))
    else:
        yield from _blocks(tag)


def _is_a_callout(tag: Tag) -> bool:
    is_named = _CALLOUT_CLASS.search(" ".join(tag.get_attribute_list("class")))
    is_one = tag.name in ("aside", "blockquote") or tag.get("role") == "note" or is_named
    return bool(is_one) and not tag.find(["h1", "h2", "main", "article"])


def _callout(tag: Tag) -> Iterator[HtmlBlock]:
    """Yield a callout's blocks. Its title is no heading, which would cut a condition off a fact."""
    blocks = (each for each in _blocks(tag) if each.text)
    for is_text, run in groupby(blocks, lambda each: each.kind not in ("item", "code")):
        found = list(run)
        yield from [HtmlBlock("callout", "\n\n".join(b.text for b in found))] if is_text else found


def _items(listing: Tag) -> Iterator[HtmlBlock]:
    start = str(listing.get("start", ""))
    items = listing.find_all(True, recursive=False)
    for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
        marker = f"{number}. " if listing.name == "ol" else "- "
        for is_prose, blocks in groupby(
            _block(item), lambda each: each.kind in ("prose", "callout")
        ):
            if is_prose:
                text = " ".join(block.text for block in blocks)
                yield HtmlBlock("item", marker + text) if marker else HtmlBlock("prose", text)
                marker = ""
            else:
                yield from blocks


def _table_rows(table: Tag) -> Iterator[str]:
    """Yield a table's rows with their columns named, so that each row can be quoted alone."""
    grid = [(row, cells) for row, cells in _grid(table) if any(cells)]
    columns: list[str] = []
    if grid and _is_header(*grid[0], [cell for _, cells in grid[1:] for cell in cells]):
        _, columns = grid.pop(0)
    for row, cells in grid:
        if not columns and not row.find("td"):
            columns = cells
            continue
        pairs = dict.fromkeys(zip(columns + [""] * len(cells), cells, strict=False))
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _is_header(row: Tag, cells: list[str], below: list[str]) -> bool:
    """Tell whether the first row is a header, which many editors write in ordinary cells."""
    if not below:
        return False
    if row.find_parent("thead") or not cells[0]:
        return True
    if all(cell.name == "th" or cell.find(["b", "strong"]) for cell in row.find_all(["th", "td"])):
        return True
    # Two columns are as likely to be names and their values.
    return len(cells) > 2 and not any(map(_VALUE.match, cells)) and any(map(_VALUE.match, below))


def _grid(table: Tag) -> Iterator[tuple[Tag, list[str]]]:
    """Yield each row's cells. Merged cells are repeated, to keep later values in their columns."""
    from_above: dict[int, list[str]] = {}
    for row in table.find_all("tr"):
        cells: list[str] = []
        for cell in [*row.find_all(["th", "td"]), None]:
            while from_above.get(len(cells)):
                cells.append(from_above[len(cells)].pop())
            if cell is not None:
                text = " ".join(block.text.strip() for block in _blocks(cell))
                text = _CELL_MARKS.get(text.rstrip("\ufe0f"), text)
                for _ in range(_span(cell, "colspan")):
                    from_above[len(cells)] = [text] * (_span(cell, "rowspan") - 1)
                    cells.append(text)
        yield row, cells


def _span(cell: Tag, direction: str) -> int:
    span = str(cell.get(direction, ""))
    return int(span) if re.fullmatch("[1-9][0-9]?", span) else 1
