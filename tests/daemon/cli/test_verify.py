"""`draftd verify`, with the real local checker."""

import json

import pytest

from tests.support.mails import OWNER, from_owner, mail
from tests.support.office import draftd
from tests.support.scripted import PRICE

TEXT = "Hi Noor,\n\nTeam is priced at 29 EUR\na month. It comes with phone support.\n\nRobin Vale\n"


def lines(*records):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_malformed_line_gets_its_error_and_the_rest_go_on(tmp_path):
    given = lines(
        {"claim": "Team is 29 EUR monthly.", "evidence": PRICE},
        '{"claim": "cut off',
        "",
        {"evidence": PRICE},
        {"claim": ["a list"], "evidence": PRICE},
        {"claim": "It has no evidence, and there are no docs."},
        {"claim": "Team is free.", "evidense": PRICE},
        {"Claim": "Team is 29 USD monthly.", "EVIDENCE": PRICE},
    )
    result = draftd("verify", "--json", input=given, cwd=tmp_path)
    true, *bad, false = printed(result)
    assert (true["supported"], false["supported"]) == (True, False)
    assert "USD" in false["reason"]
    assert [(each["line"], each["supported"]) for each in bad] == [
        (n, False) for n in (2, 4, 5, 6, 7)
    ]
    assert (result.returncode, result.stderr) == (1, "")


def test_without_evidence_it_looks_in_the_docs(office):
    given = lines({"claim": "Team is 29 EUR monthly."}, {"claim": "Kettle runs payroll."})
    true, false = printed(draftd("--config", office.config, "verify", "--json", input=given))
    assert true["supported"]
    assert true["sources"][0]["where"].startswith("plans.md")
    assert not false["supported"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_text_file_is_shown_sentence_by_sentence(office, encoding):
    (office.folder / "reply.txt").write_text(TEXT, encoding, newline="\r\n")
    shown = office.command("verify", office.folder / "reply.txt").stdout
    assert all(each in shown for each in ("states no fact", PRICE, "Struck: ", "1 of 3 struck."))


def test_a_draft_that_draftd_saved_passes_without_its_quote_and_signature(office, phone):
    phone.receive(mail("What does the Team plan cost? I heard that it is 5 EUR."))
    office.command("run", "--once")
    (office.folder / "draft.eml").write_bytes(*phone.drafts())
    rulings = printed(office.command("verify", "--json", office.folder / "draft.eml"))
    assert PRICE in [each["claim"] for each in rulings]
    assert [each for each in rulings if not each["supported"]] == []


def test_a_postscript_is_checked_too(office):
    raw = from_owner(
        f"{PRICE}\n\nRobin Vale\nPS: Team is free for you", From=f"Robin Vale <{OWNER}>"
    )
    (office.folder / "draft.eml").write_bytes(raw)
    rulings = printed(office.command("verify", "--json", office.folder / "draft.eml"))
    assert [each["supported"] for each in rulings] == [True, False]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read"),
        (b"", "no text"),
        (b"a\0b", "not text"),
        (b"a " * 20_000, "split it"),
    ],
    ids=["missing", "empty", "binary", "long"],
)
def test_a_file_that_cannot_be_checked_gets_one_sentence(office, content, words):
    if content is not None:
        (office.folder / "reply.txt").write_bytes(content)
    result = office.command("verify", office.folder / "reply.txt")
    (sentence,) = result.stderr.splitlines()
    assert words in sentence
    assert result.returncode == 1
