"""Splits one page into passages, at its headings and then between its paragraphs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath
from typing import Any, Protocol
from urllib.parse import quote

from draftd.providers.decoding import UnicodeDammit
from draftd.providers.evidence.docs.blocks import Block, read_html
from draftd.providers.evidence.docs.effort import limited_effort
from draftd.providers.evidence.docs.markdown import front_matter, markdown_to_html, text_to_html
from draftd.providers.evidence.docs.published import is_published_page, is_published_section
from draftd.providers.evidence.docs.templates import without_templates
from draftd.providers.evidence.source import Passage, version_of
from draftd.providers.text import encodable

USUAL_PASSAGE_CHARACTERS = 1_300
"""Most sections fit whole, and an embedding model still reads nearly all of one."""
MAX_PASSAGE_CHARACTERS = 2_400
"""Up to here, a list stays in one piece with the line that leads into it."""
_BADGE = re.compile(r"\([^().]{1,60}\)")


class Page(Protocol):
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


@limited_effort()
def split(file: Page) -> list[Passage]:
    """Return its passages. Raises OSError or ValueError if it cannot be read."""
    settings, html = _read(file)
    if not is_published_page(settings):
        return []
    html_title, blocks = read_html(html, file.resolve)
    page_url = file.url(settings)
    if not any(block.level == 1 and block.text for block in blocks):
        title = str(settings.get("title") or html_title or _name(file.path))
        blocks.insert(0, Block("heading", " ".join(encodable(title).split())))
    passages = []
    for headings, body in _sections(blocks if file.format == "html" else _anchored(blocks)):
        if not all(is_published_section(heading.text) for heading in headings):
            continue
        anchor = next((f"#{h.anchor}" for h in reversed(headings) if h.anchor and h.level > 1), "")
        trail = " > ".join(heading.text for heading in headings if heading.text)
        url = page_url and page_url + quote(anchor, safe="#")
        texts, where = list(_pack(body)), file.place + anchor
        for number, text in enumerate(texts, 1):
            part = f"{number} of {len(texts)}" if len(texts) > 1 else ""
            version = version_of(f"{trail}\n{text}")
            passages.append(Passage(text, where, version, title=trail, url=url, part=part))
    return passages


def _read(file: Page) -> tuple[dict[str, Any], str]:
    named = list(filter(None, [file.charset]))
    text = UnicodeDammit(file.content(), named, is_html=file.format == "html").unicode_markup or ""
    if "\0" in text:
        raise ValueError("it is not text")
    settings, source = front_matter("\n".join(encodable(text).splitlines()))
    match file.format:
        case "html":
            return settings, without_templates(source)
        case "text":
            return settings, text_to_html(source)
        case _:
            return settings, markdown_to_html(source, mdx=file.format == "mdx")


def _name(path: PurePath) -> str:
    """Make a title that a customer can read: "02-late-fees" is "Late fees"."""
    name = path.parent.name if path.stem.lower() in ("index", "_index", "readme") else path.stem
    name = " ".join(re.sub(r"^\d+[-_]|[-_]", " ", name).split())
    return name[:1].upper() + name[1:]


def _anchored(blocks: Iterable[Block]) -> Iterator[Block]:
    """Give headings the anchors that site generators give them."""
    for block in blocks:
        if 1 <= block.level <= 6 and not block.anchor:
            yield replace(
                block, anchor=re.sub(r"[^\w -]", "", block.text.lower()).replace(" ", "-")
            )
        else:
            yield block


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Yield the headings above each stretch of text, and that text."""
    headings: list[Block] = []
    body: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            yield headings, body
            headings, body = [*(h for h in headings if h.level < block.level), block], []
        elif headings and not body and _BADGE.fullmatch(block.text):
            # It holds for the sections below as well, and only a heading reaches those.
            headings[-1] = replace(headings[-1], text=f"{headings[-1].text} {block.text}".strip())
        else:
            body.append(block)
    yield headings, body


def _pack(body: list[Block]) -> Iterator[str]:
    text = ""
    for group in _groups(body):
        if text and len(text) + len(group) > USUAL_PASSAGE_CHARACTERS:
            yield text
            text = ""
        text += f"\n\n{group}" if text else group
    if text:
        yield text


def _groups(body: list[Block]) -> Iterator[str]:
    """Join the blocks that would make no sense apart."""
    if not body:
        return
    text = body[0].text
    for before, block in pairwise(body):
        if before.kind == block.kind == "item":
            text += f"\n{block.text}"
        elif block.kind != "prose" or before.text.endswith((":", "?")):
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
