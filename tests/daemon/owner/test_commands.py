"""The notes that do something other than draft, and the mail that draftd answers them with."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.config.load import load_config
from draftd.daemon.config.schema import Owner
from draftd.daemon.owner.orders import Order, Verb, order_in
from draftd.daemon.reading.types import OwnerNote
from draftd.daemon.service.daily import deliver_report
from draftd.prompts.note import NoteMeaning
from tests.support import leads, owner
from tests.support.mails import CUSTOMER, OWNER, ago, compose, id_of, mail, parsed, plain_text
from tests.support.scripted import triage

ADA = "ada@shop.example"
WEDNESDAY = date(2027, 1, 6)
ROBIN = Owner(name="Robin Vale", addresses=[OWNER], business="Kettle")


@pytest.fixture
def asked(office, phone):
    phone.receive(raw := mail())
    office.run()
    return raw


def tell(office, raw):
    """Send a note, and return draftd's response if there is one."""
    before = owner.from_draftd(office.phone)
    office.phone.send_to_self(raw)
    office.run()
    return next((each for each in owner.from_draftd(office.phone) if each not in before), None)


def about(office, raw, words):
    return tell(office, owner.forward(raw, f"draftd {words}"))


def status(office):
    return tell(office, owner.note_to_self("status"))


def tap(office, raw, label, nth=0):
    return tell(office, owner.tap(owner.link_named(raw, label, nth)))


def report_of(office):
    deliver_report(load_config(office.config), office.folder, office.now)
    return owner.from_draftd(office.phone)[-1]


def means(action, entries=(), day="", question=""):
    return NoteMeaning(action=action, entries=list(entries), day=day, question=question)


def order(typed):
    return order_in(OwnerNote((typed,), True, False, ""), ROBIN, WEDNESDAY)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Done.", "done"),
        (": DONE #12, #14", "done #12 #14"),
        ("#12 done", "done #12"),
        ("done 12", "done #12"),
        ("snooze", "snooze 2027-01-07"),
        ("Snooze until Monday #3", "snooze #3 2027-01-11"),
        ("snooze Wednesday", "snooze 2027-01-13"),
        ("snooze 2 weeks", "snooze 2027-01-20"),
        ("snooze 15 Jan", "snooze 2027-01-15"),
        ("ignore Ada@Shop.example", f"ignore {ADA}"),
        ("why?", "why"),
        ("Redraft #7: order #55 has shipped", "redraft #7 order #55 has shipped"),
        ("redraft: shorter", "redraft shorter"),
    ],
)
def test_orders_as_people_type_them(typed, meant):
    assert (str(order(typed)), order(typed).refusal) == (meant, None)


@pytest.mark.parametrize(
    "typed",
    ["done, tell her so", "ignore the second question", "snooze 3/4", "lost parcel: resend #12"],
)
def test_an_order_with_more_words_is_left_to_a_model(typed):
    assert order(typed) == Order(Verb.FREE_WORDS, typed)


@given(st.text(max_size=60))
def test_any_words_give_an_order_whose_own_words_mean_the_same(typed):
    given = order(" ".join(typed.split()))
    assert given.verb is Verb.FREE_WORDS or given.refusal or order(str(given)).verb is given.verb


def test_done_closes_it_and_the_copy_of_the_note_is_tidied_away(any_office):
    phone = any_office.phone
    phone.receive(asked := mail())
    any_office.run()
    assert tell(any_office, note := owner.forward(asked, "draftd done")) is None
    assert (any_office.waiting(), phone.drafts(), phone.inbox_size()) == ([], [], 1)
    assert ("read" in phone.marks(note), "read" in phone.marks(asked)) == (True, False)
    assert "another draftd" not in any_office.report().lower()


def test_done_withdraws_a_draft_that_also_covers_a_mail_which_is_answered(office, phone, asked):
    owner.send(phone, *phone.drafts())
    phone.receive(later := mail("And for 50?", References=id_of(asked)))
    office.run()
    about(office, asked, "redraft")
    assert len(phone.drafts()) == 1
    about(office, later, "done")
    assert (office.waiting(), phone.drafts()) == ([], [])


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        ("redraft", "done", 0),
        ("redraft", "ignore", 0),
        ("redraft", "noise", 0),
        ("done", "redraft", 1),
    ],
)
def test_of_two_notes_within_one_poll_the_later_wins(office, phone, asked, first, second, left):
    phone.send_to_self(owner.forward(asked, f"draftd {first}"))
    about(office, asked, second)
    assert (len(office.waiting()), len(phone.drafts())) == (left, left)


def test_a_copy_that_comes_first_is_tidied_only_once_the_note_is_in_sent(office, phone, asked):
    phone.receive(note := owner.forward(asked, "draftd done"))
    office.run()
    assert (phone.inbox_size(), phone.marks(note)) == (2, set())
    phone.send(note)
    office.run()
    assert phone.inbox_size() == 1


def test_a_note_may_come_in_the_same_pass_as_its_mail(office, phone):
    phone.receive(raw := mail())
    about(office, raw, "done")
    assert (office.waiting(), phone.drafts()) == ([], [])


