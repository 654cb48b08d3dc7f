"""`draftd doctor --live`, on real mailboxes and through the real SDK."""

import pytest

from tests.support.mails import CUSTOMER, OWNER, from_owner, mail
from tests.support.messages_api import as_scripted, fails
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.quirks import Quirks, as_bridge_rebuilds

STEPS = ["place", "draft", "read back", "thread", "label", "replace", "remove"]


@pytest.fixture
def account(any_office, api):
    any_office.set("model", engine="claude", base_url=api.url, attachments=True, parallel=4)
    any_office.set("drafts", enabled=False)
    any_office.phone.receive(mail())
    any_office.phone.write_draft(from_owner())
    api.respond = as_scripted
    return any_office


def contents(office):
    return office.phone.inbox(), office.phone.drafts(), office.phone.sent(), office.labels()


def live_grades(office, api):
    """Run the live test, see that it leaves nothing, and return the grade of each step."""
    office.set("model", engine="claude", base_url=api.url)
    api.respond = as_scripted
    done = office.command("doctor", "--live")
    assert done.returncode == 0, done.stdout
    assert office.phone.inbox() == office.phone.drafts() == []
    return {line[9:21].strip(): line[:9].strip() for line in done.stdout.splitlines()}


@pytest.mark.dovecot
def test_it_is_clean_on_dovecot(dovecot, tmp_path, api):
    office = Office(tmp_path, ImapPhone(dovecot.account()))
    assert set(live_grades(office, api).values()) == {"ok"}


def test_it_warns_only_of_the_thread_on_a_server_that_rebuilds_drafts(pymap, tmp_path, api):
    with Quirks(pymap.account(), rewrite=as_bridge_rebuilds) as server:
        grades = live_grades(Office(tmp_path, ImapPhone(server.account)), api)
    assert [grades[step] for step in STEPS] == ["ok"] * 3 + ["warning"] + ["ok"] * 3


def test_it_proves_each_step_and_each_kind_of_call_and_leaves_nothing(account, api):
    before = contents(account)
    done = account.command("doctor", "--live")
    assert done.returncode == 0, done.stdout
    assert [line[:21].strip() for line in done.stdout.splitlines()[1:8]] == [
        f"ok       {s}" for s in STEPS
    ]
    assert len({each["output_config"]["format"]["schema"]["title"] for each in api.requests}) == 13
    assert (contents(account), account.log()) == (before, [])
    assert CUSTOMER not in str(api.requests)


def test_a_failure_still_tidies_up_and_tells_nothing_personal(account, api):
    before, api.respond = contents(account), lambda request: fails(404)
    done = account.command("doctor", "--live")
    assert (done.returncode, contents(account)) == (1, before)
    assert "failed   draft" in done.stdout
    assert not any(
        each in done.stdout for each in (OWNER, "Robin", "127.0.0.1", str(account.folder))
    )
