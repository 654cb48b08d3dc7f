"""Tools, their results, and what their names imply. The config loads this, so it imports little."""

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
_SENDS |= {"submit"}
# "execute" and "use" stand for tools that can call any other.
_CHANGES = {"add", "archive", "assign", "cancel", "close", "create", "delete", "edit", "execute"}
_CHANGES |= {"refund", "remove", "resolve", "seer", "set", "update", "use", "write"}
_MESSAGES = {"message", "comment", "mail", "email", "response"}
_ADDRESSES_SOMEONE = re.compile(
    r"(?i)(?:message|e?mail|comment)[_-]?(?:on|to|visitor|customer|user)"
)


class ToolFault(DraftdError):
    """One call failed. Only that call's result is lost."""


class ServerDown(ToolFault):
    """The server hung, died, flooded or cannot be reached, and is left alone for this pass."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The JSON schema of each parameter, by name."""
    required: frozenset[str] = frozenset()
    is_read_only: bool | None = field(default=None, kw_only=True)
    """The server's read-only annotation, or None if it gives none."""

    def typed(self, name: str, text: str) -> Any:
        """Parse an argument as JSON, unless its parameter takes a string."""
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
        """Return the result as parsed JSON, or None if it is prose."""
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
        """Return the tools that are both offered and allowed, without their fixed arguments."""

    def require(self, *tools: str) -> None:
        """Raise a `ToolFault` unless each of these tools is offered and allowed."""

    def call(self, tool: str, arguments: Mapping[str, Any]) -> ToolResult:
        """Call a tool, adding its fixed arguments. From a model, pass only what `tools` lists."""


def may_send(tool: str) -> bool:
    words = _verbs(tool)
    writes = not words.isdisjoint({"add", "create", "write"}) and not words.isdisjoint(_MESSAGES)
    return writes or not words.isdisjoint(_SENDS) or bool(_ADDRESSES_SOMEONE.match(tool))


def may_write(tool: str) -> bool:
    return may_send(tool) or not _verbs(tool).isdisjoint(_CHANGES)


def _verbs(tool: str) -> set[str]:
    """Return a name's words before any reading verb. In "get_reply_stats", "reply" is no verb."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", tool)]
    if "and" in words or "or" in words:
        return set(words)
    return set(words[: next((at for at, word in enumerate(words) if word in _READS), None)])
