import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.reading import limits
from draftd.daemon.reading.read import read
from draftd.errors import Unanswerable
from tests.daemon.reading.mails import (
    ACME,
    NORA,
    QUESTION,
    attached,
    html,
    mail,
    multipart,
    plain,
    raw,
)

SEEDS = [
    multipart(plain(QUESTION), html("<p style='x'>Hi</p>"), attached("ä.pdf"), cc=NORA),
    multipart(f"Content-Type: message/rfc822\n\n{raw().decode()}", sender="kim@acme.example"),
    raw(f"Name: Nora\nEmail: {NORA}\nMessage: Hi", sender="a@formpost.example"),
    raw(f"From: {NORA}\nSent: Monday\nTo: Kim\n\nHi", sender="kim@acme.example", subject="Fw: a"),
    raw(
        "R3LDvMOfZQ==",
        subject="=?utf-8?q?Gr=C3=BC?= =?latin1?b?32U=?=",
        date="Mon, 2 Mar 2026 10:00:00 +0100",
        content_type="text/plain; charset*=utf-8''utf-8; format=flowed",
        content_transfer_encoding="base64",
    ),
]
SYNTAX = [bytes([byte]) for byte in b'\0\n\r\t"(*,:;<=>?@[\\\x85\xff'] + [b"=?utf-7?q?+2AA-?="]
edits = st.tuples(st.integers(0, 500), st.integers(0, 4), st.sampled_from(SYNTAX) | st.binary())


@given(st.sampled_from(SEEDS), st.lists(edits, max_size=8))
def test_a_damaged_mail_yields_printable_text(seed, damage):
    for start, length, insert in damage:
        seed = seed[:start] + insert + seed[start + length :]
    found = read(b"Received: by mx.acme.example\n" + seed, ACME)
    people = [one for one in (found.person, found.sender, *found.to, *found.cc) if one]
    strings = [found.subject, found.text, *found.attachments, *(one.name for one in people)]
    shown = "".join(strings).replace("\n", "")
    assert not {"Cc", "Cs"} & {unicodedata.category(character) for character in shown}
    assert all(one.address.isascii() for one in people)
    assert (found.person is None) == (found.doubt is not None)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"%PDF-1.7\nNote: no mail\n\n\xff", id="no mail"),
        pytest.param(b"Content-Type: message/rfc822\n\n" * (limits.MAX_DEPTH + 1), id="deep"),
        pytest.param(multipart(*[""] * (limits.MAX_PARTS + 1)), id="many parts"),
        pytest.param(raw("\n" * limits.MAX_LINES), id="many lines"),
    ],
)
def test_what_cannot_be_read_is_refused(data):
    with pytest.raises(Unanswerable):
        read(data, ACME)


def test_a_long_text_is_cut():
    found = mail("Grüße aus Köln.\n" * 50_000)
    assert found.text.startswith("Grüße")
    assert limits.MAX_TEXT_CHARS - 2 < len(found.text) <= limits.MAX_TEXT_CHARS
    assert found.is_cut


def test_html_is_cut_after_too_many_tags():
    tangle = "<b></i>" * limits.MAX_HTML_TAGS
    found = mail(f"{QUESTION}{tangle}unread", content_type="text/html")
    assert (found.text, found.is_cut) == (QUESTION, True)


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "a",
        "-",
        "1",
        "a@",
        "(",
        '";',
        "<a ",
        "=?a?q?",
        "From: ",
        "On 1\n",
        "Name\n",
        ">",
        "a: b@c\n",
        "1234 ",
        "http://",
        "a://b/",
        "[a]",
        "\n",
        "a.",
        "\xe9",
    ],
)
def test_repetition_takes_no_quadratic_time(unit):
    flood = f"x{unit * (100_000 // len(unit))}x"
    header = flood.replace("\n", " ")
    started = time.process_time()
    mail(flood, sender="kim@acme.example", subject=header, cc=header, references=header)
    mail(f"Message: {flood}", sender="a@formpost.example", content_type=f"text/plain; {header}")
    mail(flood, sender=header, content_type="text/html")
    mail(flood, sender="postmaster@vance.example", authentication_results=header)
    assert time.process_time() - started < 5
