"""A lead's life on a real mailbox. The model is scripted, and the clock is passed in."""

import threading
from datetime import timedelta
from email.utils import format_datetime
from functools import partial
from unittest.mock import Mock

import pytest

from draftd.daemon.apply.applier import Applier
from draftd.daemon.config.load import load_config
from draftd.daemon.core.effects import SaveDraft
from draftd.daemon.core.request import Supplied
from draftd.daemon.leads.book import LeadChanges, update_lead
from draftd.daemon.leads.outreach import outreach_to
from draftd.daemon.leads.rounds import draft_follow_ups
from draftd.daemon.service.daily import draft_if_due
from draftd.daemon.service.schedule import round_due
from draftd.daemon.service.supplied import reply_to
from draftd.errors import Unanswerable
from draftd.state.receipts import Origin
from draftd.state.status import DailyRun, DailyTask
from tests.support import owner
from tests.support.daemon import daemon
from tests.support.faults import Killed, killed_at_step
from tests.support.leads import NOTE, QUESTION, RECALLED, add, follow_up, lead, set_clock, written
from tests.support.mails import CUSTOMER, OWNER, SUPPORT, ago, from_owner, mail, parsed, plain_text
from tests.support.scripted import PRICE, reply, sentence, triage
from tests.support.servers import wait_until
from tests.support.verifiers import wording_rules


@pytest.fixture(autouse=True)
def _at_any_hour(office):
    office.set("outreach", hours="00:00-24:00")
    office.engine.replies = [written()]


def answer(office, text="Thanks, I will ask my partner.", **headers):
    office.engine.sorts_as = triage("other", questions=[])
    office.phone.receive(mail(text, when=office.now(), **headers))
    return office.run()


def send_draft(office):
    (draft,) = map(parsed, office.phone.drafts())
    draft.replace_header("Date", format_datetime(office.now() + timedelta(seconds=1)))
    office.phone.send(draft.as_bytes())
    office.phone.delete_drafts()
    office.run()


def make_due(office):
    with office.context() as context:
        update_lead(1, LeadChanges(follow_up="2020-01-01"), context.store, office.now())


def test_a_prospect_becomes_a_lead_and_gets_two_follow_ups_in_the_thread_at_most(office, phone):
    office.engine.replies = [reply(sentence())]
    phone.receive(
        mail("What does the Team plan cost\nfor a bakery?", Message_ID="<1@mail.example>")
    )
    office.run()
    (note,) = lead(office).notes
    assert (note.text, note.is_theirs) == ("What does the Team plan cost for a bakery?", True)
    assert lead(office).follow_up is None

    for texts in ([RECALLED, QUESTION], [PRICE, "Would a short call help?"]):
        send_draft(office)
        office.engine.replies = [written(*texts)]
        office.ahead += timedelta(days=13)
        assert follow_up(office) == []
        office.ahead += timedelta(days=1, seconds=2)
        assert [each.action for each in follow_up(office)] == ["drafted"]
        assert follow_up(office) == []
        draft = parsed(*phone.drafts())
        assert (draft["Subject"], SUPPORT in draft["From"]) == ("Re: Team plan", True)
        assert draft["References"].split()[0] == "<1@mail.example>"
        assert ">" not in plain_text(draft.as_bytes())
    send_draft(office)
    office.ahead += timedelta(days=20)
    assert (lead(office).follow_up, follow_up(office)) == (None, [])
    make_due(office)
    assert follow_up(office)[0].reason == "2 unanswered follow-ups are the most"


def test_a_reply_that_went_before_the_first_run_counts(office, phone):
    phone.receive(mail(Message_ID="<1@mail.example>", when=ago(days=2)))
    phone.send(from_owner(In_Reply_To="<1@mail.example>", when=ago(days=1)))
    office.run()
    assert (lead(office).follow_up, lead(office).status) == (ago(days=-13).date(), "contacted")


def test_a_customer_is_no_lead(office, phone):
    office.engine.sorts_as, office.engine.replies = triage("urgent"), [reply(sentence())]
    phone.receive(mail())
    office.run()
    assert lead(office) is None


