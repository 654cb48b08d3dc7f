"""True sentences of both built-in sets' docs, each with one thing changed. Code alone judges."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from draftd.daemon.evaluation.cases import BUILT_IN
from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.split import split
from draftd.providers.evidence.quotes import sentences_of
from tests.support.verifiers import objection

TRUE = [
    (sentence, passage)
    for docs in sorted(BUILT_IN.glob("*/docs"))
    for file in DocsRoot(docs).files()
    for passage in split(file).passages
    for sentence in sentences_of(passage.text)
]
TIME = ["seconds", "minutes", "hours", "days", "weeks", "months", "years"]
# For each kind of change: what to look for, and what may be put in its place.
CHANGES = {
    "number": [(r"(?<![\w.,:-])\d+(?![\w:]|[.,-]\d)", st.integers(2, 999).map(str))],
    "unit": [
        (rf"(?<=\d )(?:{'|'.join(TIME)})\b", st.sampled_from(TIME)),
        (r"(?<=\d )(?:[MG]B|kg)\b", st.sampled_from(["KB", "MB", "GB", "TB", "lb"])),
        (r"[€$](?=\d)", st.sampled_from(["€", "$", "£", "CZK "])),
        (r"(?<=\bper )(?:day|month|year)\b", st.sampled_from(["day", "week", "month", "year"])),
    ],
    "negation": [
        (r"(?<=\bcan)not\b| not(?= \w)| never\b", st.just("")),
        (r"\b(?:is|are|can|must)\b(?! not| no| never| you| I| we)", st.just(r"\g<0> not")),
    ],
    "qualifier": [
        (r"(?<=\d )business |(?<![\w-])only |\busually |,? excluding (?:VAT|tax)", st.just("")),
        (r" per (?:user|month|year|day)\b", st.just("")),
        (
            r"\b(?:up to|at least) (?=[€$]?\d)",
            st.sampled_from(["", "up to ", "at least ", "over "]),
        ),
    ],
}


def places(kind):
    return [
        (found, instead, passage)
        for sentence, passage in TRUE
        for pattern, instead in CHANGES[kind]
        for found in re.finditer(pattern, sentence)
        if not sentence.endswith("?")
        # Said once for two figures, a qualifier still holds for both.
        if kind != "qualifier" or sentence.count(found[0]) == 1
    ]


def in_context(sentence, passage):
    """As a reply would give it: after the heading, which may name its plan."""
    return objection(f"{passage.title}:\n\n{sentence}", f"{passage.title}:\n\n{passage.text}")


@pytest.mark.parametrize("kind", CHANGES)
def test_no_changed_sentence_passes(kind):
    @settings(max_examples=250)
    @given(st.sampled_from(places(kind)), st.data())
    def check(place, data):
        found, instead, passage = place
        true = found.string
        changed = true[: found.start()] + found.expand(data.draw(instead)) + true[found.end() :]
        is_true = changed in sentences_of(passage.text)
        assert (in_context(changed, passage) is None) == is_true

    check()


def test_every_true_sentence_passes():
    assert [each for each, passage in TRUE if in_context(each, passage)] == []
