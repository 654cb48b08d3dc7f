"""Reads a tool's whole list, however it is wrapped and paged."""

import re
from itertools import count

from draftd.providers.desk.desk import DeskFault
from draftd.providers.desk.mapping import Names, Row, has_field, value_in
from draftd.providers.mcp.records import lists_in
from draftd.providers.mcp.tools import ToolResult, ToolServer

MAX_ROWS = 1_000
_USUAL_NAMES = re.compile(r"|data|items|results?|threads|conversations|tickets|messages|leads")
_NEXT = ("next_cursor", "nextCursor", "meta.next_cursor", "pagination.next_cursor")
_SAYS_NONE = re.compile(r"(?i)\s*$|[^\n]{0,40}\b(?:no|none|empty|0)\b[^\n]{0,100}$")


def all_rows(
    server: ToolServer, tool: str, arguments: Row, page_argument: str, key_field: Names
) -> list[Row]:
    """Return the rows of all pages. A `key_field` tells them from the rows of other lists."""
    server.require(tool)
    parameters = server.tools()[tool].parameters
    paging: Row = {page_argument: 1} if page_argument in parameters else {}
    found: list[Row] = []
    previous: list[Row] = []
    for number in count(1):
        result = server.call(tool, arguments | paging)
        data = result.data
        rows = [] if number > 1 and data is None else rows_of(result, tool, key_field)
        if not rows or rows == previous:
            break
        found += rows
        previous = rows
        if len(found) >= MAX_ROWS:
            break
        if "cursor" in parameters and isinstance(data, dict) and (cursor := value_in(data, _NEXT)):
            paging = {"cursor": cursor}
        elif page_argument in parameters:
            paging = {page_argument: number + 1}
        else:
            break
    return found[:MAX_ROWS]


def rows_of(result: ToolResult, tool: str, key_field: Names) -> list[Row]:
    data = result.data
    lists = sorted(lists_in(data), key=lambda each: not _USUAL_NAMES.fullmatch(each[0]))
    for name, rows in lists:
        if has_field(rows[0], key_field) if rows else _USUAL_NAMES.fullmatch(name):
            return rows
    if isinstance(data, dict) and has_field(data, key_field) and not any(rows for _, rows in lists):
        return [data]  # a list of one may come bare
    if not lists and not (data is None and _SAYS_NONE.match(result.text)):
        raise DeskFault(f"The desk's {tool} gave no list in JSON", remedy="check desk.tools")
    return max((rows for _, rows in lists), key=len, default=[])
