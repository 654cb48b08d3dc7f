"""Claude, through the Messages API with structured output."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import Any, Literal

import anthropic
import httpx2
from anthropic.types import Message, OutputConfigParam
from pydantic import ValidationError

from draftd.errors import DraftdError, MessageFault, Outage, SetupError, TooSlow, Unanswerable
from draftd.providers.engines.media import Media
from draftd.providers.engines.prices import PRICES
from draftd.providers.engines.prompted import Answer, Task
from draftd.providers.engines.retries import SharedRetries
from draftd.providers.network import http_client_options
from draftd.providers.overlap import in_background
from draftd.usage import ModelCall

# Thinking counts toward the limit, and only what is used is billed. The second is for a retry.
_MAX_TOKENS = (8_000, 16_000)
_TOKENS_A_SECOND = 35  # the slowest that the SDK itself allows for
# Below high effort the model often skips thinking when it answers in JSON, and then applies rules
# less accurately (Anthropic's prompting guide for Sonnet 5.5).
_EFFORT: dict[str, Literal["low", "high"]] = {
    "triage": "low",
    "promise": "low",
    "attachment": "low",
    "merge": "high",
    "check": "high",
    "grade": "high",
}
# Haiku 4.5, and all models before 4.6, refuse the parameter.
_TAKES_EFFORT = re.compile(r"claude-[a-z]+-(?:[5-9]|\d\d|4-[6-9])\b")
_ABOUT_THE_WORKSPACE = re.compile(r"workspace.id|wrkspc_", re.IGNORECASE)
_ACCOUNT_TROUBLE = re.compile(r"credit balance|usage limit|billing|disabled", re.IGNORECASE)


def _is_past_spend_cap(error: anthropic.APIStatusError) -> bool:
    """Tell whether a 429 is the tier's monthly cap, which lasts until the month ends."""
    return error.status_code == 429 and "usage limit" in error.message


_schema_of = cache(anthropic.transform_schema)


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, anthropic.APIStatusError) and not _is_past_spend_cap(error):
        return error.status_code in (408, 409, 429) or error.status_code >= 500
    # A call that timed out is billed all the same, so it is not repeated at once.
    return isinstance(error, anthropic.APIConnectionError) and not _was_too_slow(error)


def _was_too_slow(error: BaseException) -> bool:
    return isinstance(error.__cause__, httpx2.ReadTimeout)


class Claude:
    def __init__(
        self,
        name: str,
        api_key: str,
        base_url: str,
        on_usage: Callable[[ModelCall], None],
        workspace: str | None = None,
    ) -> None:
        self._workspace = workspace
        self._retries = SharedRetries(_is_transient)
        self._name = name
        self._on_usage = on_usage
        http = anthropic.DefaultHttpxClient(**http_client_options(base_url))
        self._client = anthropic.Anthropic(
            api_key=api_key, base_url=base_url, max_retries=0, http_client=http
        )

    def ask(self, task: Task, answer: type[Answer]) -> Answer:
        output: OutputConfigParam = {
            "format": {"type": "json_schema", "schema": _schema_of(answer)}
        }
        if _TAKES_EFFORT.match(self._name):
            output["effort"] = _EFFORT.get(task.name, "medium")
        for max_tokens in _MAX_TOKENS:
            try:
                request = partial(self._create, task, output, max_tokens)
                message = in_background(partial(self._retries.call, request))
            except anthropic.APIError as error:
                if _was_too_slow(error):
                    self._on_usage(self._call(task.name, task.estimated_tokens, 0, 0, max_tokens))
                raise self._to_user_error(error) from error
            self._on_usage(self._call(task.name, *_tokens_of(message)))
            if (parsed := _parse(message, answer)) is not None:
                return parsed
        raise MessageFault(
            f"The model gave no usable answer to the {task.name} step ({message.stop_reason})",
            remedy="answer this mail yourself",
        )

    def _create(self, task: Task, output: OutputConfigParam, max_tokens: int) -> Message:
        request: dict[str, Any] = {
            "model": self._name,
            "max_tokens": max_tokens,
            "system": [
                {"type": "text", "text": task.system, "cache_control": {"type": "ephemeral"}}
            ],
            "messages": [{"role": "user", "content": _content(task)}],
            "output_config": output,
        }
        headers = {"anthropic-workspace-id": self._workspace} if self._workspace else {}
        timeout = anthropic.Timeout(max_tokens / _TOKENS_A_SECOND, connect=10)
        if task.media:
            # `messages.create` would hold three copies of the file until the answer comes.
            size, pieces = _with_file(request, task.media)
            options: anthropic.RequestOptions = {
                "headers": headers | {"Content-Length": str(size)},
                "timeout": timeout,
            }
            message = self._client.post(
                "/v1/messages", cast_to=Message, content=pieces, options=options
            )
        else:
            # Not `messages.parse`: on a refusal or a cut it raises, hiding the reason and usage.
            message = self._client.messages.create(
                **request, extra_headers=headers, timeout=timeout
            )
        if not getattr(message, "usage", None):
            raise Outage(
                f"{self._client.base_url} does not answer as the Messages API does",
                remedy="check model.base_url and the network",
            )
        return message

    def _call(self, task: str, *tokens: int) -> ModelCall:
        price = PRICES.get(self._name)
        cost = price.of(*tokens) if price else None
        read, to_cache, from_cache, written = tokens
        return ModelCall(task, self._name, read, to_cache, from_cache, written, cost)

    def _workspace_error(self) -> SetupError:
        problem = (
            "does not go with model.workspace" if self._workspace else "belongs to no workspace"
        )
        return SetupError(
            f"The API key {problem}",
            remedy="set model.workspace to your workspace's id, which begins with wrkspc_, "
            "or make a key within a workspace",
        )

    def _to_user_error(self, error: anthropic.APIError) -> DraftdError:
        """Convert an API error for the owner, without its text, which can echo the mail or key."""
        if _was_too_slow(error):
            return TooSlow("The model did not answer in time", remedy="the mail waits for it")
        if not isinstance(error, anthropic.APIStatusError):
            return Outage(
                f"{self._client.base_url} cannot be reached",
                remedy="the mail waits, but if this lasts, check model.base_url and the network",
            )
        status = error.status_code
        if status in (400, 403, 404) and _ABOUT_THE_WORKSPACE.search(error.message):
            return self._workspace_error()
        if status == 401 or (status == 403 and "permission_error" in str(error.body)):
            return SetupError(
                f"The API refused the key ({status})",
                remedy="check ANTHROPIC_API_KEY in the .env beside the config, and its expiry",
            )
        if status == 404 or status < 400:  # a redirect is not followed
            return SetupError(
                f'{self._client.base_url} knows no model "{self._name}"',
                remedy="check model.name and model.base_url",
            )
        if _is_transient(error) or status == 403:  # a gateway's or a firewall's 403
            return Outage(f"The model is unavailable ({status})", remedy="the mail waits for it")
        if status == 402 or _ACCOUNT_TROUBLE.search(error.message):
            return Outage(
                "The Anthropic account is out of credit or past a limit",
                remedy="the mail waits until you top it up",
            )
        if status == 413 or "prompt is too long" in error.message:
            return _too_long()
        return MessageFault(
            f"The API rejected the request ({status})",
            remedy="if this happens to every mail, check that model.name has structured output",
        )


