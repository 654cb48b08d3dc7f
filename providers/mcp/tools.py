"""A tool, its answer, and what its name gives away. The config loads this, so it is light."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from draftd.errors import DraftdError
from draftd.providers.text import encodable

_READS = {"get", "list", "search", "find", "read", "query", "count"}
_SENDS = {"reply", "respond", "answer", "send", "post", "forward", "notify", "publish", "invite"}
# "execute" and "use" stand for tools that can call any other.
_CHANGES = {"add", "archive", "assign", "cancel", "close", "create", "delete", "edit", "execute"}
_SENDS |= {"submit"}
_CHANGES |= {"refund", "remove", "resolve", "seer", "set", "update", "use", "write"}
_MESSAGES = {"message", "comment", "mail", "email", "response"}
_ADDRESSES_SOMEONE = re.compile(
    r"(?i)(?:message|e?mail|comment)[_-]?(?:on|to|visitor|customer|user)"
)


class ToolFault(DraftdError):
    """One call failed. It costs what that call would have given, and nothing else."""


class ServerDown(ToolFault):
    """The server hung, died, flooded or cannot be reached, and is left alone for this pass."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The JSON schema of each."""
    required: frozenset[str] = frozenset()
    is_read_only: bool | None = field(default=None, kw_only=True)
    """What its server says of it. None if it says nothing."""

    def typed(self, name: str, text: str) -> Any:
        """Return an argument as the number, list or object that it is, unless text will do."""
        schema = json.dumps(self.parameters.get(name, {"type": "string"}))
        with suppress(ValueError, RecursionError):
            if '"string"' not in schema or '"array"' in schema:
                return json.loads(text)
        return text


@dataclass(frozen=True)
class ToolResult:
    text: str
    structured: Any = None

    @property
    def data(self) -> Any:
        """What it says as JSON, or None if it is prose."""
        # JSON can hold half an emoji, which nothing downstream could store.
        return json.loads(encodable(json.dumps(self._parsed(), ensure_ascii=False)))

    def _parsed(self) -> Any:
        # Python's SDK wraps whatever is no object, a string too, in {"result": …}.
        is_wrapped = isinstance(self.structured, dict) and list(self.structured) == ["result"]
        data = self.structured["result"] if is_wrapped else self.structured
        if isinstance(data, dict | list):
            return data
        # A list may come as one object a block.
        for text in (self.text, "[" + self.text.replace("}\n{", "},{") + "]"):
            with suppress(ValueError, RecursionError):
                if isinstance(data := json.loads(text), dict | list):
                    return data
        return None


class ToolServer(Protocol):
    name: str

    def tools(self) -> dict[str, Tool]:
        """Return those that are both offered and allowed, without their fixed arguments."""

    def require(self, *tools: str) -> None:
        """Raise a `ToolFault` unless they are among those."""

    def call(self, tool: str, arguments: Mapping[str, Any]) -> ToolResult:
        """The fixed arguments are added. Pass on only those of a model's that `tools` has."""


def may_send(tool: str) -> bool:
    words = _verbs(tool)
    writes = not words.isdisjoint({"add", "create", "write"}) and not words.isdisjoint(_MESSAGES)
    return writes or not words.isdisjoint(_SENDS) or bool(_ADDRESSES_SOMEONE.match(tool))


def may_write(tool: str) -> bool:
    return may_send(tool) or not _verbs(tool).isdisjoint(_CHANGES)


def _verbs(tool: str) -> set[str]:
    """What follows a reading verb is its object, as in "get_reply_stats"."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", tool)]
    if "and" in words or "or" in words:
        return set(words)
    return set(words[: next((at for at, word in enumerate(words) if word in _READS), None)])
