"""Reads the lines of text on a PDF's pages, and tells the running headers and footers."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pypdf import PageObject, PdfReader, mult

# It warns of each flaw that it mends, which the owner can do nothing about.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

_LETTER_WIDTH = 0.52  # of the font's size, on average
_EDGE_LINES = 2
_PAGE_NUMBER = re.compile(r"(?:page|seite) \d+(?: ?(?:of|von|/) ?\d+)?|[-–] \d+ [-–]", re.I)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


@dataclass(eq=False)
class Line:
    page: int
    y: float
    size: float
    is_bold: bool
    cells: list[str]
    """The stretches of text, between which there are wide gaps."""
    right: float = 0
    links: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.cells).split())


def read_pdf(data: bytes) -> tuple[list[list[Line]], dict[tuple[int, str], int]]:
    """Return each page's lines, and the depth of each outline heading by its page and text."""
    try:
        reader = PdfReader(io.BytesIO(data))
        if not reader.is_encrypted:
            pages = [_lines(page, number) for number, page in enumerate(reader.pages, 1)]
            return pages, dict(_outline(reader, reader.outline))
    except Exception as error:  # pypdf lets out whatever a damaged object raises
        raise ValueError("it is damaged; export it again") from error
    raise ValueError("it is encrypted; export it again without a password")


def running_lines(pages: Sequence[Sequence[Line]]) -> list[Line]:
    """Return the lines that recur at the head or foot of the pages, but for the page's number."""
    ordered = (sorted(page, key=lambda line: line.y) for page in pages)
    edges = {line: None for page in ordered for line in page[:_EDGE_LINES] + page[-_EDGE_LINES:]}
    counts = Counter(form for line in edges for form in _forms(line))
    often = max(2, len(pages) / 3)  # left and right pages may differ, and the cover has none
    return [
        line
        for line in edges
        if _PAGE_NUMBER.fullmatch(line.text) or any(counts[each] >= often for each in _forms(line))
    ]


def _forms(line: Line) -> Iterator[tuple[object, ...]]:
    text, y = line.text, round(line.y)
    yield y, text
    for number in re.finditer(r"\d{1,4}", text[:200]):
        yield y, text[: number.start()], int(number[0]) - line.page, text[number.end() :]


def _outline(reader: PdfReader, items: Any, depth: int = 0) -> Iterator[Any]:
    for item in items:
        if isinstance(item, list):
            yield from _outline(reader, item, depth + 1)
        elif (index := reader.get_destination_page_number(item)) is not None:
            yield (index + 1, " ".join(str(item.title).split())), depth


def _lines(page: PageObject, number: int) -> list[Line]:
    lines: list[Line] = []

    def add(text: str, canvas: Any, placement: Any, font: Any, font_size: float) -> None:
        if not text.strip():
            if lines:
                lines[-1].cells[-1] += text
            return
        _, _, shear, scale, x, y = mult(placement, canvas)
        size = round(font_size * math.hypot(shear, scale), 1)
        is_bold = "bold" in str(font and font.get("/BaseFont")).lower()
        for piece in text.translate(_LIGATURES).strip("\n").split("\n"):
            if not lines or abs(lines[-1].y - y) > 0.6 * max(size, lines[-1].size):
                lines.append(Line(number, y, size, is_bold, [""]))
            elif x - lines[-1].right > size:
                lines[-1].cells.append("")
            line = lines[-1]
            line.cells[-1] += piece
            line.is_bold &= is_bold
            line.size = max(line.size, size)
            line.right = x + len(piece) * size * _LETTER_WIDTH
            y -= 1.2 * size

    page.extract_text(visitor_text=add)
    _attach_links(page, lines)
    for line in lines:  # a table may be set with spaces
        line.cells = [each for cell in line.cells for each in re.split(" {3,}", cell.strip())]
    return [line for line in lines if line.text]


def _attach_links(page: PageObject, lines: Sequence[Line]) -> None:
    for note in (each.get_object() for each in page.annotations or ()):
        if "/A" in note and "/URI" in note["/A"]:
            low, high = sorted(note["/Rect"][1::2])
            for line in [each for each in lines if low - 1 <= each.y <= high][:1]:
                line.links.append(str(note["/A"]["/URI"]))
