"""Renders HTML as the text that its reader sees.

Quoted blocks come out marked with ">", as in plain text, so one set of rules serves both.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lxml import etree  # type: ignore[import-untyped]

from draftd.daemon.reading.limits import MAX_HTML_TAGS

_UNSHOWN = {"script", "style", "title", "template", "xml"}
_PARAGRAPHS = {"p", "blockquote", "pre", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr", "table", "dt", "dd", "hr", "section", "article", "header", "footer"}
_PREFIXES = {"li": "- ", "hr": "_" * 32}
_HIDING = re.compile(
    r";(?:display:none|visibility:hidden|opacity:0(?:\.0+)?|color:transparent)[;!]"
    r"|;(?:left|top|text-indent):-\d{4}"
)
_FLAT = re.compile(r";(?:max-)?(?:height|width):0[a-z]*[;!]")
_FONT_SIZE = re.compile(r";font-size:([^;!]*)")
_TINY = re.compile(r"0(?:\.0+)?[a-z%]*|[01]?\.\d+p[xt]|1p[xt]")
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_MAX_QUOTE_DEPTH = 10
_LOGO_PIXELS = {"width": 300, "height": 100}


@dataclass(frozen=True)
class RenderedHtml:
    text: str
    decorations: frozenset[str]
    """The Content-IDs of images that say nothing new: logos, icons, and those in quotes."""
    links: int
    is_cut: bool


def render(html: str, max_tags: int = MAX_HTML_TAGS) -> RenderedHtml:
    renderer = _Renderer()
    parser = etree.HTMLParser(target=renderer, encoding="utf-8", huge_tree=True)
    within_limit = "<".join(html.split("<", max_tags)[:max_tags])
    parser.feed(within_limit.encode("utf-8", "replace") or b" ")
    parser.close()
    return RenderedHtml(
        "\n".join(renderer.lines),
        frozenset(renderer.decorations),
        len(renderer.links),
        is_cut=len(within_limit) < len(html),
    )


@dataclass(frozen=True)
class _Context:
    """The state that an element hands down to those inside it."""

    hidden: bool = False
    tiny: bool = False
    preformatted: bool = False
    signature: bool = False
    quote_depth: int = 0

    def inside(self, tag: str, attributes: Mapping[str, str]) -> "_Context":
        style = f";{''.join(attributes.get('style', '').lower().split())};"
        clipped = ";overflow:hidden" in style and _FLAT.search(style)
        hides = tag in _UNSHOWN or "hidden" in attributes or clipped or _HIDING.search(style)
        # Layouts set a size of zero on a container, and a real one on the text inside.
        size = _FONT_SIZE.search(style)
        # Gmail indents with a borderless blockquote.
        quotes = tag == "blockquote" and ("border:none" not in style or "border-left" in style)
        names = f"{attributes.get('class')} {attributes.get('id')}".lower()
        return replace(
            self,
            hidden=self.hidden or bool(hides),
            tiny=bool(_TINY.fullmatch(size[1])) if size else self.tiny,
            preformatted=self.preformatted or tag == "pre" or ";white-space:pre" in style,
            signature=self.signature or "signature" in names,
            quote_depth=min(self.quote_depth + quotes, _MAX_QUOTE_DEPTH),
        )


class _Renderer:
    """Turns the parser's events into lines. No tree is built, so depth costs nothing."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.decorations: set[str] = set()
        self.links: set[str] = set()
        self._contexts = [_Context()]
        self._line: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        context = self._contexts[-1].inside(tag, attributes)
        if not context.hidden:
            self._break_at(tag)
            if tag == "br":
                self._end_line()
            elif tag in _PREFIXES:
                self._line.append(_PREFIXES[tag])
            elif tag in ("td", "th") and self._line:
                self._line.append("\t")
        if tag == "img" and _is_decoration(context, attributes):
            self.decorations.add(attributes.get("src", "").removeprefix("cid:"))
        if tag == "a" and not context.quote_depth:
            self.links.add(attributes.get("href", ""))
        self._contexts.append(context)

    def end(self, tag: str) -> None:
        if not self._contexts[-1].hidden:
            self._break_at(tag)
        if len(self._contexts) > 1:
            self._contexts.pop()

    def data(self, text: str) -> None:
        context = self._contexts[-1]
        if context.hidden or context.tiny:
            return
        if context.preformatted:
            *whole_lines, text = text.split("\n")
            for line in whole_lines:
                self._line.append(line)
                self._end_line()
        else:
            text = _WHITE_SPACE.sub(" ", text)
            if not self._line or self._line[-1].endswith(" "):
                text = text.lstrip(" ")
        if text:
            self._line.append(text)

    def close(self) -> None:
        self._end_line()

    def _break_at(self, tag: str) -> None:
        # A list item's dash waits for the text of a paragraph inside it.
        if (tag in _LINES or tag in _PARAGRAPHS) and self._line != [_PREFIXES["li"]]:
            if self._line:
                self._end_line()
            if tag in _PARAGRAPHS:
                self._end_line()

    def _end_line(self) -> None:
        self.lines.append("> " * self._contexts[-1].quote_depth + "".join(self._line))
        self._line = []


def _is_decoration(context: _Context, image: Mapping[str, str]) -> bool:
    small = all(
        re.fullmatch("[0-9]{1,4}", image.get(side, "")) and int(image[side]) <= most
        for side, most in _LOGO_PIXELS.items()
    )
    return small or context.hidden or context.signature or context.quote_depth > 0
