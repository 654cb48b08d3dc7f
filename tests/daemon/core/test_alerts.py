"""The webhook, the heartbeat and the budget."""

import json
from datetime import timedelta

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.service.health import noting_faults
from draftd.errors import Outage
from draftd.providers.alerts import Webhook
from tests.support.daemon import daemon
from tests.support.mails import CUSTOMER, NEWSLETTER, ago, from_owner, mail
from tests.support.messages_api import fails, says
from tests.support.scripted import reply, sentence, triage, verdicts
from tests.support.servers import wait_until


@pytest.fixture(autouse=True)
def _alerts(office, site):
    site.pages["/beat"] = "ok"
    with (office.folder / ".env").open("a") as secrets:
        print(f"HOOK={site.url}/hook", file=secrets)
    office.set("alerts", webhook="${HOOK}", heartbeat=f"{site.url}/beat")


def test_each_urgent_mail_gets_one_line_without_its_words_even_if_skipped(office, phone, site):
    phone.receive(mail(From="ada@shop.example"))
    office.run()
    office.engine.sorts_as = triage("urgent")
    phone.send(from_owner(when=ago(days=2)))
    phone.receive(mail("Our secret plan.", Subject="Private"))
    office.run(dry=True)
    assert site.posted == []
    office.run()
    phone.flag("draftd-redraft", position=1)
    office.run()
    line = f"Urgent mail from {CUSTOMER}, skipped: you wrote to them within 30 days"
    assert site.posted == [line]
    assert site.model_name().count("/beat") == 3


def test_a_webhook_that_is_down_stops_no_draft_and_gets_its_line_later(office, phone, site):
    office.engine.sorts_as, site.is_down = triage("urgent"), True
    phone.receive(mail())
    assert office.run()[0].action == "drafted"
    site.is_down = False
    office.run()
    office.run()
    assert len(site.posted) == 1


def test_a_flood_is_cut_short_with_one_line(office, phone, site, monkeypatch):
    monkeypatch.setattr("draftd.daemon.core.alerts.MAX_AN_HOUR", 2)
    office.engine.sorts_as = triage("urgent")
    for number in range(5):
        phone.receive(mail(From=f"{number}@shop.example"))
    office.run()
    assert [line.split()[0] for line in site.posted] == ["Urgent", "Urgent", "More"]


def test_each_service_gets_its_format_and_an_address_mentions_nobody(site):
    for path in ("topic", "services/T/B/x", "api/webhooks/1/x"):
        Webhook(f"{site.url}/{path}").post("From\n<!channel> *x*@everyone.example")
    ntfy, slack, discord = site.posted
    assert ntfy == "From <!channel> *x*@everyone.example"
    assert json.loads(slack)["text"] == "From &lt;!channel&gt; *x*@everyone.example"
    assert json.loads(discord) == {
        "content": r"From \<!channel\> \*x\*@everyone.example",
        "allowed_mentions": {"parse": []},
    }


def test_an_outage_is_told_once_it_lasts_and_so_is_its_end(office, site):
    def poll_fails():
        config = load_config(office.config)
        with pytest.raises(Outage), noting_faults(config, office.folder, office.now):
            raise Outage("The server is away", remedy="the mail waits")

    office.run()
    poll_fails()
    assert site.posted == []
    for minutes in (16, 60):
        office.ahead = timedelta(minutes=minutes)
        poll_fails()
    office.run()
    office.run()
    told = ["draftd cannot work. The server is away; the mail waits.", "draftd works again."]
    assert site.posted == told


def test_a_refused_key_is_told_at_once_and_once_and_gets_no_heartbeat(office, phone, site, api):
    office.set("model", engine="claude", base_url=api.url)
    api.script += [fails(401)] * 2
    phone.receive(mail())
    assert [office.command("run", "--once").returncode for _ in range(2)] == [78, 78]
    assert [line[:43] for line in site.posted] == ["draftd cannot work. The API refused the key"]
    assert "/beat" not in site.model_name()


def test_a_damaged_state_is_told_too(office, site):
    (office.folder / "var").mkdir()
    (office.folder / "var" / "draftd.db").write_text("not a database" * 100)
    assert [office.command("run", "--once").returncode for _ in range(2)] == [78, 78]
    assert ["is damaged" in line for line in site.posted] == [True]


def test_the_idle_daemon_pings_and_looks_at_the_desk(office, phone, site, desk):
    office.set("schedule", poll_seconds=1)
    office.set("desk", poll_seconds=3)
    with daemon(office):
        wait_until(lambda: site.model_name().count("/beat") > 3)
        desk.chat("a", "test")
        assert wait_until(desk.archived)


class TestBudget:
    ONE_MAIL = (
        triage(),
        reply(sentence(), greeting="Hello,"),
        verdicts("no_fact", "supported", "no_fact"),
    )

    @pytest.fixture(autouse=True)
    def _claude(self, office, api):
        office.engine = None
        office.set("model", engine="claude", base_url=api.url, daily_budget=0.012)
        api.script += [says(each) for each in self.ONE_MAIL * 2]

    def test_the_mail_waits_for_the_next_day_and_the_owner_is_told(self, office, phone, site, api):
        for sender in ("ada@shop.example", "lou@shop.example"):
            phone.receive(mail(From=sender))
        phone.receive(mail(**NEWSLETTER))
        assert [each.action for each in office.run()] == ["drafted", "skipped"]
        for _ in range(5):
            assert office.run() == []
        assert len(api.requests) == 3
        assert [line[:34] for line in site.posted] == ["Today's budget of $0.012 is spent;"]
        assert "The budget of $0.012 ran out" in office.command("report").stdout
        office.ahead = timedelta(days=1)
        assert [each.action for each in office.run()] == ["drafted"]

    def test_a_higher_budget_ends_the_wait(self, office, phone, api):
        office.set("model", daily_budget=0)
        phone.receive(mail())
        assert (office.command("run", "--once").returncode, api.requests) == (1, [])
        office.set("model", daily_budget=1)
        assert len(office.run()) == 1

    def test_a_model_without_a_known_price_does_not_escape_it(self, office, phone, api):
        office.set("model", name="claude-haiku-4-5")
        phone.receive(mail())
        assert (office.run(), len(api.requests)) == ([], 1)
