"""A message is read while it arrives."""

import json
import tracemalloc
from base64 import urlsafe_b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from draftd.providers.mail.attachments import text_of_stream
from draftd.providers.mail.gmail.download import read_message
from tests.support.mails import compose, plain_text


def answer(raw):
    fields = {"id": "a1", "snippet": '"raw": "QUJD"', "raw": urlsafe_b64encode(raw).decode()}
    return json.dumps(fields | {"internalDate": "7"}, indent=2).encode()


def in_chunks(data, size):
    return (data[start : start + size] for start in range(0, len(data), size))


@given(st.binary(), st.integers(1, 200), st.sampled_from([b"=", b"", rb"\u003d"]))
def test_it_reads_the_same_however_it_is_split_and_padded(raw, size, padding):
    message = read_message(text_of_stream, in_chunks(answer(raw).replace(b"=", padding), size))
    assert (message.id, message.raw, message.internal_date) == ("a1", raw, 7)


def test_an_answer_that_breaks_off_is_no_message():
    with pytest.raises(ValidationError):
        read_message(text_of_stream, iter([b'{"id": "a1", "raw": "QUJD']))


def test_a_large_attachment_is_never_in_memory():
    message = compose("What does it cost?")
    message.add_attachment(bytes(12_000_000), "video", "mp4", filename="screen.mp4")
    chunks = in_chunks(answer(message.as_bytes()), 65_536)
    tracemalloc.start()
    try:
        raw = read_message(text_of_stream, chunks).raw
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "What does it cost?" in plain_text(raw)
    assert peak < 6_000_000
