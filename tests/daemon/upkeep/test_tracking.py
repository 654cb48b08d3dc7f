"""Each draft is followed to its end, whatever the phone did to it."""

import json
from datetime import timedelta

import pytest

from tests.support import owner
from tests.support.mails import CUSTOMER, ago, from_owner, mail

OWN_WORDS = "Morning! Let us talk on the phone about your bakery instead."


@pytest.fixture
def asked(any_office):
    any_office.phone.receive(raw := mail())
    any_office.run()
    return raw


def fates(office):
    office.run()
    with office.context(dry=True) as context:
        return [(draft.status, bool(draft.reply)) for draft in context.store.drafts.to(CUSTOMER)]


def rewritten(_):
    return OWN_WORDS


@pytest.mark.parametrize(
    ("act", "fate"),
    [
        (lambda phone, draft: None, ("waiting", False)),
        (lambda phone, draft: phone.send_draft(), ("sent", True)),
        (owner.send, ("sent", True)),
        (lambda *it: owner.send(*it, keeps_thread=False), ("sent", True)),
        (lambda *it: owner.send(*it, owner.with_a_line), ("sent with edits", True)),
        (lambda *it: owner.send(*it, lambda t: t.replace("29", "19")), ("sent with edits", True)),
        (lambda *it: owner.send(*it, rewritten), ("discarded", True)),
        (owner.edit, ("edited", False)),
        (lambda *it: owner.edit(*it, rewritten), ("edited", False)),
        (lambda phone, draft: phone.discard(draft), ("discarded", False)),
    ],
)
def test_what_became_of_a_draft(any_office, asked, act, fate):
    act(any_office.phone, *any_office.phone.drafts())
    assert fates(any_office) == [fate]
    assert fates(any_office) == [fate]


def test_a_draft_that_was_rewritten_in_place_and_sent_counts_as_edited(any_office, asked):
    phone = any_office.phone
    owner.edit(phone, *phone.drafts(), rewritten)
    any_office.run()
    phone.send_draft()
    assert fates(any_office) == [("sent with edits", True)]


def test_mail_that_reaches_sent_late_still_counts(any_office, asked):
    phone, (draft,) = any_office.phone, any_office.phone.drafts()
    phone.discard(draft)
    assert fates(any_office) == [("discarded", False)]
    phone.send(owner.retyped(draft))
    assert fates(any_office) == [("sent", True)]


def test_a_copy_that_the_phone_left_in_drafts_is_cleared_away(any_office, asked):
    any_office.phone.send(owner.retyped(*any_office.phone.drafts()))
    assert fates(any_office) == [("sent", True)]
    assert any_office.phone.drafts() == []


@pytest.mark.parametrize("in_thread", [True, False])
def test_an_answer_by_another_route_withdraws_an_unedited_draft(any_office, asked, in_thread):
    thread = {} if in_thread else {"In_Reply_To": None, "Subject": "Team plan prices"}
    any_office.phone.send(owner.reply_to(asked, OWN_WORDS, **thread))
    assert fates(any_office) == [("withdrawn", True)]
    assert any_office.phone.drafts() == []
    assert "You answered by another route" in any_office.report()
    assert any_office.stats().share_unedited == 0


def test_and_leaves_an_edited_one(any_office, asked):
    phone = any_office.phone
    owner.edit(phone, *phone.drafts())
    edited = phone.drafts()
    phone.send(owner.reply_to(asked, OWN_WORDS))
    assert fates(any_office) == [("edited", False)]
    assert phone.drafts() == edited


@pytest.mark.parametrize(
    "headers",
    [
        {"In_Reply_To": "<another@mail.example>"},
        {"Cc": "all@shops.example", "Subject": "Team plan"},
        {"Subject": "Your Kettle invoice, Noor"},
        {"Auto_Submitted": "auto-replied"},
    ],
)
def test_mail_about_something_else_withdraws_nothing(any_office, asked, headers):
    any_office.phone.send(from_owner(when=ago(seconds=0), **headers))
    assert fates(any_office) == [("waiting", False)]


def test_a_reply_from_before_a_redraft_does_not_withdraw_it(any_office):
    any_office.phone.receive(raw := mail())
    any_office.phone.send(owner.reply_to(raw, OWN_WORDS))
    any_office.run()
    any_office.phone.relabel_received(0, add=["Redraft"])
    any_office.run()
    assert fates(any_office) == [("waiting", False)]


def test_of_two_drafts_for_one_mail_the_one_that_went_counts(any_office, asked):
    phone = any_office.phone
    owner.edit(phone, *phone.drafts())
    (edited,) = phone.drafts()
    phone.relabel_received(0, add=["Redraft"])
    any_office.run()
    assert fates(any_office) == [("edited", False), ("waiting", False)]
    phone.discard(edited)
    phone.send(edited)
    assert sorted(fates(any_office)) == [("sent with edits", True), ("withdrawn", True)]
    assert phone.drafts() == []


def test_the_figures(office, phone):
    people = [f"{name}@shop.example" for name in "abcde"]
    for person in people:
        phone.receive(mail(From=f"Noor Haddad <{person}>", when=ago(minutes=30)))
    office.run()
    first, second, third, fourth, _ = phone.drafts()
    owner.send(phone, first)
    owner.send(phone, second)
    owner.send(phone, third, owner.with_a_line)
    phone.discard(fourth)
    office.run()
    figures = json.loads(office.command("stats", "--json").stdout)
    assert (figures["share_unedited"], figures["waiting"], figures["usd_a_draft"]) == (0.5, 1, 0)
    assert 1800 <= figures["seconds_to_draft"] < 1900 > figures["seconds_to_reply"] >= 1800
    for shown in (office.command("stats").stdout, office.report()):
        assert "50% (2 of 4)" in shown
        assert "30 min" in shown
    office.ahead = timedelta(days=31)
    assert office.stats().headlines == []
