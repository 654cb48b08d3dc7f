"""The entailment checker and its judge, on the real models."""

from dataclasses import replace

import pytest

from draftd.evidence import Passage
from draftd.providers.engines.encoders.cross import Answering, Entailment
from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.engine import Claim, ConflictingSentence, Review
from draftd.providers.engines.entailment.checker import EntailmentChecker
from draftd.providers.engines.entailment.judge import RelevanceJudge
from draftd.providers.evidence.quotes import Quoted
from draftd.providers.text import statements_of
from tests.support.scripted import PLANS, PRICE, triage

CHECKER = EntailmentChecker(Entailment(), RelevanceJudge(Answering(), Embedder(), "Kettle"))


def verdict(text, source=PRICE, question="What does the Team plan cost?", **fields):
    claim = replace(copying(text, source), **fields)
    review = Review((claim,), questions=triage(questions=[question]).questions)
    return CHECKER.check(review).verdicts[0]


def copying(text, source, where=PLANS.where):
    quoted = Quoted(replace(PLANS, text=source, where=where), tuple(statements_of(source)))
    return Claim(text, (quoted,), question=1)


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("You pay 29 EUR monthly for Team.", "supported"),
        ("Kettle is HIPAA compliant.", "unsupported"),
        ("The Team plan costs 29 EUR a month and includes phone support.", "unsupported"),
        ("Thanks for asking!", "no_fact"),
    ],
)
def test_a_real_quote_does_not_make_a_sentence_true(text, finding):
    assert verdict(text).finding == finding


def test_the_sentences_that_bear_on_it_are_found_in_a_long_passage():
    filler = " ".join(f"Rota {number} lists who works when." for number in range(150))
    assert verdict("You pay 29 EUR monthly for Team.", f"{filler} {PRICE}").finding == "supported"


def test_a_copied_sentence_needs_no_model():
    review = Review((Claim("Hi Noor,"), copying(PRICE, PRICE)))
    findings = [each.finding for each in EntailmentChecker(model=None).check(review).verdicts]
    assert findings == ["no_fact", "supported"]


@pytest.mark.parametrize("yes", ["Yes,", "Yes", "Definitely,"])
def test_a_yes_must_be_borne_out_as_well_as_the_words_after_it(yes):
    source, text = "You can export a rota as a PDF.", f"{yes} you can export a rota as a PDF."
    assert verdict(text, source, "Can I export a rota as a PDF?").answers == [1]
    assert verdict(text, source, "Can I export a rota to my calendar?").objects


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What does the Team plan cost?", [1]),
        ("Where is my data stored?", []),
        ("What does the Enterprise plan cost?", []),
    ],
)
def test_a_true_sentence_answers_only_its_own_question(question, answers):
    assert verdict(PRICE, question=question).answers == answers


@pytest.mark.parametrize(
    ("other", "contradicts"),
    [("You have {} days to try it for free.", 1), ("We keep backups for {} days.", None)],
)
def test_another_figure_contradicts_only_if_it_is_for_the_same_thing(other, contradicts):
    trial = "The free trial lasts 14 days."
    rival = ConflictingSentence(
        Passage(other.format(30), "faq.md", "1"), other.format(30), other.format(14)
    )
    assert verdict(trial, trial, conflicts=(rival,)).contradicted_by == contradicts


@pytest.mark.parametrize(("topics", "is_an_aside"), [("", True), ("Asked about payroll", False)])
def test_beside_an_answer_only_its_own_passage_or_a_wanted_one_may_add_more(topics, is_an_aside):
    payroll = copying("Payroll runs weekly.", "Payroll runs weekly.", "payroll.md")
    limit = copying("It covers up to 40 staff.", PLANS.text)
    asked = triage(questions=["What does the Team plan cost?"]).questions
    claims = (replace(limit, text=PRICE, quotes=(Quoted(PLANS, (PRICE,)),)), limit, payroll)
    review = Review(claims, payroll.passages, asked, mail="What does it cost?", topics=topics)
    struck = [each.objects for each in CHECKER.check(review).verdicts]
    assert struck == [False, False, is_an_aside]
