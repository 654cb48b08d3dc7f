"""Splits one page into passages, at its headings and then between its paragraphs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import PurePath
from typing import Any, Protocol
from urllib.parse import quote

from draftd.evidence import Passage, version_of
from draftd.providers.evidence.docs.blocks import HtmlBlock, read_html
from draftd.providers.evidence.docs.converted import PAGE_ANCHOR, Converted
from draftd.providers.evidence.docs.formats import convert
from draftd.providers.evidence.docs.limits import resource_limits
from draftd.providers.evidence.docs.published import (
    LeftOut,
    is_for_readers_comments,
    is_marked_private,
    is_private_notice,
    properties_in,
    reason_to_skip_settings,
    without_notion_id,
)
from draftd.providers.text import encodable

USUAL_PASSAGE_CHARACTERS = 1_300
"""The size that holds most sections whole, and that an embedding model reads nearly all of."""
MAX_PASSAGE_CHARACTERS = 2_400
"""The size up to which a list stays in one piece with the line that leads into it."""
_FOOTER_CHARACTERS = 80
_INHERITED_CHARACTERS = 200
_BELOW_ALL_HEADINGS = 99
_BADGE = re.compile(r"\([^().]{1,60}\)")


class SourcePage(Protocol):
    """A file, or a page of a site."""

    @property
    def path(self) -> PurePath: ...
    @property
    def place(self) -> str: ...
    @property
    def format(self) -> str: ...
    @property
    def charset(self) -> str | None: ...
    def content(self) -> bytes: ...
    def url(self, front_matter: Mapping[str, Any]) -> str | None: ...
    def resolve(self, link: str) -> str | None: ...


@dataclass(frozen=True)
class Split:
    passages: list[Passage]
    left_out: list[LeftOut]
    """The page itself, or those of its sections that are not for customers."""


@resource_limits()
def split(file: SourcePage) -> Split:
    """Split a page into passages. Raise OSError or ValueError if it cannot be read."""
    page = convert(file.content(), file.format, file.charset, file.path)
    settings = page.settings
    if reason := reason_to_skip_settings(settings):
        return Split([], [LeftOut(file.place, reason)])
    html_title, blocks = read_html(page.html, file.resolve)
    if reason := _reason_to_skip_text([each for each in blocks if not _starts_a_page(each)], page):
        return Split([], [LeftOut(file.place, reason)])
    page_url = file.url(settings)
    if not any(block.level == 1 and block.text for block in blocks):
        title = str(settings.get("title") or html_title or _title_from_path(file.path))
        blocks.insert(0, HtmlBlock("heading", " ".join(encodable(title).split())))
    blocks, marks = _without_private_parts(blocks)
    passages = []
    for headings, body in _sections(blocks if file.format == "html" else _anchored(blocks)):
        anchor = next((f"#{h.anchor}" for h in reversed(headings) if h.anchor and h.level > 1), "")
        trail = " > ".join(heading.text for heading in headings if heading.text)
        url = page_url and page_url + quote(anchor, safe="#=")
        texts, where = list(_pack(body)), file.place + anchor
        for number, text in enumerate(texts, 1):
            part = f"{number} of {len(texts)}" if len(texts) > 1 else ""
            version = version_of(f"{trail}\n{text}")
            passages.append(Passage(text, where, version, title=trail, url=url, part=part))
    parts = [*page.omissions, *(f'only the part marked "{each[:60]}"' for each in marks)]
    reasons = parts if passages else ["it has no text for customers", *page.omissions]
    return Split(passages, [LeftOut(file.place, each) for each in reasons])


def _starts_a_page(block: HtmlBlock) -> bool:
    return block.anchor.startswith(PAGE_ANCHOR) and not block.text


def _reason_to_skip_text(blocks: list[HtmlBlock], page: Converted) -> str | None:
    """Return why a page is private: its title, its properties, or a notice at its head or foot."""
    title = str(page.settings.get("title") or "")
    titles = [title, *(each.text for each in blocks[:1] if each.level == 1)]
    below = blocks[len(titles) - 1 :]
    opening = [each.text for each in takewhile(lambda each: each.kind != "heading", below)]
    foot = [
        last.text
        for before, last in pairwise(blocks[-2:])
        if "heading" not in (before.kind, last.kind)
        and len(last.text) < _FOOTER_CHARACTERS
        and ":" not in last.text
    ]
    marks = [*filter(is_marked_private, titles), *filter(is_private_notice, opening[:1] + foot)]
    marks += filter(is_marked_private, page.margins)
    if marks:
        return f'it is marked "{marks[0][:60]}"'
    return reason_to_skip_settings(properties_in(opening))


def _without_private_parts(blocks: list[HtmlBlock]) -> tuple[list[HtmlBlock], list[str]]:
    """Return the public blocks, and the marks. Each hides all to the next heading of its rank."""
    kept, marks = list[HtmlBlock](), []
    level, is_skipping = 0, False
    for before, block in pairwise([HtmlBlock("heading", ""), *blocks]):
        is_a_heading = block.kind == "heading" and not _starts_a_page(block)
        if is_a_heading and not (is_skipping and block.level > level):
            level, is_skipping = block.level, is_for_readers_comments(block.text)
        if is_skipping:
            continue
        if block.kind == "heading" and block.level and is_marked_private(block.text):
            is_skipping = True
            marks.append(block.text)
        elif block.kind in ("prose", "callout") and is_private_notice(block.text):
            # Right under a heading it speaks for the subsections too.
            is_skipping, level = True, level if before.kind == "heading" else _BELOW_ALL_HEADINGS
            marks.append(block.text)
        else:
            kept.append(block)
    return kept, marks


def _title_from_path(path: PurePath) -> str:
    """Make a title that a customer can read: "02-late-fees" is "Late fees"."""
    name = path.parent.name if path.stem.lower() in ("index", "_index", "readme") else path.stem
    name = " ".join(re.sub(r"^\d+[-_]|[-_]", " ", without_notion_id(name)).split())
    return name[:1].upper() + name[1:]


def _anchored(blocks: Iterable[HtmlBlock]) -> Iterator[HtmlBlock]:
    """Give headings the anchors that site generators give them."""
    for block in blocks:
        if 1 <= block.level <= 6 and not block.anchor:
            anchor = re.sub(r"[^\w -]", "", block.text.lower()).replace(" ", "-")
            yield replace(block, anchor=anchor)
        else:
            yield block


def _sections(blocks: Iterable[HtmlBlock]) -> Iterator[tuple[list[HtmlBlock], list[HtmlBlock]]]:
    """Yield the headings above each stretch of text, and that text.

    A short callout right under a heading, such as "Business plan only", holds for the sections
    below it too, so each of them repeats it.
    """
    headings: list[HtmlBlock] = []
    body: list[HtmlBlock] = []
    callouts: dict[int, HtmlBlock] = {}

    def with_callouts() -> list[HtmlBlock]:
        inherited = (each for level, each in callouts.items() if level < headings[-1].level)
        return [*inherited, *body] if body and headings else body

    for block in blocks:
        if block.kind == "heading":
            yield headings, with_callouts()
            headings, body = [*(h for h in headings if h.level < block.level), block], []
            callouts = {level: each for level, each in callouts.items() if level < block.level}
        elif headings and not body and _BADGE.fullmatch(block.text):
            # It holds for the sections below as well, and only a heading reaches those.
            headings[-1] = replace(headings[-1], text=f"{headings[-1].text} {block.text}".strip())
        else:
            is_short = len(block.text) <= _INHERITED_CHARACTERS
            if headings and not body and block.kind == "callout" and is_short:
                callouts[headings[-1].level] = block
            body.append(block)
    yield headings, with_callouts()


def _pack(body: list[HtmlBlock]) -> Iterator[str]:
    text = ""
    for group in _groups(body):
        if text and len(text) + len(group) > USUAL_PASSAGE_CHARACTERS:
            yield text
            text = ""
        text += f"\n\n{group}" if text else group
    if text:
        yield text


def _groups(body: list[HtmlBlock]) -> Iterator[str]:
    """Join the blocks that would make no sense apart."""
    if not body:
        return
    text = body[0].text
    for before, block in pairwise(body):
        if before.kind == block.kind == "item":
            text += f"\n{block.text}"
        elif block.kind != "prose" or before.kind == "callout" or before.text.endswith((":", "?")):
            text += f"\n\n{block.text}"
        else:
            yield from _cut(text)
            text = block.text
    yield from _cut(text)


def _cut(text: str) -> Iterator[str]:
    """Cut an overlong text at the end of a line, or failing that of a sentence, or of a word."""
    while len(text) > MAX_PASSAGE_CHARACTERS:
        ends = (text.rfind(mark, 1, MAX_PASSAGE_CHARACTERS) + 1 for mark in ("\n", ". ", " "))
        end = next(filter(None, ends), MAX_PASSAGE_CHARACTERS)
        if piece := text[:end].rstrip():
            yield piece
        text = re.sub(r"\A (?! )", "", text[end:])  # more spaces than one are code's indentation
    yield text
