"""The openai engine through the real SDK: against a real small model, and scripted faults."""

import threading

import pytest

from draftd.errors import MessageFault, Outage, SetupError, Unanswerable
from draftd.prompts import examples
from draftd.prompts.triage import Triage
from draftd.prompts.write import WriterAnswer
from draftd.providers.engines.engine import Brief, Conversation, Turn
from draftd.providers.engines.openai import ChatCompletions
from draftd.providers.engines.prompted import Founder, PromptedEngine, SmallEngine
from draftd.providers.overlap import map_together
from tests.support.chat_api import completes
from tests.support.llama_server import llama_server
from tests.support.messages_api import fails
from tests.support.scripted import PLANS, PRICE, reply, triage
from tests.support.servers import free_port

MAIL = Conversation("Noor", (Turn("Team plan", "What does the Team plan cost?"),))


def engine(url, key=None, usage=None, *, is_small=True):
    on_usage = ([] if usage is None else usage).append
    model = ChatCompletions("small", key, url, on_usage, is_small=is_small)
    return (SmallEngine if is_small else PromptedEngine)(
        model, Founder("Robin Vale", "Kettle: rotas")
    )


def objects_in(schema):
    if isinstance(schema, dict) and schema.get("type") == "object":
        yield schema
    for each in schema.values() if isinstance(schema, dict) else schema:
        if isinstance(each, dict | list):
            yield from objects_in(each)


def test_a_real_model_on_llama_cpp_keeps_to_the_schemas():
    usage = []
    with llama_server() as url:
        real = engine(url, usage=usage)
        sorted_as = real.triage(MAIL)
        written = real.write(Brief(MAIL, triage(), (PLANS,)))
        with pytest.raises(Unanswerable, match="too long"):
            real.triage(Conversation("Noor", (Turn("Rota", "rota " * 20_000),)))
    assert (type(sorted_as), type(written)) == (Triage, WriterAnswer)
    assert {call.task for call in usage if call.output_tokens} == {"triage", "write"}


@pytest.mark.parametrize(
    ("task", "answer"), [("triage", Triage), ("write", WriterAnswer), ("follow_up", WriterAnswer)]
)
def test_the_examples_fit_their_schema(task, answer):
    shown = [each["answer"] for each in examples(task)]
    assert shown
    assert [answer.model_validate(each).model_dump(exclude_unset=True) for each in shown] == shown


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/"])
def test_the_address_may_have_the_version_or_not(chat, path):
    chat.script.append(completes(triage()))
    assert engine(chat.url + path).triage(MAIL) == triage()


def test_an_answer_that_is_cut_short_is_asked_for_again_with_more_room(chat):
    chat.script += [completes('{"reason": "aaa', "length"), completes(triage())]
    assert engine(chat.url).triage(MAIL) == triage()
    first, second = (request["max_tokens"] for request in chat.requests)
    assert second > first
    assert chat.requests[0].keys() == chat.requests[1].keys()


