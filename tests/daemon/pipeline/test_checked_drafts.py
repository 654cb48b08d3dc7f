"""The installed command with the real local checker. A scripted writer tells the lies."""

import pytest

from tests.support.chat_api import completes, failing_the_exam
from tests.support.mails import mail, plain_text
from tests.support.messages_api import says
from tests.support.scripted import PRICE, reply, sentence, triage, verdicts

ASKED = triage(questions=["What does the Team plan cost?"])
REWORDED = sentence("Team is priced at 29 EUR a month.")
HELD = "Hi Noor,\n\nI'll look into this and get back to you.\n\nBest,"
LIE = sentence("It comes with phone support.")


@pytest.fixture(autouse=True)
def _a_mail(office, phone, chat):
    office.set("model", engine="openai", base_url=chat.url)
    chat.script += failing_the_exam()
    phone.receive(mail())


def test_an_invention_is_struck_and_the_rest_is_drafted(office, phone, chat):
    chat.script += map(completes, [ASKED, reply(REWORDED, LIE), reply(REWORDED, LIE)])
    assert office.command("run", "--once").returncode == 0
    assert REWORDED.text in plain_text(*phone.drafts())
    assert "phone" not in plain_text(*phone.drafts())
    (receipt,) = office.log()
    assert [each["text"] for each in receipt["struck"]] == [LIE.text]
    assert [call["task"] for call in receipt["calls"]] == ["triage", "write", "write"]


def test_a_true_answer_to_another_question_gives_way_to_a_holding_sentence(office, phone, chat):
    asked = triage(questions=["Where is my data stored?"])
    chat.script += map(completes, [asked, reply(sentence()), reply(sentence())])
    office.command("run", "--once")
    assert plain_text(*phone.drafts()).startswith(HELD)
    assert "needsyou" in office.labels()
    assert "answers no question" in office.command("why", 1).stdout


def test_pages_that_disagree_support_nothing_and_the_receipt_shows_both(office, phone, chat):
    (office.folder / "faq.md").write_text("# Questions\n\nTeam is 35 EUR per month.\n")
    office.set("knowledge", docs=["plans.md", "faq.md"])
    either = [sentence(passage=1), sentence(f"Again: {PRICE}", passage=2)]
    chat.script += map(completes, [ASKED, reply(*either)])
    office.command("run", "--once")
    assert plain_text(*phone.drafts()).startswith(HELD)
    assert "needsyou" in office.labels()
    (receipt,) = office.log()
    (sides,) = receipt["disputes"]
    assert {side["text"] for side in sides} == {PRICE, "Team is 35 EUR per month."}
    assert "Team is 35 EUR per month." in office.command("why", 1).stdout


def test_the_local_checker_overrules_a_credulous_claude(office, phone, api):
    office.set("model", engine="claude", base_url=api.url, checker="local")
    agrees = verdicts("no_fact", "supported", "supported", "no_fact")
    api.script += map(says, [ASKED, *[reply(REWORDED, LIE), agrees] * 2])
    office.command("run", "--once")
    assert REWORDED.text in plain_text(*phone.drafts())
    assert "phone" not in plain_text(*phone.drafts())
    assert "local checker" in office.log()[0]["struck"][0]["reason"]


def test_mail_waits_while_the_checker_cannot_be_loaded(office, phone, api, hub):
    office.set("model", engine="claude", base_url=api.url, checker="local")
    agrees = verdicts("no_fact", "supported", "no_fact")
    api.script += map(says, [*[ASKED, reply(REWORDED)] * 2, agrees])
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (hub.variables | {"HF_HUB_CACHE": str(office.folder / "hf")}).items():
            patch.setenv(name, value)
        result = office.command("run", "--once")
    assert (result.returncode, phone.drafts(), office.log()) == (1, [], [])
    assert "could not be fetched" in result.stderr
    assert office.command("run", "--once").returncode == 0
    assert REWORDED.text in plain_text(*phone.drafts())
