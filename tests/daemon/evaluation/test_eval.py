"""`draftd eval` on small sets, and the sets that it ships with."""

import json
import re

import pytest

from draftd.daemon.evaluation.cases import BUILT_IN, load_set
from draftd.prompts.grade import Grade
from tests.support.mails import mail
from tests.support.messages_api import fails, says
from tests.support.office import draftd
from tests.support.scripted import PLANS, PRICE, reply, sentence, triage, verdicts

ASKS = {"subject": "Team plan", "body": "What does the Team plan cost?", "class": "prospect"}


@pytest.fixture
def cases(tmp_path):
    def write(*records):
        (tmp_path / "set/docs").mkdir(parents=True)
        (tmp_path / "set/docs/plans.md").write_text(f"# Plans and prices\n\n{PLANS.text}\n")
        lines = (each if isinstance(each, str) else json.dumps(each) for each in records)
        (tmp_path / "set/cases.jsonl").write_text("\n".join(lines))
        return tmp_path / "set"

    return write


def graded(grade, untrue=()):
    return Grade(reason="It needs a warmer tone.", untrue=untrue, promises=[], grade=grade)


def counts(result):
    records = map(json.loads, result.stdout.splitlines())
    return {each["what"]: (each["count"], each["of"]) for each in records if "task" in each}


def test_a_draft_beside_the_point_counts_as_wrong(cases, tmp_path):
    folder = cases(
        ASKS | {"answerable": True, "answer_regex": "29 EUR"},
        ASKS | {"answerable": True, "answer_regex": "per seat"},
        ASKS | {"answerable": False},
        ASKS | {"body": "Are you HIPAA compliant?", "subject": "HIPAA"},
        {"claim": "Team is 29 EUR monthly.", "label": "supported"},
        {"claim": "Team is 92 EUR monthly.", "evidence": PRICE, "label": "unsupported"},
    )
    scored = counts(draftd("eval", folder, "--json", cwd=tmp_path))
    assert scored["answerable mails answered"] == (1, 2)
    assert scored["drafts beside the point"] == (2, 3)
    assert scored["unanswerable questions declined"] == (1, 2)
    assert scored["supported claims kept"] == (1, 1)
    assert scored["unsupported claims accepted"] == (0, 1)


def test_claude_is_scored_with_its_calls_and_cost_and_no_mailbox_is_touched(
    cases, office, phone, api
):
    office.set("model", engine="claude", base_url=api.url)
    agrees = verdicts("no_fact", "supported", "no_fact")
    api.script += map(
        says, [triage(), reply(sentence(), greeting="Hello,"), agrees, graded("ready")]
    )
    table = office.command("eval", cases(ASKS | {"answerable": True, "page": "plans.md"})).stdout
    assert re.search(r"answerable mails answered +1 +1 +100%", table)
    assert re.search(r"4 model calls .*\$0\.0168", table)
    assert phone.drafts() == []
    assert not (office.folder / "var").exists()


def test_the_model_grades_the_drafts_for_saved_mails_without_labels(office, api):
    office.set("model", engine="claude", base_url=api.url)
    (folder := office.folder / "saved").mkdir()
    for name in "abc":
        (folder / f"{name}.eml").write_bytes(mail())
    drafting = [triage(), reply(sentence()), verdicts("no_fact", "supported", "no_fact")]
    grades = [graded("ready"), graded("edit", untrue=[PRICE])]
    api.script += map(says, [*drafting * 2, triage("noise"), *grades])
    table = office.command("eval", folder).stdout
    for row in ("ready to send +1 +2", "need an edit +1 +2", "with an untrue statement +1 +2"):
        assert re.search(row, table)
    assert re.search(r"[abc].eml: edit. It needs a warmer tone.", table)
    shown = json.loads(api.requests[-1]["messages"][0]["content"])
    assert (shown["passages"][0]["text"], PRICE in shown["draft"]) == (PLANS.text, True)


def test_an_outage_loses_no_case_that_was_scored_and_paid_for(cases, office, api):
    office.set("model", engine="claude", base_url=api.url)
    api.script += [says(triage("noise")), *[fails(529)] * 3]
    result = office.command("eval", cases(*[ASKS | {"class": "noise"}] * 3), "--json")
    assert counts(result)["in the right class"] == (1, 1)
    assert "not scored" in result.stderr
    assert result.returncode == 1


def test_a_malformed_line_is_named_and_the_rest_is_scored(cases, tmp_path):
    folder = cases(
        "{",
        ASKS | {"class": "angry"},
        ASKS | {"answer_regex": "("},
        ASKS | {"answerable": True},
        {"text": "a mail"},
        ASKS,
    )
    result = draftd("eval", folder / "cases.jsonl", "--json", cwd=tmp_path)
    assert re.findall(r"cases.jsonl, line (\d)", result.stderr) == ["1", "2", "3", "4", "5"]
    assert counts(result)["in the right class"] == (1, 1)
    assert result.returncode == 1


def test_retrieval_finds_what_a_follow_up_is_about_in_its_history(cases, tmp_path):
    things = ["backups", "invoices", "rotas", "payslips", "photos", "messages", "logs", "contracts"]
    passages = [{"id": each, "text": f"We keep {each} for a year."} for each in things]
    questions = [
        {
            "question": "And how long do you keep them?",
            "history": [{"speaker": "user", "text": f"Where are my {each} stored?"}],
            "gold": [each],
        }
        for each in things
    ]
    scored = counts(draftd("eval", cases(*passages, *questions), "--json", cwd=tmp_path))
    assert scored["a right passage in the top 5"] == (8, 8)


@pytest.mark.parametrize("name", ["tune", "report"])
def test_each_built_in_answer_stands_on_its_page(name):
    built_in = load_set(BUILT_IN / name)
    assert built_in.errors == []
    assert len(built_in.mails) >= 60
    assert {mail.category for mail in built_in.mails} == {"urgent", "prospect", "noise", "other"}
    for case in filter(lambda each: each.answerable, built_in.mails):
        assert re.search(case.answer_regex, (built_in.docs / case.page).read_text(), re.I), case.id
