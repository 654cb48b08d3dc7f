from dataclasses import replace

import pytest

from draftd.daemon.verify.verify import verify
from draftd.evidence import Strike
from draftd.providers.engines.engine import Brief, Conversation, Turn
from draftd.providers.engines.local.lines import greeting
from draftd.providers.evidence.source import Query
from tests.support.verifiers import without_a_model

EXPORT = "How do I export my firing log?"
PRICE = "How much does the Workshop plan cost?"


@pytest.fixture
def brief_for(writer, search):
    def brief_for(text, earlier=()):
        conversation = Conversation("Ana Reis", (Turn("", text),), earlier)
        triage = writer.triage(conversation)
        found = (p for q in triage.questions for p in search.search(Query(q.text, q.search_terms)))
        return Brief(conversation, triage, tuple(dict.fromkeys(found)))

    return brief_for


def sentences(reply):
    return [sentence for paragraph in reply.paragraphs for sentence in paragraph.sentences]


def test_a_plain_question_gets_the_passage_in_a_fixed_frame(writer, brief_for):
    reply = writer.write(brief_for(EXPORT))
    title = "Firings > Exporting the firing log"
    lead_in = f"Thanks for writing. This part of our docs, “{title}”, may help:"
    assert (reply.greeting, reply.open_questions) == ("Hi Ana,", [])
    assert [(p.style, [s.text for s in p.sentences]) for p in reply.paragraphs] == [
        ("prose", [lead_in]),
        ("prose", ["To export your firing log as a CSV file:"]),
        ("steps", ["Open Firings.", "Press Export. The download starts at once."]),
        ("prose", ["More here: https://kilnbook.example/help/firings#exporting-the-firing-log"]),
    ]


def test_the_checker_accepts_all_that_the_writer_writes(writer, brief_for):
    brief = brief_for(f"{EXPORT} {PRICE}")
    reply = writer.write(brief)
    result = verify(reply, brief, without_a_model())
    assert (result.strikes, result.answered) == ((), {1, 2})


def test_an_unanswered_question_is_named_as_open(writer, brief_for):
    reply = writer.write(brief_for(f"Do you sell glazes and clay? {PRICE}"))
    assert reply.open_questions == [1]
    assert any("$40" in sentence.text for sentence in sentences(reply))


def test_the_headings_come_with_the_passage_and_pass_the_verifier(writer, brief_for):
    brief = brief_for("Can I print a label for each shelf?")
    result = verify(writer.write(brief), brief, without_a_model())
    assert (result.strikes, result.answered) == ((), {1})
    assert "“Shelf labels > Workshop 2 only”" in result.reply.lines[0].text


@pytest.mark.parametrize(
    "text",
    [
        f"{EXPORT} Please also put our new street on the receipt.",
        f"I want a second login for my partner. {EXPORT}",
        f"The calendar sync is broken. {EXPORT}",
        f"{EXPORT}\n\nThanks,\nAna\n\nPS I need last year's bookings too",
    ],
)
def test_a_request_beside_the_question_stays_open(writer, brief_for, text):
    reply = writer.write(brief_for(text))
    assert reply.open_questions == [2]
    assert "Open Firings." in [sentence.text for sentence in sentences(reply)]


def test_questions_past_the_third_stay_open(writer, brief_for):
    others = "Do you sell glazes? Do you ship clay? Do you repair wheels?"
    assert 4 in writer.write(brief_for(f"{others} {PRICE}")).open_questions


def test_a_documented_error_gets_its_remedy(writer, brief_for):
    reply = writer.write(brief_for("The kiln stops with error K31. How do I fix error K31?"))
    assert "Plug the probe in and restart the kiln." in [s.text for s in sentences(reply)]


@pytest.mark.parametrize(
    "text",
    [
        "Can I get a refund for my payment?",
        "How do I cancel my subscription?",
        "The kiln stops with error K77. How do I fix it?",
        "Can kiln bookings be synced to Apple Calendar?",
        "How do I switch on temperature alerts?",
        "Is there a discount for schools?",
        "Can I rent out a pottery wheel by the hour?",
    ],
)
def test_no_draft_when_the_nearest_passage_will_not_do(writer, brief_for, text):
    reply = writer.write(brief_for(text))
    assert (reply.paragraphs, reply.open_questions) == ([], [1])


def test_one_struck_step_takes_the_whole_passage_with_it(writer, brief_for):
    brief = replace(brief_for(EXPORT), strikes=(Strike("Open Firings.", "a reason"),))
    assert writer.write(brief).paragraphs == []


def test_a_passage_is_not_offered_to_the_same_person_twice(writer, brief_for):
    sent = "\n".join(sentence.text for sentence in sentences(writer.write(brief_for(EXPORT))))
    assert writer.write(brief_for(EXPORT, (Turn("", sent, by_owner=True),))).paragraphs == []


@pytest.mark.parametrize(
    ("asked", "said", "answered"),
    [
        (PRICE, "Hi Ana, the Workshop plan costs $40 a month.", True),
        (PRICE, "Hi Ana, the Potter plan costs $12 a month.", False),
        (PRICE, "Good to meet you at the fair!", False),
        (f"{PRICE} {EXPORT}", "Hi Ana, the Workshop plan costs $40 a month.", False),
    ],
)
def test_earlier_mail_must_answer_every_question(writer, brief_for, asked, said, answered):
    earlier = [Turn(f"Re: {asked}", said, by_owner=True)]
    assert writer.already_answers(earlier, brief_for(asked).triage) is answered


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("Åström, Björn", "Hi Björn,"),
        ("Ana Reis, Clayworks", "Hi Ana,"),
        ("Anne-Marie Roy", "Hi Anne-Marie,"),
        ("Dr. Reis", "Hi there,"),
        ("Clayworks Ltd", "Hi there,"),
        ("Ana@reis.example", "Hi there,"),
        ("", "Hi there,"),
    ],
)
def test_only_a_plain_first_name_is_greeted(name, line):
    assert greeting(name) == line


def test_an_offer_comes_with_its_small_print_in_reading_order(writer, brief_for):
    said = [each.text for each in sentences(writer.write(brief_for("Can I issue gift vouchers?")))]
    offer = said.index("You can issue gift vouchers by email.")
    assert said.index("Vouchers come with the yearly plan only.") > offer


def test_an_offer_whose_small_print_cannot_be_copied_is_not_made(writer, brief_for):
    assert writer.write(brief_for("Can I keep a waiting list for a full class?")).paragraphs == []
