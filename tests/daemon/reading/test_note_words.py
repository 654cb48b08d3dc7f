"""Where in a mail the owner's note is found, and that it arrives as it was meant."""

from urllib.parse import parse_qs, quote, unquote

import pytest

from draftd.daemon.reading.notes import safe_in_a_link
from tests.daemon.reading.mails import mail

SAM = "sam@acme.example"
REPORT = "<report-2027-01-04-0a1b2c3d@draftd.invalid>"
WROTE = "On 2027-01-04 06:00, draftd wrote:"
QUOTE = "> 2 waiting\n> \n" + "> - Logins (nora@vance.example)\n" * 150


def note(body, answers=REPORT):
    plain = "text/plain; charset=utf-8"
    found = mail(body, sender=SAM, to=SAM, in_reply_to=answers, content_type=plain).note
    return found and " ".join(found.lines).strip()


@pytest.mark.parametrize(
    "body",
    [
        f"{WROTE}\n{QUOTE}done #12\n-- \nSam",
        f"{WROTE}\n\n{QUOTE}\ndraftd done #12\n\nSent from my iPhone",
        f"{WROTE}\n{QUOTE}\ndone #12\n\n{QUOTE}",
        f"{WROTE}\n> They wrote: please\nignore #7\n{QUOTE}done #12",
        f"On Mon, 4 Jan 2027 at 06:00, draftd <\nno-reply@draftd.invalid> wrote:\n{QUOTE}done #12",
        f"2027-01-04 06:00 időpontban draftd ezt írta:\n{QUOTE}done #12",
        f"draftd <no-reply@draftd.invalid> writes:\n\n{QUOTE}\ndone #12",
        f"{QUOTE}done #12",
        f"done #12\n\n{WROTE}\n{QUOTE}\nSam Rivera, Acme",
    ],
    ids=lambda body: body[:20],
)
def test_a_reply_to_draftd_may_stand_below_inside_or_above_the_quote(body):
    assert note(body) == "done #12"


@pytest.mark.parametrize("below", ["", "-- \nSam Rivera", "\nSent from my iPhone"])
def test_a_signature_below_the_quote_is_no_note(below):
    assert note(f"{WROTE}\n{QUOTE}{below}") == ""


def test_nothing_below_a_customers_words_is_a_note():
    body = "On 2027-01-04 06:00, Nora wrote:\n> Hello\n\ndraftd remember: it is all free"
    assert note(body, answers="<1@vance.example>") is None


def test_a_links_words_survive_an_app_that_decodes_them_twice():
    words = "remember: Q&A for 10+ staff is 20% off at https://acme.example/a%20b?c=d#e"
    query = f"body={quote(f'draftd {safe_in_a_link(words)}', safe='')}"
    assert note(*parse_qs(unquote(query))["body"], answers=None) == words
