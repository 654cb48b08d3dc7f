from hypothesis import given, settings
from hypothesis import strategies as st

from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity
from draftd.providers.mail.attachments import without_attachments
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
    assert len(slim := without_attachments(raw)) < 5_000
    assert read(slim, Identity()) == read(raw, Identity())
