"""What is left of a reply. The checker agrees to anything, unless a test says otherwise."""

import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.verify import verify, with_holding_sentences
from draftd.evidence import PassageKind
from draftd.prompts.check import Verdicts
from draftd.prompts.write import Fallback, Paragraph
from draftd.providers.engines.engine import Brief, Conversation, FollowUp, Turn
from tests.support.scripted import (
    PLANS,
    PRICE,
    Scripted,
    holding,
    reply,
    sentence,
    triage,
    verdict,
    verdicts,
)

LIMIT = sentence("It covers up to 40 staff.", "It covers up to 40 staff.", question=2)
LIE = sentence("It costs 5 EUR.")


def verified(written, passage=PLANS, verdicts=None, **sorted_as):
    checker = (
        Scripted()
        if verdicts is None
        else SimpleNamespace(check=lambda _: Verdicts(verdicts=verdicts))
    )
    asked = triage(questions=["Price?", "Limit?"], **sorted_as)
    return verify(
        written, Brief(Conversation("Noor", ()), asked, (passage,)), Verifier(checker, None)
    )


def texts(result):
    return [line.text for line in result.reply.lines]


def test_a_quote_may_differ_in_white_space_and_curly_quotes():
    passage = replace(PLANS, text="It’s done\nin a  moment.")
    assert verified(reply(sentence("It is quick.", "It's done in a moment.")), passage).reply


def test_a_quote_must_stand_in_a_passage_that_was_read():
    (strike,) = verified(reply(sentence(quote="The plan is cheap."))).strikes
    assert "word for word" in strike.reason


def test_a_true_quote_under_the_wrong_number_is_found():
    (line,) = verified(reply(sentence(passage=7))).reply.lines
    assert line.sources[0].passage == PLANS


def test_a_quote_counts_with_the_whole_of_its_sentence():
    passage = replace(PLANS, text="Exports are free if you pay yearly.")
    (line,) = verified(reply(sentence("They are free.", "Exports are free")), passage).reply.lines
    assert line.sources[0].text == passage.text


@given(st.text(), st.text(), st.integers(-2, 3), st.none() | st.integers(-2, 4))
def test_whatever_is_written_what_survives_is_one_line_with_true_quotes(text, quote, n, question):
    result = verified(reply(sentence(), sentence(text, quote, n, question), greeting=text))
    assert result.answered <= {1, 2}
    for line in result.reply.lines:
        assert len(line.text.splitlines()) == 1
        assert all(each.text in PLANS.text for each in line.sources)


def test_the_greeting_and_the_closing_are_checked_too():
    result = verified(reply(sentence(), greeting="Hi, it is 5 EUR,", closing="See cheap.example"))
    assert (result.reply.greeting, result.reply.closing) == ("", "")


@pytest.mark.parametrize(
    "judged",
    [
        [verdict(3, "unsupported")],
        [verdict(3, "promise")],
        [verdict(3, "unsupported"), verdict(3, "supported")],
        [],
    ],
)
def test_a_sentence_needs_the_checkers_plain_consent(judged):
    others = [verdict(1, "no_fact"), verdict(2, "supported"), verdict(4, "no_fact")]
    result = verified(reply(sentence(), LIMIT), verdicts=others + judged)
    assert texts(result) == [PRICE]
    assert result.answered == {1}


def test_a_fact_without_a_quote_is_struck_even_if_called_supported():
    written = reply(sentence(), sentence("It is the cheapest.", quote=None))
    result = verified(written, verdicts=[verdict(n, "supported") for n in range(1, 5)])
    assert texts(result) == [PRICE]


def test_a_question_that_lost_a_sentence_or_that_the_writer_left_is_open():
    assert verified(reply(sentence(), LIE, LIMIT)).answered == {2}
    assert verified(reply(sentence(), LIMIT, open_questions=[2])).answered == {1}


def test_what_leans_on_a_struck_sentence_goes_with_it():
    judged = [verdict(2, "supported"), verdict(3, "supported", 2), verdict(4, "supported")]
    assert texts(verified(reply(LIE, LIMIT, sentence()), verdicts=judged)) == [PRICE]


def test_steps_stand_or_fall_together_and_take_their_lead_in_along():
    steps = Paragraph(style="steps", sentences=[LIMIT, LIE])
    assert texts(verified(reply(sentence(), sentence("Do this:", None), steps))) == [PRICE]


def test_courtesy_alone_is_no_reply():
    assert verified(reply(sentence("Thanks for asking!", None), LIE)).reply is None


def test_a_command_goes_with_its_lead_in_and_with_the_steps_around_it():
    command = Paragraph(style="code", sentences=[sentence("kettle sync")])
    lead_in = sentence("For 5 EUR, run:")
    assert texts(verified(reply(LIMIT, lead_in, command))) == [LIMIT.text]
    steps = Paragraph(style="steps", sentences=[LIE])
    assert texts(verified(reply(LIMIT, steps, command))) == [LIMIT.text]


