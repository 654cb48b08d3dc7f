from contextlib import closing, contextmanager
from datetime import timedelta

import pytest

from draftd.daemon.core.context import utc_now
from draftd.providers.evidence.docs.library import Docs
from draftd.providers.evidence.docs.search import KeywordSearch
from draftd.providers.evidence.source import Query
from draftd.providers.evidence.web import site as crawler
from draftd.providers.evidence.web.page import WebPage
from draftd.providers.evidence.web.site import Site
from draftd.state.database import open_database
from draftd.state.index import DocsIndex
from tests.support.site import WebSite, page


@pytest.fixture
def visit(site, tmp_path):
    @contextmanager
    def visit(start="/docs", ahead=timedelta(), excluded=()):
        site.served.clear()
        with (
            closing(open_database(tmp_path / "index.db", "index")) as db,
            closing(Site(site.url + start, lambda: utc_now() + ahead, excluded)) as live,
        ):
            yield KeywordSearch(Docs([], DocsIndex(db), lambda items, _: items, [live]))

    return visit


@pytest.fixture
def texts(visit):
    def texts(*arguments, **options):
        with visit(*arguments, **options) as docs:
            return {passage.text for passage in docs.search(Query(""))}

    return texts


def sitemap(site, *paths):
    return f"<urlset>{''.join(f'<url><loc>{site.url}{p}</loc></url>' for p in paths)}</urlset>"


def test_llms_txt_comes_first_and_customers_get_the_page_and_not_its_markdown(site, visit):
    site.pages = {
        "/llms.txt": "# Kettle\n- [Plans](/docs/plans.md): prices\n- [Raw](docs/raw.md)",
        "/sitemap.xml": sitemap(site, "/docs/other"),
        "/docs/plans.md": "> Fetch the index at /llms.txt\n\n# Plans\n\nIt costs **29** EUR.",
        "/docs/plans": page("Plans", "It costs 29 EUR."),
        "/docs/raw.md": "# Raw\n\nOnly here.",
    }
    with visit() as docs:
        found = {passage.text: passage.url for passage in docs.search(Query(""))}
    assert found == {
        "It costs 29 EUR.": f"{site.url}/docs/plans",
        "Only here.": f"{site.url}/docs/raw.md",
    }


def test_else_the_sitemap_that_robots_txt_names_and_only_below_the_configured_path(site, texts):
    site.pages = {
        "/llms.txt": page("Home", "Any address gives this."),
        "/robots.txt": f"Sitemap: {site.url}/sitemap-index.xml",
        "/sitemap-index.xml": sitemap(site, "/sitemap-0.xml", "/sitemap-index.xml"),
        "/sitemap-0.xml": sitemap(site, "/docs/a", "/docs-old/b", "/forum/c"),
        "/docs/a": page("A", "Main text.", "/docs/unlisted"),
    }
    assert texts() == {"Main text."}
    assert not {"/docs-old/b", "/forum/c", "/docs/unlisted"} & set(site.model_name())


def test_else_its_links_and_never_one_that_leaves_the_site(site, texts):
    with WebSite() as other:
        away = [f"{other.url}/docs/x", "/docs/moved", "/docs/%2e%2e/admin", "/docs/logo.png"]
        site.pages = {
            "/docs": (301, {"Location": "/docs/"}),
            "/docs/": page("Home", "First.", "a?x=1", "a#top", "index.html", "mailto:a@b.c", *away),
            "/docs/a": page("A", "Second.", "/docs/", "http://[bad"),
            "/docs/moved": (302, {"Location": f"{other.url}/docs/x"}),
        }
        assert texts() == {"First.", "Second."}
        assert other.served == []
    asked = [path for path in site.model_name() if not path.endswith((".txt", ".xml"))]
    assert asked == ["/docs", "/docs/", "/docs/a", "/docs/moved"]


def test_a_listing_of_the_front_page_alone_gives_way_to_links_of_every_kind(site, texts):
    site.pages = {
        "/llms.txt": "[Docs](/docs/)",
        "/docs/": page("Moved", "") + '<meta http-equiv="Refresh" content="0; url=v2/">',
        "/docs/v2/": page("Home", "First.", "docs/node.js") + '<base href="/">',
        "/docs/node.js": page("Node", "Second."),
    }
    assert texts("/docs/") == {"First.", "Second."}


