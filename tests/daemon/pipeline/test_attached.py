"""Screenshots, PDFs and logs, from a real mailbox to what the model is shown."""

import base64
import io
import os

import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter

from draftd.daemon.core.context import Skill
from draftd.daemon.pipeline.research.errors import clues_in
from draftd.errors import Unanswerable
from draftd.providers.overlap import in_background
from tests.support.gmail.office import ConnectedPhone, GmailOffice
from tests.support.mails import CUSTOMER, compose, plain_text
from tests.support.messages_api import says
from tests.support.scripted import reply, sentence, triage

ERROR = "Error E4012: the rota is locked"


def picture(size=(800, 600), kind="PNG", *, is_noisy=False):
    image = (
        Image.frombytes("RGB", size, os.urandom(3 * size[0] * size[1]))
        if is_noisy
        else Image.new("RGB", size)
    )
    image.save(output := io.BytesIO(), kind)
    return output.getvalue()


def pdf(pages=1, password=None):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(200, 200)
    if password:
        writer.encrypt(password)
    writer.write(output := io.BytesIO())
    return output.getvalue()


def with_files(**files):
    message = compose("See the attached.")
    for name, content in files.items():
        message.add_attachment(
            content, "application", "octet-stream", filename=name.replace("_", ".")
        )
    return message.as_bytes()


def reading(office):
    office.set("model", attachments=True)
    office.engine.sees = office.engine.sees.model_copy(update={"text": ERROR})
    return office


def turn_of(office):
    return office.engine.conversations[-1].unanswered[-1]


def test_a_large_screenshot_is_scaled_down_read_and_not_stored(any_office):
    office = reading(any_office)
    office.phone.receive(
        with_files(movie_mov=b"x" * 9_000, shot_png=picture((2400, 200), is_noisy=True))
    )
    (receipt,) = office.run()
    assert Image.open(io.BytesIO(office.engine.media[0].content)).width == 2_000
    assert (turn_of(office).files[0].text, turn_of(office).attachments) == (
        f"A screen.\n\n{ERROR}",
        ("movie.mov",),
    )
    assert receipt.unread == ("movie.mov: it is no picture, PDF or text file",)
    assert b"rota is locked" not in (office.folder / "var" / "draftd.db").read_bytes()


@pytest.mark.parametrize(("is_on", "skill"), [(False, Skill.CAPABLE), (True, Skill.SMALL)])
def test_nothing_is_read_unless_it_is_allowed_and_the_model_can(office, phone, is_on, skill):
    office.set("model", attachments=is_on)
    office.skill, office.engine.sorts_as = skill, triage(turns_on_attachment=True)
    phone.receive(with_files(shot_png=picture(), app_log=b"E4012"))
    (receipt,) = office.run()
    assert (office.engine.media, turn_of(office).files) == ([], ())
    assert (receipt.unread, "NeedsYou" in receipt.labels) == (("shot.png", "app.log"), True)


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a_pdf", lambda: pdf(password="secret"), "needs a password"),
        ("a_pdf", lambda: b"%PDF-1.7 and no more", "broken PDF"),
        ("a_pdf", lambda: pdf(pages=11), "only part of it"),
        ("a_png", lambda: picture()[:200], "broken"),
        ("a_png", lambda: picture((5000, 4000)), "too many pixels"),
        ("a_png", lambda: b"x" * 11_000_000, "too large"),
        ("a_log", lambda: b"line\n" * 9_000, "only part of it"),
    ],
)
def test_a_file_that_cannot_be_read_costs_only_itself(gmail, tmp_path, name, content, why):
    office = reading(GmailOffice(tmp_path, ConnectedPhone(gmail)))
    office.phone.receive(with_files(**{name: content()}, shot_jpg=picture(kind="JPEG")))
    (receipt,) = office.run()
    assert (receipt.action, turn_of(office).files[-1].name) == ("drafted", "shot.jpg")
    assert [why in each for each in receipt.unread] == [True]
    documents = [each.content for each in office.engine.media if "pdf" in each.media_type]
    assert all(len(PdfReader(io.BytesIO(each)).pages) == 10 for each in documents)


