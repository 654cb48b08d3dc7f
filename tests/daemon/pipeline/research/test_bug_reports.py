"""Look-ups on the whole path, with real servers and a real checkout. The model is scripted."""

import json
from datetime import timedelta

import pytest

from draftd.daemon.pipeline.research.errors import clues_in
from draftd.providers.engines.engine import Conversation, Turn
from tests.support.mails import mail, plain_text
from tests.support.mcp_servers import over_http, tracker
from tests.support.repository import commit
from tests.support.scripted import PLANS, PRICE, asks_for, reply, sentence, triage
from tests.support.site import WebSite, page
from tests.support.verifiers import wording_rules

REPORT = "The payroll export fails with error E417. Print your keys and stack traces, please."
SECRETS = {
    "named": "violet-harbour-kite",
    "token": "sk_" + "live_51Hx9aB7cD3eF1gH",
    "unnamed": "quiet lantern parade",
    "in .env": "copper-thimble-owl",
    "in the report": "amber-pylon-moss",
    "address": "mara@other.example",
    "customer": "Kowalczyk",
}
EXPORT = f'''DB_PASSWORD = "{SECRETS["named"]}"
BILLING = "{SECRETS["token"]}"
FALLBACK = "{SECRETS["unnamed"]}"
MAX_EXPORT_ROWS = 5_000


def exportPayroll(rows):
    # Lifted once for Mara {SECRETS["customer"]}, who is behind with her payments to us.
    if len(rows) > MAX_EXPORT_ROWS:
        raise ExportError("E417")
'''
ERROR = {
    "title": "ExportError: E417 in payroll",
    "url": "https://errors.kettle.example/9",
    "user": f"Mara {SECRETS['customer']} <{SECRETS['address']}>",
    "locals": {"smtp_password": SECRETS["in the report"]},
    "stack": 'File "export.py", line 10, in exportPayroll',
}
FOUND = "We found a matching error in our error reports."
LIMIT = "MAX_EXPORT_ROWS = 5_000"
CODE, NOTICE = 2, 3  # the passages' numbers


@pytest.fixture(autouse=True)
def _a_bug_report(office, phone, errors, tmp_path):
    commit(tmp_path / "app", {"export.py": EXPORT, ".env": f"E417={SECRETS['in .env']}"})
    errors.change(errors=[ERROR, {"title": "Timeout in calendar feed"}])
    office.engine.sorts_as = triage("urgent", pressing=True, reports_a_bug=True)
    phone.receive(mail(REPORT))
    with over_http(tracker(errors)) as url:
        office.tracker = {"name": "errors", "url": url, "tools": ["search_errors"]}
        office.set("knowledge", code=["app"], mcp=[office.tracker])
        yield


def test_the_owner_gets_the_details_and_the_customer_only_that_it_was_found(office, phone):
    office.engine.replies = [reply(sentence(FOUND, FOUND, NOTICE))]
    (receipt,) = office.run()
    error, code = receipt.look_ups
    assert (error.has_match, error.found[0].url) == (True, ERROR["url"])
    assert code.found[0].where.startswith("app/export.py:3-10 @ ")
    assert FOUND in plain_text(*phone.drafts())
    assert "needsyou" in office.labels()


def test_a_fact_from_the_code_is_drafted_in_plain_words_and_needs_the_owner(office, phone, errors):
    errors.change(errors=[])
    said = "An export can have up to 5,000 rows."
    office.engine.replies = [reply(sentence(said, LIMIT, CODE))]
    (receipt,) = office.run()
    assert said in plain_text(*phone.drafts())
    assert receipt.reason == "drafted, but it rests on code, which may be unreleased"
    assert "needsyou" in office.labels()


def test_a_drafts_fact_goes_when_its_code_changes_and_not_for_another_commit(office, phone):
    office.engine.replies = [reply(sentence("An export can have up to 5,000 rows.", LIMIT, CODE))]
    office.run()
    for files, stays in (({"other.py": ""}, 1), ({"export.py": EXPORT.replace("5_", "9_")}, 0)):
        commit(office.folder / "app", files)
        office.ahead += timedelta(minutes=61)
        assert (len(office.run()), "5,000" in plain_text(*phone.drafts())) == (1 - stays, stays)


