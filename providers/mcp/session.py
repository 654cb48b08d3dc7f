"""A synchronous connection through the MCP SDK, whose failures become errors with a remedy."""

import json
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Self, TypeVar

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError
from mcp.client.oauth import AuthorizationRequiredError
from mcp.types import (
    CONNECTION_CLOSED,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    CallToolResult,
    EmbeddedResource,
    TextContent,
    TextResourceContents,
    ToolAnnotations,
)

from draftd.providers.mcp.endpoints import Endpoint, Program
from draftd.providers.mcp.tools import ServerDown, Tool, ToolFault, ToolResult
from draftd.providers.mcp.transports import MAX_BYTES, TrafficMeter, over_http, over_pipes
from draftd.providers.redaction import HIDDEN, redact

T = TypeVar("T")

_REFUSAL_CHARACTERS = 200


class McpSession:
    def __init__(self, name: str, endpoint: Endpoint, seconds: float) -> None:
        self._name = name
        self._endpoint = endpoint
        self._seconds = seconds
        self._meter = TrafficMeter()

    @contextmanager
    def opened(self) -> Iterator[Self]:
        with (
            self._explaining_errors(),
            start_blocking_portal() as self._portal,
            self._portal.wrap_async_context_manager(self._connected()) as self._client,
        ):
            yield self

    def tools(self) -> list[Tool]:
        async def every_page() -> list[Tool]:
            listed = (page := await self._client.list_tools()).tools
            while page.next_cursor:
                listed += (page := await self._client.list_tools(cursor=page.next_cursor)).tools
            return [
                Tool(
                    each.name,
                    each.description or "",
                    dict(each.input_schema.get("properties") or {}),
                    frozenset(each.input_schema.get("required") or ()),
                    is_read_only=_is_read_only(each.annotations),
                )
                for each in listed
            ]

        return self._run(every_page)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> ToolResult:
        async def once() -> ToolResult:
            try:
                result = await self._client.call_tool(tool, dict(arguments))
            except MCPError as error:
                if not self._is_tool_error(error):
                    raise
                raise self._refusal(tool, error.message) from None
            if result.is_error:
                raise self._refusal(tool, self._tool_result(result).text)
            return self._tool_result(result)

        return self._run(once)

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Client]:
        transport = (
            over_pipes(self._endpoint, self._meter)
            if isinstance(self._endpoint, Program)
            else over_http(self._endpoint, self._meter)
        )
        with anyio.fail_after(self._seconds) as start:
            async with Client(transport, validate_tool_results=False, cache=None) as client:
                start.deadline = math.inf
                yield client

    def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        async def in_time() -> T:
            self._meter.received = 0
            with anyio.fail_after(self._seconds):
                return await work()

        with self._explaining_errors():
            return self._portal.call(in_time)

    def _is_tool_error(self, error: MCPError) -> bool:
        """Tell a tool's error, which may have any code, from one the SDK made for the transport."""
        is_from_sdk = error.code in (CONNECTION_CLOSED, INVALID_REQUEST, PARSE_ERROR)
        was_answered = self._meter.status < 300 and not is_from_sdk
        return was_answered or error.code in (INVALID_PARAMS, METHOD_NOT_FOUND)

    def _tool_result(self, result: CallToolResult) -> ToolResult:
        blocks = (b.resource if isinstance(b, EmbeddedResource) else b for b in result.content)
        text = "\n".join(
            b.text for b in blocks if isinstance(b, TextContent | TextResourceContents)
        )
        structured = json.dumps(result.structured_content, ensure_ascii=False)
        return ToolResult(
            self._without_secrets(text), json.loads(self._without_secrets(structured))
        )

    def _without_secrets(self, text: str) -> str:
        for secret in self._endpoint.secrets:
            text = text.replace(secret, HIDDEN)
        return text

    def _refusal(self, tool: str, said: str) -> ToolFault:
        shown = " ".join(redact(self._without_secrets(said)).split())[:_REFUSAL_CHARACTERS]
        return ToolFault(f"{self._name} refused {tool} ({shown})", remedy="check its arguments")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except ToolFault:
            raise
        except Exception as error:  # a server can cause nearly any, in groups within groups
            problem, remedy = self._problem_and_remedy(error)
            raise ServerDown(f"{self._name} {problem}", remedy=remedy) from error

    def _problem_and_remedy(self, error: BaseException) -> tuple[str, str]:
        """Describe an error without its own text, which can hold the address and its secret."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self._meter.is_over_limit:
            return f"sent more than {MAX_BYTES:,} bytes", "narrow its calls with arguments"
        if isinstance(error, TimeoutError):
            return f"did not answer within {self._seconds:g} s", "check it, or raise its timeout"
        if isinstance(error, AuthorizationRequiredError):
            return "needs a sign-in", f"run `draftd auth --mcp '{self._name}'`"
        if self._meter.status in (401, 403):
            return f"refused the sign-in ({self._meter.status})", "check its headers or oauth"
        if not isinstance(self._endpoint, Program):
            status = f" ({self._meter.status})" if self._meter.status >= 300 else ""
            return f"cannot be reached{status}", "if this lasts, check its url and the network"
        if isinstance(error, OSError):
            return f"cannot be started ({error.strerror})", "check its command"
        return "stopped without an answer", "run its command yourself, to see why"


def _is_read_only(annotations: ToolAnnotations | None) -> bool | None:
    if annotations is None:
        return None
    if annotations.read_only_hint is not None:
        return annotations.read_only_hint
    # The specification gives that hint a meaning only for a tool that writes.
    return False if annotations.destructive_hint else None
