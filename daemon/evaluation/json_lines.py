"""Reads files with one JSON object a line. A bad line spoils no other."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic import ValidationError

from draftd.errors import DraftdError

T = TypeVar("T")

MAX_MEGABYTES = 20


@dataclass(frozen=True)
class BadLine:
    problem: str


def json_lines(text: str, read: Callable[[dict[str, Any]], T]) -> Iterator[tuple[int, T | BadLine]]:
    """Yield each line that is not empty, with its number. `read` gets the keys in lower case."""
    for number, line in enumerate(re.split(r"\r\n|[\r\n]", text), 1):
        if line.strip():
            yield number, _record(line, read)


def read_bytes(source: Path | BinaryIO) -> bytes:
    limit, name = MAX_MEGABYTES * 10**6, source if isinstance(source, Path) else "The input"
    try:
        with source.open("rb") if isinstance(source, Path) else source as opened:
            data = opened.read(limit + 1)
    except OSError as error:
        raise DraftdError(
            f"{name} cannot be read ({error.strerror})", remedy="name a file"
        ) from None
    if len(data) > limit:
        raise DraftdError(f"{name} is larger than {MAX_MEGABYTES} MB", remedy="split it")
    return data


def _record(line: str, read: Callable[[dict[str, Any]], T]) -> T | BadLine:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        return BadLine("It is not a JSON object; write one to a line, in straight double quotes.")
    try:
        return read({key.strip().lower(): each for key, each in value.items()})
    except ValidationError as error:
        fault = error.errors()[0]
        said = fault["msg"].removeprefix("Value error, ")
        if not fault["loc"]:
            return BadLine(f"{said}.")
        key = fault["loc"][0]
        is_missing = fault["type"] == "missing"
        return BadLine(f'It lacks "{key}"; add it.' if is_missing else f'"{key}" is wrong: {said}.')
