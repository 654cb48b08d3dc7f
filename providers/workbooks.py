"""Reads an Excel workbook as the text that CSV would hold. A formula gives its saved value."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import date

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from draftd.errors import DraftdError
from draftd.providers.archives import pack, unpack
from draftd.providers.rows import Row

_MAX_MEGABYTES = 100
_MAX_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,10})["'][^<>]*+(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]*+>\s*<(?:\w+:)?v>(\d{1,10})""")


class Workbook:
    def __init__(self, data: bytes) -> None:
        parts = unpack(io.BytesIO(data), _MAX_MEGABYTES, lambda n: n.endswith((".xml", ".rels")))
        if max(map(_cells_spanned, parts.values()), default=0) > _MAX_CELLS:
            raise DraftdError(
                f"A sheet spans more than {_MAX_CELLS:,} cells",
                remedy="delete what stands far below or beside the table",
            )
        if _shared_bytes(parts) > _MAX_MEGABYTES * 10**6:
            raise DraftdError(f"It holds more than {_MAX_MEGABYTES} MB of text", remedy="split it")
        try:
            self._book = CalamineWorkbook.from_filelike(pack(parts))
        except CalamineError:
            raise DraftdError("That is no Excel workbook", remedy="save it as .xlsx") from None
        sheets = self._book.sheets_metadata
        self.sheets = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def rows(self, sheet: str) -> Iterator[Row]:
        try:
            found = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            rows = found.to_python(skip_empty_area=False, preserve_errors=True)
        except CalamineError:
            raise DraftdError(f'The sheet "{sheet}" is damaged', remedy="save it again") from None
        return enumerate(([_as_text(cell) for cell in cells] for cells in rows), 1)


def _cells_spanned(sheet: bytes) -> int:
    """Return the area up to the last row and column, all of which calamine holds in memory."""
    columns, height = set[bytes](), 0
    for cell in _FILLED_CELL.finditer(sheet):
        columns.add(cell[1].upper())
        height = max(height, int(cell[2]))
    widths = (
        sum((letter - ord("@")) * 26**place for place, letter in enumerate(column[:8][::-1]))
        for column in columns
    )
    return height * max(widths, default=0)


def _shared_bytes(parts: Mapping[str, bytes]) -> int:
    """Return the size of the shared texts, which calamine copies into each cell that uses one."""
    texts = b"".join(xml for name, xml in parts.items() if "sharedstrings" in name.lower())
    sizes = dict(enumerate(map(len, _SHARED_TEXT.split(texts)[1:])))
    cells = (cell for xml in parts.values() for cell in _SHARED_CELL.finditer(xml))
    return sum(sizes.get(int(cell[1]), 0) for cell in cells)


def _as_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"  # Excel shows no more digits than these
        case date():
            return str(cell).removesuffix(" 00:00:00")
        case CellError():
            return cell.value
        case _:
            return str(cell)