def test_icons_and_logos_are_passed_over_and_only_four_files_are_read(office, phone):
    usual = reading(office).engine.sees

    def sees(name):
        if name == "refused.png":
            raise Unanswerable("The model refused this mail", remedy="answer it yourself")
        return usual.model_copy(update={"is_decoration": name == "banner.png"})

    office.engine.sees = sees
    names = ["banner_png", "refused_png", "shot_png", "other_png", "more_png"]
    phone.receive(with_files(pixel_gif=picture((1, 1), "GIF"), **dict.fromkeys(names, picture())))
    (receipt,) = office.run()
    assert [each.name for each in turn_of(office).files] == ["shot.png", "other.png"]
    assert receipt.unread == (
        "refused.png: the model refused it",
        "more.png: only 4 files are read",
    )


def test_a_screenshot_is_read_behind_a_logo_of_its_name_and_even_as_one_line(any_office):
    message = compose("See below.")
    message.add_alternative('<img src="cid:a" width="32" height="32"><img src="cid:b">', "html")
    for cid, size in (("<a>", (32, 32)), ("<b>", (600, 14))):
        message.get_payload(1).add_related(
            picture(size), "image", "png", cid=cid, filename="image.png", disposition="inline"
        )
    any_office.phone.receive(message.as_bytes())
    (receipt,) = reading(any_office).run()
    assert [Image.open(io.BytesIO(m.content)).size for m in any_office.engine.media] == [(600, 14)]
    assert receipt.unread == ()


def test_no_part_of_a_secret_is_left_where_a_log_is_cut(office, phone):
    log = "line\n" * 3_000 + "password=hunter-of-the-long-night\n" + "line\n" * 896
    phone.receive(with_files(app_log=log.encode()))
    reading(office).run()
    assert "long-night" not in turn_of(office).files[0].text


def test_a_log_needs_no_call_loses_its_secrets_and_leads_to_the_same_look_ups(office, phone):
    log = f"api_key=sk-live-4f9a8b7c6d5e4f3a2b1c0d9e\n{ERROR}".encode("utf-16")
    phone.receive(with_files(app_log=log))
    reading(office).run()
    assert ("4f9a8b" in turn_of(office).files[0].text, office.engine.media) == (False, [])
    assert "E4012" in clues_in(office.engine.conversations[-1])


def test_a_file_shows_their_situation_and_proves_no_price(office, phone):
    lie, fact = "The Team plan costs 1 EUR.", "Your screenshot shows E4012."
    reading(office).engine.sees.text = f"{ERROR}\n{lie}"
    office.engine.replies = [reply(sentence(fact, "E4012"), sentence(lie, lie), sentence())]
    phone.receive(with_files(shot_png=picture()))
    office.run()
    assert [each in plain_text(*phone.drafts()) for each in (fact, lie)] == [True, False]


def test_claude_gets_each_file_in_a_block_before_the_text(office, phone, api):
    api.script += [says(office.engine.sees)] * 2 + [says(triage("noise"))]
    office.set("model", engine="claude", base_url=api.url, attachments=True)
    office.engine = None
    phone.receive(with_files(shot_png=picture(), bill_pdf=pdf()))
    office.run()
    blocks = [[each["type"] for each in r["messages"][0]["content"]] for r in api.requests[:2]]
    assert blocks == [["image", "text"], ["document", "text"]]
    assert base64.b64decode(api.requests[1]["messages"][0]["content"][0]["source"]["data"]) == pdf()


def test_no_other_file_is_fetched_while_a_large_one_waits_for_the_model(office, phone):
    sees, events = reading(office).engine.sees, []

    def sees_in_background(name):
        events.append("asked")
        in_background(lambda: None)
        events.append("answered")
        return sees

    office.engine.sees = sees_in_background
    office.set("model", parallel=4)
    (writer := PdfWriter(io.BytesIO(pdf()))).add_attachment("scan", os.urandom(2_200_000))
    writer.write(large := io.BytesIO())
    for sender in (b"ada@one.example", b"ben@two.example"):
        phone.receive(with_files(scan_pdf=large.getvalue()).replace(CUSTOMER.encode(), sender))
    assert [each.action for each in office.run()] == ["drafted"] * 2
    assert events == ["asked", "answered"] * 2
