"""The owner's own sections, each from one call of one tool."""

from dataclasses import dataclass
from datetime import date, timedelta

from pydantic import JsonValue

from draftd.daemon.config.connections import Servers
from draftd.daemon.config.schema import Config
from draftd.daemon.config.servers import Section
from draftd.errors import DraftdError
from draftd.providers.mcp.records import Record, records
from draftd.providers.mcp.tools import ToolFault


@dataclass(frozen=True)
class Filled:
    title: str
    records: tuple[Record, ...] = ()
    fault: str | None = None


def fill(section: Section, servers: Servers, config: Config, today: date) -> Filled:
    arguments = {name: _dated(value, today) for name, value in section.arguments.items()}
    settings = config.server_of(section.model_copy(update={"arguments": {}}))
    try:
        name = section.server or section.title
        server = servers.open(name, settings, [section.tool])
        server.require(section.tool)
        takes = server.tools()[section.tool].parameters
        if unknown := set(arguments).difference(takes, settings.arguments):
            remedy = f"it takes {', '.join(takes) or 'none'}"
            raise ToolFault(f"{section.tool} takes no {min(unknown)}", remedy=remedy)
        return Filled(section.title, tuple(records(server.call(section.tool, arguments))))
    except DraftdError as fault:
        return Filled(section.title, fault=str(fault))


def _dated(value: JsonValue, today: date) -> JsonValue:
    if isinstance(value, dict):
        return {name: _dated(each, today) for name, each in value.items()}
    if isinstance(value, list):
        return [_dated(each, today) for each in value]
    if isinstance(value, str):
        yesterday = today - timedelta(days=1)
        return value.replace("{today}", str(today)).replace("{yesterday}", str(yesterday))
    return value
