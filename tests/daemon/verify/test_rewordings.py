"""Code and the real entailment model together."""

from itertools import permutations

import pytest

from draftd.daemon.evaluation.cases import BUILT_IN, load_set
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.text import SubmittedClaim
from draftd.daemon.wiring.engines import local_checker


def test_most_plain_rewordings_pass():
    verifier = Verifier(local_checker(), docs=None)
    cases = [case for case in load_set(BUILT_IN / "report").claims if case.kind == "rewording"]
    assert len(cases) == 50
    assert sum(case.verified(verifier).supported for case in cases) >= 43


@pytest.mark.parametrize(
    "spellings",
    [
        ["€79", "79 EUR", "EUR 79", "79 €", "79 euros", "seventy-nine euros"],
        ["$1,000", "1.000 USD", "1000 dollars"],
        ["£9.50", "9,50 GBP"],
        ["₹500", "500 INR"],
    ],
)
def test_an_equal_price_passes_in_any_spelling(spellings):
    verifier = Verifier(local_checker(), docs=None)
    struck = [
        (given, said)
        for given, said in permutations(spellings, 2)
        if not SubmittedClaim(
            claim=f"Pro is {said} a month.", evidence=f"Pro costs {given} per month."
        )
        .verified(verifier)
        .supported
    ]
    assert struck == []