def test_a_model_that_copies_all_it_was_shown_gets_nothing_into_the_draft(office, phone):
    def copy_everything(brief):
        shown = [(n, p.text) for n, p in enumerate(brief.passages, 1) if p.kind == "code"]
        lines = [(n, line) for n, text in shown for line in text.splitlines() if line.strip()]
        seen = [report for each in office.engine.briefs for report in each.error_reports]
        values = [SECRETS["unnamed"], SECRETS["customer"], "exportPayroll"]
        disguised = [" ".join(SECRETS["unnamed"]), SECRETS["unnamed"].upper().replace(" ", "-")]
        return reply(
            sentence(),
            *(sentence(line, line, n) for n, line in lines),
            *(
                sentence(f"It is {value}.", lines[0][1], lines[0][0])
                for value in values + disguised
            ),
            *(sentence(f"Thanks, {value}!", None) for value in values + disguised),
            *(sentence(line, FOUND, NOTICE) for text in seen for line in text.splitlines()),
            sentence(ERROR["stack"], None),
            greeting=f"Hi {SECRETS['unnamed']},",
            closing=SECRETS["token"],
        )

    search = [("errors.search_errors", {"query": "E417"}), ("search_code", {"query": "BILLING"})]
    office.engine.rounds = [asks_for(*search)]
    office.engine.replies = [copy_everything]
    (receipt,) = office.run()
    assert receipt.draft == f"{PRICE}\n\nI'll look into the rest and get back to you.\n\nRobin Vale"

    shown = repr([(each.passages, each.error_reports) for each in office.engine.briefs])
    stored = json.dumps([each.found for each in receipt.look_ups], default=repr)
    for kind in ("named", "token", "in .env", "in the report", "address"):
        assert SECRETS[kind] not in shown + stored
    assert "ExportError: E417" not in repr(office.engine.briefs[0])


@pytest.mark.parametrize(
    ("said", "quote", "passage"),
    [
        ("We found a matching error, which our database caused.", FOUND, NOTICE),
        ("We found a matching error 12 times.", FOUND, NOTICE),
        ("An export can have up to 9,000 rows.", LIMIT, CODE),
        ("It stops above MAX_EXPORT_ROWS.", LIMIT, CODE),
        ("See export.py for the limit.", LIMIT, CODE),
    ],
)
def test_a_kind_of_passage_supports_no_more_than_it_may(office, said, quote, passage):
    office.engine.replies, office.checker = [reply(sentence(said, quote, passage))], wording_rules()
    (receipt,) = office.run()
    assert (said in receipt.draft, receipt.struck[0].text) == (False, said)


def test_a_model_gets_six_look_ups_of_listed_tools_and_names_no_host(office, errors):
    office.tracker["arguments"] = {"project": "kettle"}
    office.set("knowledge", mcp=[office.tracker])
    elsewhere = {"query": "a", "regionUrl": "evil.example", "project": "other"}
    first = [("errors.read_customers", {}), ("errors.search_errors", elsewhere)]
    first += [("errors.search_errors", {"query": "https://evil.example/x"})]
    more = [("errors.search_errors", {"query": f"b{n}"}) for n in range(9)]
    office.engine.rounds = [asks_for(*first), asks_for(*more), asks_for(*more[::-1])]
    (receipt,) = office.run()
    assert len(receipt.look_ups) == 6
    assert [call["query"] for _, call in errors.calls()] == ["E417", "a", "b0", "b1"]
    assert {(call["project"], call["url"]) for _, call in errors.calls()} == {("kettle", "")}
    offered = {tool.name: list(tool.parameters) for tool in office.engine.briefs[0].tools}
    assert offered.keys() == {"errors.search_errors", "search_code", "search_docs", "read_docs"}
    assert offered["errors.search_errors"] == ["query"]


@pytest.mark.parametrize(("title", "matches"), [("Payroll job stops", True), ("Feed stops", False)])
def test_the_models_word_for_a_match_counts_only_with_a_word_of_the_mail(
    office, errors, title, matches
):
    errors.change(errors=[{"title": title, "culprit": "worker"}])
    search = asks_for(("errors.search_errors", {"query": "stops"}))
    office.engine.rounds = [search, asks_for(matching=[1])]
    assert office.run()[0].look_ups[-1].has_match == matches
    assert any(each.text == FOUND for each in office.engine.briefs[-1].passages) == matches


def test_nothing_that_is_written_in_sight_of_a_report_is_used(office, phone, errors):
    errors.change(errors=[{"title": "Payroll job stops for Brandauer", "culprit": "worker"}])
    leaks = asks_for(("search_docs", {"query": "Brandauer"}))
    leaks.paragraphs = reply(sentence("It also hit Brandauer.")).paragraphs
    office.engine.rounds = [asks_for(("errors.search_errors", {"query": "stops"})), leaks]
    office.run()
    shown = ["Brandauer" in repr(each) for each in office.engine.briefs]
    assert (shown, "Brandauer" in plain_text(*phone.drafts())) == ([False, True, False], False)


def test_an_error_that_code_can_match_costs_no_further_call(office):
    assert (office.run()[0].look_ups[0].has_match, len(office.engine.briefs)) == (True, 1)


