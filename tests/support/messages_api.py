"""A loopback Messages API. It rejects what the real one is documented to reject.

What it answers is scripted, so it proves the plumbing and nothing about quality.
"""

import json
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.background import InBackground
from tests.support.scripted import PRICE, reply, sentence, triage, verdicts

KEY = "dummy-key-for-tests"
_MODELS = {"claude-sonnet-5-5", "claude-opus-5-6", "claude-haiku-4-5"}
_KNOWN_FIELDS = {"model", "max_tokens", "system", "messages", "output_config"}
_KNOWN_FIELDS |= {"thinking", "tools", "tool_choice", "stream", "metadata", "cache_control"}
_UNSUPPORTED_IN_SCHEMAS = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems"}
_ERROR_TYPES = {400: "invalid_request_error", 429: "rate_limit_error", 529: "overloaded_error"}


def says(answer, stop="end_turn"):
    """A reply that thinks first, as the real models may."""
    text = answer if isinstance(answer, str) else answer.model_dump_json()
    thinking = {"type": "thinking", "thinking": "", "signature": "x"}
    usage = {
        "input_tokens": 1000,
        "cache_creation_input_tokens": 400,
        "cache_read_input_tokens": 2000,
        "output_tokens": 100,
    }
    content = [thinking, {"type": "text", "text": text}] if text else []
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    return 200, message | {"content": content, "stop_reason": stop, "usage": usage}, {}


def fails(status, message="No.", retry_after="0"):
    error = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
    return status, {"type": "error", "error": error}, {"retry-after": retry_after}


def as_scripted(request):
    """Answer any task as a model would that copies the Team plan's price."""
    title = request["output_config"]["format"]["schema"]["title"]
    content = request["messages"][-1]["content"]
    given = json.loads(content if isinstance(content, str) else content[-1]["text"])
    if title == "Reply":
        page = next(each for each in given["passages"] if "29 EUR a month" in each["text"])
        return says(reply(sentence(PRICE, "costs 29 EUR a month", page["number"])))
    if title == "Verdicts":
        return says(
            verdicts(
                *("supported" if "quotes" in each else "no_fact" for each in given["sentences"])
            )
        )
    return (
        says(triage())
        if title == "Triage"
        else says(json.dumps(_emptiest(request["output_config"]["format"]["schema"])))
    )


def _emptiest(schema):
    if "properties" in schema:
        return {name: _emptiest(schema["properties"][name]) for name in schema.get("required", ())}
    by_type = {"string": "", "array": [], "boolean": False, "integer": 0}
    return schema["enum"][0] if "enum" in schema else by_type.get(schema.get("type"))


def objection(request):
    output = request.get("output_config", {})
    blocks = [
        b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]
    ]
    checks = {
        "unknown or sampling parameter": request.keys() - _KNOWN_FIELDS,
        "max_tokens is required": not request.get("max_tokens"),
        "prefill": request["messages"][-1]["role"] != "user",
        "empty content": not all(message["content"] for message in request["messages"]),
        "forced tool_choice": request.get("tool_choice", {}).get("type") in ("any", "tool"),
        "thinking cannot be set": request.get("thinking", {}).get("type", "adaptive") != "adaptive",
        "effort": "effort" in output and request["model"] == "claude-haiku-4-5",
        "citations with a schema": "format" in output and any("citations" in b for b in blocks),
        "unsupported schema": "format" in output and _is_unsupported(output["format"]["schema"]),
    }
    return next((problem for problem, found in checks.items() if found), None)


def _is_unsupported(schema):
    if isinstance(schema, list):
        return any(map(_is_unsupported, schema))
    if not isinstance(schema, dict):
        return False
    is_open = schema.get("type") == "object" and schema.get("additionalProperties") is not False
    is_bounded = not _UNSUPPORTED_IN_SCHEMAS.isdisjoint(schema)
    return is_open or is_bounded or _is_unsupported(list(schema.values()))


class MessagesApi(InBackground, ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.script = deque()
        self.requests = []
        self.workspace = None
        """The workspace that each call must name, as for a key that belongs to none."""
        self.respond = None
        """Gives the answer to a request, in place of the script."""

    def answer(self, path, headers, request):
        self.requests.append(request)
        if headers["Authorization"] != f"Bearer {KEY}":
            return fails(401, "invalid key")
        if path != "/v1/messages" or request["model"] not in _MODELS:
            return fails(404)
        if problem := objection(request):
            return fails(400, problem)
        if self.workspace and not headers["anthropic-workspace-id"]:
            return fails(400, "anthropic-workspace-id is required")
        if self.respond:
            return self.respond(request)
        step = self.script.popleft()
        return step() if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body, headers = self.server.answer(self.path, self.headers, request)
        data = json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