def test_what_is_unlisted_internal_or_excluded_is_no_evidence(site, texts):
    paths = ["/docs/drafts", "/docs/drafts/a", "/docs/internal/b", "/docs/1.0/c", "/docs/hidden"]
    site.pages = {path: page("A", path) for path in paths} | {"/sitemap.xml": sitemap(site, *paths)}
    site.pages["/docs/hidden"] += '<meta content="noindex, follow" name="robots">'
    assert texts(excluded=["/docs/1.0"]) == {"/docs/drafts"}


def test_a_second_look_is_conditional_and_sees_what_changed_came_and_went(site, texts):
    site.pages = {f"/docs/{name}": page(name, f"Old {name}.") for name in "abc"}
    site.pages["/docs/llms.txt"] = "[a](a) [b](b) [c](c)"
    texts()
    assert texts() == {"Old a.", "Old b.", "Old c."}
    assert {status for _, status in site.served} == {304}
    site.pages |= {"/docs/llms.txt": "[a](a) [b](b) [d](d)", "/docs/b": 404}
    site.pages |= {"/docs/a": page("a", "New a."), "/docs/d": page("d", "New d.")}
    assert texts() == {"New a.", "New d."}


def test_a_large_site_is_checked_in_turn_and_whole_once_it_is_stale(site, texts):
    paths = [f"/docs/{n}" for n in range(50)]
    site.pages = {path: page("A", path) for path in paths} | {
        "/docs/sitemap.xml": sitemap(site, *paths)
    }
    texts()
    checked = []
    for ahead in (timedelta(), timedelta(), timedelta(days=2)):
        texts(ahead=ahead)
        checked.append(set(site.model_name()).intersection(paths))
    assert [len(each) for each in checked] == [20, 20, 50]
    assert checked[0].isdisjoint(checked[1])


def test_pages_and_their_size_are_bounded(site, texts, monkeypatch):
    monkeypatch.setattr(crawler, "MAX_PAGES", 4)
    site.pages = {f"/docs/{n}": page("A", f"Page {n}.", n + 1) for n in range(50)}
    site.pages["/docs/"] = page("Home", "Home.", "huge", 0)
    site.pages["/docs/huge"] = page("Huge", "word " * 500_000)
    assert texts("/docs/") == {"Home.", "Page 0.", "Page 1."}


def test_a_site_that_is_down_supports_nothing_and_is_not_read_anew_once_back(site, visit, texts):
    site.pages = {"/docs/": page("Home", "First.", "a"), "/docs/a": page("A", "Second.")}
    texts("/docs/")
    site.is_down = True
    with visit("/docs/") as docs:
        assert docs.search(Query("first second")) == []
        assert docs.outages() == [f"{site.url}/docs/: it answers 503"]
    site.is_down = False
    assert texts("/docs/") == {"First.", "Second."}
    assert 200 not in {status for _, status in site.served}


@pytest.mark.parametrize("now", [page("A", "Changed."), 404, 500])
def test_a_cited_page_is_fetched_again(site, visit, now):
    site.pages = {"/docs/": page("Home", "First.", "a"), "/docs/a": page("A", "Second.")}
    with visit("/docs/") as docs:
        cited = [(p.where, p.version) for p in docs.search(Query("second"))[:1]]
        assert docs.refetch_and_check(cited)
        site.pages["/docs/a"] = now
        assert not docs.refetch_and_check(cited)
        assert {p.text for p in docs.search(Query(""))} - {"Changed."} == {"First."}


@pytest.mark.parametrize(
    ("media_type", "body", "links"),
    [
        ("text/xml", b"<loc>&#%b</loc><loc>/plans</loc>" % (b"1" * 5_000), ["/plans"]),
        ("text/html", b'<meta charset="a\0b">', []),
    ],
    ids=["listing", "page"],
)
def test_links_that_cannot_be_read_are_left_out(media_type, body, links):
    address = "https://kiln.example/docs"
    assert WebPage(address, address, media_type, None, body).links() == links