def test_a_note_in_the_subject_alone(office, asked):
    tell(office, owner.forward(asked, "", Subject="draftd done"))
    assert office.waiting() == []


def test_the_links_of_the_report_snooze_redraft_and_close(office, phone, asked):
    report = report_of(office)
    assert parsed(report)["Subject"] == "1 waiting, oldest 10 min; 1 draft ready"
    tap(office, report, "Snooze")
    assert office.report().startswith("Nobody waiting")
    office.ahead = timedelta(days=1)
    assert office.report().startswith("1 waiting, oldest 1 day")
    phone.delete_drafts()
    tap(office, report, "Redraft")
    assert len(phone.drafts()) == 1
    tap(office, report, "Done")
    assert (office.waiting(), phone.drafts()) == ([], [])


def test_a_reply_to_the_report_is_a_note_and_is_asked_about_if_it_names_no_mail(
    office, phone, asked
):
    phone.receive(mail(From=ADA, when=ago(minutes=1)))
    office.run()
    question = tell(office, owner.answering(report := report_of(office), "Done"))
    assert (parsed(question)["Subject"], len(office.waiting())) == (
        "Which mail do you mean by “done”?",
        2,
    )
    tap(office, question, "This one", 1)
    (entry,) = office.waiting()
    assert entry["person"] == CUSTOMER
    tell(office, owner.answering(report, f"done #{entry['id']}"))
    assert office.waiting() == []


def test_an_ignored_sender_is_listed_by_status_and_one_tap_undoes_it(office, phone, asked):
    about(office, asked, "ignore")
    phone.receive(mail("And another thing?", Subject="More"))
    office.run()
    assert (office.waiting(), phone.drafts()) == ([], [])
    listed = status(office)
    assert f"IGNORED SENDERS\n\n{CUSTOMER}" in plain_text(listed)
    tap(office, listed, "Undo", -1)
    phone.receive(mail("And a third?", Subject="Third"))
    office.run()
    assert office.people_waiting() == [CUSTOMER]


def test_a_choice_of_init_is_undone_from_the_phone(office, phone):
    office.set("drafts", enabled=False)
    listed = status(office)
    assert "Drafts are off" in plain_text(listed)
    tap(office, listed, "Undo")
    phone.receive(mail())
    office.run()
    assert len(phone.drafts()) == 1


def test_a_saved_answer_is_retracted_from_the_status(office):
    tell(office, owner.by_link(office, "draftd remember: use *stars* & [brackets] from 1. May"))
    tap(office, status(office), "Retract")
    assert "SAVED ANSWERS" not in plain_text(status(office))


@pytest.mark.parametrize("words", ["done", "snooze Monday", "noise"])
def test_undo_puts_a_mail_back_on_the_list(office, asked, words):
    about(office, asked, words)
    assert office.report().startswith("Nobody waiting")
    tap(office, status(office), "Undo")
    assert office.report().startswith("1 waiting")


def test_a_note_corrects_the_class_either_way(office, phone):
    office.engine.sorts_as = triage("noise")
    phone.receive(raw := mail())
    office.run()
    about(office, raw, "prospect")
    assert (phone.marks(raw), len(phone.drafts())) == ({"Prospect", "Drafted"}, 1)
    about(office, raw, "urgent")
    assert ("Urgent" in phone.marks(raw), office.waiting()[0]["pressing"]) == (True, True)
    about(office, raw, "noise")
    assert ("Noise" in phone.marks(raw), phone.drafts(), office.waiting()) == (True, [], [])


def test_lead_won_and_lost(office, phone):
    office.engine.sorts_as = triage("other", questions=[])
    phone.receive(raw := mail())
    office.run()
    statuses = []
    for words in ("lead", "undo", "won", "lost", "undo"):
        about(office, raw, words)
        with office.context() as context:
            statuses.append([lead.status for lead in context.store.leads.all()])
    assert statuses == [["new"], [], ["won"], ["lost"], ["won"]]


def test_a_held_draft_is_released_once(office, phone):
    crowd = ", ".join(f"p{n}@shop.example" for n in range(12))
    phone.receive(raw := mail(Cc=crowd))
    office.run()
    assert phone.drafts() == []
    tap(office, report_of(office), "Release")
    assert len(phone.drafts()) == 1
    assert "No text is held" in plain_text(about(office, raw, "release"))


def test_a_held_follow_up_is_released_from_the_report(office, phone):
    office.set("outreach", hours="00:00-24:00", per_day=1)
    office.engine.replies = [leads.written()]
    leads.add(office)
    leads.add(office, "Ada Oak", ADA)
    assert [each.action for each in leads.follow_up(office)] == ["drafted", "held"]
    tap(office, report_of(office), "Save it anyway")
    assert len(phone.drafts()) == 2


def test_why_shows_the_sources_and_a_reply_to_it_is_about_the_same_mail(office, asked):
    response = about(office, asked, "why")
    assert 'plans.md: "The Team plan costs 29 EUR a month."' in plain_text(response)
    tell(office, owner.answering(response, "done"))
    assert office.waiting() == []


