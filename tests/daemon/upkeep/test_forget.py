"""What is stored of people goes again: when the owner says so, and by itself with time."""

from dataclasses import replace
from datetime import timedelta

import pytest

from draftd.daemon.core.context import utc_now
from draftd.daemon.upkeep.privacy import forget
from tests.support import owner
from tests.support.faults import Killed, at, raising
from tests.support.mails import CUSTOMER, OWNER, mail, plain_text
from tests.support.scripted import triage

THEIR_WORDS = "Our sourdough team needs rotas."
OTHER = "ada@shop.example"


def stored(office):
    files = (file for file in (office.folder / "var").rglob("*") if file.is_file())
    return b"".join(file.read_bytes() for file in files).lower().decode("latin-1")


def forgotten(office, address=CUSTOMER):
    with office.context() as context:
        return forget(address, context.store, context.config, utc_now())


@pytest.fixture
def known(office, phone, site):
    """They are in every table that can hold a person."""
    office.set("alerts", webhook=f"{site.url}/hook")
    office.searches_its_docs = True
    office.engine.sorts_as = triage(questions=[THEIR_WORDS, "And?"], reason=THEIR_WORDS)
    phone.receive(asked := mail(THEIR_WORDS))
    office.run()
    owner.send(phone, *phone.drafts(), lambda text: text.replace("Best,", f"{THEIR_WORDS}\nBest,"))
    phone.relabel_received(0, add=["Urgent"])
    phone.send_to_self(owner.forward(asked, "draftd: greet the sourdough team"))
    office.run()
    office.engine.sorts_as = triage("urgent")
    phone.receive(mail(f"Ask\n{CUSTOMER.upper()}.", From=OTHER, Cc=CUSTOMER))
    phone.receive(mail(f"{THEIR_WORDS} {CUSTOMER}", From=f"{CUSTOMER}, ben@bakery.example"))
    office.run()
    phone.receive(mail(THEIR_WORDS, In_Reply_To="<x@mail.example>"))
    with pytest.raises(Killed):
        office.run(through=at(("label", "before"), raising(Killed())))
    (office.folder / "var" / "answers.md").write_text(f"# A\n\nAsk {CUSTOMER}.\n\n# B\n\nKept.\n")
    with office.context() as context:
        context.engine.docs.has("")


def test_no_file_holds_them_afterwards_and_old_mail_is_not_drafted_again(office, phone, known):
    assert "sourdough" in stored(office)
    done = office.command("forget", f"Noor <{CUSTOMER.upper()}>", "--yes")
    assert done.returncode == 0
    phone.delete_drafts()
    for _ in range(2):
        for trace in (CUSTOMER, "haddad", "sourdough"):
            assert trace not in stored(office)
        with office.context() as context:  # as when the server has renumbered its mail
            context.store.queue.advance(
                replace(context.store.queue.position(), cursor="{}"), (), utc_now()
            )
        assert office.run() == []
    assert phone.drafts() == []
    assert "kept." in stored(office)
    assert OTHER in {each["person"] for each in office.log()}


def test_it_asks_first(office, known):
    assert office.command("forget", CUSTOMER, input="\n").returncode == 1
    assert CUSTOMER in stored(office)
    assert office.command("forget", CUSTOMER, input="y\n").returncode == 0
    assert CUSTOMER not in stored(office)


@pytest.mark.parametrize("typed", ["noor", OWNER, f"{CUSTOMER} {OTHER}"])
def test_it_takes_one_other_persons_address(office, typed):
    assert "give one such as" in office.command("forget", typed, "--yes").stderr


def test_new_mail_of_theirs_is_handled_and_a_stop_outlasts_them(office, phone):
    phone.receive(mail("Please stop emailing me."))
    office.run()
    forgotten(office)
    phone.delete_drafts()
    office.ahead = timedelta(minutes=5)
    phone.receive(mail(when=office.now()))
    assert office.run()[0].action == "drafted"
    with office.context() as context:
        assert context.store.leads.stopped(CUSTOMER)


def test_a_longer_address_is_someone_else(office, phone):
    phone.receive(mail(From=f"al.{CUSTOMER}"))
    phone.receive(mail(From=f"{CUSTOMER}.example"))
    office.run()
    forgotten(office)
    assert [each["person"] for each in office.log()] == [
        f"al.{CUSTOMER}",
        f"{CUSTOMER}.example",
        None,
    ]


def test_another_customers_new_draft_does_not_go_to_the_forgotten(office, phone):
    office.set("mailbox", archive=["prospect"])
    owner.quoting_the_docs(office)
    phone.receive(mail(From=OTHER, Cc=CUSTOMER))
    office.run()
    forgotten(office)
    owner.set_price(office, 39)
    office.run()
    assert b"Cc:" not in phone.drafts()[0]


def test_their_chat_is_not_taken_up_again(office, phone, desk):
    office.engine.sorts_as = triage(needs_owner=True)
    desk.chat("a", THEIR_WORDS, "Hello!", email=None)
    office.run()
    desk.chat("a")
    office.run()
    forgotten(office)
    phone.delete_drafts()
    desk.chat("a", ("bot", "Still there?"))
    assert office.run() == []
    assert "sourdough" not in stored(office)


def test_a_file_of_the_owners_own_is_named(office, phone):
    office.run()
    (backup := office.folder / "var" / "backup.txt").write_text(CUSTOMER)
    assert forgotten(office) == [backup]


def test_text_expires_and_the_decision_stays(office, phone):
    owner.quoting_the_docs(office)
    office.engine.sorts_as = triage("urgent", questions=[THEIR_WORDS], reason=THEIR_WORDS)
    phone.receive(mail(THEIR_WORDS))
    office.run()
    office.ahead = timedelta(days=89)
    office.run()
    assert "sourdough" in stored(office)
    office.ahead = timedelta(days=91)
    office.run()
    assert "sourdough" not in stored(office)
    (receipt,) = office.log()
    assert (receipt["person"], receipt["action"], receipt["draft"]) == (CUSTOMER, "drafted", None)
    assert "plans.md" in office.command("why", 1).stdout
    owner.set_price(office, 39)
    office.run()
    assert "39 EUR" in plain_text(*phone.drafts())


def test_an_address_that_only_ends_the_same_is_left_alone(office, phone, site):
    office.set("alerts", webhook=f"{site.url}/hook")
    office.engine.sorts_as = triage("urgent")
    phone.receive(mail(From=f"elea{CUSTOMER}"))
    office.run()
    assert forgotten(office) == []
    assert f"urgent mail from elea{CUSTOMER}" in stored(office)
