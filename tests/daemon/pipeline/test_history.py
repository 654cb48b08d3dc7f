"""The 30-day rule, and what happens when a draft already waits."""

import pytest

from tests.support.mails import CUSTOMER, ago, from_owner, mail, parsed, plain_text
from tests.support.scripted import triage

FIRST = "<first@mail.example>"
ANSWER = "<answer@kettle.example>"


def first(**headers):
    return mail("First question?", **{"Message_ID": FIRST, "when": ago(hours=2)} | headers)


def follow_up(to=FIRST, **headers):
    return mail("Second question?", In_Reply_To=to, Message_ID="<second@mail.example>", **headers)


def unanswered(office):
    return [turn.text for turn in office.engine.briefs[-1].conversation.unanswered]


@pytest.mark.parametrize(
    ("earlier", "action"),
    [
        ({"when": ago(days=29)}, "skipped"),
        ({"when": ago(days=31)}, "drafted"),
        ({"To": "ada@shop.example", "Cc": CUSTOMER.upper()}, "skipped"),
        ({"To": f"elea{CUSTOMER}"}, "drafted"),
        ({"Auto_Submitted": "auto-replied"}, "drafted"),
    ],
)
def test_a_new_conversation_is_skipped_if_the_owner_wrote_lately(office, phone, earlier, action):
    phone.send(from_owner(**{"when": ago(days=2)} | earlier))
    phone.receive(mail())
    assert [receipt.action for receipt in office.run()] == [action]


def test_a_skip_hides_nothing(office, phone):
    office.set("mailbox", archive=["prospect"])
    phone.send(from_owner(when=ago(days=2)))
    phone.receive(mail())
    (receipt,) = office.run()
    assert office.labels() == {"prospect", "skipped", "needsyou", "\\flagged"}
    assert "Our call" in receipt.earlier[0]


def test_a_skip_does_not_need_the_owner_who_wrote_since(office, phone):
    phone.receive(first())
    phone.send(from_owner())
    office.run()
    assert office.labels() == {"prospect", "skipped"}


def test_the_window_is_a_setting(office, phone):
    office.set("history", days=5)
    phone.send(from_owner(when=ago(days=6)))
    phone.receive(mail())
    assert [receipt.action for receipt in office.run()] == ["drafted"]


def test_the_owners_own_waiting_draft_counts(office, phone):
    phone.write_draft(from_owner())
    phone.receive(mail())
    assert [receipt.action for receipt in office.run()] == ["skipped"]


@pytest.mark.parametrize(("repeats", "action"), [(True, "skipped"), (False, "drafted")])
def test_skip_answered_lets_new_questions_through(office, phone, repeats, action):
    office.set("history", skip="answered")
    office.engine.repeats = repeats
    phone.send(from_owner(when=ago(days=2)))
    phone.receive(mail())
    assert [receipt.action for receipt in office.run()] == [action]


def test_answered_mail_is_skipped_and_the_reply_to_the_answer_is_drafted(office, phone):
    phone.receive(first())
    phone.send(from_owner("It is 29.", In_Reply_To=FIRST, Message_ID=ANSWER, when=ago(hours=1)))
    phone.receive(follow_up(ANSWER, References=f"{FIRST} {ANSWER}"))
    assert [receipt.action for receipt in office.run()] == ["drafted", "skipped"]
    assert unanswered(office) == ["Second question?"]
    assert [turn.text for turn in office.engine.briefs[0].conversation.earlier] == ["It is 29."]
    assert office.labels(0) == {"prospect", "skipped"}


def test_an_old_reply_does_not_answer_a_new_mail_with_the_same_id(office, phone):
    phone.send(from_owner(In_Reply_To=FIRST, when=ago(days=5)))
    phone.receive(first())
    office.run()
    assert "needsyou" in office.labels()


def test_earlier_mail_is_kept_from_a_draft_that_someone_new_will_read(office, phone):
    phone.send(from_owner("Just for you: half price.", Message_ID=ANSWER, when=ago(hours=1)))
    phone.receive(follow_up(ANSWER, Cc="rival@shop.example"))
    assert [receipt.action for receipt in office.run()] == ["drafted"]
    assert "half price" not in repr([office.engine.briefs, office.engine.conversations])


