"""Reads a table as rows that name their columns, so that each can be quoted alone."""

import re
from collections.abc import Callable, Iterator

from bs4 import Tag

from draftd.providers.evidence.docs.visible import CROSS, TICK

_MARKS = {**dict.fromkeys(f"{TICK}✔✅☑", "Yes"), **dict.fromkeys(f"{CROSS}✘✕✖❌×", "No")}
_VALUE = re.compile(r"\W?\d|(?:yes|no|unlimited)$", re.I)


def rows(table: Tag, read_cell: Callable[[Tag], str]) -> Iterator[str]:
    grid = [(row, cells) for row, cells in _grid(table, read_cell) if any(cells)]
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
    """Many editors write the header in ordinary cells."""
    if not below:
        return False
    if row.find_parent("thead") or not cells[0]:
        return True
    if all(cell.name == "th" or cell.find(["b", "strong"]) for cell in row.find_all(["th", "td"])):
        return True
    # Two columns are as likely to be names and their values.
    return len(cells) > 2 and not any(map(_VALUE.match, cells)) and any(map(_VALUE.match, below))


def _grid(table: Tag, read_cell: Callable[[Tag], str]) -> Iterator[tuple[Tag, list[str]]]:
    """Repeat merged cells, or the values after them would land under the wrong column."""
    from_above: dict[int, list[str]] = {}
    for row in table.find_all("tr"):
        cells: list[str] = []
        for cell in [*row.find_all(["th", "td"]), None]:
            while from_above.get(len(cells)):
                cells.append(from_above[len(cells)].pop())
            if cell is not None:
                text = read_cell(cell)
                text = _MARKS.get(text.rstrip("\ufe0f"), text)
                for _ in range(_span(cell, "colspan")):
                    from_above[len(cells)] = [text] * (_span(cell, "rowspan") - 1)
                    cells.append(text)
        yield row, cells


def _span(cell: Tag, direction: str) -> int:
    span = str(cell.get(direction, ""))
    return int(span) if re.fullmatch("[1-9][0-9]?", span) else 1
