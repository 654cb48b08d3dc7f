"""One MCP server, started or connected on first use. Its failure affects no other server."""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from draftd.providers.mcp.endpoints import Endpoint
from draftd.providers.mcp.tools import ServerDown, Tool, ToolFault, ToolResult, may_send, may_write

if TYPE_CHECKING:
    from draftd.providers.mcp.session import McpSession

T = TypeVar("T")


class McpServer:
    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        allowed: Collection[str],
        fixed: Mapping[str, Any],
        seconds: float,
        writers: Collection[str] = (),
    ) -> None:
        """Configure a server. `writers` are the allowed tools that may change something."""
        self.name = name
        self._endpoint = endpoint
        self._allowed = {tool for tool in allowed if not may_send(tool)}
        self._writers = writers
        self._fixed = fixed
        self._seconds = seconds
        self._stack = ExitStack()
        self._down: ServerDown | None = None

    def tools(self) -> dict[str, Tool]:
        return {
            name: replace(
                tool,
                parameters={k: v for k, v in tool.parameters.items() if k not in self._fixed},
                required=tool.required.difference(self._fixed),
            )
            for name, tool in self._offered.items()
        }

    def require(self, *tools: str) -> None:
        if refused := [
            tool.name for tool in self._listed if tool.name in tools and self._writes(tool)
        ]:
            raise ToolFault(
                f"{self.name} marks {', '.join(refused)} as changing something",
                remedy="take it out of the config, since draftd calls only tools that read",
            )
        if lacking := [tool for tool in tools if tool not in self._offered]:
            reading = [
                each.name
                for each in self._listed
                if not (may_write(each.name) or self._writes(each))
            ]
            raise ToolFault(
                f"{self.name} has no tool {', '.join(lacking)} that draftd may call",
                remedy=f"check the config against those that it has: {', '.join(reading[:30])}",
            )

    def unmarked(self) -> list[str]:
        """Return the tools that are assumed to be read-only without their server saying so."""
        offered = (tool for tool in self._offered.values() if tool.name not in self._writers)
        return [tool.name for tool in offered if tool.is_read_only is None]

    def call(self, tool: str, arguments: Mapping[str, Any]) -> ToolResult:
        self.require(tool)
        taken = {k: v for k, v in self._fixed.items() if k in self._offered[tool].parameters}
        return self._with_session(lambda session: session.call(tool, {**taken, **arguments}))

    def close(self) -> None:
        with suppress(Exception):  # how it died has been told already
            self._stack.close()

    @cached_property
    def _listed(self) -> list[Tool]:
        return self._with_session(lambda session: session.tools())

    @property
    def _offered(self) -> dict[str, Tool]:
        allowed = (tool for tool in self._listed if tool.name in self._allowed)
        return {tool.name: tool for tool in allowed if not self._writes(tool)}

    def _writes(self, tool: Tool) -> bool:
        return tool.is_read_only is False and tool.name not in self._writers

    @cached_property
    def _session(self) -> "McpSession":
        from draftd.providers.mcp.session import McpSession  # the SDK takes 70 MiB

        return self._stack.enter_context(
            McpSession(self.name, self._endpoint, self._seconds).opened()
        )

    def _with_session(self, action: Callable[["McpSession"], T]) -> T:
        if self._down:
            raise self._down
        try:
            return action(self._session)
        except ServerDown as fault:
            self._down = fault
            self.close()
            raise
