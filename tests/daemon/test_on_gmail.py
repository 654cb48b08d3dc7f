"""The whole path on the Gmail API, through Google's client libraries."""

from datetime import timedelta
from itertools import count

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import Context
from draftd.daemon.service.schedule import has_work
from draftd.errors import Outage
from draftd.state.store import open_store
from tests.support.faults import Killed, killed_at_step
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.gmail.server import Gmail
from tests.support.mails import (
    CUSTOMER,
    NEWSLETTER,
    OWNER,
    SUPPORT,
    ago,
    from_owner,
    mail,
    parsed,
    plain_text,
)
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.scripted import PRICE

FIRST = "<first@mail.example>"
FORM = {"From": "forms@site.example", "Subject": "New message"}
SIGNATURE = (
    '<div>Robin at <a href="https://kettle.example">Kettle</a></div><div>Tea &amp; rotas</div>'
)


@pytest.fixture
def phone(gmail):
    return ConnectedPhone(gmail)


@pytest.fixture
def office(tmp_path, phone):
    return GmailOffice(tmp_path, phone)


def html_of(raw):
    return parsed(raw).get_body(("html",)).get_content()


def test_a_draft_joins_its_thread_from_the_alias_with_its_signature(office, phone, gmail):
    gmail.account.send_as[1] |= {"displayName": "Kettle Help", "signature": SIGNATURE}
    ref = phone.receive(mail())
    office.run()
    (draft,) = phone.drafts()
    assert phone.draft_threads() == [phone.thread_of(ref)]
    assert parsed(draft)["From"] == f"Kettle Help <{SUPPORT}>"
    assert f"{PRICE}\n\nBest,\nRobin at Kettle\nTea & rotas\n\nNoor" in plain_text(draft)
    assert SIGNATURE in html_of(draft)
    assert office.labels() == {"INBOX", "UNREAD", "draftd/Prospect", "draftd/Drafted"}


def test_the_configs_signature_wins(office, phone, gmail):
    gmail.account.send_as[1]["signature"] = SIGNATURE
    office.set("owner", signature="Robin\nFounder")
    phone.receive(mail())
    office.run()
    assert "Best,\nRobin\nFounder\n" in plain_text(*phone.drafts())
    assert "rotas" not in html_of(*phone.drafts())


def test_an_alias_that_only_gmail_knows_is_the_sender_and_never_in_cc(office, phone):
    office.set("owner", addresses=[OWNER])
    phone.receive(mail(To=SUPPORT, Cc=OWNER))
    office.run()
    draft = parsed(*phone.drafts())
    assert (draft["From"], draft["Cc"]) == (f"Robin Vale <{SUPPORT}>", None)


def test_an_address_that_gmail_cannot_send_as_gives_way_to_one_that_it_can(office, phone, gmail):
    gmail.account.send_as[0]["signature"] = "The owner's own"
    del gmail.account.send_as[1]
    phone.receive(mail(To=SUPPORT))
    office.run()
    assert parsed(*phone.drafts())["From"] == f"Robin Vale <{OWNER}>"
    assert "The owner's own" in plain_text(*phone.drafts())


def test_customers_in_one_merged_thread_are_kept_apart(office, phone):
    office.set("mailbox", relays=[FORM["From"]])
    first = phone.receive(mail("Our secret plan. The price?", Reply_To="ada@shop.example", **FORM))
    office.run()
    phone.send_draft()
    second = phone.receive(mail(Reply_To=CUSTOMER, **FORM))
    before = office.labels(0)
    office.run()
    assert phone.thread_of(first) == phone.thread_of(second)
    assert parsed(*phone.drafts())["To"] == CUSTOMER
    assert b"secret" not in phone.drafts()[0]
    assert office.labels(0) == before


