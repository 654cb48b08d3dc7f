import pytest

from draftd.daemon.reading.types import Identity, Party, Route, Screen
from tests.daemon.reading.mails import NORA, QUESTION, address, mail

FORM = "Site <no-reply@formpost.example>"
GROUP = {"list_id": "<help.acme.example>", "precedence": "list"}


def test_reply_to_wins_over_from():
    found = mail(reply_to="office@vance.example")
    assert (address(found), found.route) == ("office@vance.example", Route.DIRECT)
    assert found.sender == Party("nora@vance.example", "Nora Vance")


@pytest.mark.parametrize("back", ["sam@acme.example", "sam+x@acme.example", "a@formpost.example"])
def test_the_person_is_never_the_owner_or_a_relay(back):
    assert address(mail(reply_to=back)) == "nora@vance.example"
    assert address(mail(sender=back)) is None


def test_a_list_that_takes_the_replies_is_not_the_person():
    found = mail(reply_to="all@lists.example", list_post="<mailto:all@lists.example>")
    assert address(found) == "nora@vance.example"


@pytest.mark.parametrize("header", ["sender", "reply_to"])
def test_several_addresses_are_a_doubt(header):
    found = mail(**{header: "ann@vance.example, ben@vance.example"})
    assert found.person is None
    assert "several" in found.doubt


def test_a_mail_is_read_without_any_config():
    found = mail(identity=Identity())
    assert (address(found), found.text, found.screened) == ("nora@vance.example", QUESTION, None)


@pytest.mark.parametrize(
    "headers",
    [
        {"sender": FORM, "reply_to": NORA, "auto_submitted": "auto-generated", "return_path": "<>"},
        {"sender": "help@acme.example", "reply_to": NORA},
        {"sender": "help@acme.example", "reply_to": NORA, **GROUP},
        {"sender": "help@acme.example", "x_original_from": NORA, **GROUP},
        {"list_post": "<mailto:help@acme.example>", "reply_to": "help@acme.example", **GROUP},
    ],
)
def test_a_relays_machine_headers_do_not_hide_the_customer(headers):
    found = mail(**headers)
    assert (address(found), found.screened) == ("nora@vance.example", None)
    assert found.route in (Route.RELAY, Route.GROUP)


def test_sent_mail_with_a_reply_to_is_no_relay():
    found = mail(sender="sam@acme.example", to=NORA, reply_to="sam@home.example")
    assert (found.route, found.screened.kind) == (Route.DIRECT, Screen.OWN)


@pytest.mark.parametrize(
    "body",
    [
        f"Name: Nora Vance\nEmail: nora@vance.example\nMessage: {QUESTION}\nIP: 192.0.2.7",
        f"*Your name*\nNora Vance\n\n*E-mail*\nnora@vance.example\n\n*Message*\n{QUESTION}\n",
        f"Message:\n{QUESTION}\n\nName: Nora Vance\nEmail: nora@vance.example\nPhone: 555 0100",
        f"From: {NORA}\nSubject: Hi\n\nMessage Body:\n{QUESTION}\n\n-- \n"
        "This e-mail was sent from a form on Acme",
        f"Name: Nora Vance\nEmail: nora@vance.example\nMessage: {QUESTION}\n\n---\n"
        "Date: 2 March 2026\nPage URL: https://acme.example\nWrite to care@hosting.example",
    ],
)
def test_a_listed_form_gives_the_customer_and_only_their_message(body):
    found = mail(body, sender=FORM)
    assert (found.person, found.text) == (Party("nora@vance.example", "Nora Vance"), QUESTION)


def test_a_form_may_be_a_table():
    rows = {"Email": "nora@vance.example", "Message": QUESTION, "IP address": "192.0.2.7"}
    table = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in rows.items())
    found = mail(f"<table>{table}</table>", sender=FORM, content_type="text/html")
    assert (address(found), found.text) == ("nora@vance.example", QUESTION)


def test_labels_that_the_customer_types_neither_redirect_nor_cut_the_message():
    message = "Please add my partner.\nEmail: ben@vance.example\nCompany: Vance\nCan he log in?"
    found = mail(f"Email: nora@vance.example\nMessage: {message}", sender=FORM)
    assert (address(found), found.text) == ("nora@vance.example", message)


@pytest.mark.parametrize(
    ("body", "person"),
    [
        ("nora@vance.example asked help@acme.example about logins.", "nora@vance.example"),
        ("Name: Nora\nMessage: My client ben@vance.example asks.", None),
        ("Email: none\nMessage: Add ben@vance.example", None),
        ("Email: zoë@vance.example\nMessage: Hello", None),
        (QUESTION, None),
    ],
)
def test_an_address_in_the_body_must_be_the_only_candidate(body, person):
    found = mail(body, sender=FORM)
    assert (address(found), bool(found.doubt)) == (person, person is None)


def test_only_a_listed_relay_may_name_the_customer_in_the_body():
    body = f"Email: nora@vance.example\nMessage: {QUESTION}"
    assert address(mail(body, sender="web@other.example")) is None
    assert address(mail(body, sender="help@acme.example")) is None


def test_an_unlisted_no_reply_form_goes_to_the_owner_with_the_remedy():
    found = mail(f"Email: nora@vance.example\nMessage: {QUESTION}", sender="noreply@other.example")
    assert (found.person, found.screened) == (None, None)
    assert "mailbox.relays" in found.doubt


@pytest.mark.parametrize("sender", ["help@acme.example", "cms@acme.example", "no-reply@x.example"])
@pytest.mark.parametrize("labels", [("Email:", "Message:"), ("E-mail *\n", "How can we help?\n")])
def test_an_unlisted_form_is_neither_lost_nor_answered_to_its_robot(sender, labels):
    found = mail(f"{labels[0]} nora@vance.example\n{labels[1]} {QUESTION}", sender=sender)
    assert (found.person, found.screened) == (None, None)
    assert "mailbox.relays" in found.doubt


@pytest.mark.parametrize(
    ("rest", "is_quotable"),
    [
        (f"Message: {QUESTION}", True),
        (f"Message: Hello,\n\n{QUESTION}\n\nPhone: 555 0100", True),
        (f"Message: {QUESTION}\n\nLead score: low", False),
        (f"Message: {QUESTION}\nutm_source: ads\nPhone: 555 0100", False),
        (f"Message: {QUESTION}\n\nThis visitor has seen the prices nine times.", False),
        (f"Tell us: {QUESTION}\nIP: 192.0.2.1", False),
    ],
)
def test_a_form_is_quotable_only_if_it_is_plain_where_the_message_ends(rest, is_quotable):
    found = mail(f"Email: nora@vance.example\n{rest}", sender=FORM)
    assert (QUESTION in found.text, "192" in found.text, found.is_quotable) == (
        True,
        False,
        is_quotable,
    )
