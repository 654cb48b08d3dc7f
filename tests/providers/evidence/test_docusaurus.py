"""A link in a draft leads to the page as its site publishes it."""

import pytest

from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.search import KeywordSearch
from draftd.providers.evidence.source import Query

URL = "https://kettle.example/docs"


def passages(shelf):
    return KeywordSearch(shelf.open(DocsRoot(shelf.folder, URL))).search(Query("rota"))


@pytest.mark.parametrize(
    ("name", "settings", "path"),
    [
        ("02-billing/01-plans.md", "", "billing/plans"),
        ("1. Start/003 - First steps.mdx", "", "Start/First%20steps"),
        ("02-billing/01-plans.md", "id: prices", "billing/prices"),
        ("02-billing/01-plans.md", "id: prices\nslug: cost", "billing/cost"),
        ("02-billing/01-plans.md", "slug: /cost", "cost"),
        ("02-billing/01-plans.md", "parse_number_prefixes: false", "02-billing/01-plans"),
        ("02-billing/index.md", "id: overview", "billing/"),
        ("billing/Billing.md", "", "billing/"),
        ("news/2027-01-prices.md", "", "news/2027-01-prices"),
        ("7.1-upgrade.md", "", "7.1-upgrade"),
    ],
)
def test_docusaurus_drops_number_prefixes_and_honours_an_id(shelf, name, settings, path):
    (shelf.folder.parent / "docusaurus.config.ts").touch()
    shelf.write(name, f"---\ntitle: Plans\n{settings}\n---\nA rota is free.")
    assert [each.url for each in passages(shelf)] == [f"{URL}/{path}"]


def test_a_link_between_pages_leads_to_the_published_one(shelf):
    shelf.write("02-billing/_category_.json", "{}")
    shelf.write("02-billing/01-plans.md", "---\nid: prices\n---\n")
    shelf.write(
        "01-start/01-rota.md", "See [plans](../02-billing/01-plans.md#team), [next](./next)."
    )
    (passage,) = passages(shelf)
    assert passage.text == f"See plans ({URL}/billing/prices#team), next ({URL}/start/next)."


def test_other_sites_keep_their_numbers(shelf):
    shelf.write("02-billing/01-plans.md", "---\nid: prices\n---\nA rota is free.")
    assert [each.url for each in passages(shelf)] == [f"{URL}/02-billing/01-plans"]