def test_an_expired_cursor_or_a_lost_state_brings_no_second_draft(office, phone, gmail):
    phone.receive(mail())
    phone.receive(mail(From="ada@shop.example"))
    office.run()
    phone.delete_drafts()
    phone.receive(mail(From="bo@shop.example"))
    gmail.account.expire_history()
    assert [receipt.person for receipt in office.run()] == ["bo@shop.example"]
    office.lose_state()
    office.run()
    assert parsed(*phone.drafts())["To"] == "bo@shop.example"


def test_polls_move_the_cursor_on_so_that_each_stays_one_call(office, phone, gmail):
    office.run()
    phone.receive(mail(), labels=["Receipts"])
    config = load_config(office.config)
    with open_store(config.state.dir) as store:
        context = Context(config, phone.mailbox(), store, load_engine=None)
        assert not has_work(context)
        gmail.calls.clear()
        assert not has_work(context)
    office.run()
    assert gmail.calls == ["history.list"] * 2


def test_a_first_run_on_a_backlog_is_never_refused_for_its_quota(office, phone, gmail):
    gmail.page_size = 100
    for number in range(210):
        machine = NEWSLETTER if number % 10 else {}
        phone.receive(mail(From=f"person{number}@shop.example", **machine))
    assert (len(office.run()), len(phone.drafts())) == (210, 21)
    minutes = [sum(u for at, u in gmail.units if end - 60 < at <= end) for end, _ in gmail.units]
    assert 4_000 < max(minutes) <= 5_000


@pytest.mark.parametrize("meanwhile", [None, ConnectedPhone.send_draft])
@pytest.mark.parametrize("status", [None, 503])
def test_a_create_whose_answer_was_lost_makes_one_draft(office, phone, gmail, status, meanwhile):
    gmail.account.search_lags = True
    phone.receive(mail())
    gmail.fail("drafts.create", status, after=True)
    with pytest.raises(Outage):
        office.run()
    if meanwhile:
        meanwhile(phone)
    assert [receipt.action for receipt in office.run()] == ["drafted"]
    assert gmail.calls.count("drafts.create") == len(phone.drafts() + phone.sent()) == 1


def test_a_kill_around_any_call_of_a_redraft_leads_to_the_same_end(tmp_path):
    for stop_at in count():
        with Gmail() as gmail:
            (folder := tmp_path / str(stop_at)).mkdir()
            office = GmailOffice(folder, phone := ConnectedPhone(gmail))
            ref = phone.receive(mail())
            office.run()
            phone.relabel(ref, add=["draftd/Redraft"])
            before = phone.drafts()
            try:
                office.run(through=killed_at_step(stop_at))
            except Killed:
                office.run()
            else:
                break
            assert len(phone.drafts()) == 1
            assert phone.drafts() != before
            assert "draftd/Redraft" not in office.labels()
    assert stop_at > 10


def test_a_draft_that_gmail_rewrote_still_counts_as_unedited(office, phone, gmail):
    gmail.account.rewrites_drafts = True
    phone.receive(mail(Message_ID=FIRST, when=ago(hours=1)))
    office.run()
    phone.receive(mail("And for two shops?", In_Reply_To=FIRST, References=FIRST))
    office.run()
    assert "two shops" in plain_text(*phone.drafts())


def test_redraft_on_a_whole_conversation_gives_one_draft_under_its_newest_mail(office, phone):
    thread = {"Subject": "Re: Team plan", "In_Reply_To": FIRST, "References": FIRST}
    first = phone.receive(mail(Message_ID=FIRST, when=ago(days=20)))
    sent = phone.send(from_owner(when=ago(days=19), **thread))
    phone.receive(mail("And for two shops?", when=ago(hours=2), **thread))
    office.run()
    before = phone.drafts()
    phone.label_thread(first, "draftd/Redraft")
    assert [receipt.action for receipt in office.run()] == ["drafted"]
    assert phone.drafts() != before
    assert "two shops" in plain_text(*phone.drafts())
    assert (phone.labels(first), phone.labels(sent)) == ({"INBOX", "UNREAD"}, {"SENT"})
    assert office.run() == []


