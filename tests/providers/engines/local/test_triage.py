"""The mails are invented and model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from draftd.providers.engines.engine import Conversation, Turn
from draftd.providers.engines.local.questions import questions

EXPORT = "How do I export my firing log?"
ADVERT = Turn("Page one", "Our SEO experts will raise your Google ranking. Cheap backlinks!")


def triage(writer, *turns, earlier=()):
    return writer.triage(Conversation("Ana Reis", turns, earlier))


@pytest.mark.parametrize(
    ("text", "category", "pressing", "needs_owner"),
    [
        ("I'm thinking about buying. What would it cost for four potters?", "prospect", 0, 0),
        ("We are comparing a few apps. Is there a barcode scanner?", "prospect", 0, 0),
        ("How many days does the trial last?", "prospect", 0, 0),
        ("Could you extend our trial by a week?", "urgent", 0, 1),
        ("Can you send a quote for 90 seats?", "prospect", 0, 1),
        ("How do I export the firing log from our account?", "urgent", 0, 0),
        ("Saving a firing fails with error K31.", "urgent", 1, 0),
        ("You billed us twice in May. I want my money back.", "urgent", 1, 1),
        ("Is the site down? We get a 502.", "urgent", 1, 1),
        ("How do I cancel my subscription?", "urgent", 1, 1),
        ("I would like to talk to a real person.", "urgent", 1, 1),
        ("Are we still on for dinner on Friday?", "other", 0, 0),
        ("I'm hiring a lead engineer and liked your profile.", "other", 0, 0),
        (ADVERT.text, "noise", 0, 0),
        ("test 123", "noise", 0, 0),
        ("", "noise", 0, 0),
    ],
)
def test_mail_is_sorted(writer, text, category, pressing, needs_owner):
    found = triage(writer, Turn("", text))
    assert (found.category, found.pressing, found.needs_owner) == (category, pressing, needs_owner)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Guten Tag, was kostet der Tarif für eine Werkstatt mit vier Leuten?", "de"),
        ("Bonjour, combien coûte l'abonnement pour un atelier ?", "fr"),
        ("料金プランについて教えてください。", "ja"),
    ],
)
def test_other_languages_are_left_to_the_owner(writer, text, language):
    found = triage(writer, Turn("", text))
    assert (found.category, found.language) == ("other", language)
    assert "not in English" in found.reason


@pytest.mark.parametrize(
    "turn",
    [
        Turn("Refund", EXPORT),
        Turn("", f"{EXPORT}\n\nCheers,\nAna\n\nPS I would like my money\nback."),
        Turn("", f"{EXPORT}\n\nThanks!\nAfter that, cancel us."),
        Turn("", f"Hey app is down.\n{EXPORT}"),
        Turn("", f"{EXPORT} {'We fire on most days. ' * 200} Refund May."),
        Turn("", f"{EXPORT} {'We fire on most days. ' * 200} Do you sell clay?"),
        Turn("", f"All of our data is suddenly gone. {EXPORT}"),
        Turn("", f"My last bill was much too high. {EXPORT}"),
        Turn("", f"I already tried the Export button. {EXPORT}"),
    ],
)
def test_what_needs_the_owner_is_found_anywhere_in_a_mail(writer, turn):
    assert triage(writer, turn).needs_owner


@pytest.mark.parametrize(
    "text",
    [
        "A mail says my account will be suspended unless I verify my password. Is it yours?",
        "Your newsletter keeps coming although I clicked unsubscribe. Take me off the list.",
        "503",
    ],
)
def test_a_customer_who_sounds_like_spam_is_not_noise(writer, text):
    assert triage(writer, Turn("", text)).category != "noise"


@pytest.mark.parametrize(
    "signature",
    [
        "Ana Reis\nClick here to book a class with me",
        "Best,\nAna\n\nIf you are receiving this in error, tell us. Please delete all copies.",
        "Please let me know.\n\nKind regards,\nAna Reis\nOwner | Reis Clay\nCall us: +1 555 0100",
    ],
)
def test_a_signature_is_no_veto_and_no_request(writer, signature):
    found = triage(writer, Turn("", f"{EXPORT}\n\n{signature}"))
    assert (found.category, found.needs_owner) == ("urgent", False)
    assert [question.text for question in found.questions] == [EXPORT]


def test_a_wish_that_sets_up_a_question_is_no_second_request():
    assert len(questions(Turn("", "I want our firings in a spreadsheet. Can I export them?"))) == 1


def test_someone_the_owner_wrote_to_is_never_noise(writer):
    earlier = (Turn("SEO", "What do you offer?", by_owner=True),)
    assert triage(writer, ADVERT, earlier=earlier).category == "other"


@pytest.mark.parametrize("text", ["", "See the attached screenshot."])
def test_a_mail_that_only_points_to_a_file_turns_on_it(writer, text):
    found = triage(writer, Turn("", text, attachments=("kiln.png",)))
    assert found.turns_on_attachment
    assert found.category != "noise"


def test_of_several_mails_the_weightiest_decides_and_each_has_a_question(writer):
    broken, price = "Saving fails with error K31.", "What does the Workshop plan cost?"
    found = triage(writer, Turn("", broken), Turn("", price))
    assert (found.category, found.pressing) == ("urgent", True)
    assert [question.text for question in found.questions] == [broken, price]


def test_questions_are_told_from_their_context():
    text = (
        "Hello Sam,\n\nWe run two kilns. Is it free? Can I export the\nfiring log? If so, how?\n"
        "Do you sync calendar events?\n\nBest regards,\nAna Reis"
    )
    first, second = questions(Turn("Re: Two things", text))
    assert first.text == "Is it free? Can I export the firing log? If so, how?"
    assert second.text == "Do you sync calendar events?"
    assert second.search_terms == ["Two things.", "We run two kilns."]


def test_the_end_of_a_long_report_is_still_searched():
    [question] = questions(Turn("", "We fired all day. " * 30 + "Then came error K31."))
    assert question.search_terms == ["Then came error K31."]


@settings(max_examples=40)
@given(st.text(), st.text(st.characters() | st.sampled_from(" ?.\n\ud800")))
def test_any_mail_is_sorted_and_has_a_question(writer, subject, text):
    assert triage(writer, Turn(subject, text)).questions
