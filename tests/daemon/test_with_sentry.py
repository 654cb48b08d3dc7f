"""Sentry's own MCP server, with the manual's recipe, before a loopback stand-in for its API."""

import json
import re
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.background import InBackground
from tests.support.mails import ago, mail

pytestmark = pytest.mark.sentry

ROOT = Path(__file__).parents[2]
TOKEN = "token-for-the-stand-in"
ISSUE = {
    "id": "4711",
    "shortId": "KETTLE-7",
    "title": "ExportError: E417 payroll export failed for mara@other.example",
    "culprit": "payroll.export",
    "firstSeen": f"{ago(hours=3):%FT%TZ}",
    "lastSeen": f"{ago(hours=1):%FT%TZ}",
    "count": "12",
    "userCount": 3,
    "permalink": "https://kettle.sentry.example/issues/4711/",
    "project": {"id": "1", "slug": "kettle", "name": "kettle", "platform": "python"},
    "platform": "python",
    "status": "unresolved",
    "type": "error",
}


class _Api(InBackground, ThreadingHTTPServer):
    pass


class _Issues(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        words = [w for w in parse_qs(url.query).get("query", [""])[0].split() if ":" not in w]
        is_served = url.path == "/api/0/organizations/kettle/issues/"
        is_allowed = self.headers["Authorization"] == f"Bearer {TOKEN}"
        self.send_response(200 if is_served and is_allowed else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps([ISSUE] * all(w in ISSUE["title"] for w in words)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def sentry(office):
    recipes = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/connect.md").read_text())
    recipe = tomllib.loads(next(each for each in recipes if "sentry-mcp" in each))
    (server,) = recipe["knowledge"]["mcp"]
    with (office.folder / ".env").open("a") as secrets:
        print(f"SENTRY_ACCESS_TOKEN={TOKEN}", file=secrets)
    with _Api(("127.0.0.1", 0), _Issues) as api:
        server["command"][0] = str(ROOT / ".tools/node_modules/.bin/sentry-mcp")
        server["args"] = [f"--host=127.0.0.1:{api.server_port}", "--insecure-http"]
        office.set("knowledge", mcp=[server])
        office.set("report", **recipe["report"])
        yield


@pytest.mark.usefixtures("sentry")
def test_a_bug_report_gets_its_matching_error_and_another_gets_none(office, phone):
    phone.receive(mail("My payroll export fails with error E417.", Subject="Export"))
    phone.receive(mail("My rota fails with error K99.", Subject="Rota", From="ada@shop.example"))
    assert office.command("run", "--once").returncode == 0
    (known,), (unknown,) = (each["look_ups"] for each in office.log())
    (error,) = known["found"]
    assert known["has_match"]
    assert "E417 payroll export failed for [hidden]" in error["text"]
    assert error["url"].endswith("/organizations/kettle/issues/KETTLE-7")
    assert (unknown["found"], unknown["fault"]) == ([], None)

    report = office.command("report").stdout
    assert "Matching error in sentry" in report
    assert "KETTLE-7" in report.partition("NEW ERRORS")[2]
    assert "Suggested presentation" not in report