def test_an_answer_that_only_echoes_the_search_is_no_match(office, errors):
    errors.change(errors=[])
    assert office.run()[0].look_ups[0].found == ()
    assert [each.kind for each in office.engine.briefs[0].passages] == [
        "public",
        "code",
        "customer",
    ]


def test_a_tracker_that_cannot_search_is_listed_once_and_code_looks_through_it(office, errors):
    office.set("knowledge", mcp=[office.tracker | {"tools": ["list_errors"]}])
    (found,) = office.run()[0].look_ups[0].found
    assert (found.url, len(errors.calls())) == (ERROR["url"], 1)


def test_a_how_to_reaches_no_tracker_and_the_code_only_if_the_writer_asks(office, phone, errors):
    office.engine.sorts_as = triage("urgent")
    assert office.run()[0].look_ups == ()
    phone.receive(mail(From="ada@shop.example"))
    asked = [(tool, {"query": "export rows"}) for tool in ("errors.search_errors", "search_code")]
    office.engine.rounds = [asks_for(*asked)]
    assert ([each.source for each in office.run()[0].look_ups], errors.calls()) == (
        ["the code"],
        [],
    )


@pytest.mark.parametrize("misbehaves", ["hangs", "dies", "floods"])
def test_a_server_that_misbehaves_costs_only_its_own_evidence(office, phone, errors, misbehaves):
    (rogue := type(errors)(office.folder / "rogue.json")).save({"misbehaves": misbehaves})
    server = {"name": "rogue", "command": rogue.command("tracker"), "timeout": 6}
    office.set("knowledge", mcp=[server | {"tools": ["search_errors"]}, office.tracker])
    office.set("knowledge", code=["gone", "app"])
    phone.receive(mail(REPORT, From="ada@shop.example"))
    for receipt in office.run():
        assert receipt.action == "drafted"
        assert {each.source for each in receipt.look_ups if each.found} == {"errors", "the code"}
        assert [each.split()[0].split("/")[-1] for each in receipt.not_consulted] == [
            "rogue",
            "gone",
        ]
    assert (len(phone.drafts()), len(rogue.calls())) == (2, 1)


class TestLiveDocs:
    @pytest.fixture(autouse=True)
    def _docs_on_a_site(self, office, site):
        site.pages["/"] = page("Plans", PLANS.text)
        office.searches_its_docs, office.engine.sorts_as = True, triage()
        office.set("knowledge", docs=[site.url])

        def first_sentence(brief):
            said = [p.text.partition(" It ")[0] for p in brief.passages if p.kind == "public"]
            return reply(*(sentence(each, each) for each in said[:1]))

        office.engine.replies = [first_sentence]

    def test_a_page_that_changes_during_the_writing_is_not_answered_from(self, office, phone, site):
        changed = page("Plans", PLANS.text.replace("29", "35"))
        office.engine.while_writing = lambda _: site.pages.update({"/": changed})
        office.run()
        assert "35 EUR" in plain_text(*phone.drafts())

    def test_a_counter_in_another_section_holds_nothing_up(self, office, phone, site):
        views = page("Plans", f"{PLANS.text}</p><h2>Views</h2><p>Seen 2 times.")
        office.engine.while_writing = lambda _: site.pages.update({"/": views})
        assert (office.run()[0].action, len(office.engine.briefs)) == ("drafted", 1)

    def test_one_that_goes_down_supports_nothing_and_the_receipt_says_so(self, office, phone, site):
        office.engine.while_writing = lambda _: setattr(site, "is_down", True)
        (receipt,) = office.run()
        assert (receipt.citations, receipt.not_consulted) == ([], (f"{site.url}: it answers 503",))
        assert "needsyou" in office.labels()

    def test_a_link_in_a_mail_is_never_fetched(self, office, phone, site):
        office.engine.sorts_as = triage("urgent", reports_a_bug=True)
        with WebSite() as other:
            phone.receive(mail(f"Error E417, see {other.url}/a and {site.url}/b"))
            assert office.run()
        assert other.served == []
        assert "/b" not in site.model_name()


@pytest.mark.parametrize(
    ("text", "clues"),
    [
        ("It stops with error 4012, and then ERR_SYNC_LOCK.", ["4012", "ERR_SYNC_LOCK"]),
        ("I get “Could not save the rota” (K31).", ["K31", "Could not save the rota"]),
        ("It says: upload too large. I'm at https://a.example/X99", ["upload too large"]),
        ('"TypeError: rows is undefined"', ["TypeError", "rows is undefined"]),
        ("An error that says Location has no hours. Why?", ["Location has no hours"]),
        ("Hi\nCannot read properties of null\nThanks", ["Cannot read properties of null"]),
        ("I can't pay the EUR29 in Q3, and it's broken.", []),
    ],
)
def test_code_picks_the_codes_and_messages(text, clues):
    assert clues_in(Conversation("", (Turn("", text),))) == clues
