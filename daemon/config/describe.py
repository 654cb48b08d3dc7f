"""Writes the schema out for people: as a commented config, and as the reference page's tables."""

import textwrap
from collections.abc import Iterator, Mapping
from datetime import time
from typing import Any, cast
from zoneinfo import ZoneInfo

import tomlkit
from pydantic.fields import FieldInfo

from draftd.daemon.config.schema import table_within, tables
from draftd.daemon.config.servers import Connection

Values = Mapping[str, Mapping[str, Any]]
"""Settings by table and key, as they stand in a file."""

_HEADING = """\
# draftd's settings. Paths are relative to this file, and secrets belong in .env beside it.
# A setting after a # is not in force: it shows the default, or an example.
# For MCP servers, a support desk, attachments and more in the report, see the manual."""
# The manual has recipes for these, which could not be pasted below a table of the same name.
_BY_RECIPE = ("desk", "report", "attachments")


def commented(values: Values, *, every_kind: bool = False) -> str:
    """Return a config with these values, and its mailbox kind's other settings as comments."""
    kind = values["mailbox"].get("kind", "imap")
    lines, recipes = [_HEADING], {name: values[name] for name in _BY_RECIPE if name in values}
    for table, fields in tables():
        if "." in table or table in _BY_RECIPE:
            continue
        lines += ["", f"[{table}]"]
        for key, field in fields.items():
            value = values.get(table, {}).get(key)
            if table_within(field):
                recipes |= {table: {key: value}} if value else {}
            elif every_kind or kind in (_kinds(field) or [kind]):
                meaning = _meaning(field) if every_kind else str(field.description)
                lines += textwrap.wrap(meaning, 100, initial_indent="# ", subsequent_indent="# ")
                shown = field.examples[0] if field.examples else field.default
                is_set = value is not None
                lines += [f"{key} = {_toml(value)}" if is_set else f"# {key} = {_toml(shown)}", ""]
        lines.pop()
    return "\n".join([*lines, "", tomlkit.dumps(recipes)]).rstrip() + "\n"


def example() -> str:
    needed = {
        table: {
            key: field.examples[0]
            for key, field in fields.items()
            if field.examples and (field.is_required() or key == "host")
        }
        for table, fields in tables()
        if table not in _BY_RECIPE
    }
    return commented(needed, every_kind=True)


def reference() -> str:
    sections = [_section(f"[{table}]", f"{table}.", fields) for table, fields in _own_settings()]
    return "\n".join([*sections, _section("Any MCP server", "", Connection.model_fields)])


def _own_settings() -> Iterator[tuple[str, dict[str, FieldInfo]]]:
    """Yield each table's settings, without those that all MCP servers share."""
    shared = {(key, field.description) for key, field in Connection.model_fields.items()}
    for table, fields in tables():
        yield table, {key: f for key, f in fields.items() if (key, f.description) not in shared}


def _section(heading: str, prefix: str, fields: Mapping[str, FieldInfo]) -> str:
    rows = "".join(
        f"| `{prefix}{key}` | {_default(field)} | {_meaning(field)} |\n"
        for key, field in fields.items()
    )
    return f"### {heading}\n\n| Key | Default | Meaning |\n|---|---|---|\n{rows}"


def _kinds(field: FieldInfo) -> list[str]:
    return cast(dict[str, str], field.json_schema_extra)["kinds"].split()


def _meaning(field: FieldInfo) -> str:
    kinds = " and ".join(_kinds(field))
    return f"For {kinds}. {field.description}" if kinds else str(field.description)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    is_unset = field.default_factory or field.default is None or table_within(field)
    return "unset" if is_unset else f"`{_toml(field.default)}`"


def _toml(value: Any) -> str:
    """Format a value as TOML on one line, since it follows a key."""
    if isinstance(value, ZoneInfo | time):
        value = f"{value:%H:%M}" if isinstance(value, time) else str(value)
    holder = tomlkit.array()
    holder.append(value)
    return str(holder.as_string())[1:-1]