def test_an_answer_withdraws_an_unedited_follow_up_and_gets_its_own_draft(office, phone):
    add(office)
    follow_up(office)
    office.engine.replies = [reply(sentence())]
    phone.receive(mail())
    assert [each.reason_code for each in office.run()] == ["answered", "withdrawn"]
    assert QUESTION not in plain_text(*phone.drafts())
    assert "withdrawn: they have written" in office.log()[-1]["reason"]


def test_an_answer_cancels_a_due_one_and_leaves_an_edited_draft(office, phone):
    add(office)
    follow_up(office)
    phone.edit_draft("My own words.")
    make_due(office)
    answer(office)
    assert (lead(office).follow_up, len(phone.drafts())) == (None, 1)


def test_an_auto_reply_is_no_answer(office):
    add(office)
    answer(office, "I am away.", Auto_Submitted="auto-replied")
    assert len(follow_up(office)) == 1


BOUNCE = {"From": "MAILER-DAEMON@mx.example", "Subject": "Undelivered Mail"}


@pytest.mark.parametrize(
    ("text", "headers", "stops"),
    [
        ("Please stop emailing me.", {}, True),
        ("unsubscribe", {}, True),
        ("Thanks, but we are no longer interested.", {}, True),
        (f"<{CUSTOMER}>: no such user", BOUNCE, True),
        ("It failed.", BOUNCE | {"X_Failed_Recipients": CUSTOMER.upper()}, True),
        (f"Final-Recipient: rfc822; {CUSTOMER}\nAction: failed", BOUNCE, True),
        (f"Final-Recipient: rfc822; {CUSTOMER}\nAction: delayed", BOUNCE, False),
        (f"<x{CUSTOMER}>: no such user", BOUNCE, False),
        ("How do I stop emailing my staff? Can they unsubscribe?", {}, False),
    ],
)
def test_a_bounce_or_a_request_to_stop_is_for_good(office, phone, text, headers, stops):
    add(office)
    follow_up(office)
    answer(office, text, **headers)
    if not stops:
        phone.delete_drafts()
    assert phone.drafts() == []
    with office.applier() as applier:
        context = applier.context
        update_lead(1, LeadChanges(status="new", follow_up="today"), context.store, office.now())
        receipt = applier.submit(lambda: outreach_to(1, Origin.LEAD, context))
    assert receipt.reason.startswith("no more outreach") == stops
    assert follow_up(office) == []


def test_a_model_may_hear_a_request_to_stop_that_code_does_not(office, phone):
    add(office)
    office.engine.sorts_as = triage("other", questions=[], asks_to_stop=True)
    phone.receive(mail("We went with someone else, and that is final."))
    office.run()
    assert lead(office).status == "stopped"


@pytest.mark.parametrize("fate", ["unread", "failed", "only_to", "answered by the assistant"])
def test_a_stop_is_heard_whatever_becomes_of_the_mail(office, phone, fate):
    add(office)
    office.set("mailbox", only_to=[SUPPORT] if fate == "only_to" else None)
    phone.receive(mail("Please stop emailing me.", To=OWNER))
    if fate == "failed":
        office.engine.triage = Mock(side_effect=Unanswerable("No", remedy="none"))
    if fate.startswith("answered"):
        with office.applier() as applier:
            context = applier.context
            (ref,) = context.mailbox.changes(None, ago(days=1)).arrived
            applier.submit(lambda: reply_to(ref, Origin.ASSISTANT, Supplied(PRICE), context))
        phone.delete_drafts()
    if fate != "unread":
        office.run()
    assert follow_up(office) == []
    with office.context() as context:
        update_lead(1, LeadChanges(follow_up="today"), context.store, office.now())
    follow_up(office)
    assert (phone.drafts(), lead(office).status) == ([], "stopped")


def test_an_answer_that_comes_while_it_is_written_cancels_it(office, phone):
    add(office)

    def answered_meanwhile(brief):
        answer(office)
        return written()(brief)

    office.engine.replies = [answered_meanwhile]
    assert [each.reason for each in follow_up(office)] == ["the follow-up is no longer due"]
    assert phone.drafts() == []


