"""The stdio and HTTP transports, with a size limit. The SDK's own read until memory runs out."""

import os
import signal
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
import httpx2
from anyio.abc import ByteReceiveStream, ByteSendStream, ObjectReceiveStream, ObjectSendStream
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from draftd.providers.mcp.endpoints import Program, Web
from draftd.providers.mcp.oauth import oauth_for
from draftd.providers.network import http_client_options

MAX_BYTES = 1_000_000
"""The most that a server may send during one call."""
_GRACE_SECONDS = 1
_CLOSED_ERRORS = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class OverLimit(Exception):
    """The server sent more than `MAX_BYTES` during one call."""


class TrafficMeter:
    """Counts the bytes received and keeps the last HTTP status, which the SDK's errors omit."""

    received = 0
    status = 200

    def count(self, chunk: bytes) -> None:
        self.received += len(chunk)
        if self.is_over_limit:
            raise OverLimit

    @property
    def is_over_limit(self) -> bool:
        return self.received > MAX_BYTES


@asynccontextmanager
async def over_pipes(program: Program, meter: TrafficMeter) -> AsyncIterator[tuple[Any, Any]]:
    process = await anyio.open_process(
        program.command,
        env={"PATH": os.environ.get("PATH", os.defpath), **program.env},
        cwd=program.folder,
        stderr=subprocess.DEVNULL,  # it can hold secrets, and what was searched for
        start_new_session=True,
    )
    assert process.stdin
    assert process.stdout
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
    try:
        with _killed_with_parent(process.pid):
            async with incoming, outgoing, anyio.create_task_group() as tasks:
                tasks.start_soon(_read, process.stdout, to_client, meter)
                tasks.start_soon(_write, from_client, process.stdin)
                yield incoming, outgoing
                tasks.cancel_scope.cancel()
    finally:
        with anyio.move_on_after(_GRACE_SECONDS, shield=True), suppress(*_CLOSED_ERRORS):
            await process.stdin.aclose()
            await process.wait()
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # whatever it started, too
        with anyio.move_on_after(_GRACE_SECONDS, shield=True):
            await process.aclose()


@contextmanager
def _killed_with_parent(group: int) -> Iterator[None]:
    """Kill a process group if this process is killed, since a hung server ignores end of input."""
    command = ["/bin/sh", "-c", f"read never; kill -s KILL -- -{group} 2>/dev/null"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env={}, start_new_session=True) as shell:
        try:
            yield
        finally:
            shell.kill()


async def _read(
    pipe: ByteReceiveStream, client: ObjectSendStream[SessionMessage], meter: TrafficMeter
) -> None:
    unfinished = b""
    with suppress(OverLimit, *_CLOSED_ERRORS):
        async with client:
            async for chunk in pipe:
                meter.count(chunk)
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                for line in lines:
                    with suppress(ValueError):  # some servers log here
                        message = jsonrpc_message_adapter.validate_json(line, by_name=False)
                        await client.send(SessionMessage(message))


async def _write(client: ObjectReceiveStream[SessionMessage], pipe: ByteSendStream) -> None:
    with suppress(*_CLOSED_ERRORS):
        async with client:
            async for sent in client:
                line = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
                await pipe.send(f"{line}\n".encode())


@asynccontextmanager
async def over_http(web: Web, meter: TrafficMeter) -> AsyncIterator[tuple[Any, Any]]:
    async def watch(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            meter.status = response.status_code
        if response.headers.get("content-encoding", "identity") != "identity":
            raise httpx2.DecodingError("It was not asked for, and could unpack to any size.")
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _MeteredStream(response.stream, meter)

    async with (
        httpx2.AsyncClient(
            headers={**web.headers, "Accept-Encoding": "identity"},
            auth=oauth_for(web) if web.sign_ins else None,
            timeout=None,  # the caller has a limit for the whole call
            event_hooks={"response": [watch]},
            **http_client_options(web.url),
        ) as http,
        streamable_http_client(web.url, http_client=http) as streams,
    ):
        yield streams


class _MeteredStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, meter: TrafficMeter) -> None:
        self._stream = stream
        self._meter = meter

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._meter.count(chunk)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
