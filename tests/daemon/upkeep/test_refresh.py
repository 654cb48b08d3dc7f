"""A waiting draft stays true, and an open question is answered once the docs can."""

from datetime import timedelta
from itertools import count

import pytest

from draftd.daemon.service.schedule import has_work
from draftd.errors import MessageFault, Outage
from tests.support import owner
from tests.support.daemon import daemon
from tests.support.faults import Killed, at, killed_at_step, raising
from tests.support.mails import CUSTOMER, OWNER, SUPPORT, mail, parsed, plain_text
from tests.support.office import Office
from tests.support.phones import ImapPhone
from tests.support.scripted import PRICE, reply, sentence, triage
from tests.support.servers import wait_until
from tests.support.site import page

NO_PRICE = "Shifts can be swapped in the app."


@pytest.fixture
def it(any_office):
    """An office in which a draft with the price waits."""
    owner.quoting_the_docs(any_office)
    any_office.phone.receive(mail(Cc="ben@bakery.example"))
    any_office.run()
    return any_office


def labels(office, position=0):
    return office.phone.our_labels("INBOX", position)


def texts(office):
    return list(map(plain_text, office.phone.drafts()))


def holds(office):
    return ["get back to you" in text and "EUR" not in text for text in texts(office)]


def test_an_unedited_draft_is_replaced_once(it):
    owner.set_price(it, 39)
    (receipt,) = it.run()
    (text,) = texts(it)
    assert "39 EUR" in text
    assert (receipt.origin, labels(it)) == ("docs", {"Prospect", "Drafted"})
    assert "The docs changed under its draft" in it.report()
    assert it.run() == []


def test_a_change_elsewhere_asks_no_model(it):
    drafts = it.phone.drafts()
    with (it.folder / "plans.md").open("a") as docs:
        docs.write(f"\n## Shifts\n\n{NO_PRICE}\n")
    assert it.run() == []
    assert (it.phone.drafts(), len(it.engine.conversations)) == (drafts, 1)


def test_an_edited_draft_stays_and_the_report_names_the_sentence(it):
    owner.edit(it.phone, *it.phone.drafts())
    edited = it.phone.drafts()
    owner.set_price(it, 39)
    it.run()
    assert it.phone.drafts() == edited
    assert labels(it) == {"Prospect", "Drafted", "Outdated", "NeedsYou"}
    assert f'"{PRICE}": plans.md now says "The Team plan costs 39' in it.report()
    owner.set_price(it, 49)
    assert it.run() == []
    it.phone.send_draft()
    it.run()
    assert labels(it) == {"Prospect", "Drafted"}


def test_an_edit_that_has_the_new_price_holds_until_the_next_change(it):
    owner.edit(it.phone, *it.phone.drafts(), lambda text: text.replace("29", "39"))
    owner.set_price(it, 39)
    assert "still holds" in it.run()[0].reason
    assert "Outdated" not in labels(it)
    owner.set_price(it, 49)
    assert "39 EUR" in it.run()[0].struck[0].text
    assert "Outdated" in labels(it)


def test_an_old_figure_is_found_in_a_sentence_that_was_reworded(it):
    reworded = "Team is 29 EUR monthly. The Solo plan costs 9 EUR a month."
    owner.edit(it.phone, *it.phone.drafts(), lambda text: text.replace(PRICE, reworded))
    owner.set_docs(it, "The Team plan costs 39 EUR a month. The Solo plan costs 9 EUR a month.")
    it.run()
    assert "Outdated" in labels(it)


def test_an_edit_during_a_rewrite_that_finds_nothing_is_still_marked(it):
    it.engine.while_writing = lambda _: owner.edit(it.phone, *it.phone.drafts())
    owner.set_docs(it, NO_PRICE)
    it.run()
    it.run()
    assert (len(texts(it)), "Outdated" in labels(it)) == (1, True)
    assert it.run() == []


def test_an_old_draft_that_cannot_be_removed_is_marked(it):
    owner.set_price(it, 39)
    it.run(through=at(("remove_draft", "before"), raising(MessageFault("No", remedy="look"))))
    assert {"Outdated", "NeedsYou"} <= labels(it)
    assert it.run() == []


