"""Turns a PDF's lines back into headings, paragraphs, lists and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise

from draftd.providers.evidence.docs.converted import PAGE_ANCHOR, Converted
from draftd.providers.evidence.docs.pdf_lines import Line, read_pdf, running_lines

_BULLET = re.compile(r"[•◦▪●○■‣·\x7f\uf0b7\uf0a7]\s*|[-–*]\s+")
_ITEM = re.compile(rf"{_BULLET.pattern}|\d\d?[.)]\s+")
_BROKEN_WORD = re.compile(r"\b(\w+)-\n(\w+)")
_HEADING_CHARACTERS = 120
_LOWEST_LEVEL = 5  # the level below is for the start of a page


def pdf_to_html(data: bytes) -> Converted:
    pages, outline = read_pdf(data)
    sizes = Counter[float]()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    usual_size = max(sizes, key=sizes.__getitem__, default=0)
    # "Step 2" at the head of page 2 is a heading.
    running = dict.fromkeys(each for each in running_lines(pages) if each.size < 1.15 * usual_size)
    lines = [line for page in pages for line in page if line not in running]
    if not lines:
        raise ValueError("it holds no text, as a scan does; export it from the original")
    blank = sorted(set(range(1, len(pages) + 1)) - {line.page for line in lines})
    marks = [*running, *(each for each in lines if each.size > 3 * usual_size), lines[0]]
    return Converted(
        "".join(_html(lines, _heading_levels(lines, usual_size, outline))),
        margins=[cell for line in marks for cell in line.cells],
        omissions=[f"only page {number}, since it holds no text" for number in blank],
    )


def _heading_levels(
    lines: Sequence[Line], usual_size: float, outline: Mapping[tuple[int, str], int]
) -> dict[Line, int]:
    """Tell the headings by the outline, or else by their larger or bold type."""
    short = [
        line
        for line in lines
        if len(line.text) < _HEADING_CHARACTERS
        and not _is_a_row(line)
        and line.text[-1] not in ".,"
    ]
    large = [line for line in short if line.size >= 1.15 * usual_size]
    sizes = sorted({line.size for line in large}, reverse=True)
    has_title = lines[0] in large and all(each.size < lines[0].size for each in large[1:])
    levels = {each: _LOWEST_LEVEL for each in short if each.is_bold and not each.text[0].islower()}
    levels |= {line: sizes.index(line.size) + 2 - has_title for line in large}
    listed = (line for line in lines if (line.page, line.text) in outline and line not in large)
    levels |= {line: outline[line.page, line.text] + 2 for line in listed}
    return {line: min(level, _LOWEST_LEVEL) for line, level in levels.items()}


def _is_a_row(line: Line) -> bool:
    return len(line.cells) > 1 and not _ITEM.fullmatch(f"{line.cells[0].strip()} ")


def _blocks(lines: Sequence[Line], levels: Mapping[Line, int]) -> Iterator[list[Line]]:
    full_length = 0.75 * sorted(len(line.text) for line in lines)[len(lines) * 9 // 10]
    block = [lines[0]]
    for above, line in pairwise(lines):
        is_close = above.page == line.page and 0 < above.y - line.y < 1.7 * line.size
        if above in levels or line in levels:
            goes_on = is_close and levels.get(above) == levels.get(line)
        elif _is_a_row(above) and _is_a_row(line):
            goes_on = len(above.cells) == len(line.cells)
        elif _ITEM.match(line.text) or _is_a_row(line):
            goes_on = False
        else:
            is_wrapped = len(above.text) > max(full_length, 30) or line.text[0].islower()
            is_carried_over = above.page < line.page or above.y < line.y
            goes_on = is_wrapped and (is_close or (is_carried_over and above.text[-1] not in ".!?"))
        if not goes_on:
            yield block
            block = []
        block.append(line)
    yield block


def _html(lines: Sequence[Line], levels: Mapping[Line, int]) -> Iterator[str]:
    whole = _BROKEN_WORD.sub("", "\n".join(line.text for line in lines))
    words, page = set(re.findall(r"\w+(?:-\w+)*", whole.lower())), 0
    for block in _blocks(lines, levels):
        first, text = block[0], _unwrapped(block, words)
        anchor = f'id="{PAGE_ANCHOR}{first.page}"'
        if level := levels.get(first):
            yield f"<h{level} {anchor}>{text}</h{level}>"
            page = first.page if level > 1 else 0
        elif item := _ITEM.match(text):
            number = item[0].strip(".) ")
            tag = "ol" if number.isdecimal() else "ul"
            yield f'<{tag} start="{number}"><li>{text[item.end() :]}</li></{tag}>'
        else:
            if first.page != page:
                yield f"<h6 {anchor}></h6>"
            page = first.page
            yield _table(block) if block[1:] and all(map(_is_a_row, block)) else f"<p>{text}</p>"


def _table(rows: Sequence[Line]) -> str:
    def cells(row: Line) -> str:
        tag = "th" if row.is_bold and row is rows[0] else "td"
        return "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row.cells)

    return f"<table>{''.join(f'<tr>{cells(row)}</tr>' for row in rows)}</table>"


def _unwrapped(block: Sequence[Line], words: set[str]) -> str:
    """Join the lines. The document's other words tell "can-cel" from "self-service"."""

    def mend(broken: re.Match[str]) -> str:
        head, tail = broken[1].lower(), broken[2].lower()
        is_compound = f"{head}-{tail}" in words or {head, tail} <= words
        is_plain = (head + tail).isalpha() and broken[2].islower()
        is_one_word = is_plain and (head + tail in words or not is_compound)
        return ("" if is_one_word else "-").join(broken.groups())

    text = _BROKEN_WORD.sub(mend, "\n".join(line.text for line in block).replace("\xad\n", ""))
    links = dict.fromkeys(link for line in block for link in line.links if link not in text)
    return escape(text + "".join(f" ({link})" for link in links if link.startswith("http")))
