import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.owner import voice
from tests.support import owner
from tests.support.mails import from_owner, mail

HABITUAL = "Hey Ingrid!\n\nThanks for asking! I'll give you 35% off until March.\n\nCheers,\nRobin"


def test_the_manner_carries_over_and_the_offer_does_not(office, phone):
    for _ in range(5):
        phone.send(owner.reply_to(mail(), HABITUAL))
    for _ in range(6):
        phone.send(from_owner("Dear all,\n\nNo reply.\n\nRegards,"))
        phone.send(owner.reply_to(mail(), "Dear you,\n\nAway.", Auto_Submitted="auto-replied"))
    proposed = office.command("voice").stdout
    for advice in ('"Hey NAME!"', '"Cheers,"', "about 10 words", "Use contractions", "of thanks"):
        assert advice in proposed
    assert not re.search("Ingrid|35|March", proposed)
    assert not (office.folder / "var").exists()


def test_drafts_that_were_sent_as_they_stood_are_not_the_owners_voice(office, phone):
    for name in "abcde":
        phone.receive(mail(From=f"Noor Haddad <{name}@shop.example>"))
    office.run()
    first, *others = phone.drafts()
    owner.send(phone, first)
    for draft in others:
        owner.send(phone, draft, owner.with_a_line)
    office.run()
    assert "too few replies" in office.command("voice").stderr
    phone.send(owner.reply_to(mail(), HABITUAL))
    assert "Drafts have been too short" in office.command("voice").stdout


@pytest.mark.parametrize(
    ("text", "greeting", "closing"),
    [
        ("Hi Jo, that works.\nBest regards\nRobin Vale\nFounder", '"Hi NAME,"', '"Best regards"'),
        ("Hi there,\n\nYes.\n\nThanks, Robin", '"Hi there,"', '"Thanks,"'),
        ("Hallo Frau Berg,\n\nJa.\n\nViele Grüße\nRobin", '"Hallo NAME,"', '"Viele Grüße"'),
        ("High time that I answered.", "", ""),
        ("Thanks!", "", ""),
    ],
)
def test_greetings_and_closings(text, greeting, closing):
    letter = voice.taken_apart(text)
    assert (letter.greeting, letter.closing) == (greeting, closing)


@given(
    st.lists(st.sampled_from(["Hi", "Zork", "77%", ",", "\n", " ", "Cheers", "Best"]), min_size=1)
)
def test_no_word_of_a_mail_is_in_the_proposal(pieces):
    letter = voice.taken_apart(f"{' '.join(pieces)} Zork.\nText.\n{' '.join(pieces)}")
    assert not re.search("Zork|77", voice.tone_section(voice.Sample([letter], [])))