def test_mail_that_they_answered_before_they_became_a_lead_is_not_unanswered(office, phone):
    for days in (60, 50, 40):
        phone.send(from_owner(when=ago(days=days)))
    answer(office)
    add(office)
    assert [each.action for each in follow_up(office)] == ["drafted"]


def test_a_status_can_be_a_stop_which_no_release_lifts_and_only_resume_undoes(office, phone):
    add(office, status="Do-not-contact")
    with office.applier() as applier:
        context = applier.context
        update_lead(1, LeadChanges(status="new"), context.store, office.now())
        for origin in (Origin.ASSISTANT, Origin.RELEASE):
            request = partial(outreach_to, 1, origin, context, "Hello", Supplied(PRICE))
            assert applier.submit(request).reason.startswith("no more outreach")
    assert phone.drafts() == []
    office.command("leads", "resume", "1")
    assert [each.action for each in follow_up(office)] == ["drafted"]


def test_a_note_that_tells_of_a_stop_holds_it(office):
    add(office, note=f"{NOTE} Told me on the phone not to email her again.")
    assert [each.reason for each in follow_up(office)] == [
        "one of your notes says not to write to them"
    ]


def test_no_address_and_no_usable_notes_are_skipped_and_the_report_says_so(office, phone):
    add(office, "Ada", None)
    add(office, "Lou", "lou@shop.example", note="Seems cheap; probably a tire-kicker.")
    add(office, "Max", "max@shop.example", note="follow up")
    add(office, "Won", "won@shop.example", status="Closed-Won")
    reasons = ["the lead has no address", *["the lead has no usable notes"] * 2]
    assert [each.reason for each in follow_up(office)] == reasons
    assert (phone.drafts(), office.engine.briefs) == ([], [])
    report = office.command("report").stdout
    assert "Follow-up to Ada (No address, lead 1; receipt 1)\n  The lead has no address." in report
    assert "3 skipped" in office.command("leads", "draft").stdout


@pytest.mark.parametrize(
    ("texts", "rule"),
    [
        ([RECALLED, PRICE], "one question, at its end"),
        ([QUESTION, RECALLED], "one question, at its end"),
        ([RECALLED, "How are you?", QUESTION], "one question, at its end"),
        ([RECALLED, "Is it fine that I am just checking in?"], "just checking in"),
        ([RECALLED, f"Is it {'very ' * 110}urgent?"], "under 120 words"),
        (["You asked about things.", QUESTION], "something specific"),
        (["You asked about rota.example.com for your bakery.", QUESTION], "no link"),
    ],
)
def test_its_form_is_enforced_after_one_rewrite(office, phone, texts, rule):
    add(office, note="Asked about the Team plan for her bakery")
    office.engine.replies = [written(*texts)]
    (receipt,) = follow_up(office)
    assert (receipt.action, rule in receipt.reason, phone.drafts()) == ("held", True, [])
    assert (len(office.engine.briefs), bool(lead(office).follow_up)) == (2, True)
    office.engine.replies.append(written())
    assert follow_up(office)[0].action == "drafted"


def test_it_may_not_repeat_an_earlier_one(office):
    add(office)
    follow_up(office)
    send_draft(office)
    office.ahead = timedelta(days=15)
    assert follow_up(office)[0].reason == "a follow-up may not repeat an earlier one"


@pytest.mark.parametrize(
    "text",
    [
        "We met at the fair about your bakery.",
        "It was good to talk with you about your bakery.",
        "Kettle can run payroll for your bakery.",
        "You asked about your bakery, and it runs payroll.",
        "You were told that it is 5 EUR for your bakery.",
        "You mentioned that your bakery is a nightmare.",
        "Are you still so stingy?",
    ],
)
def test_a_note_proves_no_meeting_no_product_fact_and_no_opinion(office, text):
    office.checker = wording_rules()
    more = "Said Kettle can run payroll for 5 EUR. She is a nightmare, and stingy."
    add(office, note=f"{NOTE} {more}")
    office.engine.replies = [written(RECALLED, text, QUESTION)]
    (receipt,) = follow_up(office)
    assert ([each.text for each in receipt.struck], text in receipt.draft) == ([text], False)
    assert "nightmare" not in repr(office.engine.briefs[0])


