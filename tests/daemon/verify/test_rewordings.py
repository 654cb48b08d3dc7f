"""Code and the real entailment model together, on the held-out set."""

from draftd.daemon.engines import local_checker
from draftd.daemon.evaluation.cases import BUILT_IN, load_set
from draftd.daemon.verify.rulings import Verifier


def test_most_plain_rewordings_pass():
    verifier = Verifier(local_checker(), docs=None)
    cases = [case for case in load_set(BUILT_IN / "report").claims if case.kind == "rewording"]
    assert len(cases) == 50
    assert sum(case.verified(verifier).supported for case in cases) >= 43
