import json
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import pytest
from bs4 import BeautifulSoup

from draftd.daemon.config.load import load_config
from draftd.daemon.service.daily import deliver_report
from draftd.daemon.service.schedule import is_report_due
from draftd.errors import DraftdError
from draftd.providers.mail.gmail.consent import NARROW_SCOPES
from draftd.providers.mail.imap.mailbox import ImapMailbox
from tests.support.daemon import daemon
from tests.support.faults import Killed
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.mails import NEWSLETTER, OWNER, ago, from_owner, mail, parsed, plain_text
from tests.support.owner import reply_to
from tests.support.scripted import PLANS, reply, triage
from tests.support.servers import wait_until


def place(office):
    return deliver_report(load_config(office.config), office.folder, office.now)


def reports(phone):
    return [(raw, flags) for raw, flags in phone.contents("INBOX") if b"<report-" in raw]


def latest(phone):
    return plain_text(reports(phone)[-1][0])


def html_of(raw):
    return BeautifulSoup(parsed(raw).get_body(("html",)).get_content(), "lxml")


def test_it_arrives_unread_once_and_is_never_read_back(office, phone):
    assert office.command("report", "--deliver").returncode == 0
    assert "already" in office.command("report", "--deliver").stdout
    assert (office.run(), office.engine.conversations) == ([], [])
    ((raw, flags),) = reports(phone)
    assert (parsed(raw)["To"], flags, phone.contents("Sent")) == (OWNER, set(), [])


def test_cron_places_none_before_its_hour(office, phone):
    office.set("schedule", report="23:59:59")
    assert (office.command("report", "--deliver", "--if-due").returncode, reports(phone)) == (0, [])


def test_one_that_cannot_be_made_is_told_and_not_tried_again_at_once(office, site):
    office.set("schedule", report="00:00")
    office.set("alerts", webhook=site.url)
    office.set("knowledge", docs=["gone"])
    statuses = [office.command("report", "--deliver", "--if-due").returncode for _ in range(2)]
    assert (statuses, len(site.posted)) == ([78, 0], 1)


def test_a_deleted_one_stays_deleted_and_a_lost_state_brings_no_second(office, phone):
    place(office)
    office.lose_state()
    assert (place(office), len(reports(phone))) == (False, 1)
    phone.delete_received()
    assert (place(office), reports(phone)) == (False, [])


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_kill_around_placing_it_gives_one(office, phone, monkeypatch, is_stored):
    real = ImapMailbox.place_mail

    def killed(mailbox, raw):
        if is_stored:
            real(mailbox, raw)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(ImapMailbox, "place_mail", killed)
        place(office)
    place(office)
    assert len(reports(phone)) == 1


@pytest.mark.parametrize(
    ("hour", "start", "expected"),
    [
        ("06:00", "2027-03-27", ["06:00"] * 3),
        ("02:30", "2027-03-27", ["02:30", "03:00", "02:30"]),  # an hour that does not come
        ("02:30", "2027-10-30", ["02:30"] * 3),  # one that comes twice
    ],
)
def test_each_day_has_one_across_clock_changes(office, phone, hour, start, expected):
    office.set("owner", timezone="Europe/Berlin")
    office.set("schedule", report=hour)
    moment = datetime.fromisoformat(start).replace(tzinfo=UTC)
    office.now = lambda: moment
    with office.context() as context:
        for _ in range(2 * 60):
            if is_report_due(context.config, context.store, office.now()):
                place(office)
            moment += timedelta(minutes=30)
        moment -= timedelta(days=1)  # the clock is set back
        assert not is_report_due(context.config, context.store, office.now())
    times = [parsedate_to_datetime(parsed(raw)["Date"]) for raw, _ in reports(phone)]
    assert [f"{each:%H:%M}" for each in times] == expected


def test_the_daemon_places_a_missed_one_after_its_first_pass_and_none_on_a_restart(office, phone):
    office.set("schedule", report="00:00")
    phone.receive(mail(**NEWSLETTER))
    with daemon(office):
        wait_until(lambda: "is in your inbox" in (office.folder / "log").read_text())
    with office.context() as context:
        assert not is_report_due(context.config, context.store, office.now())
    assert "1 × a mailing list" in latest(phone)


def web_links(page):
    return [link for link in page.find_all("a") if not link["href"].startswith(f"mailto:{OWNER}?")]


