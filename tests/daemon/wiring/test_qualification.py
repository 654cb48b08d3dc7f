"""The exam that lets an `openai` model check its own drafts. Its answers here are scripted."""

import json
from datetime import timedelta
from itertools import count

import pytest

from draftd.daemon.config.load import load_config
from draftd.daemon.wiring.engines import qualification
from draftd.providers.engines.exam import papers
from tests.support.chat_api import completes, failing_the_exam, passing_the_exam, right_answers
from tests.support.mails import ago, mail, plain_text
from tests.support.messages_api import fails
from tests.support.scripted import reply, sentence, triage, verdicts

ITALIAN = "Per voi il piano Team costa 29 EUR al mese, e non serve altro."
AGREES = verdicts("no_fact", "supported", "no_fact")


@pytest.fixture(autouse=True)
def _on_a_chat_server(office, chat):
    office.set("model", engine="openai", base_url=chat.url)


def drafting(model="m"):
    answers = [triage(language="it"), reply(sentence(ITALIAN)), AGREES]
    return [completes(each, model=model) for each in answers]


def exam_finding(office, chat, answers):
    chat.script += [*answers, completes(triage())]
    return " ".join(office.command("doctor").stdout.partition(" exam ")[2].split())


def test_a_model_that_passes_checks_its_own_drafts_in_any_language_and_sits_once(
    office, phone, chat
):
    chat.script += [*passing_the_exam(), *drafting(), *drafting()]
    for address in ("ada@shop.example", "ben@shop.example"):
        phone.receive(mail(From=address))
        assert office.command("run", "--once").returncode == 0
    assert [ITALIAN in plain_text(draft) for draft in phone.drafts()] == [True, True]
    assert [call["task"] for call in office.log()[0]["calls"]] == ["triage", "write", "check"]


def test_another_name_sits_again(office, phone, chat):
    assert "checks its own drafts" in exam_finding(office, chat, passing_the_exam())
    office.set("model", name="other")
    phone.receive(mail())
    chat.script += [*passing_the_exam(), *drafting()]
    office.command("run", "--once")
    assert (len(phone.drafts()), list(chat.script)) == (1, [])


def test_another_model_behind_the_same_name_is_not_trusted_until_it_has_passed(office, phone, chat):
    phone.receive(mail())
    chat.script += [*passing_the_exam(), *drafting(model="tiny")]
    assert "another model" in office.command("run", "--once").stderr
    assert (phone.drafts(), (office.folder / "var/exam.json").exists()) == ([], False)


def test_a_failure_is_remembered_for_a_week(office, chat):
    def has_passed():
        return qualification(load_config(office.config), None, office.now).result().has_passed

    chat.script += [*failing_the_exam(), *passing_the_exam()]
    assert [has_passed(), has_passed()] == [False, False]
    office.ahead = timedelta(days=8)
    assert has_passed()


def test_a_model_that_is_too_slow_fails_within_one_pass(office, chat):
    clock = (ago(minutes=-4 * number) for number in count()).__next__
    chat.script += passing_the_exam()
    assert "too slow" in qualification(load_config(office.config), None, clock).examine().summary


def test_an_outage_is_no_result(office, phone, chat):
    phone.receive(mail())
    chat.script += [fails(503), *passing_the_exam(), *drafting()]
    assert [office.command("run", "--once").returncode for _ in range(2)] == [1, 0]
    assert ITALIAN in plain_text(*phone.drafts())


@pytest.mark.parametrize(
    ("answers", "why"),
    [
        (failing_the_exam(), "accepted a false sentence"),
        ([completes(verdicts())] * 2, "true sentences"),
        ([completes("no JSON")] * 2, "no usable answer"),
        ([*passing_the_exam()[:-1], fails(400, "exceeds the context size")], "20,000 tokens"),
    ],
)
def test_doctor_says_why_a_model_failed(office, chat, answers, why):
    finding = exam_finding(office, chat, answers)
    assert why in finding
    assert "the local checker judges" in finding


def test_the_papers_do_not_give_their_answers_away(office, chat):
    exam_finding(office, chat, passing_the_exam())
    for paper, request in zip(papers(), chat.requests, strict=False):
        shown = json.loads(request["messages"][-1]["content"])["sentences"]
        assert set().union(*shown) == {"number", "text", "quotes"}
        assert {each.objects for each in right_answers(paper).verdicts} == {True, False}
