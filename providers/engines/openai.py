"""Any model behind chat completions with a JSON schema: OpenAI, Ollama, llama.cpp or vLLM."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam
from openai.types.shared_params.response_format_json_schema import JSONSchema
from pydantic import ValidationError

from draftd.errors import DraftdError, MessageFault, Outage, SetupError, TooSlow, Unanswerable
from draftd.providers.engines.prompted import Answer, Task, as_json
from draftd.providers.engines.retries import SharedRetries
from draftd.providers.network import http_client_options
from draftd.providers.overlap import in_background
from draftd.usage import ModelCall

# The most tokens, and the temperature. At 0, a model that went round in circles would do so again.
_ATTEMPTS = ((8_000, 0.0), (16_000, 0.6))
_SMALL_MODEL_ATTEMPTS = ((1_000, 0.0), (2_500, 0.6))
_TIMEOUT = openai.Timeout(600, connect=10)
_ALLOWED_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
}
_OLLAMA = "fp_ollama"
_OLLAMA_DEFAULT_CONTEXT = 4_096
_MAX_CHARACTERS_PER_TOKEN = 6  # English has about four
_WANTS_REASONING_LIMITS = re.compile(
    r"(?i)unsupported (?:parameter|value)\W+(?:max_tokens|temperature)"
)
_TOO_LONG = re.compile(r"context (?:size|length|window)|model length|too long", re.IGNORECASE)


class ChatCompletions:
    def __init__(
        self,
        name: str,
        api_key: str | None,
        base_url: str,
        on_usage: Callable[[ModelCall], None],
        *,
        is_small: bool = False,
    ) -> None:
        self.served: str | None = None
        """The server's own name for the model that last answered."""
        self._name = name
        self._is_small = is_small
        self._is_reasoning = False
        self._retries = SharedRetries(lambda error: isinstance(error, openai.RateLimitError))
        self._on_usage = on_usage
        self._url = base_url if urlsplit(base_url).path.strip("/") else f"{base_url.rstrip('/')}/v1"
        self._key = api_key or "none"
        hooks = {"request": [self._replace_headers]}
        http = openai.DefaultHttpxClient(event_hooks=hooks, **http_client_options(base_url))
        self._client = openai.OpenAI(
            api_key=self._key, base_url=self._url, timeout=_TIMEOUT, max_retries=0, http_client=http
        )

    def ask(self, task: Task, answer: type[Answer]) -> Answer:
        options: dict[str, Any] = {}
        for attempt in range(len(_ATTEMPTS)):
            try:
                request = partial(self._create, task, answer, attempt, options)
                completion = in_background(partial(self._retries.call, request))
            except openai.APIError as error:
                if task.media and getattr(error, "status_code", 0) == 500:  # as llama.cpp says no
                    raise MessageFault(
                        "The model takes no files", remedy="use one that does"
                    ) from error
                raise self._to_user_error(error) from error
            except ValueError as error:  # it was called JSON, and is none
                raise self._not_the_api() from error
            if (parsed := self._read(task, completion, answer)) is not None:
                return parsed
            options = _no_thinking_options(completion)
        raise MessageFault(
            f"The model gave no usable answer to the {task.name} step",
            remedy="if this happens to every mail, check that the server enforces JSON schemas "
            "and has a context of 8,000 tokens",
        )

    def _create(
        self, task: Task, answer: type[Answer], attempt: int, options: dict[str, Any]
    ) -> ChatCompletion:
        """Request a completion, and switch to a reasoning model's limits if the server asks.

        OpenAI's reasoning models refuse `max_tokens` and a temperature, and say so. Only then is
        `max_completion_tokens` sent, because Ollama ignores it (ollama/ollama#7125).
        """
        is_reasoning = self._is_reasoning  # another call may change it meanwhile
        is_brief = self._is_small and not is_reasoning
        tokens, temperature = (_SMALL_MODEL_ATTEMPTS if is_brief else _ATTEMPTS)[attempt]
        limits: dict[str, Any] = (
            {"max_completion_tokens": tokens}
            if is_reasoning
            else {"max_tokens": tokens, "temperature": temperature}
        )
        try:
            completion: ChatCompletion = self._client.chat.completions.create(
                model=self._name,
                messages=_messages(task),
                response_format={"type": "json_schema", "json_schema": _json_schema(task, answer)},
                extra_body=options,
                **limits,
            )
        except openai.BadRequestError as error:
            if is_reasoning or not _WANTS_REASONING_LIMITS.search(error.message):
                raise
            self._is_reasoning = True
            return self._create(task, answer, attempt, options)
        return completion

    def _replace_headers(self, request: Any) -> None:
        """Drop the headers that the SDK takes from OPENAI_* variables, meant for another server."""
        for name in set(request.headers) - _ALLOWED_HEADERS:
            del request.headers[name]
        request.headers["Authorization"] = f"Bearer {self._key}"

    def _read(self, task: Task, completion: ChatCompletion, answer: type[Answer]) -> Answer | None:
        """Return the answer, or None if a retry may help. The SDK validates no response."""
        try:
            choice, usage = completion.choices[0], completion.usage
            self.served = str(completion.model) if completion.model else None
            text, refusal = choice.message.content, choice.message.refusal
            counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
            read, written = (int(count or 0) for count in counts)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._not_the_api() from error
        self._on_usage(ModelCall(task.name, self._name, read, 0, 0, written, cost_usd=None))
        if completion.system_fingerprint == _OLLAMA and _was_truncated(task, read):
            raise _too_long()
        if refusal or choice.finish_reason == "content_filter":
            raise Unanswerable("The model refused this mail", remedy="answer it yourself")
        try:
            return answer.model_validate_json(text or "")
        except ValidationError:
            return None

    def _not_the_api(self) -> Outage:
        return Outage(
            f"{self._url} does not answer as a chat completions server does",
            remedy="check model.base_url and the network",
        )

    def _to_user_error(self, error: openai.APIError) -> DraftdError:
        """Convert an API error for the owner, without its text, which can echo the mail or key."""
        if isinstance(error, openai.APITimeoutError):
            return TooSlow(
                f"{self._url} did not answer in time",
                remedy="the mail waits, but if this lasts, use a smaller model",
            )
        if not isinstance(error, openai.APIStatusError):
            return Outage(
                f"{self._url} cannot be reached",
                remedy="the mail waits, but if this lasts, check the server and model.base_url",
            )
        status = error.status_code
        if status == 401:
            return SetupError(
                "The model's server refused the key (401)",
                remedy="check DRAFTD_MODEL_KEY, in the .env beside the config",
            )
        if status in (404, 405) or status < 400:  # a redirect is not followed
            return SetupError(
                f'{self._url} serves no model "{self._name}"',
                remedy="check model.name and model.base_url",
            )
        if _TOO_LONG.search(error.message):
            return _too_long()
        if status in (402, 403, 408, 409, 429) or status >= 500:
            return Outage(f"The model is unavailable ({status})", remedy="the mail waits for it")
        return MessageFault(
            f"The model's server rejected the request ({status})",
            remedy="if this happens to every mail, check that it takes JSON schemas",
        )


