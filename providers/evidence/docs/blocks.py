"""Reads HTML as a visitor sees it: headings, paragraphs, list items and code."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement

from draftd.providers.evidence.docs.tables import rows
from draftd.providers.evidence.docs.unfold import unfold
from draftd.providers.evidence.docs.visible import prune, take_footnotes, words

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
_FURNITURE = re.compile(
    r"(?:(?:Written|Posted) by (?-i:[A-Z])|(?:Was|Is) this (?:\w+ )?(?:helpful|useful)\?"
    r"|Did this (?:answer your question|help)\?|\d+ (?:out of \d+|\w+) found this|\d+ min read"
    r"|(?:Last )?(?:updated|modified|edited|published)(?::|\b.{0,25}(?:\bago|\b20\d\d)\W*$))"
    r".{0,80}",
    re.I,
)


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "prose", "callout", "item", "code"]
    text: str
    level: int = 0
    anchor: str = ""


def read_html(html: str, resolve: Callable[[str], str | None]) -> tuple[str, list[Block]]:
    """Return the page's title and its blocks. `resolve` makes a relative link absolute."""
    # The prefix keeps Beautiful Soup from warning that a short page looks like a URL, or like XML.
    soup = BeautifulSoup(f"<!doctype html>{html}", "lxml")
    title = words(*soup.select("title:not(svg title)", limit=1))
    unfold(soup)
    footnotes = take_footnotes(soup)
    for part in [soup, *(note for _, note in footnotes)]:
        prune(part)
    for link in soup.find_all("a", href=True):
        _spell_out(link, resolve)
    for mark, note in footnotes:
        for link in note.select("a[href^=http]"):
            _spell_out(link, resolve)
        mark.string = " (" + words(note).rstrip(" ↩\ufe0e") + ")"
    blocks = _blocks(soup.select_one("main, [role=main]") or soup)
    said = (block for block in blocks if not _FURNITURE.fullmatch(block.text))
    return title, [block for block in said if block.text or block.kind == "heading"]


def _spell_out(link: Tag, resolve: Callable[[str], str | None]) -> None:
    label, href = words(link), str(link["href"]).strip()
    if href.startswith("mailto:"):
        target: str | None = href.removeprefix("mailto:").partition("?")[0]
    elif re.match(r"\w+:", href):
        target = href if href.lower().startswith(("https://", "http://")) else None
    else:
        target = resolve(href)
    if label and target and target.rstrip("/") not in label and not link.find_parent(_HEADINGS):
        link.append(f" ({target.replace(' ', '%20')})")


def _blocks(parent: Tag) -> Iterator[Block]:
    for is_block, nodes in groupby(parent.children, _is_block):
        if is_block:
            for node in nodes:
                assert isinstance(node, Tag)
                yield from _block(node)
        elif text := words(*nodes):
            yield Block("prose", text)


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and (
        node.name in _BLOCK_TAGS or any(map(_is_block, node.children))
    )


def _block(tag: Tag) -> Iterator[Block]:
    if tag.name in _HEADINGS:
        named = tag if tag.has_attr("id") else tag.find(id=True)
        yield Block("heading", words(tag), int(tag.name[1]), str(named["id"]) if named else "")
    elif tag.name == "summary":
        yield Block("heading", words(tag), _SUMMARY_LEVEL)
    elif tag.name == "details":
        yield from _blocks(tag)
        yield Block("heading", "", _SUMMARY_LEVEL)  # what follows is not under its summary
    elif _is_a_callout(tag):
        yield from _callout(tag)
    elif tag.name == "pre":
        lines = textwrap.dedent(tag.get_text()).splitlines()
        yield Block("code", "\n".join(_CODE_INDENT + line for line in lines if line.strip()))
    elif tag.name in ("ul", "ol"):
        yield from _items(tag)
    elif tag.name == "table" and not tag.find(["table", *_HEADINGS]):  # else it is only layout
        if tag.caption:
            yield Block("prose", words(tag.caption))
        yield from (Block("item", f"- {row}") for row in rows(tag, _cell))
    else:
        yield from _blocks(tag)


def _is_a_callout(tag: Tag) -> bool:
    is_named = _CALLOUT_CLASS.search(" ".join(tag.get_attribute_list("class")))
    is_one = tag.name in ("aside", "blockquote") or tag.get("role") == "note" or is_named
    return bool(is_one) and not tag.find(["h1", "h2", "main", "article"])


def _callout(tag: Tag) -> Iterator[Block]:
    """Its title is no heading, which would part a condition from the fact that it limits."""
    blocks = (each for each in _blocks(tag) if each.text)
    for is_text, run in groupby(blocks, lambda each: each.kind not in ("item", "code")):
        found = list(run)
        yield from [Block("callout", "\n\n".join(b.text for b in found))] if is_text else found


def _items(listing: Tag) -> Iterator[Block]:
    start = str(listing.get("start", ""))
    items = listing.find_all(True, recursive=False)
    for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
        marker = f"{number}. " if listing.name == "ol" else "- "
        for is_prose, blocks in groupby(
            _block(item), lambda each: each.kind in ("prose", "callout")
        ):
            if is_prose:
                text = " ".join(block.text for block in blocks)
                yield Block("item", marker + text) if marker else Block("prose", text)
                marker = ""
            else:
                yield from blocks


def _cell(cell: Tag) -> str:
    return " ".join(block.text.strip() for block in _blocks(cell))
