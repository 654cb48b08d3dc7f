"""The daemon as a service manager runs it: a real process beside a real IMAP server."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.service.worker import Assignment, ChildTask, run_in_child
from draftd.errors import Outage
from draftd.state.store import open_store
from tests.support.daemon import daemon
from tests.support.mails import mail, plain_text
from tests.support.messages_api import fails
from tests.support.office import DRAFTD, Office
from tests.support.phones import ImapPhone
from tests.support.relay import Relay
from tests.support.scripted import PRICE
from tests.support.servers import PASSWORD, wait_until


def events(office):
    return (office.folder / "log").read_text()


def children(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True)
    return [int(pid) for pid in found.stdout.split()]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return bool(state.stdout.strip()) and "Z" not in state.stdout


@pytest.fixture
def stuck(office, phone, api):
    """A model that never answers, and a mail that waits for it."""
    release = threading.Event()
    office.set("model", engine="claude", base_url=api.url)
    api.script.append(lambda: release.wait() and fails(500))
    phone.receive(mail())
    yield lambda: wait_until(lambda: api.requests)
    release.set()


@pytest.mark.parametrize("server", ["pymap", pytest.param("dovecot", marks=pytest.mark.dovecot)])
def test_new_mail_is_drafted_without_waiting_for_a_poll(request, tmp_path, server):
    office = Office(tmp_path, phone := ImapPhone(request.getfixturevalue(server).account()))
    office.set("schedule", poll_seconds=3600)
    phone.receive(mail(From="first@shop.example"))
    with daemon(office) as process:
        wait_until(lambda: phone.drafts() and not children(process), seconds=300)
        time.sleep(1)
        phone.receive(mail())
        wait_until(lambda: "#2 drafted" in events(office))
        process.terminate()
        assert process.wait(30) == 0
    assert PRICE in plain_text(phone.drafts()[1])
    assert events(office).endswith("Stopped.\n")
    assert "bakery. What" not in events(office)
    assert PASSWORD not in events(office)


def test_polling_finds_what_idle_does_not_watch_and_outlasts_a_dropped_line(tmp_path, pymap):
    phone = ImapPhone(pymap.account(["Drafts", "Sent", "Support"]))
    with Relay(phone.account) as relay:
        office = Office(tmp_path, ImapPhone(relay.account))
        office.set("mailbox", folders=["INBOX", "Support"])
        office.set("schedule", poll_seconds=1)
        with daemon(office):
            wait_until(lambda: b" IDLE\r\n" in relay.traffic, seconds=300)
            relay.cut_once_at(rb"EXAMINE")
            wait_until(lambda: relay.cuts)
            phone.put("Support", mail())
            assert wait_until(phone.drafts)


def test_sigterm_in_the_middle_of_a_pass_is_clean_and_loses_nothing(office, phone, stuck):
    with daemon(office) as process:
        stuck()
        (child,) = children(process)
        process.terminate()
        assert process.wait(30) == 0
    assert not is_running(child)
    assert "Traceback" not in events(office)
    assert [receipt.action for receipt in office.run()] == ["drafted"]


def test_the_child_dies_with_its_parent(office, stuck):
    with daemon(office) as process:
        stuck()
        (child,) = children(process)
    assert wait_until(lambda: not is_running(child), seconds=10)


def test_a_killed_pass_is_a_fault_that_doctor_can_show(office, stuck):
    with daemon(office) as process, open_store(office.folder / "var") as store:
        stuck()
        os.kill(*children(process), signal.SIGKILL)
        assert "killed by signal 9" in wait_until(lambda: store.status.get().fault)


def test_the_time_limit_is_a_real_kill(office, stuck):
    job = Assignment(config=load_config(office.config), folder=office.folder, task=ChildTask.PASS)
    with pytest.raises(Outage, match="time limit"):
        run_in_child(job, time_limit=3)


def test_the_resident_process_loads_no_heavy_library(office, stuck):
    with daemon(office) as process:
        stuck()
        loaded = Path(f"/proc/{process.pid}/maps").read_text()
    assert "pydantic_core" in loaded
    assert not [name for name in ("jiter", "onnxruntime", "numpy", "lxml") if name in loaded]


def test_a_wrong_password_stops_the_daemon_with_one_sentence(office):
    (office.folder / ".env").write_text("DRAFTD_IMAP_PASSWORD=wrong\n")
    with daemon(office) as process:
        assert process.wait(60) == os.EX_CONFIG
    assert "refused the password" in events(office).splitlines()[-1]
    assert "Traceback" not in events(office)


def test_a_pass_past_its_limit_is_said_to_be_so(office):
    job = Assignment(config=load_config(office.config), folder=office.folder, task=ChildTask.PASS)
    with pytest.raises(Outage, match="time limit") as stopped:
        run_in_child(job, 0.01)
    assert "memory" not in str(stopped.value)


def test_a_pass_in_this_process_ends_at_its_limit_too():
    program = "import time; from draftd.daemon.service.worker import ending_at\n"
    program += "with ending_at(0.1): time.sleep(60)"
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=30
    )
    assert (ended.returncode, "time limit" in ended.stderr) == (1, True)


def test_run_once_says_that_another_pass_holds_the_lock(office):
    with office.context() as context, ExitStack() as holding:
        holding.enter_context(context.store.lock("pass"))
        command = [DRAFTD, "--config", office.config, "run", "--once"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert "Another pass is running" in process.stderr.readline()
            holding.close()
            assert process.wait(60) == 0
