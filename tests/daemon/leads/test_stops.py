"""Nobody who said no gets a follow-up, wherever their mail lies. Nobody is stopped in silence."""

from datetime import timedelta

import pytest

from draftd.daemon.leads.book import LeadChanges, resume_lead, update_lead
from draftd.errors import MessageFault
from draftd.prompts.lead import LeadReview
from tests.support import owner
from tests.support.faults import at, raising
from tests.support.leads import add, follow_up, lead, written
from tests.support.mails import CUSTOMER, NEWSLETTER, OWNER, ago, from_owner, mail
from tests.support.phones import ImapPhone
from tests.support.scripted import reply, sentence, triage

STOP = "Please stop emailing me."
OFFER = from_owner(when=ago(days=40), Message_ID="<offer@kettle.example>")
IN_THREAD = {
    "Subject": "Re: Our call",
    "In_Reply_To": "<offer@kettle.example>",
    "References": "<offer@kettle.example>",
}


@pytest.fixture
def due(any_office):
    any_office.set("outreach", hours="00:00-24:00")
    any_office.engine.replies = [written()]
    any_office.engine.sorts_as = triage("other", questions=[])
    any_office.phone.send(OFFER)
    add(any_office)
    return any_office


def file_away(phone, raw, place):
    if isinstance(phone, ImapPhone):
        with phone.open("INBOX") as client:
            client.create_folder(place)
        phone.put(place, raw)
    else:
        phone.receive(raw, [place.upper() if place == "Trash" else place])


def stop_receipts(office):
    return [each for each in office.log() if "outreach is stopped" in each["reason"]]


@pytest.mark.parametrize("place", ["Old leads", "Trash"])
@pytest.mark.parametrize("sender", [CUSTOMER, "boss@bakery.example"])
def test_a_stop_that_no_pass_saw_is_found_before_the_follow_up(due, place, sender):
    file_away(due.phone, mail(STOP, From=sender, when=ago(days=30), **IN_THREAD), place)
    follow_up(due)
    assert (due.phone.drafts(), lead(due).status) == ([], "stopped")
    (receipt,) = stop_receipts(due)
    assert receipt["person"] == CUSTOMER
    assert "STOPPED\n- No more follow-ups" in due.report()


def test_the_model_judges_that_mail_in_any_language(due):
    due.phone.receive(mail("Älä kirjoita enää.", when=ago(days=30)))
    due.engine.reviews_as = LeadReview(asks_to_stop=True, notes_forbid_mail=False, notes=[])
    follow_up(due)
    assert [turn.text for turn in due.engine.lead_files[0].mail] == ["Älä kirjoita enää."]
    assert lead(due).status == "stopped"


def test_a_stop_from_another_address_withdraws_the_waiting_follow_up(due):
    follow_up(due)
    due.phone.receive(mail(STOP, From="noor@home.example", **IN_THREAD))
    due.run()
    assert (due.phone.drafts(), lead(due).status) == ([], "stopped")


def test_one_of_several_recipients_stops_only_themselves(due):
    due.phone.send(both := from_owner(Cc="jo@bakery.example", when=ago(days=30)))
    due.phone.receive(owner.reply_to(both, STOP, From="jo@bakery.example", To=OWNER))
    due.run()
    assert [each.action for each in follow_up(due)] == ["drafted"]


def test_an_old_stop_does_not_undo_a_resume(due):
    due.phone.receive(mail(STOP, when=ago(days=30)))
    follow_up(due)
    with due.context() as context:
        resume_lead(1, context.store, due.now())
        update_lead(1, LeadChanges(follow_up="today"), context.store, due.now())
    assert [each.action for each in follow_up(due)] == ["drafted"]


def test_a_filed_bounce_stops_the_lead(due):
    headers = {"From": "mailer-daemon@mx.example", "X_Failed_Recipients": CUSTOMER}
    file_away(due.phone, mail("Unknown user.", when=ago(days=39), **headers, **IN_THREAD), "Trash")
    follow_up(due)
    assert "bounced" in stop_receipts(due)[0]["reason"]
    assert due.phone.drafts() == []


def test_a_help_desks_acknowledgement_cancels_no_follow_up(due):
    due.engine.sorts_as = triage("noise", questions=[])
    due.phone.receive(mail("Ticket 7 was opened.", Auto_Submitted="auto-generated", **IN_THREAD))
    due.run()
    assert lead(due).follow_up


def test_a_teammate_gets_no_follow_up(due):
    add(due, "Kim", "kim@kettle.example")
    assert follow_up(due)[-1].reason == "the lead is a teammate"


def test_their_words_outlast_expiry_only_while_a_follow_up_is_to_come(office, phone):
    office.engine.replies = [reply(sentence())]
    phone.receive(mail())
    office.run()
    phone.delete_drafts()
    with office.context() as context:
        update_lead(1, LeadChanges(follow_up="2099-01-01"), context.store, office.now())
    office.ahead = timedelta(days=100)
    office.run()
    assert len(lead(office).notes) == 1
    with office.context() as context:
        update_lead(1, LeadChanges(status="lost"), context.store, office.now())
    office.ahead += timedelta(days=1)
    office.run()
    assert lead(office).notes == ()


@pytest.mark.parametrize("headers", [NEWSLETTER, {"Auto_Submitted": "auto-replied"}])
def test_a_request_in_screened_mail_counts_too(due, headers):
    due.phone.receive(mail(STOP, **headers))
    due.run()
    assert (follow_up(due), lead(due).status) == ([], "stopped")


def test_a_follow_up_that_could_not_be_withdrawn_is_withdrawn_by_a_later_pass(due):
    follow_up(due)
    due.phone.receive(mail(STOP, **IN_THREAD))
    refusal = raising(MessageFault("The mailbox refused", remedy="try later"))
    for _ in range(2):
        due.run(through=at(("remove_draft", "before"), refusal))
    assert len(due.phone.drafts()) == 1
    due.run()
    assert due.phone.drafts() == []
    assert sum("follow-up was withdrawn" in each["reason"] for each in due.log()) == 1
