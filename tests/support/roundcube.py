"""Debian's Roundcube on loopback, in a headless Chromium as wide as a phone."""

import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from aiosmtpd.controller import Controller
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.mails import OWNER, SUPPORT, id_of
from tests.support.servers import free_port, wait_until

WIDTH, HEIGHT = 390, 844
_SITE = Path("/var/lib/roundcube/public_html")
_DEFAULTS = Path("/etc/roundcube/defaults.inc.php")
_SCHEMA = Path("/usr/share/roundcube/SQL/sqlite.initial.sql")
# PHP's own server lets a browser keep nothing, so each page would fetch every script again.
_ROUTER = """<?php
$file = $_SERVER['DOCUMENT_ROOT'] . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
$types = ['js' => 'text/javascript', 'css' => 'text/css', 'woff2' => 'font/woff2'];
$type = $types[pathinfo($file, PATHINFO_EXTENSION)] ?? null;
if (!$type || !is_file($file)) return false;
header("Content-Type: $type");
header('Cache-Control: max-age=3600');
readfile($file);
"""
# A draft with an HTML part opens in the rich editor, and all else in a plain field.
_PLACE_THE_CURSOR = """
const before = arguments[0], rich = rcmail.editor.editor;
if (rich) {
  rich.focus();
  if (before) rich.getWin().find(before) && rich.getWin().getSelection().collapseToStart();
} else {
  const body = document.getElementById('composebody');
  const at = before === null ? body.selectionStart : body.value.indexOf(before);
  body.focus();
  body.setSelectionRange(at, at);
}
"""


def _program(name):
    found = shutil.which(name)
    assert found, f"{name} is missing: install the packages that .ci/run lists"
    return found


class PostOffice:
    """Delivers the owner's mail to their inbox, and keeps what is for anyone else."""

    def __init__(self, phone):
        self._phone, self.port, self.to_others = phone, free_port(), []

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        for address in envelope.rcpt_tos:
            if address in (OWNER, SUPPORT):
                self._phone.receive(envelope.content)
            else:
                self.to_others.append((address, envelope.content))
        return "250 OK"


@contextmanager
def post_office(phone):
    handler = PostOffice(phone)
    server = Controller(handler, "127.0.0.1", handler.port, server_hostname="localhost")
    server.start()
    try:
        yield handler
    finally:
        server.stop()


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium")
    options.add_argument("--headless")
    options.add_argument("--no-sandbox")  # It cannot have one as root, or in most containers.
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--disable-gpu")
    options.add_argument("--no-proxy-server")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    screen = {"width": WIDTH, "height": HEIGHT, "pixelRatio": 1, "touch": False}
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": screen})
    with webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver"))) as browser:
        yield browser


