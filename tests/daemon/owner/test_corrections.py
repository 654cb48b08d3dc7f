"""A changed class label corrects the triage, and later mail like it follows."""

from types import SimpleNamespace

import pytest

from draftd.daemon.pipeline.triage import checksums_of
from tests.support.mails import NEWSLETTER, mail
from tests.support.scripted import triage

PITCH = "Our agency builds backlinks that lift your search ranking. Shall I send our rates?"
OUTAGE = "Since this morning nobody can log in and the rota is empty. Please help."


def corrected(office, raw, old, new):
    office.phone.receive(raw)
    office.run()
    office.phone.relabel_received(-1, add=[new], remove=old)
    return office.run()


def class_of(office, raw):
    office.phone.receive(raw)
    return office.run()[-1].category


@pytest.mark.parametrize("taken_off", [["Prospect"], []])
def test_noise_loses_its_draft_and_its_like_gets_none(any_office, taken_off):
    corrected(any_office, mail(PITCH, From="a@seo.example"), taken_off, "Noise")
    assert any_office.phone.drafts() == []
    assert any_office.phone.our_labels("INBOX", 0) & {"Noise", "Prospect"} == {"Noise"}
    assert any_office.report().count("You labelled it Noise, and") == 1
    again = "We are an agency that builds backlinks to lift your ranking. Want our rates?"
    assert class_of(any_office, mail(again, From="b@links.example")) == "noise"
    assert class_of(any_office, mail("Any thoughts?", From="a@seo.example")) == "noise"
    assert any_office.phone.drafts() == []
    assert class_of(any_office, mail()) == "prospect"
    assert "backlinks" not in repr(any_office.engine.conversations[-1])


def test_a_customer_who_was_taken_for_noise_gets_a_draft(any_office):
    any_office.engine.sorts_as = triage("noise")
    _, receipt = corrected(any_office, mail(), ["Noise"], "Prospect")
    assert (receipt.action, len(any_office.phone.drafts())) == ("drafted", 1)
    assert any_office.phone.our_labels("INBOX", 0) == {"Prospect", "Drafted"}
    assert any_office.run() == []


def test_between_two_classes_of_customer_the_draft_stays(office, phone):
    assert len(corrected(office, mail(), ["Prospect"], "Urgent")) == 1
    assert len(phone.drafts()) == len(office.engine.briefs) == 1
    phone.relabel_received(0, add=["Redraft"])
    assert office.run()[0].category == "urgent"


def test_a_rivals_plain_question_does_not_silence_everyone_who_asks_it(office):
    asked = "How much does the Team plan cost?"
    corrected(office, mail(asked), ["Prospect"], "Noise")
    assert class_of(office, mail(asked, From="ada@shop.example")) == "prospect"


def test_a_correction_can_be_taken_back(office, phone):
    corrected(office, mail(), ["Prospect"], "Noise")
    phone.relabel_received(0, add=["Prospect"], remove=["Noise"])
    office.run()
    assert len(phone.drafts()) == 1
    assert class_of(office, mail(From="ada@shop.example")) == "prospect"


def test_pressing_mail_is_not_silenced_by_its_senders_earlier_noise(office):
    office.engine.sorts_as = triage("urgent")
    corrected(office, mail(PITCH), ["Urgent"], "Noise")
    office.engine.sorts_as = triage("urgent", pressing=True)
    assert class_of(office, mail(OUTAGE)) == "urgent"


def test_bulk_mail_that_the_owner_wants_is_flagged_and_still_seen_by_no_model(office, phone):
    corrected(office, mail(**NEWSLETTER), ["Noise"], "Urgent")
    assert class_of(office, mail(OUTAGE, **NEWSLETTER)) == "urgent"
    assert "NeedsYou" in phone.our_labels("INBOX", -1)
    assert office.engine.conversations == []


def test_the_checksums_are_those_that_earlier_releases_stored():
    text = "Our agencies priced 40 campaigns monthly."
    stored = {1321551422, 2106205106, 2394296326, 2774014298, 2776194870, 3420824369, 3693793700}
    assert checksums_of(SimpleNamespace(subject="International bookings", text=text)) == stored
