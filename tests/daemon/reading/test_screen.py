from dataclasses import replace

import pytest

from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Screen
from tests.daemon.reading.mails import (
    ACME,
    NORA,
    QUESTION,
    address,
    attached,
    mail,
    multipart,
    plain,
)

SENT = {"sender": "sam@acme.example", "to": NORA}


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        (Screen.BOUNCE, {"return_path": "<>"}),
        (Screen.BOUNCE, {"sender": "MAILER-DAEMON"}),
        (Screen.BOUNCE, {"sender": "postmaster@mx.example", "subject": "Undeliverable: Hi"}),
        (Screen.BOUNCE, {"x_failed_recipients": "ben@vance.example"}),
        (Screen.BOUNCE, {"content_type": "multipart/report; report-type=feedback-report"}),
        (Screen.BOUNCE, {"sender": "mailer-daemon@formpost.example"}),
        (Screen.AUTO_REPLY, {"auto_submitted": "Auto-Replied (vacation)", "return_path": "<>"}),
        (Screen.AUTO_REPLY, {"x_autoreply": "yes"}),
        (Screen.AUTO_REPLY, {"subject": "Automatische Antwort: Logins"}),
        (Screen.AUTO_REPLY, {"subject": "Out of office", "in_reply_to": "<a@x>"}),
        (Screen.AUTO_REPLY, {"sender": "help@acme.example", "reply_to": NORA, "x_autoreply": "1"}),
        (Screen.AUTO_REPLY, {**SENT, "auto_submitted": "auto-replied", "precedence": "bulk"}),
        (Screen.AUTO_REPLY, {**SENT, "auto_submitted": "auto-generated"}),
        (Screen.BULK, {"list_unsubscribe": "<https://news.example/leave>", "precedence": "bulk"}),
        (Screen.BULK, {"list_id": "<all.lists.example>", "to": "all@lists.example"}),
        (
            Screen.BULK,
            {"list_id": "<a>", "list_post": "<mailto:a@b.example>", "in_reply_to": "<a@x>"},
        ),
        (Screen.BULK, {"precedence": "bulk", "sender": "no-reply@news.example"}),
        (Screen.NOTICE, {"auto_submitted": "auto-generated", "to": "all@shop.example"}),
        (Screen.NOTICE, {"sender": "billing-noreply@bank.example"}),
        (Screen.NOTICE, {"content_type": "text/calendar; method=REQUEST"}),
        (Screen.OWN, SENT),
    ],
)
def test_machine_and_own_mail_is_screened(kind, headers):
    assert mail(**headers).screened.kind is kind


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Your verification code", "Your code is 481 516."),
        ("481516 is your login code", "The code expires in 10 minutes."),
        ("Reset your password", "Follow the link. If you didn’t request it, do nothing."),
    ],
)
def test_sign_in_mail_is_screened_without_repeating_it(subject, body):
    screened = mail(body, sender="team@shop.example", subject=subject).screened
    assert (screened.kind, screened.reason) == (Screen.CODE, "a sign-in code or password reset")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("It never comes.", {"subject": "Your verification code does not arrive"}),
        ("I got “the link expires in 10 minutes” twice.", {"subject": "Your password reset"}),
        (QUESTION, {"subject": "Undeliverable: your mail bounced"}),
        (QUESTION, {"subject": "Out of office feature?"}),
        (QUESTION, {"subject": "Auto-reply: is there one?"}),
        (QUESTION, {"feedback_id": "1:2:mail", "x_auto_response_suppress": "All"}),
        (QUESTION, {"auto_submitted": "no"}),
        (QUESTION, {"auto_submitted": "auto-generated"}),
        (
            QUESTION,
            {"list_unsubscribe": "<https://crm.example>", "list_unsubscribe_post": "One-Click"},
        ),
        (
            QUESTION,
            {"auto_submitted": "auto-generated", "precedence": "bulk", "references": "<a@x>"},
        ),
        ("Why do we get 550 5.1.1 from you?", {"sender": "postmaster@vance.example"}),
        (QUESTION, {"list_unsubscribe": "<https://desk.example>", "in_reply_to": "<a@x>"}),
        (QUESTION, {"sender": "postmaster@vance.example"}),
        (QUESTION, {"sender": "bruno.reply@vance.example"}),
        (QUESTION, {"sender": "no-reply@other.example", "reply_to": NORA}),
    ],
)
def test_a_person_is_not_screened_on_a_hint(body, headers):
    assert mail(body, **headers).screened is None


def test_an_attached_calendar_file_is_no_invitation():
    example = attached("broken.ics", "text/calendar; method=REQUEST")
    assert read(multipart(plain(QUESTION), example), ACME).screened is None


def test_machine_mail_still_names_its_person():
    assert address(mail(auto_submitted="auto-replied")) == "nora@vance.example"


@pytest.mark.parametrize("header", ["to", "cc", "delivered_to"])
def test_only_to_lets_through_what_reached_a_listed_address(header):
    identity = replace(ACME, only_to=("billing@*",))
    assert mail(identity=identity, **{header: "Billing@acme.example"}).screened is None
    assert mail(identity=identity, precedence="bulk").screened.kind is Screen.IGNORED


def test_only_to_does_not_hide_the_owners_auto_replies():
    identity = replace(ACME, only_to=("billing@*",))
    assert mail(identity=identity, x_autoreply="yes", **SENT).screened.kind is Screen.AUTO_REPLY


@pytest.mark.parametrize("headers", [{}, {"sender": "a@formpost.example", "reply_to": NORA}])
def test_ignore_matches_the_sender_or_the_person(headers):
    identity = replace(ACME, ignore=("*@vance.example",))
    assert mail(identity=identity, **headers).screened.kind is Screen.IGNORED


def test_a_customer_who_writes_about_machine_mail_is_a_person():
    assert mail(subject="Auto-reply feature?", x_auto_response_suppress="OOF").screened is None
    locked_out = "The code expires in 5 minutes and comes after 10. The team is locked out."
    assert mail(locked_out, subject="Your login code is late").screened is None


@pytest.mark.parametrize(
    "body",
    [
        "Zustellung an <ben@vance.example> gescheitert.\nPostfach unbekannt.",
        "配信できませんでした。\n\nben@vance.example",
        "Remote host said: 552 over quota",
    ],
)
def test_a_postmasters_bare_failure_is_a_bounce(body):
    assert mail(body, sender="Postmaster <postmaster@mx.example>").screened.kind is Screen.BOUNCE


def test_a_page_of_links_bears_out_one_header():
    page = "".join(f'<a href="https://news.example/{number}">Read</a>' for number in range(12))
    found = mail(page, content_type="text/html", list_unsubscribe="<https://news.example/leave>")
    assert found.screened.kind is Screen.BULK
