"""Exactly once: whatever stops a pass, the next one ends with one draft and one receipt."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest

from draftd.errors import MessageFault, Outage
from draftd.state.store import open_store
from tests.support.faults import Killed, at, killed_at_step, raising
from tests.support.mails import NEWSLETTER, ago, from_owner, mail, parsed, plain_text
from tests.support.office import Office
from tests.support.phones import ImapPhone

REFUSAL = MessageFault("Read-only", remedy="none")


def receipts(office):
    with open_store(office.folder / "var") as store:
        return [receipt.action for receipt in store.receipts.latest()]


@pytest.mark.parametrize("replacing", [False, True])
def test_a_kill_around_any_call_leads_to_the_same_end(pymap, tmp_path, replacing):
    for stop_at in count():
        (folder := tmp_path / str(stop_at)).mkdir()
        office = Office(folder, phone := ImapPhone(pymap.account()))
        phone.receive(mail())
        if replacing:
            office.run()
            phone.flag(b"draftd-redraft")
        before = phone.drafts()
        try:
            office.run(through=killed_at_step(stop_at))
        except Killed:
            office.run()
        else:
            break
        (draft,) = phone.drafts()
        assert draft not in before
        assert office.labels() == {"prospect", "drafted"}
        assert receipts(office) == ["drafted"] * (1 + replacing)
    assert stop_at > 10


@pytest.mark.parametrize("error", [Killed(), Outage("Gone", remedy="wait")])
@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [(lambda phone: phone.edit_draft("Mine."), 1), (ImapPhone.send_draft, 0)],
)
def test_a_save_without_an_answer_is_found_though_edited_or_sent(
    office, phone, error, meanwhile, left
):
    phone.receive(mail(Message_ID=None))
    with pytest.raises(type(error)):
        office.run(through=at(("save_draft", "after"), raising(error)))
    meanwhile(phone)
    office.run()
    assert (len(phone.drafts()), receipts(office)) == (left, ["drafted"])


def test_a_draft_deleted_after_a_crash_stays_deleted(office, phone):
    phone.receive(mail())
    with pytest.raises(Killed):
        office.run(through=at(("label", "before"), raising(Killed)))
    phone.delete_drafts()
    office.run()
    assert (phone.drafts(), receipts(office)) == ([], ["drafted"])


def test_a_reply_sent_while_the_model_was_writing_stops_the_draft(office, phone):
    phone.receive(mail(Message_ID="<q@mail.example>"))
    answer = from_owner(In_Reply_To="<q@mail.example>", when=ago(minutes=0))
    office.engine.while_writing = lambda _: phone.send(answer)
    assert [receipt.reason for receipt in office.run()] == ["you have already answered it"]
    assert phone.drafts() == []


def test_a_draft_edited_while_its_replacement_was_saved_is_kept(office, phone):
    phone.receive(mail())
    office.run()
    phone.flag(b"draftd-redraft")
    office.run(through=at(("save_draft", "before"), lambda: phone.edit_draft("Mine.")))
    assert [plain_text(draft) == "Mine.\n" for draft in phone.drafts()] == [True, False]


def test_a_refused_label_costs_neither_the_draft_nor_the_receipt(office, phone):
    phone.receive(mail())
    (receipt,) = office.run(through=at(("label", "before"), raising(REFUSAL)))
    assert receipt.labels == ("Prospect", "Drafted")
    assert len(phone.drafts()) == 1


def test_with_the_state_lost_labels_keep_a_deleted_draft_deleted(office, phone):
    phone.receive(mail())
    office.run()
    phone.delete_drafts()
    office.lose_state()
    office.run()
    assert (phone.drafts(), office.labels()) == ([], {"prospect", "drafted"})


@pytest.mark.parametrize("thread", [{}, {"Message_ID": None, "In_Reply_To": "<x@mail.example>"}])
def test_with_the_state_lost_and_no_labels_the_waiting_draft_is_enough(pymap, tmp_path, thread):
    office = Office(tmp_path, phone := ImapPhone(pymap.account(keywords=False)))
    phone.receive(mail(**thread))
    office.run()
    office.lose_state()
    office.run()
    assert len(phone.drafts()) == 1


def test_a_mail_that_comes_twice_is_handled_once(office, phone):
    phone.receive(raw := mail())
    phone.receive(b"Received: by another way\r\n" + raw)
    assert len(office.run()) == 1
    phone.delete_drafts()
    phone.receive(raw)
    assert (office.run(), phone.drafts()) == ([], [])


def test_passes_that_race_draft_each_mail_once(office, phone):
    people = [f"person{n}@shop.example" for n in range(3)]
    for person in people:
        phone.receive(mail(From=person))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: office.run(), range(3)))
    assert sorted(parsed(draft)["To"] for draft in phone.drafts()) == people


def test_with_the_state_lost_and_no_labels_one_draft_for_two_mails_stays_one(pymap, tmp_path):
    office = Office(tmp_path, phone := ImapPhone(pymap.account(keywords=False)))
    phone.receive(mail(In_Reply_To="<elsewhere@mail.example>", when=ago(hours=1)))
    phone.receive(mail())
    office.run()
    office.lose_state()
    office.run()
    assert len(phone.drafts()) == 1


@pytest.mark.parametrize(
    "meanwhile", [lambda phone: phone.flag(b"\\Answered"), ImapPhone.delete_received]
)
def test_mail_answered_or_deleted_while_the_model_wrote_gets_no_draft(office, phone, meanwhile):
    phone.receive(mail())
    office.engine.while_writing = lambda _: meanwhile(phone)
    office.run()
    assert (len(office.engine.briefs), phone.drafts()) == (1, [])


def test_an_edit_of_the_old_draft_is_not_taken_for_a_save_that_failed(office, phone):
    phone.receive(mail())
    office.run()
    phone.flag(b"draftd-redraft")
    with pytest.raises(Killed):
        office.run(through=at(("save_draft", "before"), raising(Killed)))
    phone.edit_draft("Mine.")
    office.run()
    assert len(phone.drafts()) == 2


def test_a_draft_that_the_server_will_not_take_ends_as_failed(office, phone):
    phone.receive(mail())
    for _ in range(5):
        office.run(through=at(("save_draft", "before"), raising(REFUSAL)))
        office.ahead += timedelta(hours=1)
    assert (receipts(office), len(office.engine.briefs)) == (["failed"], 4)


def test_a_redraft_that_cannot_be_taken_off_is_served_once(office, phone):
    phone.receive(mail(), [b"draftd-redraft"])
    for _ in range(2):
        office.run(through=at(("label", "before"), raising(REFUSAL)))
    assert receipts(office) == ["drafted"]


def test_an_old_draft_that_cannot_be_removed_is_pointed_out(office, phone):
    phone.receive(mail())
    office.run()
    phone.flag(b"draftd-redraft")
    (receipt,) = office.run(through=at(("remove_draft", "before"), raising(REFUSAL)))
    assert "could not be removed" in receipt.reason
    assert "needsyou" in office.labels()


def test_an_interrupted_plan_that_cannot_be_checked_blocks_no_other_mail(office, phone):
    phone.receive(mail())
    with pytest.raises(Killed):
        office.run(through=at(("save_draft", "after"), raising(Killed)))
    phone.receive(mail(From="news@shop.example", **NEWSLETTER))
    assert len(office.run(through=at(("drafts_to", "before"), raising(REFUSAL)))) == 1
    office.ahead += timedelta(hours=1)
    office.run()
    assert len(phone.drafts()) == 1
