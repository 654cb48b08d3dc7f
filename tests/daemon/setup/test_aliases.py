from contextlib import closing

import pytest

from draftd.daemon.setup.aliases import missing_aliases
from tests.support.mails import CUSTOMER, OWNER, SUPPORT, from_owner, mail

KIM, ELSEWHERE = "kim@kettle.example", "robin@vale.example"


def found(phone, sent=(), received=(), known=(OWNER,)):
    for raw in sent:
        phone.send(raw)
    for raw in received:
        phone.receive(raw)
    with closing(phone.mailbox()) as mailbox:
        return missing_aliases(mailbox, known)


def test_addresses_are_found_in_sent_and_in_the_inbox_and_the_mail_stays_unread(phone):
    sent = [from_owner(From=each) for each in (OWNER, ELSEWHERE, ELSEWHERE, "rv@kettle.example")]
    assert found(phone, sent, [mail(To=SUPPORT)]) == [ELSEWHERE, "rv@kettle.example", SUPPORT]
    assert phone.is_unread(0)


@pytest.mark.parametrize(
    "sent",
    [
        pytest.param([mail(To=OWNER)] * 2, id="a customer's mail filed there"),
        pytest.param([from_owner(From=KIM, Sender=OWNER)], id="on a colleague's behalf"),
        pytest.param([mail(Resent_From=OWNER)] * 2, id="redirected"),
        pytest.param([from_owner(From=KIM), from_owner(To=KIM)], id="someone written to"),
        pytest.param([from_owner(From="ann@other.example")], id="once from another domain"),
    ],
)
def test_nobody_elses_address_is_taken_from_sent(phone, sent):
    assert found(phone, sent) == []


@pytest.mark.parametrize(
    "received",
    [
        pytest.param([mail(To=KIM)] * 3, id="a colleague's, forwarded"),
        pytest.param([mail(To=SUPPORT, Cc=OWNER)], id="beside the owner"),
        pytest.param([mail(To="info@bakery.example")], id="the customer's own"),
        pytest.param([mail(From=KIM, To=SUPPORT)], id="a colleague's blind copy"),
        pytest.param(
            [mail(), mail(From=SUPPORT, To=CUSTOMER, In_Reply_To="<q@mail.example>")],
            id="someone else answers from it",
        ),
    ],
)
def test_nobody_elses_address_is_taken_from_the_inbox(phone, received):
    assert found(phone, received=received) == []


def test_only_the_latest_mail_is_read(phone, monkeypatch):
    monkeypatch.setattr("draftd.daemon.setup.aliases._LATEST", 2)
    received = [mail(To=f"{role}@kettle.example") for role in ("info", "sales", "help")]
    assert found(phone, received=received) == ["sales@kettle.example", SUPPORT]
