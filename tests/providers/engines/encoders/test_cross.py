"""The expected logits are those of the same checkpoints under Hugging Face's transformers."""

import numpy as np

from draftd.providers.engines.encoders.cross import Answering, Entailment

PRICE = "The Team plan costs 29 EUR a month."
LONG = "Kettle plans shifts for cafés and shops. " * 30 + "Exports are free."


def test_the_entailment_model_scores_as_it_was_published():
    scores = Entailment().scores(
        [(PRICE, "Team is 29 EUR monthly."), (LONG, "Exports cost extra.")]
    )
    assert np.allclose(scores, [[-4.7794, 4.7479, -1.4434], [6.0131, -3.3741, -2.3215]], atol=0.01)


def test_the_answering_model_scores_as_it_was_published():
    pairs = [("What does it cost?", PRICE), ("Can I export to Excel?", "It covers up to 40 staff.")]
    assert np.allclose(Answering().scores(pairs), [[6.0400], [-6.4781]], atol=0.01)


def test_text_that_is_too_long_empty_or_broken_is_still_scored():
    scores = Entailment().scores([(LONG * 9, PRICE), ("", ""), ("broken \ud800", PRICE)])
    assert np.isfinite(scores).all()
    assert np.shape(scores) == (3, 3)