def test_a_forms_fixed_reference_makes_no_conversation(office, phone):
    office.set("mailbox", relays=["forms@site.example"])
    form = "<form@site.example>"
    phone.send(from_owner(References=f"{form} {FIRST}", when=ago(days=2)))
    phone.receive(mail(From="forms@site.example", Reply_To=CUSTOMER, References=form))
    assert [receipt.reason for receipt in office.run()] == ["you wrote to them within 30 days"]


def test_several_mails_get_one_draft_under_the_newest(office, phone):
    phone.receive(mail("Second question?", Message_ID="<second@mail.example>"))
    phone.receive(first())
    assert [receipt.action for receipt in office.run()] == ["drafted", "drafted"]
    assert parsed(*phone.drafts())["In-Reply-To"] == "<second@mail.example>"
    assert unanswered(office) == ["First question?", "Second question?"]


@pytest.mark.parametrize("thread", [{}, {"In_Reply_To": "<older@mail.example>"}])
def test_an_older_mail_with_other_readers_is_left_to_the_owner(office, phone, thread):
    phone.receive(first(Cc="ada@bakery.example", **thread))
    phone.receive(mail("Second question?"))
    office.run()
    assert (unanswered(office), len(phone.drafts())) == (["Second question?"], 1)
    assert "needsyou" in office.labels(0)


def test_an_addition_replaces_an_unedited_draft_with_one_that_answers_both(office, phone):
    phone.receive(first())
    office.run()
    phone.receive(follow_up())
    (receipt,) = office.run()
    assert receipt.earlier[0].startswith("replaces the draft of")
    assert parsed(*phone.drafts())["In-Reply-To"] == "<second@mail.example>"
    assert unanswered(office) == ["First question?", "Second question?"]
    assert office.labels(1) == {"prospect", "drafted"}


def test_an_answer_that_a_replacement_has_to_drop_is_pointed_out(office, phone):
    phone.receive(first())
    office.run()
    phone.receive(follow_up(Cc="new@shop.example"))
    office.run()
    assert "First question" not in plain_text(*phone.drafts())
    assert "needsyou" in office.labels(1)


def test_an_addition_leaves_an_edited_draft_and_marks_the_mail(office, phone):
    phone.receive(first())
    office.run()
    phone.edit_draft("My own words.")
    phone.receive(follow_up())
    office.run()
    assert plain_text(*phone.drafts()) == "My own words.\n"
    assert {"outdated", "needsyou"} < office.labels(1)


def test_an_addition_that_gets_no_draft_outdates_the_waiting_one(office, phone):
    phone.receive(first())
    office.run()
    office.engine.sorts_as = triage("noise")
    phone.receive(follow_up())
    office.run()
    assert len(phone.drafts()) == 1
    assert "outdated" in office.labels(1)


@pytest.mark.parametrize("message_id", [FIRST, None])
def test_redraft_replaces_an_unedited_draft(office, phone, message_id):
    phone.receive(first(Message_ID=message_id))
    office.run()
    (old,) = phone.drafts()
    phone.flag(b"draftd-redraft")
    office.run()
    (new,) = phone.drafts()
    assert new != old
    assert office.labels() == {"prospect", "drafted"}


def test_redraft_puts_the_new_draft_beside_an_edited_one(office, phone):
    phone.receive(first())
    office.run()
    phone.edit_draft("My own words.")
    phone.flag(b"draftd-redraft")
    office.run()
    assert ["My own words" in plain_text(draft) for draft in phone.drafts()] == [True, False]


def test_redraft_overrides_the_rule_and_the_first_runs_horizon(office, phone):
    phone.send(from_owner(when=ago(days=12)))
    phone.receive(mail(when=ago(days=10)), [b"draftd-redraft"])
    assert [receipt.action for receipt in office.run()] == ["drafted"]


def test_sending_the_old_draft_does_not_answer_what_came_after_it(office, phone):
    phone.receive(first())
    office.run()
    phone.receive(follow_up())
    phone.send_draft()
    assert [receipt.action for receipt in office.run()] == ["drafted"]
    assert unanswered(office) == ["Second question?"]


def test_an_older_mail_that_only_the_owner_can_settle_says_so_too(office, phone):
    office.engine.sorts_as = triage("urgent", needs_owner=True)
    phone.receive(first())
    phone.receive(mail())
    office.run()
    assert {"drafted", "needsyou"} < office.labels(0)
