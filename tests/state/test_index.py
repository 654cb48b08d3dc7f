from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.state.database import open_database, scratch_copy
from draftd.state.index import DocsIndex


def row(text, title="Help"):
    return (f"version of {text}", title, text, "docs/help.md", None, 0, "")


@pytest.fixture
def index(tmp_path):
    with closing(open_database(tmp_path / "index.db", "index")) as db:
        yield DocsIndex(db)


def test_a_replaced_page_is_found_only_by_its_new_words(index):
    index.replace_page("help", "1", [row("Exports are zipped.")])
    index.replace_page("help", "2", [row("Exports are mailed.")])
    assert index.stamps() == {"help": "2"}
    assert index.matching(["zipped"], 5) == []
    assert index.matching(["mailing"], 5) == [row("Exports are mailed.")]


def test_words_that_only_begin_alike_do_not_match(index):
    abroad, inside = row("International shipping."), row("Internal transfers.")
    index.replace_page("help", "1", [abroad, inside])
    assert index.matching(["internal"], 5) == [inside]
    assert index.matching(["internationally shipped"], 5) == [abroad]


def test_a_match_in_the_title_ranks_first(index):
    passing, titled = row("Mind the backups too."), row("They run at night.", title="Backups")
    index.replace_page("help", "1", [passing, titled, row("a"), row("b"), row("c")])
    assert index.matching(["backup"], 5) == [titled, passing]


def test_an_interrupted_write_leaves_the_old_page(index):
    def interrupted():
        yield row("New.")
        raise KeyboardInterrupt

    index.replace_page("help", "1", [row("Old.")])
    with pytest.raises(KeyboardInterrupt):
        index.replace_page("help", "2", interrupted())
    assert (index.stamps(), index.all_within(100)) == ({"help": "1"}, [row("Old.")])


def test_a_vector_lives_as_long_as_its_text(index):
    kept, edited, new = row("Kept."), row("Edited."), row("New.")
    index.replace_page("help", "1", [kept, edited])
    index.store_vectors("model", {kept[0]: b"k", edited[0]: b"e"})
    index.replace_page("help", "2", [kept, new])
    assert index.vectors("model") == [("help", kept[0], b"k")]
    assert index.lacking_vectors("model") == [new]
    assert set(index.lacking_vectors("another model")) == {kept, new}


def test_a_vector_that_comes_after_its_page_has_gone_is_dropped(index):
    index.store_vectors("model", {row("Gone.")[0]: b"g"})
    index.replace_page("help", "1", [row("Gone.")])
    assert index.vectors("model") == []


def test_all_passages_are_returned_only_if_they_fit(index):
    index.replace_page("help", "1", [row("12345"), row("67890")])
    assert (len(index.all_within(10)), len(index.all_within(9))) == (2, 0)


def test_operators_in_a_query_are_only_words(index):
    index.replace_page("help", "1", [row("Exports are zipped.")])
    assert index.matching(["export*  NOT mail", "title : help", 'x" OR "zipped'], 5) == []


@given(st.lists(st.text(st.characters() | st.sampled_from('"*:^()-\0\ud800')), max_size=4))
def test_any_query_is_safe(tmp_path_factory, phrases):
    with closing(scratch_copy(tmp_path_factory.getbasetemp() / "none.db", "index")) as db:
        index = DocsIndex(db)
        index.replace_page("help", "1", [row("Zipped.")])
        assert index.matching([*phrases, "zipped"], 5) == [row("Zipped.")]


def test_common_words_are_left_out_only_while_the_others_find_enough(index, monkeypatch):
    monkeypatch.setattr("draftd.state.index._COMMON", 2)
    texts = ["invoice"] * 3 + ["invoice export"]
    index.replace_page(
        "many", "", [(str(n), "", text, "many", None, n, "") for n, text in enumerate(texts)]
    )
    assert [row[2] for row in index.matching(["invoice", "export"], 1)] == ["invoice export"]
    assert len(index.matching(["invoice", "pls"], 3)) == 3
