"""The names of one desk's tools and fields.

The default tools are those that SiteSpeak publishes. The fields are from its REST API.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]
Names = Sequence[str]


@dataclass(frozen=True)
class Tools:
    list: str
    read: str
    contact: str
    archive: str
    archive_arguments: Mapping[str, Any]
    thread_argument: str
    page_argument: str


@dataclass(frozen=True)
class Fields:
    """The names to try for each field, in order. A dot leads into a nested object."""

    thread: Names
    contact_thread: Names
    activity: Names
    email: Names
    name: Names
    text: Names
    time: Names
    speaker: Names
    visitor: Names
    bot: Names
    staff: Names
    ignored: Names


def value_in(row: Row, names: Names) -> str | None:
    for name in names:
        value: Any = row
        for key in name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str | int | float) and (text := str(value).strip()):
            return text
    return None


def has_field(row: Row, names: Names) -> bool:
    """Tell whether a row has one of these fields, even an empty one."""
    return any(name.partition(".")[0] in row for name in names)
