"""A password that has worked is tried again slowly. One that never has stops draftd at once."""

from datetime import timedelta

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.config.secrets import IMAP_PASSWORD, store_secrets
from draftd.daemon.service.health import noting_faults
from draftd.errors import Outage, SetupError
from draftd.providers.mail.imap.sign_in_pauses import PAUSES_NAME, SignInPauses
from tests.support.daemon import daemon
from tests.support.mails import ago, mail
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.quirks import BRIDGE_STARTING, Quirks
from tests.support.servers import PASSWORD, wait_until


@pytest.fixture
def bridge(phone):
    with Quirks(phone.account) as server:
        yield server


@pytest.fixture
def office(tmp_path, bridge):
    """It has signed in once, and the server refuses everyone now."""
    (office := Office(tmp_path, ImapPhone(bridge.account))).run()
    bridge.refusals = BRIDGE_STARTING
    return office


def test_mail_waits_for_a_bridge_that_is_still_starting(office, bridge, phone):
    phone.receive(mail())
    with pytest.raises(Outage, match=r"has worked before.*in 1 min.*draftd auth"):
        office.run()
    bridge.refusals, office.ahead = {}, timedelta(minutes=1)
    office.run()
    assert len(phone.drafts()) == 1


def test_all_processes_keep_the_same_pause_and_auth_ends_it(office, bridge):
    assert [office.command("run", "--once").returncode for _ in range(2)] == [1, 1]
    assert bridge.refused == 1
    bridge.refusals = {}
    (file := office.folder / "password").write_text(PASSWORD)
    assert office.command("auth", "--password-file", file).returncode == 0
    assert office.run() == []


@pytest.mark.parametrize("answer", [b"NO no such user", b"NO too many login attempts"])
def test_a_lasting_refusal_ends_in_one_try_an_hour(office, bridge, answer):
    bridge.refusals, start, tried = {rb" LOGIN ": answer}, ago(minutes=0), []
    for minute in range(180):
        now = start + timedelta(minutes=minute)
        with pytest.raises(Outage):
            SignInPauses(office.folder / "var", lambda now=now: now).sign_in(bridge.account)
        tried += [minute] * (bridge.refused - len(tried))
    assert tried == [0, 1, 3, 8, 23, 53, 113, 173]


def test_the_service_and_its_watcher_stay_up_and_keep_the_pause(office, bridge):
    office.set("schedule", poll_seconds=1)
    with daemon(office) as process:
        wait_until(lambda: (office.folder / "log").read_text().count("has worked before") > 1)
        assert (process.poll(), bridge.refused) == (None, 1)


def test_the_alert_comes_once_the_refusal_has_lasted(office, site):
    office.set("alerts", webhook=site.url)
    config, alerts = load_config(office.config), []
    for minutes in (1, 20, 40):
        office.ahead = timedelta(minutes=minutes)
        with pytest.raises(Outage), noting_faults(config, office.folder, office.now):
            office.run()
        alerts.append(len(site.posted))
    assert alerts == [0, 1, 1]
    assert "draftd auth" in site.posted[0]


def test_a_password_that_never_worked_stops_at_once(office, bridge):
    store_secrets({IMAP_PASSWORD: "mistyped"}, office.folder)
    with pytest.raises(SetupError, match="refused the password"):
        office.run()
    assert bridge.refused == 1


def test_the_record_is_private_and_may_be_damaged(office, bridge):
    record = office.folder / "var" / PAUSES_NAME
    assert record.stat().st_mode & 0o777 == 0o600
    assert PASSWORD not in record.read_text()
    record.write_bytes(b"\xff{")
    bridge.refusals = {}
    assert office.run() == []