def test_it_has_the_writers_subject_and_may_recall_the_amount_of_a_proposal(office, phone):
    add(office, note="Sent a proposal for the bakery, 4,800 EUR a year, floor 3,000 EUR.")
    write = written(said := "I sent you a proposal for 4,800 EUR a year.", QUESTION)
    office.engine.replies = [lambda b: write(b).model_copy(update={"subject": "Our proposal"})]
    follow_up(office)
    (draft,) = phone.drafts()
    assert (parsed(draft)["Subject"], said in plain_text(draft)) == ("Our proposal", True)
    assert "3,000" not in repr(office.engine.briefs[0].passages)


class TestGuards:
    @pytest.mark.parametrize(
        ("at", "is_held"), [("07:59", True), ("08:00", False), ("21:59", False), ("22:00", True)]
    )
    def test_the_hours_are_the_owners(self, office, phone, at, is_held):
        office.set("owner", timezone="Europe/Berlin")
        office.set("outreach", hours=None)
        set_clock(office, f"2027-01-04T{at}:30+01:00")
        add(office)
        (receipt,) = follow_up(office)
        assert ("outreach.hours" in receipt.reason, len(phone.drafts())) == (is_held, not is_held)
        assert QUESTION in receipt.draft
        assert bool(lead(office).follow_up) == is_held

    def test_the_sixth_waits_for_the_owners_next_day(self, office):
        office.set("owner", timezone="Europe/Berlin")
        set_clock(office, "2027-01-04T23:59+01:00")
        for number in range(6):
            add(office, email=f"{number}@shop.example")
        assert [each.action for each in follow_up(office)] == ["drafted"] * 5 + ["held"]
        assert follow_up(office)[0].reason == "outreach.per_day: at most 5 a day"
        set_clock(office, "2027-01-05T00:00+01:00")
        assert [each.action for each in follow_up(office)] == ["drafted"]

    @pytest.mark.parametrize(("days", "is_held"), [(13, True), (14, False), (15, False)])
    def test_one_mail_an_address_and_no_thirty_day_rule(self, office, phone, days, is_held):
        set_clock(office, "2027-01-04T09:00")
        when = office.now() - timedelta(days=days, hours=-6)
        phone.send(from_owner(To="ada@shop.example", Cc=CUSTOMER.upper(), when=when))
        add(office)
        assert ("outreach.per_address_days" in follow_up(office)[0].reason) == is_held

    def test_the_owners_own_waiting_draft_counts(self, office, phone):
        phone.write_draft(from_owner())
        add(office)
        assert follow_up(office)[0].reason.endswith("a draft to them is waiting")

    def test_replies_are_no_outreach(self, office, phone):
        office.set("outreach", per_day=0)
        office.engine.replies = [reply(sentence())]
        phone.receive(mail())
        assert office.run()[0].action == "drafted"

    def test_of_two_that_both_saw_the_last_slot_free_one_gets_it(self, office, phone, monkeypatch):
        office.set("outreach", per_day=1)
        both_decided, real, receipts = threading.Barrier(2), Applier.apply, []

        def apply_together(applier, plan):
            if plan.find(SaveDraft):
                both_decided.wait(30)
            return real(applier, plan)

        def draft(number):
            with office.applier() as applier:
                context = applier.context
                receipts.append(applier.submit(lambda: outreach_to(number, Origin.LEAD, context)))

        monkeypatch.setattr(Applier, "apply", apply_together)
        ids = [add(office, email=f"{number}@shop.example").id for number in range(2)]
        threads = [threading.Thread(target=draft, args=[each]) for each in ids]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))
        assert sorted(each.action for each in receipts) == ["drafted", "held"]
        assert len(phone.drafts()) == 1

    def test_a_long_list_is_not_written_out_only_to_be_held(self, office, monkeypatch):
        monkeypatch.setattr("draftd.daemon.leads.rounds.MAX_REFUSED", 2)
        office.set("outreach", per_day=1)
        for number in range(5):
            add(office, email=f"{number}@shop.example")
        with office.applier() as applier:
            assert (draft_follow_ups(applier).not_reached, len(office.engine.briefs)) == (2, 3)
        office.set("outreach", per_day=2)
        assert follow_up(office)[0].person == "3@shop.example"  # those that were refused come last