def test_the_list_comes_first_and_stays_and_the_evidence_comes_once(office, phone):
    phone.receive(mail(Subject="Drafted one", when=ago(hours=2)))
    office.run()
    office.engine.replies = [reply()]
    office.engine.sorts_as = triage(
        questions=["Is there an API?", "Is the Team plan for 80 staff?"]
    )
    for question in office.engine.sorts_as.questions:
        question.search_terms.clear()
    phone.receive(asked := mail("Do you have an API?", Subject="Open one", From="ada@shop.example"))
    phone.receive(mail(Subject="Skipped one", From="lou@shop.example"))
    phone.send(from_owner(To="lou@shop.example", when=ago(days=1)))
    office.run()
    place(office)
    ((raw, _),) = reports(phone)
    assert parsed(raw)["Subject"] == "3 waiting, oldest 2 hours; 2 drafts ready"
    in_order = [
        "Drafted one",
        "Send draft",
        "Open one",
        "Check draft",
        "Skipped one",
        "Write reply",
    ]
    in_order += ["not answered", "Do you have an API?", PLANS.text, "within 30 days", "$0.00"]
    for text in (plain_text(raw), html_of(raw).get_text()):
        places = [text.index(each) for each in in_order]
        assert places == sorted(places)
        assert text.count("Nearest") == 2  # in each of two mails, for the second question only

    phone.send(reply_to(asked, "There is none."))
    office.run()
    for day in (1, 9):
        office.ahead = timedelta(days=day)
        place(office)
        shown = [each in latest(phone) for each in ("Drafted one", "Skipped one", "30 days,")]
        assert shown == [True, True, False]
    assert "Open one" not in latest(phone)


def test_customers_text_stays_text(office, phone):
    hostile = '<img src="https://evil.example/x"><a href="https://evil.example">{{ 7 * 7 }}</a>'
    office.engine.replies, office.engine.sorts_as = [reply()], triage(questions=[hostile])
    phone.receive(mail(f"{hostile}\nCOST\n\x1b[2J", Subject=hostile))
    office.run()
    place(office)
    page = html_of(reports(phone)[0][0])
    assert (page.find_all(["img", "script"]), web_links(page)) == ([], [])
    assert page.get_text().count(hostile) == 4
    printed = office.command("report").stdout
    assert (printed.splitlines().count("COST"), "\x1b" in printed) == (1, False)


def test_a_section_that_fails_says_so_and_the_rest_comes(office, phone, desk, errors):
    errors.change(errors=[{"title": "<b>Slow</b> feed", "url": "https://errors.example/1"}])
    traffic = {"tool": "get_chatbot_analytics", "arguments": {"day": "{yesterday}"}}
    sections = [
        {"title": "Uptime", "command": "no-such-program", "tool": "get_uptime"},
        {"title": "Traffic", "server": "desk", **traffic},
        {"title": "Errors", "command": errors.command("tracker"), "tool": "list_errors"},
    ]
    office.set("report", section=sections)
    place(office)
    assert "UPTIME\nThis section failed. Uptime cannot be started" in latest(phone)
    assert "TRAFFIC\n- conversations: 41 · answered: 88%" in latest(phone)
    assert desk.calls() == [["get_chatbot_analytics", {"day": f"{ago(days=1):%F}"}]]
    (link,) = html_of(reports(phone)[0][0]).find_all("a")
    assert (link["href"], link.text) == ("https://errors.example/1", "errors.example")


class TestOnGmail:
    @pytest.fixture
    def office(self, tmp_path, gmail):
        return GmailOffice(tmp_path, ConnectedPhone(gmail))

    def inserted(self, gmail):
        return [each for each in gmail.account.messages.values() if b"<report-" in each.raw]

    def test_it_is_inserted_unread_with_a_link_to_each_draft(self, office, gmail, desk):
        office.phone.receive(mail())
        desk.chat("a", "What does it cost?", email="ada@shop.example")
        office.run()
        place(office)
        assert office.run() == []
        (report,) = self.inserted(gmail)
        assert report.labels == {"INBOX", "UNREAD"}
        assert {link["href"] for link in web_links(html_of(report.raw))} == {
            f"https://mail.google.com/mail/?authuser={OWNER}#all/{draft.thread}"
            for draft in gmail.account.drafts.values()
        }

    def test_an_insert_whose_answer_was_lost_is_not_repeated(self, office, gmail):
        gmail.account.search_lags = True
        gmail.fail("messages.insert", None, after=True)
        with pytest.raises(DraftdError):
            place(office)
        assert (place(office), len(self.inserted(gmail))) == (False, 1)

    def test_a_sign_in_that_may_not_insert_is_named_and_stops_no_draft(self, office, gmail):
        scopes = [each for each in NARROW_SCOPES if not each.endswith("insert")]
        office.token.write_text(
            json.dumps(gmail.oauth.authorized_user(scopes) | {"scopes": scopes})
        )
        office.set("schedule", report="00:00", poll_seconds=1)
        with daemon(office):
            wait_until(lambda: "run `draftd auth`" in (office.folder / "log").read_text())
            office.phone.receive(mail())
            assert wait_until(office.phone.drafts)
        assert gmail.calls.count("messages.insert") == 1
        assert "may not place it" in office.command("doctor").stdout
