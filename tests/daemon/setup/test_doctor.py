import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest

from draftd.daemon.service.installation import Installation
from draftd.daemon.setup.doctor import Doctor
from draftd.errors import Outage
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.mails import ago, mail
from tests.support.messages_api import fails, says
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.scripted import triage


def examine(office, **later):
    findings = Doctor(Installation(office.config), ago(minutes=0) + timedelta(**later)).findings()
    return "\n".join(f"{each.severity} {each.topic}: {each.text}" for each in findings)


@pytest.fixture
def on_gmail(tmp_path, gmail):
    return GmailOffice(tmp_path, ConnectedPhone(gmail))


def test_a_sound_set_up_passes_and_nothing_is_created(office):
    (office.folder / ".env").chmod(0o600)
    result = office.command("doctor")
    *checks, last_pass = result.stdout.splitlines()
    topics = ["config", "sign-in", "folders", "labels", "engine", "checker", "docs", "public"]
    assert [line.split()[:2] for line in checks] == [["ok", topic] for topic in topics]
    assert f"none yet; start it with `draftd --config {office.config} run`" in last_pass
    assert result.returncode == 0
    assert not (office.folder / "var").exists()


def test_one_failure_hides_no_other_and_each_has_its_remedy(office, api):
    (office.folder / ".env").write_text("DRAFTD_IMAP_PASSWORD=wrong\nANTHROPIC_API_KEY=wrong\n")
    (office.folder / "empty").mkdir()
    office.set("model", engine="claude", base_url=api.url)
    office.set("knowledge", docs=["nowhere", "empty", "plans.md"])
    office.set("state", dir="plans.md/var")
    result = office.command("doctor")
    failed = [line for line in result.stdout.splitlines() if line.startswith("failed")]
    remedies = ["draftd auth", "ANTHROPIC_API_KEY", "knowledge.docs", "chmod", "state.dir"]
    assert all(remedy in line for remedy, line in zip(remedies, failed, strict=True))
    assert "chmod 600" in result.stdout
    assert result.returncode == 78


def test_a_wrong_config_is_the_only_finding(office):
    office.set("mailbox", hots="x")
    (line,) = examine(office).splitlines()
    assert line.startswith("failed config")


def test_claude_is_really_called_so_that_an_empty_account_shows(office, api):
    office.set("model", engine="claude", base_url=api.url)
    api.script += [says(triage()), fails(400, "Your credit balance is too low")]
    assert "ok engine: claude-sonnet-5-5" in examine(office)
    assert "failed engine: The Anthropic account is out of credit" in examine(office)


def test_a_server_without_keywords_is_a_warning(pymap, tmp_path):
    assert "warning labels" in examine(Office(tmp_path, ImapPhone(pymap.account(keywords=False))))


def test_a_daemon_that_has_fallen_silent_is_a_failure(office):
    assert "warning last pass" in examine(office)
    office.run()
    assert "ok last pass: 5 min ago" in examine(office, minutes=5.5)
    assert "failed last pass: The last good pass was 3 hours ago" in examine(office, hours=3.5)


def test_a_fault_is_shown_until_a_pass_goes_well(office):
    office.set("mailbox", folders=["Suport"])
    office.command("run", "--once")
    office.set("mailbox", folders=["INBOX"])
    assert 'warning last fault: The server has no folder "Suport"' in examine(office)
    office.run()
    assert "last fault" not in examine(office)


def test_gmail_warns_of_a_young_token_and_of_an_address_that_is_no_alias(on_gmail, gmail):
    del gmail.account.send_as[1]
    assert "warning aliases: Drafts cannot come from help@" in examine(on_gmail)
    assert "Testing" in examine(on_gmail, days=6)
    assert "Testing" not in examine(on_gmail, days=8)
    assert gmail.account.label_names() == {}


def test_a_revoked_sign_in_is_named(on_gmail, gmail):
    gmail.oauth.revoke()
    assert "failed mailbox: The Gmail sign-in was revoked" in examine(on_gmail)


def test_the_public_pages_and_each_file_left_out_are_listed(office):
    for name in ("faq.md", "Internal/deals.md", "terms.pdf", "a.png", "b.png"):
        (file := office.folder / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("We open at nine.")
    office.set("knowledge", docs=["docs"])
    said = examine(office)
    assert "ok public: docs/ faq.md" in said
    assert "ok left out: docs/Internal/: its name marks it as private" in said
    assert "warning left out: docs/terms.pdf: it may be private" in said
    assert "2 .png" in said


def test_a_full_disk_is_a_failure(office, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert "failed last pass: The disk of" in examine(office)


@pytest.mark.dovecot
def test_a_read_only_drafts_folder_is_a_failure_and_mail_waits_for_it(dovecot, tmp_path):
    office = Office(tmp_path, phone := ImapPhone(dovecot.account()))
    phone.receive(mail())
    phone.drafts()
    folder = dovecot.root / "home" / phone.account.user / "Maildir" / ".Drafts"
    for name in ("cur", "new", "tmp"):
        (folder / name).chmod(0o500)
    assert 'failed mailbox: The folder "Drafts" is read-only' in examine(office)
    for _ in range(5):
        with pytest.raises(Outage, match="read-only"):
            office.run()
    for name in ("cur", "new", "tmp"):
        (folder / name).chmod(0o700)
    assert [each.action for each in office.run()] == ["drafted"]