def test_a_kill_at_any_step_gives_one_follow_up(office, phone):
    office.set("outreach", per_day=100)
    for step in range(50):
        add(office, email=f"{step}@shop.example")
        try:
            with office.applier(through=killed_at_step(step)) as applier:
                draft_follow_ups(applier)
            break
        except Killed:
            follow_up(office)
        assert (len(phone.drafts()), lead(office, step + 1).follow_up) == (step + 1, None)
    assert 8 < step < 49


@pytest.mark.parametrize(
    ("last", "now", "due"),
    [
        (None, "2027-01-04T08:59", None),
        (None, "2027-01-04T09:00", "2027-01-04"),
        (None, "2027-01-09T12:00", None),  # a Saturday
        ("2027-01-04", "2027-01-04T15:00", None),
        ("2027-01-08", "2027-01-10T12:00", None),
        ("2027-01-04", "2027-01-09T12:00", "2027-01-08"),  # four were missed
        ("2027-01-04", "2027-01-05T23:00", None),  # it would all be held
        ("2027-01-04", "2027-01-06T08:00", "2027-01-05"),
    ],
)
def test_a_round_is_due_on_weekdays_and_made_up_once(office, last, now, due):
    office.set("schedule", follow_ups=None)
    office.set("outreach", hours=None)
    config = load_config(office.config)
    with office.context() as context:
        if last:
            set_clock(office, last)
            context.store.daily_runs.put(
                DailyRun(DailyTask.FOLLOW_UPS, office.now().date(), office.now(), is_done=True)
            )
        set_clock(office, now)
        assert str(round_due(config, context.store, office.now())) == str(due)
        draft_if_due(config, office.folder, office.now)
        assert round_due(config, context.store, office.now() + timedelta(seconds=30)) is None


def test_the_daemon_makes_up_a_round_with_the_local_engine_which_copies_no_note(office, phone):
    office.set("schedule", follow_ups="00:00")
    add(office, note="Asked how many staff the Team plan covers; her cousin runs the kitchen.")
    with office.context() as context:
        context.store.daily_runs.put(
            DailyRun(DailyTask.FOLLOW_UPS, ago(days=7).date(), ago(days=7), is_done=True)
        )
    with daemon(office):
        (draft,) = wait_until(phone.drafts)
    assert parsed(draft)["Subject"] == "Kettle"
    assert PRICE in plain_text(draft)
    assert "cousin" not in plain_text(draft)


def test_the_local_engine_offers_only_what_a_note_is_about(office, phone):
    add(office, note="Asked about pricing")
    add(office, "Ada Byrne", "ada@shop.example", note="3 cousins, one dog")
    office.command("leads", "draft")
    assert [each["action"] for each in sorted(office.log(), key=lambda r: r["id"])] == [
        "drafted",
        "skipped",
    ]
    assert PRICE in plain_text(*phone.drafts())


def test_a_follow_up_whose_passage_changed_is_withdrawn_and_due_again(office, phone):
    add(office)
    follow_up(office)
    office.engine.has = lambda version: False
    office.run()
    assert phone.drafts() == []
    assert [each.action for each in follow_up(office)] == ["drafted"]


def test_an_assistants_draft_is_marked_and_never_rewritten(office, phone):
    office.searches_its_docs = True
    phone.receive(mail())
    with office.applier() as applier:
        context = applier.context
        (ref,) = context.mailbox.changes(None, ago(days=1)).arrived
        applier.submit(partial(reply_to, ref, Origin.ASSISTANT, Supplied(PRICE), context))
    drafts = phone.drafts()
    owner.set_price(office, 39)
    office.run()
    assert (phone.drafts(), "outdated" in office.labels()) == (drafts, True)