def _tokens_of(message: Message) -> tuple[int, int, int, int]:
    usage = message.usage
    cached = usage.cache_creation_input_tokens or 0, usage.cache_read_input_tokens or 0
    return usage.input_tokens, *cached, usage.output_tokens


def _content(task: Task) -> Any:
    """Return the user's turn. Anthropic's guide puts a file before the text.

    The file's data is left to `_with_file`.
    """
    if (media := task.media) is None:
        return task.material
    kind = "document" if media.media_type == "application/pdf" else "image"
    source = {"type": "base64", "media_type": media.media_type, "data": ""}
    return [{"type": kind, "source": source}, {"type": "text", "text": task.material}]


def _with_file(request: dict[str, Any], media: Media) -> tuple[int, Iterator[bytes]]:
    """Return a request's length, and its JSON in pieces with the file encoded along the way."""
    # Inside a string the quotes would be escaped, so no mail can hold this.
    before, _, after = json.dumps(request).encode().partition(b'"data": ""')
    before, after = before + b'"data": "', b'"' + after
    size = len(before) + media.encoded_bytes + len(after)
    return size, chain([before], media.encoded_pieces(), [after])


def _parse(message: Message, answer: type[Answer]) -> Answer | None:
    """Return the model's answer, or None if a retry may help."""
    match message.stop_reason:
        case "end_turn":
            text = "".join(block.text for block in message.content if block.type == "text")
            with suppress(ValueError):
                return _parse_ignoring_enum_case(text, answer)
            return None
        case "refusal":
            raise Unanswerable("The model refused this mail", remedy="answer it yourself")
        case "model_context_window_exceeded":
            raise _too_long()
        case _:
            # Cut short or off the schema. Tools and stop sequences are never offered, so those
            # reasons, and any that a later API adds, mean the same: not a whole answer.
            return None


def _parse_ignoring_enum_case(text: str, answer: type[Answer]) -> Answer:
    """Parse an answer, lowering the enum values that Claude up to 5.5 may capitalise."""
    try:
        return answer.model_validate_json(text)
    except ValidationError as error:
        enums = {each["loc"][-1] for each in error.errors() if each["type"] == "literal_error"}

    def lowered(fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {name: str(fields[name]).lower() for name in fields if name in enums}

    return answer.model_validate_json(json.dumps(json.loads(text, object_hook=lowered)))


def _too_long() -> Unanswerable:
    return Unanswerable("This mail is too long for the model", remedy="answer it yourself")
