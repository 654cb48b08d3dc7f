"""A loopback chat completions server with scripted answers, for faults and plumbing."""

from tests.support.messages_api import MessagesApi, fails


def completes(answer, finish="stop", **message):
    text = answer if isinstance(answer, str) else answer.model_dump_json()
    choice = {"index": 0, "finish_reason": finish, "message": {"content": text, **message}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 80}}, {}


class ChatApi(MessagesApi):
    headers = None
    """Those of the last request."""

    def answer(self, path, headers, request):
        self.requests.append(request)
        self.headers = headers
        return self.script.popleft() if path == "/v1/chat/completions" else fails(404)