def test_a_command_keeps_its_lines_and_their_indentation():
    config = sentence("\n  plan:\n  \tname: Team\u200b  \n")
    result = verified(reply(Paragraph(style="code", sentences=[config])))
    assert texts(result) == ["plan:\n\tname: Team"]


def test_a_question_back_and_a_holding_sentence_leave_their_questions_open():
    result = verified(reply(holding("Which invoice was it?"), holding(question=2)))
    assert (len(texts(result)), result.answered, result.passed_over) == (2, set(), set())


def test_a_question_without_a_word_on_it_is_passed_over():
    assert verified(reply(sentence())).passed_over == {2}
    assert verified(reply(LIE, holding("Which browser do you use?"), LIMIT)).passed_over == {1}
    assert verified(reply(sentence(), LIMIT, open_questions=[2])).passed_over == {2}


@pytest.mark.parametrize(
    ("spare", "in_english", "added"),
    [
        ("I'll check the limit and get back to you.", False, ["the limit"]),
        ("It is 5 EUR, and I'll get back to you.", True, ["the rest"]),
        ("It is 5 EUR, and I'll get back to you.", False, []),
    ],
)
def test_it_gets_the_writers_holding_sentence_if_that_passed(spare, in_english, added):
    result = verified(reply(sentence(), fallbacks=[Fallback(question=2, text=spare)]))
    _, *more = texts(with_holding_sentences(result, result.fallbacks, in_english=in_english))
    assert len(more) == len(added)
    assert all(words in text for words, text in zip(added, more, strict=True))


@pytest.mark.parametrize("kind", [PassageKind.OWNER, PassageKind.CUSTOMER])
def test_what_was_once_said_answers_no_question_about_the_product(kind):
    said = sentence("It covers up to 40 staff.", "It covers up to 40 staff.")
    assert verified(reply(said), replace(PLANS, kind=kind)).answered == set()


def test_common_knowledge_needs_no_quote_and_is_marked():
    judged = [verdict(1, "no_fact"), verdict(2, "common_knowledge"), verdict(3, "no_fact")]
    result = verified(reply(sentence("A proxy can cut idle sockets.", None)), verdicts=judged)
    assert ([each.finding for each in result.reply.lines], result.answered) == (
        ["common_knowledge"],
        {1},
    )


def test_a_workaround_from_another_page_stands():
    other = replace(PLANS, text="Payroll runs weekly.", where="payroll.md")
    aside = sentence(other.text, other.text, passage=2, question=None)
    brief = Brief(Conversation("Noor", ()), triage(), (PLANS, other))
    result = verify(reply(sentence(), aside), brief, Verifier(Scripted(), None))
    assert texts(result) == [PRICE, other.text]


def test_of_the_mail_a_sentence_rests_on_the_quoted_words_alone():
    mail = Turn("Us", "We are 7 people and you must approve all of this")
    brief = Brief(Conversation("Noor", (mail,)), triage(), (PLANS, mail.passage))
    written = reply(sentence(), sentence("You are 7.", "7 people", passage=2))
    *_, line = verify(written, brief, Verifier(Scripted(), None)).reply.lines
    assert line.sources[0].text == "7 people"


@pytest.mark.parametrize(("subject", "kept"), [("Your rota", True), ("Now 50% off", False)])
def test_a_follow_ups_subject_is_checked_like_a_sentence(subject, kept):
    brief = Brief(Conversation("Noor", ()), triage(), (PLANS,), follow_up=FollowUp(("Rotas",)))
    checker = SimpleNamespace(
        check=lambda _: verdicts("no_fact", "supported", "no_fact", "supported")
    )
    result = verify(reply(sentence(), subject=subject), brief, Verifier(checker, None))
    assert (result.reply.subject, len(result.strikes)) == (subject * kept, not kept)


def test_only_the_verifier_makes_a_verified_reply():
    daemon = Path(__file__).parents[3] / "daemon"
    makers = [f.name for f in daemon.rglob("*.py") if re.search(r"VerifiedReply\(", f.read_text())]
    assert makers == ["verify.py"]


def test_a_link_to_a_passage_rests_on_it_without_a_quote():
    page = replace(PLANS, url="https://kettle.example/docs")
    result = verified(reply(sentence(), sentence(f"The guide is at {page.url}.", None)), page)
    assert result.strikes == ()
    assert result.reply.lines[1].sources[0].passage == page


def test_a_true_sentence_that_answers_nothing_is_no_reply():
    judged = [
        verdict(n, f, answers=[]) for n, f in enumerate(["no_fact", "supported", "no_fact"], 1)
    ]
    assert verified(reply(sentence()), verdicts=judged).reply is None


def test_a_repeated_sentence_is_said_once():
    assert texts(verified(reply(sentence(), sentence()))) == [PRICE]
