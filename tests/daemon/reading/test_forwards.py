import pytest

from draftd.daemon.reading.read import read
from draftd.daemon.reading.types import Identity, Route, Screen
from tests.daemon.reading.mails import (
    ACME,
    NORA,
    QUESTION,
    address,
    attached,
    mail,
    multipart,
    plain,
    raw,
)

KIM = "kim@acme.example"
NOTE = "Sam, she is a difficult one.\n\n"
TITLE = "---------- Forwarded message ---------\n"


def printed(sender: str = NORA, more: str = "", text: str = QUESTION) -> str:
    return f"From: {sender}\nDate: 2 March 2026\nSubject: Seats\n{more}To: {KIM}\n\n{text}"


def quoted(text: str) -> str:
    return "".join(f"> {line}\n" for line in text.split("\n"))


def enclosed(message: bytes) -> str:
    return f"Content-Type: message/rfc822\n\n{message.decode()}"


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Fwd: Seats", TITLE + printed()),
        ("For you", TITLE + printed(text=f"{QUESTION}\n\nKim wrote:\n> Welcome!")),
        ("For you", f"Begin forwarded message:\n\n{quoted(printed())}\nGood luck, Kim"),
        ("FW: Seats", printed("Nora Vance [mailto:nora@vance.example]")),
        ("WG: Seats", f"Von: {NORA}\nGesendet: Montag\nAn: Kim\nBetreff: Seats\n\n{QUESTION}"),
        ("Fw: Seats", f"On 02/03/2026 10:15, {NORA} wrote:\n\n    {QUESTION}"),
        ("For you", f"--- Forwarded Message --- From: {NORA}To: KimSubject: Seats\n{QUESTION}"),
        ("Fwd: Seats", TITLE + printed("a@formpost.example", f"Reply-To: {NORA}\n")),
        (
            "Fwd: Seats",
            TITLE + printed("a@formpost.example", text=f"From: {NORA}\nMessage: {QUESTION}"),
        ),
    ],
)
def test_a_colleagues_forward_is_read_as_the_customers_mail(subject, body):
    found = mail(NOTE + body, sender=KIM, subject=subject)
    assert (address(found), found.route) == ("nora@vance.example", Route.FORWARD)
    assert (found.subject, found.text, found.screened) == ("Seats", QUESTION, None)
    assert not found.is_quotable  # a remark may stand below it


def test_an_attached_forward_brings_its_own_attachments_and_thread():
    inner = multipart(plain(QUESTION), attached("bill.pdf"), message_id="<in@x>")
    parts = plain(NOTE), enclosed(inner.replace(b"cut", b"inner"))
    found = read(multipart(*parts, sender=KIM, subject="FYI", message_id="<out@x>"), ACME)
    assert (address(found), found.subject, found.text) == ("nora@vance.example", "Logins", QUESTION)
    assert (found.attachments, found.is_quotable) == (("bill.pdf",), True)
    assert (found.message_id, found.references) == ("<out@x>", ("<in@x>",))


@pytest.mark.parametrize("inner", [[b""], [raw(), raw(sender="ben@vance.example")]])
def test_an_empty_attached_mail_or_several_are_a_doubt(inner):
    found = read(multipart(plain(NOTE), *map(enclosed, inner), sender=KIM), ACME)
    assert (found.person, found.route) == (None, Route.FORWARD)


@pytest.mark.parametrize(
    "body",
    [
        TITLE + printed("Nora Vance"),
        TITLE + printed("ben@vance.example on behalf of nora@vance.example"),
        TITLE + printed("zoë.nora@vance.example"),
        TITLE + printed("no-reply@bank.example"),
        TITLE + printed("lee@acme.example", text=TITLE + printed()),
        f"Oddawca: {NORA}\n\n{QUESTION}\n\n{printed('ben@vance.example')}",
        "Ask nora@vance.example about it.",
    ],
)
def test_a_forward_without_one_clear_customer_names_nobody(body):
    found = mail(NOTE + body, sender=KIM, subject="Fwd: Seats")
    assert (found.person, found.screened) == (None, None)
    assert found.doubt


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (printed(), {"subject": "AW: Seats"}),
        (printed(), {"subject": "Seats", "in_reply_to": "<in@x>"}),
        (printed(), {"subject": "VS: Seats", "to": NORA, "cc": "sam@acme.example"}),
        (f"On 2 March 2026, {NORA} wrote:\n{quoted(TITLE + printed())}", {"subject": "Seats"}),
    ],
)
def test_a_colleagues_reply_is_no_forward(body, headers):
    found = mail(NOTE + body, sender=KIM, **headers)
    assert (address(found), found.route, found.text) == (KIM, Route.DIRECT, NOTE.strip())


@pytest.mark.parametrize(
    ("owner", "sender"),
    [("sam@acme.example", "kim@elsewhere.example"), ("sam@gmail.com", "kim@gmail.com")],
)
def test_an_outsiders_forward_is_their_own_mail(owner, sender):
    found = mail(NOTE + TITLE + printed(), Identity((owner,)), sender=sender, subject="Fwd: Seats")
    assert (address(found), found.route) == (sender, Route.DIRECT)


def test_the_owner_can_hand_in_a_forward_but_one_to_others_is_sent_mail():
    headers = {"sender": "sam@acme.example", "subject": "Fwd: Seats"}
    assert address(mail(TITLE + printed(), **headers)) == "nora@vance.example"
    sent = mail(NOTE + TITLE + printed(), to="tax@adviser.example", **headers)
    assert (sent.screened.kind, sent.subject) == (Screen.OWN, "Fwd: Seats")


def test_the_forwarders_signature_is_not_the_customers():
    head = "---------- Forwarded message ---------\nFrom: Nora <nora@vance.example>\nSubject: Hi"
    body = f"{head}\n\nIs it down?\n\n-- \nKim Oda\nWe make it easy for you"
    assert mail(body, sender=f"Kim Oda <{KIM}>", subject="Fwd: Hi").text == "Is it down?"


@pytest.mark.parametrize(
    ("lines", "person"),
    [
        ([f"Kutoka: {NORA}", "Tarehe: 2 Machi 2026 10:15", "Mada: Seats", f"Kwa: {KIM}"], NORA),
        (["Mada: Seats", "Tarehe: 2 Machi 2026 10:15", f"Kutoka: {NORA}", f"Kwa: {KIM}"], NORA),
        ([f"จาก: {NORA}", f"ถึง: {KIM}", "ส่ง: 2026-03-02 10:15", "เรื่อง: Seats"], NORA),
        (["Kutoka: Lee", "Tarehe: 2 Machi 2026 10:15", f"Kwa: {NORA}", f"Nakala: {KIM}"], None),
        (["Kutoka: Lee", f"Kwa: {NORA}", f"Nakala: {KIM}", "Tarehe: 2 Machi 2026 10:15"], None),
    ],
)
def test_headers_in_any_language_are_known_by_their_shape(lines, person):
    found = mail(NOTE + "\n".join(lines) + f"\n\n{QUESTION}", sender=KIM, subject="Fwd: Seats")
    assert address(found) == (person and "nora@vance.example")
    assert found.text == QUESTION or not person
