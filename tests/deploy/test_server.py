"""The installer and the unit, under a real systemd."""

import asyncio
import json
import re

import pytest
import tomlkit
from mcp import Client, StdioServerParameters

from tests.support.container import fresh_server
from tests.support.gmail.phone import GmailPhone
from tests.support.mails import CUSTOMER, OWNER, SUPPORT, mail, plain_text
from tests.support.owner import forward
from tests.support.repository import commit
from tests.support.scripted import PLANS, PRICE
from tests.support.servers import PASSWORD, wait_until

pytestmark = pytest.mark.server

INSTALL = "sudo draftd/deploy/install.sh"
DOCS = "the 100% docs: $HOME"
TRACKER = """
const tool = {name: "search", inputSchema: {type: "object", properties: {query: {type: "string"}}}};
const serverInfo = {name: "errors", version: "1"};
const results = {
  "initialize": {protocolVersion: "2025-06-18", capabilities: {}, serverInfo},
  "tools/list": {tools: [tool]},
  "tools/call": {content: [{type: "text", text: "K31: the rota worker crashed"}]},
};
require("readline").createInterface(process.stdin).on("line", line => {
  const {id, method} = JSON.parse(line), result = results[method];
  const answer = result ? {result} : {error: {code: -32601, message: "Unknown"}};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...answer}));
});
"""
ANSWERS = [f"--address={OWNER}", "--name=Robin", "--business=Kettle", "--start"]
ANSWERS += ["--engine=local", "--local-drafts", f"--aliases={SUPPORT}"]


@pytest.fixture(scope="module")
def machine():
    with fresh_server() as machine:
        yield machine


@pytest.fixture
def server(machine):
    machine.run(f"command -v draftd || {INSTALL}")
    write_docs(machine, PLANS.text)
    (machine.home / "password").write_text(PASSWORD)
    yield machine
    print(machine.run("journalctl --no-pager --unit=draftd@main", "root").stdout)
    machine.run("systemctl stop 'draftd@*'; systemctl reset-failed", "root")
    machine.run("rm -rf /etc/draftd/* /var/lib/draftd/* /etc/systemd/system/*/draftd@*", "root")


def write_docs(server, text):
    (folder := server.home / DOCS).mkdir(exist_ok=True)
    (folder / "plans.md").write_text(f"# Plans and prices\n\n{text}\n")


def init_imap(server, phone):
    flags = ["--host=127.0.0.1", f"--port={phone.account.port}", f"--user={phone.account.user}"]
    flags += ["--security=none", "--password-file=password", f"--docs=~/{DOCS}"]
    return server.draftd("init", *ANSWERS, *flags)


def test_the_service_drafts_and_its_commands_need_no_path_or_account(server, phone):
    init_imap(server, phone)
    phone.receive(mail())
    assert PRICE in plain_text(*wait_until(phone.drafts, seconds=120))
    wait_until(lambda: server.show("main", "StatusText") == "Watching the mailbox.")
    assert json.loads(server.draftd("log", "--json").stdout)["person"] == CUSTOMER
    assert PRICE in server.draftd("why", 1).stdout
    (server.home / "reply.txt").write_text("Team is priced at 29 EUR a month. It runs payroll.")
    assert "1 of 2 struck" in server.draftd("verify", "reply.txt").stdout
    cases = "/etc/draftd/main/cases.jsonl"
    (server.root / cases[1:]).write_text(json.dumps({"claim": PRICE, "label": "supported"}))
    assert "100%" in server.draftd("eval", cases).stdout
    findings = server.draftd("doctor", user="root").stdout.splitlines()
    assert all(line.startswith("ok ") for line in findings), findings
    assert "0 min ago" in findings[-1]
    assert PRICE in server.run("cd /etc/draftd/main && draftd --config draftd.toml why 1").stdout
    server.run("ANTHROPIC_API_KEY=not-for-the-log draftd log")
    assert "not-for-the-log" not in server.run("journalctl", "root").stdout
    assert server.draftd("why", 7, check=False).returncode == 1
    assert server.run("stat -c '%U %a' /etc/draftd/main/.env").stdout == "root 600\n"
    assert server.run("find /var/lib/draftd/main ! -user draftd", "root").stdout == ""
    assert server.show("main", "UnitFileState") == "enabled"


def test_leads_are_imported_from_a_home_and_an_assistant_is_served(server, phone):
    init_imap(server, phone)
    (server.home / "leads.csv").write_text("Name;Email\nAda Byrne;ada@shop.example\n")
    assert "1 added" in server.draftd("leads", "import", "leads.csv").stdout
    program, *arguments = server.command("draftd mcp")

    async def list_leads():
        async with Client(StdioServerParameters(command=program, args=arguments)) as client:
            return (await client.call_tool("list_leads", {})).structured_content["leads"]

    assert [each["email"] for each in asyncio.run(list_leads())] == ["ada@shop.example"]
    assert server.run("find /var/lib/draftd/main ! -user draftd", "root").stdout == ""


