"""What systemd hears, on a socket such as it would offer."""

import os
import socket
import threading

import pytest

from draftd.daemon.service.systemd import Watchdog, show_status
from tests.support.daemon import daemon
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.mails import mail
from tests.support.messages_api import fails
from tests.support.servers import wait_until


class Listener:
    def __init__(self, channel):
        self._channel, self._heard = channel, []

    def heard(self):
        while True:
            try:
                self._heard.append(self._channel.recv(4096, socket.MSG_DONTWAIT).decode())
            except BlockingIOError:
                return self._heard


@pytest.fixture
def systemd(monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.bind("")  # the kernel picks an abstract name
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{channel.getsockname()[1:].decode()}")
        yield Listener(channel)


def test_the_watchdog_is_fed_only_while_the_step_is_on_time(systemd):
    watchdog = Watchdog()
    for seconds in (60, -1):
        watchdog.allow(seconds)
        watchdog.ping()
    assert systemd.heard() == ["WATCHDOG=1"]


def test_a_status_stays_text(systemd):
    show_status("No\nREADY=1")
    assert systemd.heard() == ["STATUS=No READY=1"]


def test_the_watchdog_is_fed_through_a_slow_model_call(office, phone, api, systemd, monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "800000")
    release = threading.Event()
    api.script.append(lambda: release.wait() and fails(500))
    office.set("model", engine="claude", base_url=api.url)
    phone.receive(mail())
    with daemon(office):
        wait_until(lambda: systemd.heard() and api.requests)
        before = len(systemd.heard())
        wait_until(lambda: systemd.heard()[before:].count("WATCHDOG=1") > 5)
    release.set()
    assert "READY=1" in systemd.heard()[:before]


def test_a_wrong_config_is_the_status_and_never_ready(office, systemd):
    office.set("mailbox", hots="x")
    with daemon(office) as process:
        assert process.wait(60) == os.EX_CONFIG
    (status,) = systemd.heard()
    assert "mailbox.hots" in status


@pytest.mark.parametrize("noticed_by", ["history.list", "messages.get"], ids=["poll", "pass"])
def test_a_revoked_sign_in_ends_the_daemon_and_is_its_status(tmp_path, gmail, systemd, noticed_by):
    office = GmailOffice(tmp_path, phone := ConnectedPhone(gmail))
    office.set("schedule", poll_seconds=1)
    with daemon(office) as process:
        wait_until(lambda: "STATUS=Watching the mailbox." in systemd.heard(), seconds=300)
        gmail.before(noticed_by, gmail.oauth.revoke)
        if noticed_by == "messages.get":
            phone.receive(mail())
        wait_until(lambda: systemd.heard() and process.poll() is not None)
        assert process.returncode == os.EX_CONFIG
    assert systemd.heard()[-1].startswith("STATUS=The Gmail sign-in was revoked")
