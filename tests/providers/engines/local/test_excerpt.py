import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.verify.quoting import claim_of
from draftd.evidence import Passage
from draftd.providers.engines.engine import Review
from draftd.providers.engines.local.excerpt import excerpt, quoted_paragraph
from tests.support.verifiers import without_a_model


def passage(text, title="Firings"):
    return Passage(text, "docs/firings.md", "1", title=title)


@pytest.mark.parametrize(
    "text",
    [
        "Press the button in the screenshot above.",
        "There are two ways:",
        "There are two ways:\n\nUse the app.",
        "3. Close the lid.\n4. Press Start.",
        "1. Load the kiln.\n- Mind the shelves.\n2. Press Start.",
        "1. Load the kiln.\n2. Close the lid.\n\nMind your hands.\n\n3. Press Start.",
        "- Open a terminal.\n- Start the firing.\n\n    kiln fire --now",
        "Contact us to change it.",
        "Run this:\n\n    kiln fire --now",
        "    kiln fire --now",
        "Then press Start.",
        "Click here to reset it.",
        "It costs […] a month.",
        "Press ++ctrl+s++ to save.",
        "It is {--not--} free :tada:.",
        "Open [[Firings]].",
        "- Dry it.\n- Fire it **slowly.",
    ],
)
def test_what_dangles_is_not_offered(text):
    assert excerpt(passage(text)) == []


@pytest.mark.parametrize(
    "rest",
    [
        " That needs the Workshop plan, so contact us.",
        "\n\nThe screenshot shows it.\n\nIt is $4 more.",
        "\n\n    kiln log\n\nThis does not work on gas kilns.",
        "\n\n" + "Clay is soft. " * 110 + "Only owners see them.",
    ],
)
def test_nothing_is_offered_without_its_condition(rest):
    assert excerpt(passage(f"Logs are kept.{rest}")) == []


def test_one_step_of_a_longer_guide_is_not_offered():
    assert excerpt(passage("Close the lid.", title="Firings > Step 2: The lid")) == []


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("No. Logs are kept for a year.", "No. Logs are kept for a year."),
        ("Logs are kept. Contact us for more.", "Logs are kept."),
        ("Logs are kept. See the guide.", "Logs are kept."),
        ("Logs are kept. For example:\n\n    kiln log\n\nIt lists them.", "Logs are kept."),
        ("1. Sign in. Here's how.\n2. Press Start.", "1. Sign in.\n2. Press Start."),
        ("See the guide (https://kiln.example/g).", "See the guide (https://kiln.example/g)."),
        ("Kilns warn above 900 degrees.", "Kilns warn above 900 degrees."),
    ],
)
def test_what_stands_alone_is_kept(text, offered):
    assert excerpt(passage(text)) == [offered]


PARTS = ["Yes. ", "Fire it. ", "Use e.g. Cone 6. ", "See more. ", "Do so: ", "\n\n", "\n\n- Dry. "]


@given(st.lists(st.sampled_from(PARTS), max_size=8))
def test_every_excerpt_passes_the_checker(parts):
    source = passage("\n\n".join(filter(None, map(str.strip, "".join(parts).split("\n\n")))))
    said = [
        sentence for text in excerpt(source) for sentence in quoted_paragraph(text, 1, 1).sentences
    ]
    claims = tuple(claim_of(each, [source]) for each in said)
    rulings = without_a_model().rule(Review(claims, (source,))).rulings
    assert [ruling.is_a_fact for ruling in rulings] == [True] * len(said)
