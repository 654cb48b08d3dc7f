"""Who comes on the waiting list, and what takes them off."""

import json
from datetime import date, timedelta
from importlib.resources import files

import pytest

from draftd.state.store import open_store
from tests.support import leads, owner
from tests.support.mails import (
    CUSTOMER,
    NEWSLETTER,
    OWNER,
    ago,
    from_owner,
    id_of,
    mail,
    plain_text,
)
from tests.support.scripted import triage

ADA = "ada@shop.example"
MIGRATIONS = files("draftd.state") / "migrations" / "state"
REFUNDS = "Refunds are possible for 14 days."


@pytest.fixture
def asked(any_office):
    any_office.phone.receive(raw := mail())
    any_office.run()
    return raw


@pytest.fixture
def pressing(any_office):
    any_office.engine.sorts_as = triage("urgent", pressing=True)
    any_office.phone.receive(raw := mail())
    any_office.run()
    return raw


def reasons(office):
    return [each["reason"] for each in office.waiting()]


def test_pressing_mail_comes_first_then_the_oldest_and_noise_not_at_all(office, phone):
    phone.receive(mail(From="new@shop.example", when=ago(hours=1)))
    phone.receive(mail(From="old@shop.example", when=ago(hours=9)))
    phone.receive(mail(From="news@shop.example", **NEWSLETTER))
    office.run()
    for sorting, sender in [
        (triage("urgent", pressing=True), ADA),
        (triage("noise"), "x@y.example"),
    ]:
        office.engine.sorts_as = sorting
        phone.receive(mail(From=sender))
        office.run()
    listed = list(map(json.loads, office.command("waiting", "--json").stdout.splitlines()))
    assert [each["person"] for each in listed] == [ADA, "old@shop.example", "new@shop.example"]
    assert all(each["draft"] and each["subject"] == "Team plan" for each in listed)
    assert "3 waiting, oldest 9 hours; 3 drafts ready." in office.command("waiting").stdout


def test_a_conversation_is_one_entry_since_its_first_unanswered_mail(office, phone):
    phone.receive(mail(Message_ID="<a@mail.example>", when=(first := ago(hours=5))))
    office.run()
    phone.receive(mail("And for 50?", References="<a@mail.example>"))
    office.run()
    assert [each["since"] for each in office.waiting()] == [first.isoformat()]
    owner.send(phone, *phone.drafts())
    office.run()
    assert office.waiting() == []


def test_mail_that_the_thirty_day_rule_skips_waits_until_it_is_answered(office, phone):
    phone.send(from_owner(when=ago(days=3)))
    phone.receive(raw := mail())
    office.run()
    phone.send(from_owner("Your invoice is attached.", Subject="Invoice 7", when=ago(seconds=0)))
    office.run()
    assert (office.people_waiting(), phone.drafts()) == ([CUSTOMER], [])
    phone.send(owner.reply_to(raw, "It is 29 EUR."))
    office.run()
    assert office.waiting() == []


def test_a_deleted_draft_closes_nothing(any_office, asked):
    any_office.phone.delete_drafts()
    any_office.run()
    assert reasons(any_office) == ["you deleted its draft"]
    assert ("NeedsYou" in any_office.phone.marks(asked), any_office.phone.drafts()) == (True, [])


def test_a_teammates_reply_closes_the_entry(any_office, asked):
    any_office.phone.receive(owner.reply_to(asked, "29 EUR.", From="kim@kettle.example", Cc=OWNER))
    any_office.run()
    assert (any_office.waiting(), any_office.phone.drafts()) == ([], [])


@pytest.mark.parametrize(("place", "is_a_lead"), [("Junk", False), ("Trash", True)])
def test_junk_and_trash_close_it_and_withdraw_the_draft(any_office, asked, place, is_a_lead):
    any_office.phone.move(asked, place)
    any_office.run()
    assert (any_office.waiting(), any_office.phone.drafts()) == ([], [])
    assert bool(leads.lead(any_office)) == is_a_lead


def test_junk_spares_an_edited_draft_and_a_lead_of_the_owners(office, phone):
    leads.add(office)
    phone.receive(raw := mail())
    office.run()
    owner.edit(phone, *phone.drafts())
    phone.move(raw, "Junk")
    office.run()
    assert (office.waiting(), len(phone.drafts()), leads.lead(office).email) == ([], 1, CUSTOMER)


def test_archiving_closes_only_what_has_no_draft(any_office, asked):
    any_office.engine.sorts_as = triage("other", questions=[])
    any_office.phone.receive(partner := mail("Shall we team up?", From=ADA))
    any_office.run()
    for raw in (asked, partner):
        any_office.phone.move(raw, "Archive")
    any_office.run()
    any_office.phone.delete_drafts()
    any_office.run()
    assert any_office.people_waiting() == [CUSTOMER]


def test_archiving_by_draftd_closes_nothing(any_office):
    any_office.set("mailbox", archive=["prospect"])
    any_office.phone.receive(mail())
    any_office.run()
    any_office.phone.delete_drafts()
    any_office.run()
    assert (any_office.phone.inbox(), any_office.people_waiting()) == ([], [CUSTOMER])


def test_draftds_star_comes_off_and_the_owners_stays(any_office, pressing):
    phone = any_office.phone
    phone.receive(starred := mail(From=ADA))
    phone.add_label(starred, "starred")
    any_office.run()
    assert "starred" in phone.marks(pressing)
    for draft in phone.drafts():
        owner.send(phone, draft)
    any_office.run()
    assert ["starred" in phone.marks(each) for each in (pressing, starred)] == [False, True]


