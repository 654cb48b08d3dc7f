"""The `Desk` protocol over any MCP server's tools, by a mapping of their names and fields."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from itertools import count

from pydantic import TypeAdapter

from draftd.providers.desk.desk import ChatLine, DeskDown, DeskFault, Speaker, Thread, Visitor
from draftd.providers.desk.mapping import Fields, Names, Row, Tools, has_field, value_in
from draftd.providers.mcp.records import lists_in
from draftd.providers.mcp.tools import ServerDown, ToolFault, ToolResult, ToolServer

_TIME = TypeAdapter(datetime)
_CLOSED = ("archived", "closed", "resolved")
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


@contextmanager
def _as_desk_faults() -> Iterator[None]:
    try:
        yield
    except ToolFault as fault:
        kind = DeskDown if isinstance(fault, ServerDown) else DeskFault
        raise kind(fault.problem, remedy=fault.remedy) from fault


class McpDesk:
    """A desk that raises on whatever does not fit the mapping, as a guess could miss a customer."""

    def __init__(self, server: ToolServer, tools: Tools, fields: Fields, zone: tzinfo) -> None:
        self._server = server
        self._tools = tools
        self._fields = fields
        self._zone = zone
        self._listed: dict[str, Row] = {}

    @_as_desk_faults()
    def threads(self) -> list[Thread]:
        rows = self._rows(self._tools.list, {}, "thread")
        still_open = (row for row in rows if str(row.get("status")).lower() not in _CLOSED)
        self._listed = {id_: r for r in still_open if (id_ := value_in(r, self._fields.thread))}
        return [Thread(id_, value_in(r, self._fields.activity)) for id_, r in self._listed.items()]

    @_as_desk_faults()
    def read(self, thread: str) -> list[ChatLine]:
        tool = self._tools.read
        rows = self._rows(tool, self._thread_argument(thread, tool), "speaker")
        spoken = [(row, by) for row in rows if (by := self._speaker(row))]
        self._require_field("text", [row for row, _ in spoken], tool)
        lines = [
            ChatLine(
                by, value_in(row, self._fields.text) or "", self._time(row), value_in(row, ["id"])
            )
            for row, by in spoken
        ]
        if all(line.at for line in lines):
            lines.sort(key=lambda line: line.at or datetime.min.replace(tzinfo=UTC))
        return lines

    @_as_desk_faults()
    def visitor(self, thread: str) -> Visitor:
        fields, rows = self._fields, [self._listed.get(thread, {})]
        if not value_in(rows[0], fields.email):
            rows = self._contacts_of(thread)
        found = [(value_in(row, fields.email), value_in(row, fields.name)) for row in rows]
        if len({address.lower() for address, _ in found if address}) > 1:
            return Visitor()
        address, name = max(found, key=lambda each: bool(each[0]), default=(None, None))
        return Visitor(address or "", name or "")

    @_as_desk_faults()
    def archive(self, thread: str) -> None:
        tool = self._tools.archive
        given = {**self._tools.archive_arguments, **self._thread_argument(thread, tool)}
        said = self._server.call(tool, given).data
        if isinstance(said, dict) and (said.get("error") or said.get("success") is False):
            raise DeskFault(
                f"The desk's {tool} failed", remedy="check desk.tools.archive_arguments"
            )

    @_as_desk_faults()
    def check_archive(self) -> None:
        """Raise a `DeskFault` if the archive tool lacks an argument. Nothing is archived."""
        tool = self._tools.archive
        given = {*self._tools.archive_arguments, *self._thread_argument("", tool)}
        if lacking := self._server.tools()[tool].required - given:
            raise DeskFault(
                f"The desk's {tool} needs {', '.join(sorted(lacking))}",
                remedy="add it to desk.arguments, or correct desk.tools",
            )

    def _contacts_of(self, thread: str) -> list[Row]:
        tool, fields = self._tools.contact, self._fields
        arguments = self._thread_argument(thread, tool)
        if arguments.keys() <= self._server.tools()[tool].parameters.keys():
            result = self._server.call(tool, arguments)
            is_one = isinstance(result.data, dict) and has_field(result.data, fields.email)
            rows = [result.data] if is_one else rows_of(result, tool, fields.email)
            return [row for row in rows if value_in(row, fields.contact_thread) in (thread, None)]
        return [row for row in self._contacts if value_in(row, fields.contact_thread) == thread]

    @cached_property
    def _contacts(self) -> list[Row]:
        rows = self._rows(self._tools.contact, {}, "email")
        self._require_field("contact_thread", rows, self._tools.contact)
        return rows

    def _rows(self, tool: str, arguments: Row, field: str) -> list[Row]:
        names: Names = getattr(self._fields, field)
        rows = all_rows(self._server, tool, arguments, self._tools.page_argument, names)
        self._require_field(field, rows, tool)
        return rows

    def _require_field(self, field: str, rows: list[Row], tool: str) -> None:
        if rows and not any(has_field(row, getattr(self._fields, field)) for row in rows):
            raise DeskFault(
                f"The desk's {tool} gives {', '.join(rows[0])[:200]}, and no {field} among them",
                remedy=f"set desk.fields.{field}",
            )

    def _thread_argument(self, thread: str, tool: str) -> Row:
        self._server.require(tool)
        name = self._tools.thread_argument
        return {name: self._server.tools()[tool].typed(name, thread)}

    def _speaker(self, row: Row) -> Speaker | None:
        said = (value_in(row, self._fields.speaker) or "").lower()
        known = {
            Speaker.VISITOR: self._fields.visitor,
            Speaker.BOT: self._fields.bot,
            Speaker.STAFF: self._fields.staff,
            None: self._fields.ignored,
        }
        for by, names in known.items():
            if said in map(str.lower, names):
                return by
        raise DeskFault(
            f'A thread has the unknown speaker "{said[:40]}"',
            remedy="add it to desk.fields.visitor, bot, staff or ignored",
        )

    def _time(self, row: Row) -> datetime | None:
        from dateutil import parser

        written = value_in(row, self._fields.time) or ""
        for read in (_TIME.validate_python, parser.parse):
            with suppress(ValueError, OverflowError):
                at = read(written)
                return at.replace(tzinfo=at.tzinfo or self._zone).astimezone(UTC)
        return None