def test_a_passage_that_keeps_changing_is_not_rewritten_for_each_time(it):
    for visitors in range(6):
        owner.set_docs(it, f"{PRICE} We have {visitors} visitors.")
        it.run()
    assert len(it.engine.briefs) == 3
    owner.set_price(it, 39)
    it.run()
    assert "39 EUR" in texts(it)[0]


def test_an_answer_goes_with_its_passage_and_comes_back_with_it(it):
    owner.set_docs(it, NO_PRICE)
    it.run()
    assert (holds(it), labels(it)) == ([True], {"Prospect", "Drafted", "NeedsYou"})
    owner.set_price(it, 39)
    it.run()
    assert ("39 EUR" in texts(it)[0], holds(it)) == (True, [False])
    assert labels(it) == {"Prospect", "Drafted"}


@pytest.mark.parametrize(("price", "is_outdated"), [(29, False), (39, True)])
def test_a_sum_in_an_edited_draft_is_recomputed(office, phone, price, is_outdated):
    total = sentence("For all 15 of you that is 435 EUR.", derived={"435 EUR": "15 * 29 EUR"})
    total.quotes += sentence(quote="15 people", passage=2).quotes
    office.searches_its_docs, office.engine.replies = True, [reply(total)]
    phone.receive(mail("We are 15 people. What does it cost?"))
    office.run()
    owner.edit(phone, *phone.drafts())
    owner.set_docs(office, f"For all of you, Team is {price} EUR each.")
    office.run()
    assert ("Outdated" in labels(office)) == is_outdated


def test_a_discarded_draft_does_not_come_back(it):
    it.phone.delete_drafts()
    owner.set_price(it, 39)
    assert (it.run(), texts(it)) == ([], [])


@pytest.mark.parametrize("act", [owner.edit, owner.send, lambda phone, draft: phone.discard(draft)])
def test_what_the_owner_does_during_the_rewrite_wins(it, act):
    left = []

    def meanwhile(_):
        act(it.phone, *it.phone.drafts())
        left.extend(it.phone.drafts())

    it.engine.while_writing = meanwhile
    owner.set_price(it, 39)
    it.run()
    assert it.phone.drafts() == left
    assert ("Outdated" in labels(it)) == bool(left)


def test_mail_that_was_archived_still_gets_a_true_draft(any_office):
    any_office.set("mailbox", archive=["prospect"])
    owner.quoting_the_docs(any_office)
    any_office.phone.receive(mail(Cc=f"{OWNER}, ben@bakery.example"))
    any_office.run()
    before = parsed(*any_office.phone.drafts())
    owner.set_price(any_office, 39)
    any_office.run()
    after = parsed(*any_office.phone.drafts())
    assert "39 EUR" in texts(any_office)[0]
    assert SUPPORT in after["From"]
    for header in ("From", "To", "Cc", "In-Reply-To"):
        assert after[header] == before[header]


def test_while_the_model_is_down_the_mail_is_marked(it):
    it.engine.while_writing = lambda _: raising(Outage("Down", remedy="wait"))()
    owner.set_price(it, 39)
    it.phone.receive(mail(From="ada@shop.example"))
    with pytest.raises(Outage):
        it.run()
    assert "Outdated" in labels(it)
    it.engine.while_writing = lambda _: None
    it.run()
    assert ["39 EUR" in text for text in texts(it)] == [True, True]
    assert "Outdated" not in labels(it)


def test_a_rewrite_that_keeps_failing_withdraws_the_untrue_draft(it):
    it.engine.while_writing = lambda _: raising(MessageFault("No", remedy="look"))()
    owner.set_price(it, 39)
    for _ in range(5):
        it.run()
        it.ahead += timedelta(minutes=16)
    assert (texts(it), "NeedsYou" in labels(it)) == ([], True)


def test_a_kill_at_any_step_leaves_one_true_draft(tmp_path, pymap):
    for step in count():
        (folder := tmp_path / str(step)).mkdir()
        office = Office(folder, ImapPhone(pymap.account()))
        owner.quoting_the_docs(office)
        office.phone.receive(mail())
        office.run()
        owner.set_price(office, 39)
        try:
            office.run(through=killed_at_step(step))
            break
        except Killed:
            office.run()
        (text,) = texts(office)
        assert "39 EUR" in text, step
        assert labels(office) == {"Prospect", "Drafted"}, step
        assert (office.stats().waiting, office.stats().discarded) == (1, 0), step
    assert step > 20


