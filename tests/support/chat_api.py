"""A loopback chat completions server with scripted answers, for faults and plumbing."""

from draftd.providers.engines.exam import papers
from tests.support.messages_api import MessagesApi, fails
from tests.support.scripted import verdicts


def completes(answer, finish="stop", server=None, read=1_500, model="m", **message):
    text = answer if isinstance(answer, str) else answer.model_dump_json()
    choice = {"index": 0, "finish_reason": finish, "message": {"content": text, **message}}
    usage = {"prompt_tokens": read, "completion_tokens": 80}
    return (
        200,
        {"choices": [choice], "usage": usage, "system_fingerprint": server, "model": model},
        {},
    )


def right_answers(paper):
    return verdicts(*("supported" if each.true else "unsupported" for each in paper.sentences))


def passing_the_exam():
    return [completes(right_answers(paper)) for paper in papers()]


def failing_the_exam():
    """As a small model does, it agrees to everything."""
    return [completes(verdicts(*["supported"] * len(papers()[0].sentences)))]


class ChatApi(MessagesApi):
    headers = None
    """Those of the last request."""

    def answer(self, path, headers, request):
        self.requests.append(request)
        self.headers = headers
        return self.script.popleft() if path == "/v1/chat/completions" else fails(404)
