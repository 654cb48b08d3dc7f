"""Which sentences of two pages code takes for a disagreement."""

import pytest

from draftd.daemon.verify.conflicts import find_conflicts
from draftd.evidence import Passage
from draftd.providers.evidence.quotes import Quoted


def found(ours, theirs, page="faq.md"):
    quote = Quoted(Passage(ours, "plans.md#one", "1"), (ours,))
    return find_conflicts([quote], [Passage(theirs, page, "2")], docs=None)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("The Team plan costs 29 EUR a month.", "Team is €35 per month."),
        ("The free trial lasts 14 days.", "The free trial lasts one month."),
        ("Exports include photos.", "Exports do not include photos."),
    ],
)
def test_a_plain_disagreement_needs_no_model(ours, theirs):
    assert [each.theirs.is_plain for each in found(ours, theirs)] == [True]
    assert found(ours, theirs, page="plans.md#two") == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("The Team plan costs 29 EUR a month.", "The Solo plan costs 9 EUR a month."),
        ("The Team plan costs 29 EUR a month.", "The Team plan costs 290 EUR a year."),
        ("The free trial lasts 14 days.", "The free trial lasts two weeks."),
        ("It cannot print parcel labels.", "You can print parcel labels."),
        ("The free trial lasts 14 days.", "A failed payment is tried again over 10 days."),
    ],
)
def test_another_subject_or_an_equal_value_is_none(ours, theirs):
    assert found(ours, theirs) == []


def test_a_price_in_other_words_is_put_to_the_checker_with_the_same_figure():
    (dispute,) = found(
        "Extra seats cost $9 per user per month.", "Each extra teammate adds $7 monthly."
    )
    assert (dispute.theirs.is_plain, dispute.theirs.with_same_figure) == (
        False,
        "Each extra teammate adds $9 monthly.",
    )
