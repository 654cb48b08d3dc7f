"""What the writer is shown of real, indexed docs. The model is scripted."""

import pytest

from draftd.daemon.core.context import Skill
from draftd.prompts.triage import Question
from tests.support.mails import mail, plain_text
from tests.support.scripted import asks_for, reply, sentence, triage

KILN = "The kiln is fired on Mondays."
API = "Send a GET request to /{}/rotas with your key in the header to list every rota that you own."


@pytest.fixture(autouse=True)
def docs(office, phone):
    """They are too long to be shown whole."""
    (folder := office.folder / "docs").mkdir()
    for number in range(30):
        (folder / f"filler{number}.md").write_text(
            f"# Note {number}\n\n{'Lorem ipsum. ' * 70}{number}"
        )
    (folder / "studio.md").write_text(f"# Studio\n\nWelcome.\n\n## Firing\n\n{KILN}\n")
    office.set("knowledge", docs=[{"path": "docs", "url": "https://kettle.example/docs"}])
    office.searches_its_docs = True
    phone.receive(mail())
    return folder


def shown(office, *terms, sections=()):
    question = Question(text="Zzz?", search_terms=list(terms), sections=list(sections))
    office.engine.sorts_as.questions = [question]
    office.run()
    return [each.text for each in office.engine.briefs[0].passages if each.kind == "public"]


@pytest.mark.parametrize("name", ["Studio > Firing", "studio>firing", "Firing", "Studio"])
def test_a_section_that_triage_names_is_read_though_no_word_finds_it(office, name):
    assert KILN in shown(office, sections=[name, "No such page"])


def test_a_hit_comes_with_its_whole_section_but_one_language_of_an_example(office, docs):
    tabs = "".join(
        f'=== "{each}"\n    ```\n    glaze --in {each}\n    ```\n\n' for each in ("Shell", "Go")
    )
    text = f"Glazing is done by hand. {'Take care. ' * 100}\n\n{'Wait. ' * 90}Members only."
    (docs / "glaze.md").write_text(
        f"# Finishing\n\n## Coats\n\n{text}\n\n{tabs}## Other\n\nUnrelated."
    )
    first, second, example = shown(office, "by hand")
    assert (first[:7], second[-13:], example.strip()) == (
        "Glazing",
        "Members only.",
        "glaze --in Shell",
    )
    assert [each.part for each in office.engine.briefs[0].passages[:2]] == ["1 of 2", "2 of 2"]


def test_near_copies_are_shown_once_unless_a_figure_differs(office, docs):
    for version in ("v1", "v2", "v3"):
        (docs / f"api-{version}.md").write_text(
            f"# API\n\n## Rotas\n\n{API.format(version)} Up to 50."
        )
    (docs / "api-v4.md").write_text(f"# API\n\n## Rotas\n\n{API.format('v4')} Up to 90.")
    assert sorted(text[-3:] for text in shown(office, "rotas")) == ["50.", "90."]


def test_two_plans_that_read_alike_are_no_copies(office, docs):
    for plan, verb in (("free", "is not"), ("team", "is")):
        text = f"The export of all your rotas to a sheet {verb} available from the main menu."
        (docs / f"{plan}.md").write_text(f"# Exports\n\n{text}")
    assert len(shown(office, "export")) == 2


def test_the_example_for_their_own_system_is_kept(office, docs):
    tabs = (
        f'=== "{each}"\n    ```\n    get {each}\n    ```\n' for each in ("Arch", "Nix", "Fedora")
    )
    (docs / "install.md").write_text("# Setting up\n\n## Install\n\n" + "\n".join(tabs))
    office.engine.sorts_as.their_case = ["runs Fedora"]
    assert [text.split()[1] for text in shown(office, sections=["Install"])] == ["Arch", "Fedora"]


def test_japanese_docs_are_found_by_keyword(office, docs):
    (docs / "ja.md").write_text("# 案内\n\nチームの料金は月額です。", "utf-8")
    assert shown(office, "料金") == ["チームの料金は月額です。"]


@pytest.mark.parametrize(
    "look_up",
    [
        ("search_docs", {"query": "kilns"}),
        ("read_docs", {"name": "Studio > Firing"}),
        ("read_docs", {"name": "https://kettle.example/docs/studio#firing"}),
        ("read_docs", {"name": "When the kiln is fired"}),
    ],
)
def test_the_writer_may_ask_for_more_before_it_replies(office, phone, look_up):
    office.engine.rounds = [asks_for(look_up)]
    office.engine.replies = [reply(sentence(KILN, KILN))]
    (receipt,) = office.run()
    before, after = office.engine.briefs
    assert after.passages[: len(before.passages)] == before.passages
    assert (KILN in plain_text(*phone.drafts()), receipt.struck) == (True, ())
    assert receipt.searches == tuple(look_up[1].values())


def test_a_further_search_passes_over_what_was_shown_and_prefers_words_together(office, docs):
    for number in range(12):
        (docs / f"apart{number}.md").write_text(
            f"# Admin {number}\n\nThe API has an admin, {number}."
        )
    (docs / "news.md").write_text(f"# News\n\n{'Much is new. ' * 40}There is an admin API.")
    office.engine.rounds = [asks_for(("search_docs", {"query": "admin API"}))]
    before = shown(office, "admin")
    new = [p.text for p in office.engine.briefs[1].passages if p.text not in before and p.url]
    assert (len(new), new[0][-10:]) == (4, "admin API.")


def test_it_may_ask_twice_in_all_and_then_has_no_tools(office, phone):
    office.engine.replies = [asks_for(("search_docs", {"query": "kiln"}))]
    (receipt,) = office.run()
    assert [bool(each.tools) for each in office.engine.briefs] == [True, True, False, False]
    assert (receipt.searches, "get back to you" in receipt.draft) == (("kiln",), True)


def test_a_mail_that_the_first_search_answers_asks_the_writer_once(office):
    office.engine.replies = [reply(sentence(KILN, KILN))]
    assert (shown(office, "kiln"), len(office.engine.briefs)) == ([KILN], 1)


def test_a_small_model_gets_three_passages_and_no_sections(office):
    office.skill = Skill.SMALL
    assert len(shown(office, "lorem", sections=["Studio"])) == 3


def test_short_docs_are_shown_whole_and_cannot_be_searched_again(office):
    office.set("knowledge", docs=["docs/studio.md"])
    office.engine.sorts_as = triage()
    assert (shown(office), office.engine.briefs[0].tools) == (["Welcome.", KILN], ())