def test_it_saves_an_answer_replays_into_a_home_and_forgets(server, phone):
    phone.receive(asked := mail())
    init_imap(server, phone)
    wait_until(phone.drafts, seconds=120)
    phone.send(forward(asked, "draftd remember: we close at six"))
    wait_until(lambda: "Saved as an answer" in server.draftd("report").stdout, 120)
    server.draftd("replay")
    assert "would get a draft" in (server.home / "replay.html").read_text()
    assert server.run("stat -c '%U %a' replay.html").stdout == "robin 600\n"
    assert "Forgotten" in server.draftd("forget", CUSTOMER, "--yes").stdout
    assert server.run("find /var/lib/draftd/main ! -user draftd", "root").stdout == ""


def test_the_sandbox_lets_it_read_a_checkout_run_node_and_place_the_report(server, phone):
    server.run("apt-get install -y -qq --no-install-recommends git nodejs", "root")
    commit(server.home / "app", {"rota.py": 'raise RotaError("K31")\n'})
    (server.home / "tracker.js").write_text(TRACKER)
    init_imap(server, phone)
    config = server.root / "etc/draftd/main/draftd.toml"
    settings = tomlkit.parse(config.read_text())
    settings["schedule"]["report"] = "00:00"
    settings["knowledge"]["code"] = "/home/robin/app"
    settings["knowledge"]["mcp"] = [{"command": "node /home/robin/tracker.js", "tools": "search"}]
    config.write_text(tomlkit.dumps(settings))
    assert "mcp offers search" in server.draftd("doctor").stdout
    server.run("systemctl restart draftd@main", "root")
    phone.receive(mail("My rota fails with error K31."))
    report = wait_until(lambda: re.search("(?s)Matching.*", server.draftd("report").stdout), 120)
    assert "Found in app/rota.py" in report[0]
    assert wait_until(lambda: any(b"Morning report" in raw for raw, _ in phone.contents("INBOX")))


def test_docs_that_were_replaced_are_not_answered_from(server, phone):
    init_imap(server, phone)
    wait_until(lambda: server.show("main", "StatusText") == "Watching the mailbox.")
    (server.home / DOCS).rename(server.home / "old docs")
    write_docs(server, PLANS.text.replace("29", "35"))
    phone.receive(mail())
    assert "35 EUR" in plain_text(*wait_until(phone.drafts, seconds=120))


def test_a_revoked_sign_in_stops_the_service_and_is_named(server, phone, gmail):
    init_imap(server, phone)
    first_ping = server.show("main", "WatchdogTimestampMonotonic")
    server.run("install -d -o draftd -m 700 /var/lib/draftd/shop", "root")
    token = server.root / "var/lib/draftd/shop/gmail-token.json"
    token.write_text(json.dumps(gmail.oauth.authorized_user()))
    server.run("cp -r ~/the* /var/tmp/docs")
    flags = ["--gmail=api", f"--gmail-url={gmail.url}", "--docs=/var/tmp/docs"]
    server.draftd("--instance=shop", "init", *ANSWERS, *flags)
    (on_gmail := GmailPhone(gmail)).receive(mail())
    assert wait_until(on_gmail.drafts, seconds=120)
    wait_until(lambda: "none yet" not in server.draftd("--instance=shop", "doctor").stdout)

    gmail.oauth.revoke()
    wait_until(lambda: server.show("shop", "ActiveState") == "failed", seconds=120)
    assert (server.show("shop", "NRestarts"), server.show("main", "ActiveState")) == ("0", "active")
    status = server.run("systemctl status --full draftd@shop", check=False).stdout
    assert 'Status: "The Gmail sign-in was revoked' in status
    findings = server.draftd("--instance=shop", "doctor", check=False).stdout
    assert "was revoked" in findings
    assert "It is not running" in findings
    assert "several mailboxes (main, shop)" in server.draftd("log", check=False).stdout
    assert wait_until(lambda: server.show("main", "WatchdogTimestampMonotonic") != first_ping)


def test_upgrading_and_uninstalling_keep_what_was_stored(server, phone):
    init_imap(server, phone)
    phone.receive(mail())
    receipt = wait_until(lambda: server.draftd("log", "--json").stdout, seconds=120)

    server.run("echo 'broken' >> draftd/uv.lock")
    assert server.run(INSTALL, check=False).returncode
    assert server.show("main", "ActiveState") == "active"

    server.run(
        "sed -i '$d' draftd/uv.lock && echo 'print(\"new\")' >> draftd/src/draftd/__main__.py"
    )
    assert "Restarted draftd@main" in server.run(INSTALL).stdout
    assert "new" in (next(server.root.glob("opt/draftd/**/draftd/__main__.py"))).read_text()
    assert len(list(server.root.glob("opt/draftd/releases/*"))) == 1
    assert server.draftd("log", "--json").stdout == receipt

    (bystander := server.root / "opt/draftd/mine").touch()
    server.run(f"{INSTALL} --uninstall && {INSTALL} --uninstall")
    assert server.show("main", "ActiveState") == "inactive"
    assert server.draftd("log", check=False).returncode == 127
    assert list(bystander.parent.iterdir()) == [bystander]
    assert "draftd@main is set up but not running" in server.run(INSTALL).stdout
    assert server.draftd("log", "--json").stdout == receipt
    assert len(phone.drafts()) == 1
