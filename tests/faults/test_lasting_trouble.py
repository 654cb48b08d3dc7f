"""Trouble that lasts a while. No mail is lost, none is drafted twice, and draftd recovers."""

import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from draftd.errors import Outage, SetupError
from tests.support import scenes, servers
from tests.support.daemon import daemon
from tests.support.mails import ago, mail, parsed
from tests.support.messages_api import fails, says
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.proxy import Proxy
from tests.support.scenes import end_state, staged, undisturbed_end
from tests.support.scripted import reply, sentence, triage, verdicts
from tests.support.servers import wait_until

A_DRAFT = [triage(), reply(sentence()), verdicts("no_fact", "supported", "no_fact")]
METHODS = "history.list messages.list messages.get drafts.list drafts.create messages.modify"


def until_it_works(office):
    """Return how many passes failed."""
    for failed in range(40):
        try:
            office.run()
        except Outage:
            office.ahead += timedelta(minutes=1)
        else:
            return failed
    pytest.fail("it did not recover")


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("method", [*METHODS.split(), "drafts.delete"])
def test_a_storm_of_errors_from_gmail(method, status):
    with staged(scenes.redraft) as (office, _):
        office.phone.gmail.fail(method, status, times=12)
        assert until_it_works(office) > 0
        assert end_state(office) == undisturbed_end(scenes.redraft, None)


@pytest.mark.parametrize("status", [429, 500, 529])
@pytest.mark.parametrize("calls_before", [0, 1, 2])
def test_a_storm_of_errors_from_the_model(office, phone, api, status, calls_before):
    office.set("model", engine="claude", base_url=api.url)
    office.engine = None
    phone.receive(mail())
    api.script += [*map(says, A_DRAFT[:calls_before]), *[fails(status)] * 15, *map(says, A_DRAFT)]
    assert until_it_works(office) == 5
    assert (len(phone.drafts()), [each["action"] for each in office.log()]) == (1, ["drafted"])


@pytest.mark.parametrize("fault", ["drop before", "drop after", "stall after"])
def test_a_connection_to_the_model_that_fails(office, phone, api, fault, monkeypatch):
    monkeypatch.setattr("draftd.providers.engines.claude._TOKENS_A_SECOND", 8_000)  # a second
    with Proxy(api.server_address[1]) as proxy:
        office.set("model", engine="claude", base_url=proxy.url)
        office.engine = None
        phone.receive(mail())
        api.script += map(says, A_DRAFT[:1] * (fault != "drop before") + A_DRAFT)
        proxy.fail_at(0, fault)
        # A call that timed out is billed, so only the next pass repeats it.
        assert until_it_works(office) == (1 if fault == "stall after" else 0)
    assert len(phone.drafts()) == 1


@pytest.mark.dovecot
def test_a_full_mailbox(tmp_path):
    quota = "mail_plugins = quota\nplugin {\nquota = maildir\nquota_rule = *:messages=2\n}"
    with servers.dovecot(extra=quota) as server:
        office = Office(tmp_path, phone := ImapPhone(server.account()))
        phone.receive(mail())
        phone.put("Archive", mail())
        for _ in range(6):
            with pytest.raises(Outage, match="quota"):
                office.run()
        phone.empty("Archive")
        assert [each.action for each in office.run()] == ["drafted"]
        assert len(phone.drafts()) == 1


def test_a_database_that_another_program_holds(office, phone, monkeypatch):
    monkeypatch.setattr("draftd.state.database._BUSY_SECONDS", 0.1)
    office.run()
    phone.receive(mail())
    with closing(sqlite3.connect(office.folder / "var" / "draftd.db")) as other:
        office.engine.while_writing = lambda _: other.execute("BEGIN EXCLUSIVE")
        for _ in range(2):
            with pytest.raises(Outage, match="no other program holds it"):
                office.run()
    office.engine.while_writing = lambda _: None
    office.run()
    assert len(phone.drafts()) == 1


def damage(path, start):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * (path.stat().st_size - start))


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_index_is_built_again(start):
    with staged(scenes.changed_docs) as (office, _):
        damage(office.folder / "var" / "index.db", start)
        assert until_it_works(office) == 1
        assert end_state(office) == undisturbed_end(scenes.changed_docs, None)


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_database_is_kept_and_moving_it_away_drafts_nothing_twice(office, phone, start):
    phone.receive(mail())
    office.run()
    damage(database := office.folder / "var" / "draftd.db", start)
    damaged = database.read_bytes()
    phone.receive(mail(From="ada@shop.example"))
    with pytest.raises(SetupError, match="restore it from a backup, or move it away"):
        office.run()
    assert database.read_bytes() == damaged
    database.unlink()
    office.run()
    assert len(phone.drafts()) == 2


@pytest.mark.parametrize("days", [-20_000, -1, 5, 400])
@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_clock_that_jumps_and_comes_back(office, phone, days, is_first_run):
    phone.receive(mail(From="old@backlog.example", when=ago(days=10)))
    if not is_first_run:
        office.run()
    phone.receive(mail())
    office.ahead = timedelta(days=days)
    with suppress(Outage):
        office.run()
    phone.receive(mail(From="ada@shop.example"))
    office.engine.while_writing = lambda _: 1 / 0  # so that it is put off, by the wrong clock
    with suppress(Outage):
        office.run()
    office.engine.while_writing = lambda _: None
    office.ahead = timedelta(minutes=2)
    phone.receive(mail(From="ben@deli.example"))
    for _ in range(2):
        office.run()
    assert sorted(parsed(draft)["To"].addresses[0].username for draft in phone.drafts()) == [
        "ada",
        "ben",
        "noor",
    ]


@pytest.mark.dovecot
def test_two_daemons_on_one_state_folder(tmp_path, dovecot):
    office = Office(tmp_path, phone := ImapPhone(dovecot.account()))
    office.set("schedule", poll_seconds=1, report="00:00")
    with daemon(office) as one, daemon(office) as other:
        for number in range(6):
            phone.receive(mail(From=f"c{number}@shop.example"))
        wait_until(lambda: len(office.log()) >= 6 and len(phone.contents("INBOX")) >= 7, 300)
        assert one.poll() is other.poll() is None
    assert (len(phone.drafts()), len(office.log()), len(phone.contents("INBOX"))) == (6, 6, 7)