@contextmanager
def roundcube(folder, phone, smtp_port):
    """Serve Roundcube with its default habits, and sign the owner in."""
    php, account, port = _program("php"), phone.account, free_port()
    assert _SITE.exists(), "Roundcube is missing: install the packages that .ci/run lists"
    settings = {
        "db_dsnw": f"sqlite:///{folder}/roundcube.db",
        "imap_host": f"{account.host}:{account.port}",
        "smtp_host": f"127.0.0.1:{smtp_port}",
        "smtp_user": "",
        "smtp_pass": "",
        "mail_domain": OWNER.partition("@")[2],
        "log_dir": folder,
        "temp_dir": folder,
    }
    lines = (f"$config['{name}'] = '{value}';" for name, value in settings.items())
    (folder / "config.inc.php").write_text("\n".join(["<?php", *lines]))
    (folder / _DEFAULTS.name).symlink_to(_DEFAULTS)
    (folder / "router.php").write_text(_ROUTER)
    with closing(sqlite3.connect(folder / "roundcube.db")) as database:
        database.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA.read_text()}")
    command = [php, "-q", "-S", f"127.0.0.1:{port}", "-t", _SITE, folder / "router.php"]
    environment = os.environ | {"ROUNDCUBE_CONFIG_DIR": str(folder)}
    with subprocess.Popen(command, env=environment) as process:
        try:
            wait_until(lambda: _is_listening(port))
            with chromium() as browser:
                webmail = Webmail(browser, f"http://127.0.0.1:{port}/", phone)
                webmail.sign_in()
                _give_a_name_and_a_signature(folder / "roundcube.db")
                yield webmail
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _give_a_name_and_a_signature(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(
            "UPDATE identities SET name = ?, email = ?, signature = ?",
            ("Robin Vale", OWNER, "Robin Vale\nKettle, the rota that writes itself"),
        )


class Webmail:
    """The owner at Roundcube's screens. Each method returns once its screen has loaded."""

    def __init__(self, browser, url, phone):
        self.browser, self._url, self._phone = browser, url, phone

    def sign_in(self):
        account = self._phone.account
        self.browser.get(self._url)
        self._find("#rcmloginuser").send_keys(account.user)
        self._find("#rcmloginpwd").send_keys(account.password, Keys.ENTER)
        self._wait_for("rcmail.env.task == 'mail'")

    def read(self, raw, folder="INBOX"):
        """Open a mail, and return the words that its screen shows."""
        self._open("show", _mbox=folder, _uid=self._uid(raw, folder))
        return self._find("#messagebody").text

    def move(self, raw, to, folder="INBOX"):
        self.read(raw, folder)
        self.browser.execute_script("rcmail.command('move', arguments[0])", to)
        wait_until(lambda: self._uid(raw, folder) is None)

    def discard(self, draft):
        self.read(draft, "Drafts")
        self.browser.execute_script("rcmail.command('delete')")
        wait_until(lambda: self._uid(draft, "Drafts") is None)

    def open_draft(self, draft):
        return self._compose(_mbox="Drafts", _draft_uid=self._uid(draft, "Drafts"))

    def compose(self):
        return self._compose()

    def reply(self, raw):
        return self._compose(_mbox="INBOX", _reply_uid=self._uid(raw, "INBOX"))

    def forward(self, raw, *, attached=False):
        how = {"_attachment": 1} if attached else {}
        return self._compose(_mbox="INBOX", _forward_uid=self._uid(raw, "INBOX"), **how)

    def tap(self, raw, label, beside=""):
        """Tap the link of a mail that has this label, and is the nearest to some words."""
        self.read(raw)
        near = f"//*[contains(., '{beside}') and .//a[. = '{label}']]"
        holder = self.browser.find_elements(By.XPATH, f"//*[@id='messagebody']{near}")[-1]
        holder.find_element(By.LINK_TEXT, label).click()
        wait_until(self._find("#mailto-menu .compose").is_displayed, seconds=30)
        self._find("#mailto-menu .compose").click()  # Roundcube first asks what to do with it.
        return self._writing()

    def to(self, address):
        self._find("#compose_to .recipient-input input").send_keys(address, ",")
        return self

    def subject(self, words):
        self._find("#compose-subject").clear()
        self._find("#compose-subject").send_keys(words)
        return self

    def type(self, words, *, before=None):
        """Type at the cursor, or in front of some words of the text."""
        self.browser.execute_script(_PLACE_THE_CURSOR, before)
        self.browser.execute_cdp_cmd("Input.insertText", {"text": words})
        return self

    def save(self):
        before = self._phone.drafts()
        self.browser.execute_script("rcmail.command('savedraft')")
        wait_until(lambda: self._phone.drafts() != before)
        self._wait_for("!rcmail.busy")

    def send(self):
        buttons = self.browser.find_elements(By.CSS_SELECTOR, "a.send, button.send")
        next(each for each in buttons if each.is_displayed()).click()
        self._wait_for("rcmail.env.action != 'compose' || rcmail.env.is_sent")

    def _compose(self, **query):
        self._open("compose", **query)
        return self._writing()

    def _writing(self):
        self._wait_for("rcmail.env.action == 'compose' && rcmail.commands.send")
        self._wait_for("$('[name=_is_html]').val() != '1' || rcmail.editor.editor?.initialized")
        return self

    def _open(self, action, **query):
        self.browser.get(f"{self._url}?{urlencode({'_task': 'mail', '_action': action} | query)}")

    def _uid(self, raw, folder):
        with self._phone.open(folder) as client:
            return max(client.search(["HEADER", "Message-ID", id_of(raw)]), default=None)

    def _find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def _wait_for(self, condition):
        def is_met():
            with suppress(WebDriverException):  # The page may be on its way out.
                return self.browser.execute_script(f"return rcmail.loaded && ({condition})")

        wait_until(is_met, seconds=30)