def test_pressing_mail_gets_one_more_alert_after_four_hours(office, phone, monkeypatch):
    office.engine.sorts_as = triage("urgent", pressing=True)
    lines = []
    monkeypatch.setattr(
        "draftd.daemon.core.alerts.Alerts.add", lambda _, key, line: lines.append(line)
    )
    phone.receive(mail())
    counts = []
    for hours in (0, 3, 5, 30):
        office.ahead = timedelta(hours=hours)
        office.run()
        counts.append(len(lines))
    assert counts == [1, 1, 2, 2]
    assert lines[1].startswith(f"Still waiting after 5 hours: {CUSTOMER}")


def test_a_bounced_reply_waits_until_the_owner_writes_again(office, phone):
    phone.receive(raw := mail())
    office.run()
    owner.send(phone, *phone.drafts())
    phone.move(raw, "Archive")
    office.run()
    bounce = {"From": "MAILER-DAEMON@kettle.example", "X_Failed_Recipients": CUSTOMER}
    phone.receive(mail("Mailbox full.", Subject="Undelivered Mail", when=ago(seconds=0), **bounce))
    office.run()
    office.ahead = timedelta(hours=2)
    office.run()
    assert reasons(office) == ["your reply to them bounced"]
    phone.send(owner.reply_to(raw, "Once more: 29 EUR.", when=ago(hours=-2)))
    office.run()
    assert office.waiting() == []


def test_a_payment_dispute_waits_until_the_owner_says_done(office, phone):
    for subject in ("A customer disputed a payment", "Your payout is on its way"):
        phone.receive(mail("See the dashboard.", From="no-reply@pay.example", Subject=subject))
    office.run()
    (entry,) = office.waiting()
    assert "disputed" in entry["subject"]
    assert "MACHINE MAIL\n- Your payout is on its way (no-reply@pay.example" in office.report()
    phone.send(owner.by_link(office, f"draftd done #{entry['id']}"))
    office.run()
    assert office.waiting() == []


def test_a_prospects_thanks_does_not_cancel_their_follow_up(office, phone):
    phone.receive(mail(Message_ID="<a@mail.example>"))
    office.run()
    owner.send(phone, *phone.drafts())
    office.run()
    due, reply = leads.lead(office).follow_up, owner.parsed(phone.sent()[0])["Message-ID"]
    office.engine.sorts_as = triage("noise", questions=[])
    phone.receive(
        mail("Thanks, that helps!", when=ago(seconds=-2), References=f"<a@mail.example> {reply}")
    )
    office.run()
    assert due
    assert (leads.lead(office).follow_up, office.waiting()) == (due, [])


def test_an_upgrade_lists_only_what_sent_shows_no_answer_to(office, phone):
    office.set("drafts", enabled=False)
    phone.receive(answered := mail())
    phone.receive(mail(From=ADA))
    office.run()
    phone.send(owner.reply_to(answered, "29 EUR."))
    office.run()
    with open_store(office.folder / "var") as store:
        store._db.executescript(
            "DROP TABLE obligations; DROP TABLE owner_rules; DROP INDEX mail_by_message_id;"
            + next(f for f in MIGRATIONS.iterdir() if f.name.startswith("0008")).read_text()
        )
    office.run()
    assert office.people_waiting() == [ADA]


class TestPromises:
    @pytest.fixture
    def promised(self, any_office):
        """The owner has sent a draft that holds its only question."""
        any_office.engine.sorts_as = triage(questions=["Are refunds possible?"])
        owner.quoting_the_docs(any_office, "possible")
        any_office.phone.receive(raw := mail("Are refunds possible?"))
        any_office.run()
        owner.send(any_office.phone, *any_office.phone.drafts())
        any_office.run()
        return raw

    def test_a_holding_sentence_stays_on_the_list_and_costs_no_model_call(
        self, any_office, promised
    ):
        any_office.phone.move(promised, "Archive")
        any_office.run()
        assert reasons(any_office) == ['you promised: "I\'ll check on that and get back to you."']
        assert any_office.engine.sent_files == []

    def test_the_reply_that_keeps_it_is_drafted_when_the_docs_gain_the_answer(
        self, any_office, promised
    ):
        owner.set_docs(any_office, "We like refunds.")
        any_office.run()
        assert any_office.phone.drafts() == []
        owner.set_docs(any_office, REFUNDS)
        any_office.run()
        (draft,) = any_office.phone.drafts()
        assert REFUNDS in plain_text(draft)
        assert "get back to you" in any_office.engine.briefs[-1].promised
        assert any_office.run() == []
        owner.send(any_office.phone, draft)
        any_office.run()
        assert any_office.waiting() == []

    def test_the_owners_own_promise_has_its_day_until_a_reply_keeps_it(self, any_office, asked):
        any_office.phone.send(owner.reply_to(asked, "Hi Noor,\n\nI'll send you a quote by Friday."))
        any_office.run()
        (entry,) = any_office.waiting()
        assert date.fromisoformat(entry["due"]).strftime("%A") == "Friday"
        assert "I'll send you a quote by Friday." in any_office.report()
        any_office.phone.send(owner.reply_to(asked, "Here is the quote.", when=ago(seconds=-5)))
        any_office.run()
        assert any_office.waiting() == []

    def test_two_promises_both_stand_and_outlast_a_binned_thanks(self, office, phone):
        phone.receive(asked := mail())
        office.run()
        for seconds, words in [
            (2, "I'll send you a quote by Friday."),
            (1, "I'll call you next week."),
        ]:
            phone.send(owner.reply_to(asked, words, when=ago(seconds=seconds)))
        office.engine.sorts_as = triage("other", questions=[])
        phone.receive(thanks := mail("Great!", References=id_of(asked), when=ago(seconds=0)))
        office.run()
        phone.move(thanks, "Trash")
        office.run()
        (reason,) = reasons(office)
        assert ("quote by Friday" in reason, "call you" in reason) == (True, True)