def _too_long() -> Unanswerable:
    return Unanswerable(
        "This mail and its passages are too long for the model",
        remedy="give the server a larger context (Ollama: OLLAMA_CONTEXT_LENGTH), and set Redraft",
    )


def _was_truncated(task: Task, tokens_read: int) -> bool:
    """Tell from the token count, the only sign, whether Ollama cut the start off a long prompt."""
    fewest = len(task.system + task.material) / _MAX_CHARACTERS_PER_TOKEN
    return tokens_read == _OLLAMA_DEFAULT_CONTEXT or 0 < tokens_read < fewest


def _no_thinking_options(completion: ChatCompletion) -> dict[str, Any]:
    """Return this server's switch to turn thinking off, if the model spent its tokens on that."""
    # Thinking is on by default, and not every server takes a switch for it.
    message = completion.choices[0].message
    if not any(getattr(message, name, None) for name in ("reasoning", "reasoning_content")):
        return {}
    if completion.system_fingerprint == _OLLAMA:
        return {"reasoning_effort": "none"}
    return {"chat_template_kwargs": {"enable_thinking": False}}  # llama.cpp and vLLM


def _messages(task: Task) -> list[ChatCompletionMessageParam]:
    messages: list[ChatCompletionMessageParam] = [{"role": "system", "content": task.system}]
    for example in task.examples:
        messages.append({"role": "user", "content": as_json(example["material"])})
        messages.append({"role": "assistant", "content": as_json(example["answer"])})
    return [*messages, {"role": "user", "content": _content(task)}]


def _content(task: Task) -> Any:
    if (media := task.media) is None:
        return task.material
    url = f"data:{media.media_type};base64,{media.encoded}"
    if media.media_type == "application/pdf":
        file = {"type": "file", "file": {"filename": "attachment.pdf", "file_data": url}}
    else:
        file = {"type": "image_url", "image_url": {"url": url}}
    return [file, {"type": "text", "text": task.material}]


def _json_schema(task: Task, answer: type[Answer]) -> JSONSchema:
    """Return the answer's JSON schema, with quotes limited to the task's quotable sentences."""
    # OpenAI enforces a schema only with `strict`, which allows no quotation mark in an enum.
    quotes = [_quote_schema(n, texts) for n, texts in enumerate(task.quotable, 1) if texts]
    if not quotes:
        strict = openai.pydantic_function_tool(answer)["function"]["parameters"]
        return {"name": task.name, "schema": strict, "strict": True}
    schema = answer.model_json_schema()
    schema["$defs"]["Quote"] = {"anyOf": quotes}
    return {"name": task.name, "schema": schema}


def _quote_schema(passage: int, sentences: tuple[str, ...]) -> dict[str, Any]:
    # The text comes first: a small model picks a sentence far better than a number.
    return {
        "type": "object",
        "properties": {"text": {"enum": sentences}, "passage": {"const": passage}},
        "required": ["text", "passage"],
        "additionalProperties": False,
    }
