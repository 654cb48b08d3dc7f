from datetime import UTC, datetime

import pytest

from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Party
from tests.daemon.reading.mails import ACME, QUESTION, address, mail, raw


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("=?utf-8?q?Gr=C3=BC=C3=9Fe?= aus Köln", "Grüße aus Köln"),
        ("=?utf-8?q?Gr=C3?=\n =?utf-8?q?=BCn?=", "Grün"),
        ("=?no-such?q?caf=C3=A9?=", "café"),
        ("=?utf-8?q?one=0D=0ABcc:_two=1B?=", "one Bcc: two"),
        ("=?utf-8?b?A?=", "=?utf-8?b?A?="),
    ],
)
def test_a_subject_is_one_decoded_line(written, subject):
    assert mail(subject=written).subject == subject


@pytest.mark.parametrize(
    ("written", "person"),
    [
        ("Nora <Nora@Vance.Example>", Party("nora@vance.example", "Nora")),
        ('"Vance, Nora" <nora@vance.example>', Party("nora@vance.example", "Vance, Nora")),
        ("Zoë <zoe@bücher.example>", Party("zoe@xn--bcher-kva.example", "Zoë")),
        ("zoe@straße.example", Party("zoe@xn--strae-oqa.example")),
        ("=?utf-8?q?a=40b.example=2C?= <nora@vance.example>", Party("nora@vance.example")),
    ],
)
def test_addresses_are_bare_lower_case_ascii(written, person):
    assert mail(sender=written).person == person


@pytest.mark.parametrize(
    "unsafe",
    ["zoë@vance.example", '"a b"@vance.example', "nora@host", "=?utf-8?q?x?=@vance.example", "a@"],
)
def test_an_unsafe_address_is_never_passed_on(unsafe):
    assert mail(cc=unsafe).cc == ()
    assert mail(sender=unsafe).person is None
    assert mail(sender=unsafe).doubt


def test_an_unsafe_recipient_does_not_take_the_others_with_it():
    assert mail(cc="zoë@vance.example, ben@vance.example").cc == (Party("ben@vance.example"),)


def test_a_header_that_was_cut_yields_no_half_address():
    everyone = ", ".join(f"person{number}@vance.example" for number in range(2_000))
    assert {one.address.partition("@")[2] for one in mail(cc=everyone).cc} == {"vance.example"}


def test_references_end_with_the_parent_and_hold_only_valid_ids():
    found = mail(references="<b@x> <a@x> <no good@x> <ü@x> <> <a@x>", in_reply_to="<b@x> (Ben)")
    assert found.references == ("<a@x>", "<b@x>")


@pytest.mark.parametrize(
    ("written", "expected"), [("\n <a@x>", "<a@x>"), ("a@x", "<a@x>"), ("<>", None), (None, None)]
)
def test_message_id(written, expected):
    assert mail(message_id=written).message_id == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Mon, 2 Mar 2026 10:00:00 +0100", datetime(2026, 3, 2, 9, tzinfo=UTC)),
        ("Mon, 2 Mar 2026 10:00:00 -0000", datetime(2026, 3, 2, 10, tzinfo=UTC)),
        ("31 Dec 9999 23:59:59 -1200", None),
        ("soon", None),
    ],
)
def test_a_date_is_aware_or_absent(written, expected):
    assert mail(date=written).date == expected


def test_delivery_addresses_come_from_any_servers_header():
    found = mail(delivered_to="Sam@acme.example", x_original_to="jobs@acme.example")
    assert found.delivered_to == ("sam@acme.example", "jobs@acme.example")


@pytest.mark.parametrize(
    "before",
    [b"\xef\xbb\xbf", b"\r\n", b"From nora Mon Mar 2 10:00:00 2026\n", b"X-A: one\ntwo\nX-B : c\n"],
)
def test_junk_above_the_headers_hides_none_of_them(before):
    found = read(before + raw(), ACME)
    assert (address(found), found.text) == ("nora@vance.example", QUESTION)


@pytest.mark.parametrize(
    ("charset", "text"), [("iso-8859-2", "Błąd"), ("utf-8", "Grüße"), ("iso-2022-jp", "請求")]
)
def test_raw_bytes_in_an_encoded_word_are_read_in_its_charset(charset, text):
    word = b"=?%s?Q?%s?=" % (charset.encode(), text.encode(charset))
    assert read(b"Subject: " + word + b"\n" + raw(subject=None), ACME).subject == text