def test_redraft_on_a_merged_thread_gives_each_person_one_draft(office, phone):
    office.set("mailbox", relays=[FORM["From"]])
    first = phone.receive(mail(Reply_To=CUSTOMER, when=ago(days=2), **FORM))
    office.run()
    phone.send_draft()
    phone.receive(newest := mail("And for two shops?", Reply_To=CUSTOMER, **FORM))
    phone.receive(mail(Reply_To="ada@shop.example", **FORM))
    phone.label_thread(first, "draftd/Redraft")
    assert [receipt.action for receipt in office.run()] == ["drafted"] * 2
    parents = {parsed(raw)["To"]: parsed(raw)["In-Reply-To"] for raw in phone.drafts()}
    assert parents[CUSTOMER] == parsed(newest)["Message-ID"]


def test_redraft_on_a_thread_of_two_people_gives_them_one_draft(office, phone):
    first = phone.receive(mail(Message_ID=FIRST, Cc="ali@bakery.example", when=ago(days=20)))
    phone.receive(mail(From="ali@bakery.example", Cc=CUSTOMER, In_Reply_To=FIRST, References=FIRST))
    phone.label_thread(first, "draftd/Redraft")
    office.run()
    assert parsed(*phone.drafts())["To"] == "ali@bakery.example"


def test_mail_from_an_alias_is_the_owners_but_its_domain_is_not(office, phone, gmail):
    alias = {"sendAsEmail": "robin@college.example", "verificationStatus": "accepted"}
    gmail.account.send_as.append(alias | {"displayName": "Vale, R."})
    phone.receive(mail(From="robin@college.example", Cc=CUSTOMER))
    phone.receive(mail(From="ada@college.example", To="robin@college.example"))
    office.run()
    draft = parsed(*phone.drafts())
    assert (draft["From"], draft["To"]) == (
        "Robin Vale <robin@college.example>",
        "ada@college.example",
    )


def test_a_lost_create_is_found_though_the_owner_discarded_the_old_draft(office, phone, gmail):
    ref = phone.receive(mail())
    office.run()
    (old,) = gmail.account.waiting_drafts().values()
    phone.relabel(ref, add=["draftd/Redraft"])
    gmail.fail("drafts.create", None, after=True)
    with pytest.raises(Outage):
        office.run()
    phone.relabel(old.id, add=["TRASH"])
    office.run()
    assert (len(phone.drafts()), gmail.calls.count("drafts.create")) == (1, 2)


def test_a_mail_that_cannot_be_labelled_holds_up_others_for_an_hour_at_most(office, phone, gmail):
    gmail.fail("messages.modify", 500, times=99, id=phone.receive(mail()))
    for _ in range(2):
        with pytest.raises(Outage):
            office.run()
    phone.receive(mail(From="ada@shop.example"))
    office.ahead = timedelta(minutes=61)
    assert [receipt.action for receipt in office.run()] == ["drafted"] * 2
    assert len(phone.drafts()) == 2


def test_redraft_can_be_picked_from_the_first_pass_on_but_a_dry_run_makes_nothing(office, gmail):
    office.run(dry=True)
    assert gmail.account.label_names() == {}
    office.run()
    assert "draftd/Redraft" in gmail.account.label_names()


def test_the_owner_can_switch_between_imap_and_the_api_with_one_state(tmp_path, phone, pymap):
    on_imap = Office(tmp_path, imap := ImapPhone(pymap.account()))
    imap.receive(raw := mail())
    on_imap.engine.replies[0].paragraphs.clear()  # so that it is NeedsYou, under an IMAP ref
    on_imap.run()

    on_gmail = GmailOffice(tmp_path, phone)
    on_gmail.set("mailbox", user=imap.account.user)
    phone.receive(raw)
    phone.send(from_owner(when=ago(minutes=0)))
    phone.receive(mail(From="ada@shop.example"))
    assert [receipt.person for receipt in on_gmail.run()] == ["ada@shop.example"]

    on_imap.set("mailbox", kind="imap")
    assert on_imap.run() == []