def test_a_site_that_is_down_changes_nothing_and_one_that_changed_does(office, phone, site):
    site.pages["/docs/"] = page("Plans", PRICE)
    office.set("knowledge", docs=[f"{site.url}/docs/"])
    owner.quoting_the_docs(office)
    phone.receive(mail())
    office.run()
    site.is_down = True
    office.ahead += timedelta(minutes=61)
    assert office.run() == []
    site.is_down = False
    site.pages["/docs/"] = site.pages["/docs/"].replace("29", "39")
    office.ahead += timedelta(minutes=61)
    office.run()
    assert "39 EUR" in texts(office)[0]


def test_the_resident_sees_a_change_and_waits_out_missing_docs(office, phone):
    owner.quoting_the_docs(office)
    phone.receive(mail())
    office.run()
    with office.context() as context:
        assert not has_work(context)
        (office.folder / "plans.md").unlink()
        assert not has_work(context)
        owner.set_price(office, 39)
        assert has_work(context)


class TestAnOpenQuestion:
    @pytest.fixture
    def asked(self, any_office):
        owner.quoting_the_docs(any_office)
        owner.set_docs(any_office, NO_PRICE)
        any_office.phone.receive(raw := mail())
        any_office.run()
        return raw

    def test_gets_its_draft_when_the_docs_gain_the_answer(self, any_office, asked):
        owner.set_price(any_office, 39)
        any_office.run()
        assert "39 EUR" in texts(any_office)[0]
        assert labels(any_office) == {"Prospect", "Drafted"}

    def test_is_tried_once_for_a_passage_that_does_not_help(self, any_office, asked):
        owner.set_docs(any_office, "Ask us for the price.")
        assert len(any_office.run()) == 1
        any_office.ahead += timedelta(hours=2)
        assert (any_office.run(), holds(any_office)) == ([], [True])

    def test_not_if_the_owner_has_answered(self, any_office, asked):
        any_office.phone.send(
            owner.reply_to(asked, "Hi Noor,\n\nTeam is 35 EUR monthly.\n\nRobin Vale")
        )
        owner.set_price(any_office, 39)
        assert ({each.origin for each in any_office.run()}, texts(any_office)) == ({"owner"}, [])

    @pytest.mark.parametrize("is_discarded", [True, False])
    def test_beside_an_answered_one(self, any_office, is_discarded):
        engine = any_office.engine
        engine.sorts_as = triage(questions=["What does it cost?", "Can shifts be swapped?"])
        owner.quoting_the_docs(any_office)
        any_office.phone.receive(mail())
        any_office.run()
        first = any_office.phone.drafts()
        if is_discarded:
            any_office.phone.delete_drafts()
        with (any_office.folder / "plans.md").open("a") as docs:
            docs.write(f"\n## Shifts\n\n{NO_PRICE}\n")
        any_office.run()
        assert len(any_office.phone.drafts()) == len(engine.briefs) - 1 == (not is_discarded)
        assert any_office.phone.drafts() != first


@pytest.mark.dovecot
def test_the_running_daemon_replaces_one_draft_and_marks_an_edited_one(tmp_path, dovecot):
    office = Office(tmp_path, phone := ImapPhone(dovecot.account()))
    office.set("schedule", poll_seconds=1)
    phone.receive(mail())
    phone.receive(mail(From="Noor Haddad <noor@deli.example>"))
    with daemon(office):
        wait_until(lambda: len(phone.drafts()) == 2, 300)
        owner.edit(phone, next(d for d in phone.drafts() if CUSTOMER in parsed(d)["To"]))
        edited = phone.drafts()[-1]
        owner.set_docs(office, "The Team plan costs 39 EUR a month. It covers up to 40 staff.")
        wait_until(lambda: {"Outdated", "NeedsYou"} <= labels(office, 0), 300)
        wait_until(lambda: len(texts(office)) == 2 and "39 EUR" in texts(office)[-1])
        wait_until(lambda: labels(office, 1) == {"Prospect", "Drafted"})
    assert phone.drafts()[0] == edited
    assert PRICE in office.command("report").stdout
