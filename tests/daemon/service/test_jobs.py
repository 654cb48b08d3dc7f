"""A mail that cannot be handled fails alone, and an outage is no mail's fault."""

from contextlib import suppress
from datetime import timedelta

import pytest

from draftd.daemon.service.jobs import MAX_ATTEMPTS
from draftd.errors import Outage, SetupError
from draftd.usage import ModelCall
from tests.support.faults import Killed, at, raising
from tests.support.mails import CUSTOMER, ago, compose, mail


def failing_on(word, error):
    def write(brief):
        if word in brief.conversation.unanswered[-1].text:
            raise error

    return write


def test_a_faulty_mail_backs_off_then_fails_and_blocks_nobody(office, phone, caplog):
    office.engine.while_writing = failing_on("poison", ValueError("the mail's poison words"))
    phone.receive(mail("poison", when=ago(hours=1)))
    phone.receive(mail(From="Noor Ada <ada@shop.example>"))
    assert [receipt.person for receipt in office.run()] == ["ada@shop.example"]

    assert (office.run(), len(office.engine.briefs)) == ([], 2)
    for minutes in (1, 5):
        office.ahead += timedelta(minutes=minutes)
        assert office.run() == []
    office.ahead += timedelta(minutes=15)
    (receipt,) = office.run()
    assert (receipt.action, receipt.person) == ("failed", CUSTOMER)
    assert office.labels() == {"needsyou", "\\flagged"}
    assert "poison" not in receipt.reason + caplog.text


def test_a_mail_that_kills_the_pass_ends_as_failed(office, phone):
    office.engine.while_writing = failing_on("poison", Killed)
    phone.receive(mail("poison", Message_ID="<q@mail.example>"))
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(Killed):
            office.run()
    assert [(r.action, r.message_id) for r in office.run()] == [("failed", "<q@mail.example>")]


def test_a_mail_that_kills_the_pass_while_it_is_read_is_not_read_again(office, phone):
    phone.receive(mail())
    deadly = at(("fetch", "after"), raising(Killed))
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(Killed):
            office.run(through=deadly)
    assert [receipt.action for receipt in office.run(through=deadly)] == ["failed"]
    assert "needsyou" in office.labels()


def test_something_that_is_no_mail_fails_at_once_and_alone(office, phone):
    phone.receive(b"X-Odd: 1\r\n\r\nno sender, no subject")
    phone.receive(mail())
    assert [receipt.action for receipt in office.run()] == ["failed", "drafted"]


def test_a_mail_past_a_limit_fails_at_once_and_its_receipt_names_it(office, phone):
    crowded = compose(Message_ID="<q@mail.example>")
    for _ in range(300):
        crowded.add_attachment("a note")
    phone.receive(crowded.as_bytes())
    (receipt,) = office.run()
    assert (receipt.action, receipt.message_id) == ("failed", "<q@mail.example>")
    assert "parts" in receipt.reason


@pytest.mark.parametrize(
    "error", [Outage("Away", remedy="wait"), SetupError("Key", remedy="mend"), KeyboardInterrupt()]
)
def test_mail_waits_out_any_number_of_outages_and_stops(office, phone, error):
    office.engine.while_writing = failing_on("", error)
    phone.receive(mail())
    for _ in range(MAX_ATTEMPTS + 1):
        with pytest.raises(type(error)):
            office.run()
    assert office.labels() == set()
    office.engine.while_writing = lambda _: None
    office.ahead = timedelta(days=10)
    assert [receipt.action for receipt in office.run()] == ["drafted"]


def test_an_outage_that_only_one_mail_causes_lets_the_others_by(office, phone):
    office.engine.while_writing = failing_on("poison", Outage("500", remedy="wait"))
    phone.receive(mail("poison"))
    phone.receive(mail(From="ada@shop.example"))
    for _ in range(2):
        with pytest.raises(Outage):
            office.run()
    assert len(phone.drafts()) == 1


def test_an_outage_that_follows_paid_calls_is_not_paid_for_at_every_poll(office, phone):
    paid = ModelCall("write", "model", 1, 0, 0, 1, cost_usd=0.01)
    office.engine.while_writing = lambda _: [office.meter.add(paid) for _ in range(5)]
    full = at(("save_draft", "before"), raising(Outage("Over quota", remedy="make room")))
    phone.receive(mail())
    for _ in range(8):
        with suppress(Outage):
            office.run(through=full)
    assert len(office.engine.briefs) == 4
    office.ahead = timedelta(hours=1)
    assert [receipt.cost_usd for receipt in office.run()] == [0.25]