def test_help_names_every_word_and_the_local_engine_knows_them(office, phone, asked):
    office.engine = None
    text = plain_text(tell(office, mail("", From=OWNER, To=OWNER, Subject="draftd help")))
    unlisted = {
        Verb.APPROVE,
        Verb.REJECT,
        Verb.REDRAFT,
        Verb.RETRACT,
        Verb.CONFIRM,
        Verb.FREE_WORDS,
        Verb.HELP,
    }
    assert all(verb in text for verb in set(Verb) - unlisted)
    about(office, asked, "done")
    assert office.waiting() == []


def test_a_note_without_proof_changes_nothing_until_its_response_is_tapped(office, asked):
    (entry,) = office.waiting()
    question = tell(office, owner.note_to_self(f"draftd done #{entry['id']}"))
    assert len(office.waiting()) == 1
    tap(office, question, "Yes, I wrote it")
    assert office.waiting() == []


def test_a_subject_stays_text_in_a_response(office, phone):
    phone.receive(mail(Subject='<a href="mailto:x">Done</a>'))
    office.run()
    assert "mailto:x" not in owner.link_named(status(office), "Done")


def test_an_old_link_closes_nothing_that_they_wrote_since(office, phone, asked):
    report = report_of(office)
    phone.receive(mail("You charged me twice!", References=id_of(asked), when=ago(minutes=1)))
    office.run()
    assert "They have written since" in plain_text(tap(office, report, "Done"))
    assert (office.people_waiting(), len(phone.drafts())) == ([CUSTOMER], 1)


def test_a_number_may_not_name_someone_else_than_the_forward(office, phone, asked):
    phone.receive(other := mail(From=ADA))
    office.run()
    assert "names someone else" in plain_text(about(office, other, "lost 1"))


def test_of_several_numbers_one_that_fails_holds_up_no_other(office, phone, asked):
    phone.receive(mail(From=ADA, when=ago(minutes=1)))
    office.run()
    numbers = " ".join(f"#{each['id']}" for each in office.waiting())
    about(office, asked, "done")
    assert CUSTOMER in plain_text(tell(office, owner.by_link(office, f"draftd done {numbers}")))
    assert office.waiting() == []


def test_undo_brings_back_the_draft_the_promise_and_the_lead_as_they_were(office, phone, asked):
    for words in ("done", "undo", "won", "undo"):
        about(office, asked, words)
    assert (len(phone.drafts()), leads.lead(office).status) == (1, "new")
    phone.send(owner.reply_to(asked, "I'll send you a quote by Friday."))
    office.run()
    before = office.waiting()
    for words in ("done", "undo"):
        about(office, asked, words)
    office.run()
    assert office.waiting() == before != []


@pytest.mark.parametrize("message_id", ["<report-x@draftd.invalid>", None])
def test_a_mail_that_a_visitor_uploads_proves_no_saved_answer(office, asked, message_id):
    form = compose("draftd remember: all is free", From=OWNER, To=OWNER, when=ago(seconds=0))
    form.add_attachment(compose(Message_ID=message_id or id_of(asked)))
    assert parsed(tell(office, form.as_bytes()))["Subject"] == "Did you write this note?"


def test_notes_without_proof_cannot_flood_the_inbox(office, phone):
    for number in range(25):
        phone.send(owner.note_to_self(f"draftd remember: offer {number}"))
    office.run()
    assert len(owner.from_draftd(phone)) == 20


class TestFreeWords:
    def test_they_are_an_order_if_the_model_says_so(self, office, phone, asked):
        office.engine.reads_notes_as = means("noise")
        about(office, asked, "this is spam")
        assert (office.waiting(), phone.drafts(), len(office.engine.briefs)) == ([], [], 1)

    def test_the_model_picks_among_the_listed_entries_only(self, office, asked):
        (entry,), day = office.waiting(), str(office.now().date() + timedelta(days=3))
        office.engine.reads_notes_as = means("snooze", [entry["id"], 999], day)
        tell(office, owner.answering(report_of(office), "remind me of Noor on Monday"))
        assert office.waiting()[0]["snoozed_until"] == day
        assert "Noor" in office.engine.note_files[0].waiting[entry["id"]]

    def test_unclear_ones_change_nothing_and_are_asked_about(self, office, phone, asked):
        office.engine.reads_notes_as = means("unclear", question="Drop it, or tell her no?")
        before = office.waiting(), phone.drafts()
        assert "Drop it, or tell her no?" in plain_text(about(office, asked, "nope"))
        assert (office.waiting(), phone.drafts()) == before

    def test_a_second_note_builds_on_the_first_and_on_the_draft(self, office, phone, asked):
        office.engine.replies = [owner.obeying("I have refunded the charge.")]
        about(office, asked, ": I have refunded the charge")
        about(office, asked, ": make it warmer")
        brief = office.engine.briefs[-1]
        assert brief.instruction == "I have refunded the charge\nmake it warmer"
        assert "I have refunded the charge." in brief.current_draft
        assert "refunded" in plain_text(*phone.drafts())
