from concurrent.futures import ThreadPoolExecutor

import pytest

from draftd.errors import SetupError
from draftd.providers.evidence.docs.files import MAX_PAGE_BYTES, DocsRoot
from draftd.providers.evidence.docs.search import KeywordSearch
from draftd.providers.evidence.source import Query
from tests.providers.evidence.shelf import Shelf


def everything(docs):
    return KeywordSearch(docs).search(Query(""))


def texts(docs):
    return sorted(passage.text for passage in everything(docs))


def test_only_what_changed_is_read_again(shelf):
    shelf.write("kept.MD", "Kept.")
    shelf.write("edited.md", "Before.")
    gone = shelf.write("deep/gone.txt", "Gone.")
    shelf.open().refresh()
    edited = shelf.write("edited.md", "After.")
    gone.unlink()
    assert texts(shelf.open()) == ["After.", "Kept."]
    assert shelf.worked_on == [str(edited)]


def test_a_new_url_reaches_unchanged_pages(shelf):
    shelf.write("plans.md", "Two plans.")
    shelf.open().refresh()
    [passage] = everything(shelf.open(DocsRoot(shelf.folder, "https://kiln.example/help/")))
    assert passage.url == "https://kiln.example/help/plans"


def test_a_single_file_is_published_at_its_url(shelf):
    faq = DocsRoot(shelf.write("faq.md", "Ask away."), "https://kiln.example/questions")
    [passage] = everything(shelf.open(faq, DocsRoot(shelf.folder)))
    assert (passage.where, passage.url) == ("faq.md", "https://kiln.example/questions")


def test_nothing_private_is_indexed(shelf, tmp_path):
    shelf.write("public.md", "Public.")
    for name in (".notes.md", ".git/a.md", "node_modules/a/README.md", "_drafts/a.md", "a.env"):
        shelf.write(name, "Private.")
    (tmp_path / "private").mkdir()
    (tmp_path / "private/pay.md").write_text("Private.")
    (shelf.folder / "file.md").symlink_to(tmp_path / "private/pay.md")
    (shelf.folder / "folder").symlink_to(tmp_path / "private")
    (shelf.folder / "notes.md").symlink_to(".notes.md")
    assert texts(shelf.open()) == ["Public."]


def test_a_bad_file_is_logged_and_costs_only_itself(shelf, caplog):
    shelf.write("good.md", "Good.")
    bad = [
        shelf.write("huge.md", "a" * (MAX_PAGE_BYTES + 1)),
        shelf.write("binary.txt", "PK\0\0"),
        shelf.write("maybe-draft.md", "---\ndraft: [true\n---\nSoon."),
        shelf.write("deep.html", "<div>" * 3000 + "Deep."),
        shelf.folder / "loop.md",
    ]
    bad[-1].symlink_to("loop.md")
    assert texts(shelf.open()) == ["Good."]
    assert [path for path in bad if str(path) not in caplog.text] == []


@pytest.mark.parametrize("name", ["missing", "manual.odt"])
def test_a_wrong_root_says_what_to_do(shelf, name):
    shelf.write("manual.odt", "")
    with pytest.raises(SetupError, match=rf"{name}.*knowledge\.docs"):
        shelf.open(DocsRoot(shelf.folder / name)).check()


def test_a_killed_indexing_keeps_its_finished_pages(shelf):
    def killed_after_two(items, description):
        yield from items[:2]
        raise KeyboardInterrupt

    pages = [shelf.write(f"{name}.md", name) for name in "abc"]
    with pytest.raises(KeyboardInterrupt):
        shelf.open(progress=killed_after_two).refresh()
    assert texts(shelf.open()) == ["a", "b", "c"]
    assert shelf.worked_on == [str(pages[2])]


def test_two_refreshes_at_once_index_each_page_once(shelf, tmp_path):
    def refresh(_):
        with Shelf(tmp_path) as own:
            return texts(own.open())

    names = [f"page{number:02}" for number in range(20)]
    for name in names:
        shelf.write(f"{name}.md", name)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(refresh, range(2))) == [names, names]
    assert len(shelf.open().index().all_within(1000)) == len(names)
