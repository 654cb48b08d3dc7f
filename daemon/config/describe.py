"""Writes the schema out for people: as a commented config, and as the reference page's tables."""

import textwrap
from collections.abc import Mapping
from typing import Any, cast
from zoneinfo import ZoneInfo

import tomlkit
from pydantic.fields import FieldInfo

from draftd.daemon.config.schema import tables

Values = Mapping[str, Mapping[str, Any]]
"""Settings by table and key, as they stand in a file."""

_HEADING = """\
# draftd's settings. Paths are relative to this file, and secrets belong in .env beside it.
# A setting after a # is not in force: it shows the default, or an example."""


def commented(values: Values, *, every_kind: bool = False) -> str:
    """Return a config with these values, and all else that its mailbox heeds as comments."""
    kind = values["mailbox"].get("kind", "imap")
    lines = [_HEADING]
    for table, fields in tables():
        lines += ["", f"[{table}]"]
        for key, field in fields.items():
            if every_kind or kind in (_kinds(field) or [kind]):
                meaning = _meaning(field) if every_kind else str(field.description)
                lines += textwrap.wrap(meaning, 100, initial_indent="# ", subsequent_indent="# ")
                value = values.get(table, {}).get(key)
                shown = field.examples[0] if field.examples else field.default
                is_set = value is not None
                lines += [f"{key} = {_toml(value)}" if is_set else f"# {key} = {_toml(shown)}", ""]
        lines.pop()
    return "\n".join(lines) + "\n"


def example() -> str:
    needed = {
        table: {
            key: field.examples[0]
            for key, field in fields.items()
            if field.examples and (field.is_required() or key == "host")
        }
        for table, fields in tables()
    }
    return commented(needed, every_kind=True)


def reference() -> str:
    sections = []
    for table, fields in tables():
        rows = "".join(
            f"| `{table}.{key}` | {_default(field)} | {_meaning(field)} |\n"
            for key, field in fields.items()
        )
        sections.append(f"### [{table}]\n\n| Key | Default | Meaning |\n|---|---|---|\n{rows}")
    return "\n".join(sections)


def _kinds(field: FieldInfo) -> list[str]:
    return cast(dict[str, str], field.json_schema_extra)["kinds"].split()


def _meaning(field: FieldInfo) -> str:
    kinds = " and ".join(_kinds(field))
    return f"For {kinds}. {field.description}" if kinds else str(field.description)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return (
        "unset" if field.default_factory or field.default is None else f"`{_toml(field.default)}`"
    )


def _toml(value: Any) -> str:
    return str(tomlkit.item(str(value) if isinstance(value, ZoneInfo) else value).as_string())
