"""The client against real servers, and against ones that break the protocol."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from mcp.server.mcpserver import MCPServer
from mcp.types import EmbeddedResource, TextResourceContents, ToolAnnotations

from draftd.providers.mcp.endpoints import Program, Web
from draftd.providers.mcp.server import McpServer
from draftd.providers.mcp.tools import ServerDown, ToolFault, may_send, may_write
from tests.support.mcp_servers import over_http, tracker
from tests.support.servers import free_port, wait_until

TOOLS = ["search_errors", "get_environment"]


@pytest.fixture
def connect(errors, tmp_path):
    with ExitStack() as stack:

        def connect(how, tools=TOOLS, seconds=20, fixed=None, env=None, secrets=()):
            if how == "http":
                how = Web(stack.enter_context(over_http(tracker(errors))), {}, secrets)
            elif not isinstance(how, Web):
                command = errors.command("tracker") if how == "stdio" else how
                how = Program(command, env or {}, tmp_path, secrets)
            return stack.enter_context(
                closing(McpServer("errors", how, tools, fixed or {}, seconds))
            )

        yield connect


@pytest.mark.parametrize("how", ["stdio", "http"])
def test_only_listed_tools_are_shown_or_called_and_get_their_fixed_arguments(connect, errors, how):
    server = connect(how, fixed={"project": "kettle", "unknown": 1})
    assert server.tools().keys() == set(TOOLS)
    assert "project" not in server.tools()["search_errors"].parameters
    with pytest.raises(ToolFault, match="no tool read_customers"):
        server.call("read_customers", {})
    assert server.call("search_errors", {"query": "K31"}).data["errors"] == []
    assert errors.calls() == [["search_errors", {"query": "K31", "project": "kettle", "url": ""}]]


def test_a_child_gets_only_its_own_environment_and_cannot_echo_its_secret(connect, monkeypatch):
    monkeypatch.setenv("DRAFTD_IMAP_PASSWORD", "not-for-children")
    server = connect("stdio", env={"TOKEN": "tulip-marmalade"}, secrets=["tulip-marmalade"])
    seen = server.call("get_environment", {}).data
    assert seen.keys() - {"LC_CTYPE"} == {"PATH", "TOKEN"}  # Python sets that one itself
    assert seen["TOKEN"] == "[hidden]"


def test_text_may_come_as_an_embedded_resource(connect):
    app = MCPServer("errors", log_level="CRITICAL")

    @app.tool(structured_output=False)
    def search_errors():
        found = TextResourceContents(uri="errors://K31", text='[{"id": "K31"}]')
        return EmbeddedResource(resource=found)

    with over_http(app) as url:
        assert connect(Web(url, {})).call("search_errors", {}).data == [{"id": "K31"}]


@pytest.mark.parametrize(
    ("how", "refusal"),
    [
        ("http", {"refuses": ["search_errors"]}),
        ("http", {"misbehaves": "breaks"}),
        ("stdio", {"misbehaves": "breaks"}),
    ],
)
def test_a_refused_call_leaves_the_server_in_use(connect, errors, how, refusal):
    server = connect(how)
    errors.change(**refusal)
    with pytest.raises(ToolFault, match=r"refused search_errors .*Not now") as caught:
        server.call("search_errors", {"query": "K31"})
    assert not isinstance(caught.value, ServerDown)
    errors.change(refuses=[], misbehaves=None)
    assert server.call("search_errors", {"query": "K31"}).data


@pytest.mark.parametrize(
    ("how", "misbehaves", "words"),
    [
        ("stdio", "hangs", "did not answer within 6 s"),
        ("http", "hangs", "did not answer within 6 s"),
        ("stdio", "dies", "stopped without an answer"),
        ("stdio", "floods", "sent more than 1,000,000 bytes"),
        ("http", "floods", "sent more than 1,000,000 bytes"),
    ],
)
def test_a_server_that_misbehaves_is_asked_once(connect, errors, how, misbehaves, words):
    errors.change(misbehaves=misbehaves)
    server = connect(how, seconds=6)
    for _ in range(2):
        with pytest.raises(ServerDown, match=words):
            server.call("search_errors", {"query": "K31"})
    assert len(errors.calls()) == 1


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("while True: print('x' * 9999, end='')", "sent more than"),
        ("while True: print('not JSON')", "sent more than"),
        ("import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(600)", "within 3 s"),
        ("raise SystemExit(1)", "stopped without an answer"),
    ],
)
def test_a_program_that_is_no_server_is_ended(connect, tmp_path, program, words):
    noting = "import os; open('pid', 'w').write(str(os.getpid()))\n"
    began = time.monotonic()
    with pytest.raises(ServerDown, match=words):
        connect([sys.executable, "-c", noting + program], seconds=3).tools()
    assert time.monotonic() - began < 15
    wait_until(lambda: not os.access(f"/proc/{(tmp_path / 'pid').read_text()}", os.F_OK), 5)


_PASS_THAT_WAITS = """
from pathlib import Path
from draftd.providers.mcp.endpoints import Program
from draftd.providers.mcp.server import McpServer
hangs = "sleep 600 & read request; echo $$ $! > new; mv new pids; wait"
McpServer("errors", Program(["sh", "-c", hangs], {}, Path()), [], {}, 600).tools()
"""


def _is_running(pid):
    with suppress(OSError):
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return False


def test_a_hung_server_and_its_children_end_when_the_pass_is_killed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", _PASS_THAT_WAITS], cwd=tmp_path) as waiting:
        try:
            wait_until((tmp_path / "pids").exists)
        finally:
            waiting.kill()
    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    try:
        wait_until(lambda: not any(map(_is_running, pids)), 5)
    finally:
        for pid in filter(_is_running, pids):
            os.kill(pid, signal.SIGKILL)


def test_what_cannot_be_started_reached_or_signed_in_to_says_so_without_its_address(
    connect, errors
):
    with pytest.raises(ServerDown, match="cannot be started"):
        connect(["no-such-program"]).tools()
    with pytest.raises(ServerDown, match=r"^errors cannot be reached;[^:]*$"):
        connect(Web(f"http://127.0.0.1:{free_port()}/mcp?key=1", {})).tools()
    refused = pytest.raises(ServerDown, match=r"refused the sign-in \(401\)")
    with over_http(tracker(errors), token="right") as url, refused:
        connect(Web(url, {"Authorization": "Bearer wrong"})).tools()


@pytest.mark.parametrize(
    "tool", ["reply_to_thread", "sendMessage", "add-comment", "get_and_reply", "message_visitor"]
)
def test_a_tool_that_sends_is_known_by_its_name(tool):
    assert may_send(tool)


@pytest.mark.parametrize("tool", ["update_issue", "execute_sentry_tool", "analyze_issue_with_seer"])
def test_so_is_one_that_changes_things(tool):
    assert may_write(tool)


@pytest.mark.parametrize("tool", ["get_reply_stats", "listPosts", "sentry_search_issues", "uptime"])
def test_one_that_reads_is_not_mistaken_for_either(tool):
    assert not may_write(tool)


def test_a_tool_that_its_server_marks_as_writing_is_refused_whatever_its_name(connect):
    app, called = MCPServer("shop", log_level="CRITICAL"), []
    marks = {
        "charge": ToolAnnotations(read_only_hint=False),
        "purge": ToolAnnotations(destructive_hint=True),
        "peek": ToolAnnotations(read_only_hint=True),
        "poke": None,
    }
    for name, annotations in marks.items():
        app.add_tool(lambda: called.append(1), name=name, annotations=annotations)
    with over_http(app) as url:
        server = connect(Web(url, {}, ()), tools=list(marks))
        assert (list(server.tools()), server.unmarked()) == (["peek", "poke"], ["poke"])
        with pytest.raises(ToolFault, match="marks charge as changing"):
            server.call("charge", {})
        server.close()
    assert called == []
