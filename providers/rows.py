"""Reads the rows of CSV as people really save it, for leads and for docs alike."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from draftd.errors import DraftdError
from draftd.providers.decoding import decode

_MAX_ROWS = 1_100_000  # a spreadsheet can save all of its 1,048,576, however empty
_MAX_LINE_CHARACTERS = 100_000
_TITLE_ROWS = 30
_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]++(?:\r\n|\r|\n)?|\r\n|\r|\n")
_FILLED = re.compile(r"[^\W_]")

Row = tuple[int, Sequence[str]]
"""A row's number as a spreadsheet shows it, and its cells."""
HeadingCount = Callable[[Sequence[str]], int]
"""Counts the cells of a row that are headings which the caller knows."""


def separated_rows(data: bytes, headings_in: HeadingCount) -> Iterator[Row]:
    """Yield the rows, split by the separator that gives an early row the most known headings."""
    text = decode(data)
    if "\0" in text:
        raise DraftdError("That is not CSV text", remedy="save it as CSV")
    early = list(islice(_lines(text), _TITLE_ROWS))

    def headings_by(separator: str) -> int:
        return max((headings_in(line.split(separator)) for line in early), default=0)

    csv.field_size_limit(len(text) + 1)
    # Without strict, a quote that is never closed would swallow the rows below it.
    reader = csv.reader(
        _lines(text),
        delimiter=max(_SEPARATORS, key=headings_by),
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        raise DraftdError(
            f"Row {number + 1} has a quote mark that is not closed, or text after one",
            remedy='correct it, and write a " inside a cell as ""',
        ) from None


def header_and_body(
    rows: Iterable[Row], headings_in: HeadingCount
) -> tuple[Sequence[str], Iterator[Row]]:
    """Find the header below any title. The body lacks empty rows, and repeats of the header."""
    top = list(islice(rest := iter(rows), _TITLE_ROWS))
    at = max(range(len(top)), key=lambda n: headings_in(top[n][1]), default=0)
    header = top[at][1] if top else []
    heading = "".join(header).casefold()
    texts = ((row, "".join(row[1])) for row in chain(top[at + 1 :], rest))
    filled = (row for row, text in texts if _FILLED.search(text) and text.casefold() != heading)
    return header, filled


def _lines(text: str) -> Iterator[str]:
    """Yield the lines lazily, so that a file past a limit is refused before it fills the memory."""
    for number, line in enumerate(_LINE.finditer(text), 1):
        if number > _MAX_ROWS:
            raise DraftdError(f"There are more than {_MAX_ROWS:,} lines", remedy="split the file")
        if line.end() - line.start() > _MAX_LINE_CHARACTERS:
            raise DraftdError(
                f"Line {number} has more than {_MAX_LINE_CHARACTERS:,} characters",
                remedy="save the file as CSV, with one record to a row",
            )
        yield line[0]
