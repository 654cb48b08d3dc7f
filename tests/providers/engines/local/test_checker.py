from dataclasses import replace

import pytest

from draftd.providers.engines.engine import Claim
from draftd.providers.engines.local import VerbatimChecker
from draftd.providers.engines.local.lines import lead_in
from draftd.providers.evidence.source import Passage, PassageKind

DOCS = Passage(
    "It is not true that Refunds are instant. Avoid some glazes, e.g. Lead is fine in none.\n\n"
    "1. Open Firings. Press Export.\n2. Wait.\n\n    kiln export --all",
    "docs/help.md",
    "1",
)


def finding(text, *passages):
    [verdict] = VerbatimChecker().check([Claim(text, passages)])
    return verdict.finding


@pytest.mark.parametrize(
    "text", ["It is not true that Refunds\n are instant.", "Open Firings. Press Export.", "Wait."]
)
def test_whole_sentences_are_supported(text):
    assert finding(text, DOCS) == "supported"


@pytest.mark.parametrize(
    "text",
    [
        "Refunds are instant.",
        "Lead is fine in none.",
        "Press Export. Open Firings.",
        "kiln export --all",
        "Hi Ana, it is free,",
        "More here: https://kiln.example and it is free",
        "Thanks, we will refund you.",
        "",
    ],
)
def test_anything_else_is_unsupported(text):
    assert finding(text, DOCS) == "unsupported"


def test_a_lead_in_names_its_own_passage_and_the_passage_leans_on_it():
    titled = replace(DOCS, title="Plans > Potter")
    assert finding(lead_in("Plans > Workshop", first=True), titled) == "unsupported"
    claims = [Claim(text, (titled,)) for text in (lead_in(titled.title, first=True), "Wait.")]
    verdicts = VerbatimChecker().check(claims)
    assert [(v.finding, v.leans_on) for v in verdicts] == [("supported", None), ("supported", 1)]


def test_only_the_docs_can_support_a_sentence():
    assert finding("Wait.") == "unsupported"
    assert finding("Wait.", replace(DOCS, kind=PassageKind.OWNER)) == "unsupported"
