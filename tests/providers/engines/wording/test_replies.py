"""The rules on wording in a whole reply. The model behind them agrees to anything."""

import pytest

from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.verify import verify
from draftd.evidence import Passage, PassageKind
from draftd.providers.engines.engine import Brief, Conversation
from tests.support.scripted import PLANS, reply, sentence, triage
from tests.support.verifiers import wording_rules


def struck(written, *passages, language="en"):
    brief = Brief(Conversation("Noor", ()), triage(language=language), (PLANS, *passages))
    return [each.text for each in verify(written, brief, Verifier(wording_rules(), None)).strikes]


@pytest.mark.parametrize("language", ["en", "it", "de"])
def test_a_sentence_is_judged_in_its_own_language_whatever_the_mails(language):
    dropped = sentence("It covers 40 staff.", "It covers up to 40 staff.")
    assert struck(reply(sentence(), dropped), language=language) == [dropped.text]


def test_a_greeting_may_not_invent_a_name():
    assert struck(reply(sentence(), greeting="Hi Ida,")) == ["Hi Ida,"]
    assert struck(reply(sentence(), greeting="Good Morning Noor,")) == []


@pytest.mark.parametrize(("opening", "stands"), [("I wrote earlier that it", True), ("It", False)])
def test_the_owners_earlier_words_stand_only_as_what_was_said(opening, stands):
    earlier = Passage("It takes a week.", "your mail", "1", PassageKind.OWNER)
    said = sentence(f"{opening} takes a week.", earlier.text, passage=2)
    assert (struck(reply(sentence(), said), earlier) == []) == stands


@pytest.mark.parametrize(
    ("note", "text", "stands"),
    [
        ("Sent a proposal, 4,800 EUR.", "I sent you a proposal for 4,800 EUR.", True),
        ("Wants to pay 4,800 EUR.", "I sent you a proposal for 4,800 EUR.", False),
        ("Sent a proposal, 4,800 EUR.", "I sent you a proposal and I will refund it.", False),
    ],
)
def test_a_note_recalls_what_the_owner_sent_and_its_amount(note, text, stands):
    noted = Passage(note, "your note", "1", PassageKind.NOTE)
    assert (struck(reply(sentence(text, note, passage=2)), noted) == []) == stands
