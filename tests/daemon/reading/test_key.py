from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.reading.read import read
from tests.daemon.reading.mails import ACME, QUESTION, attached, html, mail, multipart, plain


@given(st.text("ab ü€>=-\t\n"))
def test_every_copy_of_a_mail_has_one_key(text):
    whole = multipart(plain(text), attached("notes.txt", "text/plain"))
    copies = [
        b"Received: by mx.acme.example\n" + whole,
        whole.replace(b"\n", b"\r\n"),
        whole.replace(b"Nora Vance ", b"Nora Vance\n "),
        multipart(plain(text), attached("notes.txt", "text/plain", content="")),
    ]
    assert {read(copy, ACME).key for copy in copies} == {read(whole, ACME).key}


def test_different_mails_differ_though_they_share_an_id_and_a_date():
    same = {"message_id": "<a@x>", "date": "2 Mar 2026 10:00 +0000"}
    mails = [
        mail(**same),
        mail("Another question", **same),
        mail(f"{QUESTION}\n> only the quote differs", **same),
        mail(reply_to="ben@vance.example", **same),
        read(multipart(plain("See HTML"), html("One"), kind="alternative", **same), ACME),
        read(multipart(plain("See HTML"), html("Two"), kind="alternative", **same), ACME),
    ]
    assert len({one.key for one in mails}) == len(mails)


def test_keys_never_change():
    """If this fails, an upgrade would handle every stored mail again."""
    assert mail().key == "9379c8e8b775f323aea5d389eafe68bc5594763a447388ba8a32c04aafdb9e31"
