import pytest

from draftd.daemon.reading.quotes import without_added_text
from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.engines.wording.mail import asks_to_stop, with_flags_by_wording
from tests.support.scripted import triage


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("Stop.\n", True),
        ("No thanks\n\nNoor", True),
        ("Please do not send me any more emails.", True),
        ("Please remove my address from your list.", True),
        ("Take me off your mailing list", True),
        ("Could you stop contacting us, please?", True),
        ("Will Kettle stop emailing my staff at night?", False),
        ("Can you remove me as admin and add Jo?", False),
        ("Can you take me off the Friday shift?", False),
        ("Don't contact me until March, we'll buy then.", False),
        ("No thanks\nto the call, but send the quote", False),
        ("Hi Robin,\n\nUnsubscribe", True),
        ("Thanks, we are not interested.", True),
        ("I am no longer interested. Good luck!", True),
        ("Back in May I was not interested. Send me the contract.", False),
        ("My boss is not interested, but I am.", False),
        ("We're not interested yet.", False),
        ("Not interested. Is there a smaller plan?", False),
        ("Please don't stop writing to me.", False),
        ("Let us talk on Monday.\n\nNoor\n\nUnsubscribe", False),
    ],
)
def test_only_a_request_to_end_it_is_a_stop(text, stops):
    assert asks_to_stop("Team plan", text) == stops


@pytest.mark.parametrize(
    "added",
    [
        "[EXTERNAL]",
        "WARNING: External sender. Be careful with links\nand attachments.",
        "ACHTUNG: Diese E-Mail stammt von außerhalb des Unternehmens.",
        "You don't often get email from noor@bakery.example. Learn why this is important",
        "This message was scanned for viruses.",
    ],
)
@pytest.mark.parametrize("layout", ["{added}\n\n{own}", "{own}\n\n{added}"])
def test_a_gateways_words_are_not_theirs(added, layout):
    text = layout.format(added=added, own=(own := "What does the Team plan cost?\n\nNoor"))
    found = with_flags_by_wording(triage(), Conversation("", (Turn("", text),)))
    assert without_added_text(text, found.not_theirs) == own


def test_whatever_stands_above_the_greeting_is_not_theirs():
    text = "Tämä viesti tuli talon ulkopuolelta.\n\nHello,\n\nWhat does it cost?"
    found = with_flags_by_wording(triage(), Conversation("", (Turn("", text),)))
    assert without_added_text(text, found.not_theirs) == "Hello,\n\nWhat does it cost?"
