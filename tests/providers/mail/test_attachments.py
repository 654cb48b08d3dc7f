import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity
from draftd.providers.mail.attachments import (
    MAX_TEXT_BYTES,
    files_in,
    from_base64,
    text_only,
    with_files,
)
from tests.support.mails import compose

LINES = st.lists(st.sampled_from(["--", "-- x", "Content-Type: image/png", "", "Grüße", "QUJD"]))


@settings(max_examples=20)
@given(LINES, st.booleans(), st.booleans(), st.sampled_from([b"\n", b"\r\n"]))
def test_a_mail_reads_the_same_without_its_attachments(lines, is_first, is_forwarded, line_end):
    message = compose("\n".join(["What does it cost?", *lines]))
    message.add_attachment(b"", "image", "png", filename="empty.png")
    message.add_attachment(bytes(1_100_000), "application", "pdf", filename="scan.pdf")
    if is_first:
        message.get_payload().reverse()
    if is_forwarded:
        (outer := compose("See below.")).add_attachment(message)
        message = outer
    raw = message.as_bytes().replace(b"\r\n", line_end)
    slim, is_cut = text_only(raw)
    assert (len(slim) < 5_000, is_cut) == (True, False)
    assert read(slim, Identity()) == read(raw, Identity())


def test_an_attachment_that_is_not_base64_goes_too():
    message = compose("What does it cost?")
    message.add_attachment("--\nname,hours\n" * 500_000, filename="hours.csv", cte="8bit")
    slim, is_cut = text_only(message.as_bytes())
    assert (len(slim) < 5_000, is_cut) == (True, False)
    assert read(slim, Identity()).attachments == ("hours.csv",)


def test_text_past_the_limit_is_cut_and_said_to_be():
    slim, is_cut = text_only(compose().as_bytes() + b"more\r\n" * 2_000_000)
    assert (len(slim), is_cut) == (MAX_TEXT_BYTES, True)


@pytest.mark.parametrize("size", [0, 1, 2, 3, 47_800, 1_200_001])
def test_only_the_wanted_file_is_kept_and_it_decodes_to_its_bytes(size):
    message, content = compose(), random.Random(size).randbytes(size)
    for name in ("before", "wanted", "after"):
        message.add_attachment(content, "image", "png", filename=name)
    raw = with_files(message.as_bytes(), lambda head, size: b"wanted" in head)
    assert [from_base64(pieces) for _, pieces in files_in(raw)] == [b"", content, b""]
