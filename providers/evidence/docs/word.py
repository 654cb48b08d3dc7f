"""Turns a Word document into HTML, as it reads with its tracked changes accepted."""

import io
import re
from typing import Any

import mammoth
from lxml import etree  # type: ignore[import-untyped]

from draftd.providers.archives import pack, unpack
from draftd.providers.evidence.docs.converted import Converted

_MAX_MEGABYTES = 20
_MARGIN = re.compile(r"word/(?:header|footer)\d*\.xml")
_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {n}'] => h{min(n + 1, 6)}:fresh" for n in range(1, 7)),
        "p[style-name^='toc '] => !",
        "p[style-name^='List Bullet'] => ul > li:fresh",
        "p[style-name^='List Number'] => ol > li:fresh",
    ]
)
_BACKLINK = re.compile(r'<a href="#(?:foot|end)note-ref-\d+">↑</a>')


def word_to_html(data: bytes) -> Converted:
    parts = unpack(io.BytesIO(data), _MAX_MEGABYTES, lambda n: n.endswith((".xml", ".rels")))
    try:
        parser = etree.XMLParser(resolve_entities=False)
        trees = {n: etree.fromstring(xml, parser) for n, xml in parts.items() if n.endswith(".xml")}
        hiding = {style for tree in trees.values() for style in _hiding_styles(tree)}
        for name, tree in trees.items():
            _remove_hidden_text(tree, hiding)
            parts[name] = etree.tostring(tree)
        # Unless it is asked to, mammoth reads no comment and no tracked deletion.
        html = mammoth.convert_to_html(
            pack(parts), style_map=_STYLES, include_embedded_style_map=False, convert_image=_nothing
        ).value
    except Exception as error:  # mammoth lets out whatever a missing part raises
        raise ValueError("it is damaged; save it again as .docx") from error
    margins = [text for name in filter(_MARGIN.fullmatch, trees) for text in _texts(trees[name])]
    # A document without a title often opens with a heading that speaks for all of it.
    opening = re.findall(r"\A<h\d>(.*?)</h\d>", html)
    return Converted(_BACKLINK.sub("", html), margins=[*margins, *opening])


def _nothing(_: object) -> list[object]:
    return []


def _attribute(element: Any, name: str = "val") -> str | None:
    """Return an attribute in its element's namespace, of which Word has two."""
    if element is None:
        return None
    return str(element.get(f"{{{etree.QName(element).namespace}}}{name}", ""))


def _is_hidden(element: Any) -> bool:
    marks = [*element.iterfind("{*}rPr/{*}vanish"), *element.iterfind("{*}rPr/{*}dstrike")]
    return any(_attribute(mark) not in ("0", "false", "off") for mark in marks)


def _hiding_styles(tree: Any) -> set[str | None]:
    styles = {_attribute(each, "styleId"): each for each in tree.iterfind("{*}style")}
    bases = {name: _attribute(each.find("{*}basedOn")) for name, each in styles.items()}
    hiding = {name for name, each in styles.items() if _is_hidden(each)}
    while heirs := {name for name, base in bases.items() if base in hiding} - hiding:
        hiding |= heirs
    return hiding


def _remove_hidden_text(tree: Any, hiding: set[str | None]) -> None:
    """Remove the bookmarks too, whose names would stand in for the headings' anchors."""
    uses = tree.iter("{*}rStyle", "{*}pStyle", "{*}tblStyle")
    styled = [each.getparent().getparent() for each in uses if _attribute(each) in hiding]
    runs = [run for each in styled for run in each.iter("{*}r")]
    for run in [*runs, *filter(_is_hidden, tree.iter("{*}r"))]:
        run.clear()
    etree.strip_elements(tree, "{*}bookmarkStart")


def _texts(tree: Any) -> list[str]:
    """Return each stretch of text between tabs, and any watermark."""
    paragraphs = (
        "".join(each.text or "\t" for each in paragraph.iter("{*}t", "{*}tab", "{*}ptab"))
        for paragraph in tree.iter("{*}p")
    )
    watermarks = (each.get("string", "") for each in tree.iter("{*}textpath"))
    return [*(text for each in paragraphs for text in each.split("\t")), *watermarks]