@pytest.mark.parametrize(
    ("server", "field", "switch"),
    [
        ("fp_ollama", "reasoning", {"reasoning_effort": "none"}),
        ("b9222", "reasoning_content", {"chat_template_kwargs": {"enable_thinking": False}}),
        (None, "reasoning", {"chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
def test_a_model_that_thought_until_the_limit_is_told_not_to_think(chat, server, field, switch):
    thought = completes("", "length", server, **{field: "Let me see"})
    chat.script += [thought, completes(triage())]
    assert engine(chat.url).triage(MAIL) == triage()
    first, second = chat.requests
    assert {name: second[name] for name in second.keys() - first.keys()} == switch


@pytest.mark.parametrize(
    ("answers", "error", "words"),
    [
        ([fails(401, "secret words")], SetupError, "DRAFTD_MODEL_KEY"),
        ([fails(404, "secret words")], SetupError, "model.name"),
        ([fails(429, "secret words")] * 3, Outage, "waits"),
        ([fails(503, "secret words")], Outage, "waits"),
        ([fails(400, "secret words")], MessageFault, "JSON schemas"),
        ([fails(400, "secret is longer than the maximum model length")], Unanswerable, "too long"),
        ([completes("secret words")] * 2, MessageFault, "JSON schemas"),
        ([completes("", refusal="secret words")], Unanswerable, "refused"),
        ([(200, {"choices": []}, {})], Outage, "model.base_url"),
        ([(200, "secret words", {"Content-Type": "text/html"})], Outage, "model.base_url"),
    ],
)
def test_a_fault_says_whose_it_is_and_repeats_nothing_of_the_servers(chat, answers, error, words):
    chat.script += answers
    with pytest.raises(error, match=words) as raised:
        engine(chat.url).triage(MAIL)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(("words", "read"), [(3_500, 4_096), (3_500, 2_050), (20_000, 8_192)])
def test_an_answer_to_a_prompt_that_ollama_cut_is_never_used(chat, words, read):
    chat.script.append(completes(triage(), server="fp_ollama", read=read))
    with pytest.raises(Unanswerable, match="OLLAMA_CONTEXT_LENGTH"):
        engine(chat.url).triage(Conversation("Noor", (Turn("Rota", "rota " * words),)))


def test_a_prompt_that_ollama_read_whole_is_answered(chat):
    chat.script.append(completes(triage(), server="fp_ollama", read=1_917))
    assert engine(chat.url).triage(MAIL) == triage()


def test_the_schema_leaves_only_the_passages_sentences_to_quote(chat):
    chat.script.append(completes(reply()))
    engine(chat.url).write(Brief(MAIL, triage(), (PLANS,)))
    (quote,) = chat.requests[0]["response_format"]["json_schema"]["schema"]["$defs"]["Quote"][
        "anyOf"
    ]
    assert quote["properties"]["text"]["enum"] == [PRICE, "It covers up to 40 staff."]


def test_a_capable_model_gets_a_strict_schema_and_no_examples(chat):
    chat.script.append(completes(reply()))
    engine(chat.url, is_small=False).write(Brief(MAIL, triage(), (PLANS,)))
    (request,) = chat.requests
    wanted = request["response_format"]["json_schema"]
    assert (wanted["strict"], len(request["messages"])) == (True, 2)
    for each in objects_in(wanted["schema"]):
        assert (each["additionalProperties"], each["required"]) == (False, list(each["properties"]))
        assert not any("default" in field for field in each["properties"].values())


@pytest.mark.parametrize(
    "refusal",
    [
        "Unsupported parameter: 'max_tokens' is not supported with this model.",
        "Unsupported value: 'temperature' does not support 0.0 with this model.",
    ],
)
def test_a_reasoning_model_gets_its_own_limit_once_it_has_refused_the_usual_one(chat, refusal):
    chat.script += [fails(400, refusal), completes(triage()), completes(triage())]
    reasoning = engine(chat.url)
    assert reasoning.triage(MAIL) == reasoning.triage(MAIL) == triage()
    for request in chat.requests[1:]:
        assert request.keys().isdisjoint({"max_tokens", "temperature"})
        assert request["max_completion_tokens"] >= 8_000


def test_nothing_meant_for_another_server_is_sent(chat, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "elsewhere")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-TextToken: elsewhere\nAuthorization: elsewhere")
    chat.script.append(completes(triage()))
    engine(chat.url, key="own").triage(MAIL)
    assert chat.headers["Authorization"] == "Bearer own"
    assert "elsewhere" not in str(chat.headers)


def test_mail_goes_to_no_proxy_and_follows_no_redirect(chat, api, monkeypatch):
    monkeypatch.setenv("http_proxy", api.url)
    monkeypatch.setenv("no_proxy", "")
    chat.script.append((307, {}, {"Location": api.url}))
    with pytest.raises(SetupError, match="base_url"):
        engine(chat.url).triage(MAIL)
    assert (len(chat.requests), api.requests) == (1, [])


def test_a_server_that_is_down_is_an_outage():
    with pytest.raises(Outage, match="cannot be reached"):
        engine(f"http://127.0.0.1:{free_port()}").triage(MAIL)


def test_calls_that_overlap_all_switch_to_a_reasoning_models_limits(chat):
    together = threading.Barrier(4, timeout=60)

    def answer(path, headers, request):
        if "max_tokens" not in request:
            return completes(triage())
        together.wait()
        return fails(400, "Unsupported parameter: 'max_tokens' is not supported with this model.")

    chat.answer, model, answers = answer, engine(chat.url), {}
    map_together(model.triage, [MAIL] * 4, 4, answers)
    assert list(answers.values()) == [triage()] * 4


def test_a_rate_limit_is_waited_out(chat):
    chat.script += [fails(429), completes(triage())]
    assert engine(chat.url).triage(MAIL) == triage()
