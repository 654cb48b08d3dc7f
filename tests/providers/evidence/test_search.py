import subprocess
import sys

import pytest

from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.evidence.docs.search import (
    WHOLE_DOCS_CHARACTERS,
    EmbeddingSearch,
    KeywordSearch,
)
from draftd.providers.evidence.source import Query


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture(autouse=True)
def _pages(shelf):
    shelf.write("billing.md", "# Invoices\nDownload past invoices under Billing.")
    shelf.write("theme.md", "# Themes\nChoose a light or a dark theme in your profile.")


def places(source, text, terms=()):
    return [passage.where for passage in source.search(Query(text, terms))]


def test_small_docs_are_returned_whole_with_the_matches_first(shelf):
    assert places(KeywordSearch(shelf.open()), "Dark?") == ["docs/theme.md", "docs/billing.md"]


def test_large_docs_give_a_few_matches_and_terms_bridge_the_wording(shelf):
    shelf.write("clay.md", "## Clay\nWet clay shrinks.\n" * (WHOLE_DOCS_CHARACTERS // 17 + 1))
    for number in range(Query.limit + 1):
        shelf.write(f"glaze{number}.md", f"Glaze {number} is glossy.")
    search = KeywordSearch(shelf.open())
    assert places(search, "Receipts?") == []
    assert places(search, "Receipts?", ["invoice"]) == ["docs/billing.md"]
    assert len(places(search, "glazes")) == Query.limit


def test_keyword_search_loads_no_model_and_no_parser():
    code = "import sys, draftd.providers.evidence.docs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "onnxruntime", "tokenizers", "bs4", "markdown_it"}.isdisjoint(loaded)


def test_nothing_is_read_before_the_first_search(shelf, embedder):
    docs = shelf.open()
    docs.check()
    KeywordSearch(docs), EmbeddingSearch(docs, embedder)
    assert shelf.worked_on == []


def test_embedding_finds_a_passage_that_shares_no_word(shelf, embedder):
    search = EmbeddingSearch(shelf.open(), embedder)
    assert places(search, "My accountant needs receipts")[0] == "docs/billing.md"
    assert places(search, "Is there night mode?")[0] == "docs/theme.md"


def test_passages_are_embedded_once_for_each_model(shelf, embedder):
    class Another(Embedder):
        name = "another model"

    def embeds(model):
        assert places(EmbeddingSearch(shelf.open(), model), "night mode")[0] == "docs/theme.md"
        return bool(shelf.worked_on)

    places(KeywordSearch(shelf.open()), "")
    assert [embeds(embedder), embeds(embedder), embeds(Another())] == [True, False, True]


def test_empty_docs_give_nothing(shelf, embedder):
    for page in shelf.folder.iterdir():
        page.unlink()
    assert places(EmbeddingSearch(shelf.open(), embedder), "Anything?") == []


def test_the_terms_lead_over_a_rare_word_of_the_customers(shelf):
    query = ("Is it a dark theme in my profile?", ["billing"])
    assert places(KeywordSearch(shelf.open()), *query) == ["docs/billing.md", "docs/theme.md"]
