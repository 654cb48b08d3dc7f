"""What is plainly private is left out and named. What only sounds so is kept."""

import pytest

NOTION = " 0123456789abcdef0123456789abcdef"
PUBLIC, SECRET = "Glazes dry in a day.", "Give way at 40% off."


def told(docs):
    return " ".join(row[2] for row in docs.index().all_within(100_000))


@pytest.mark.parametrize(
    "name",
    [
        "Internal notes/a.md",
        f"Drafts{NOTION}/a.md",
        f"Private{NOTION}.md",
        "02-internal-sales/a.md",
        "Entwürfe/a.md",
        "Private docs/a.md",
        "Team only/a.md",
        "fees.draft.md",
        "Fees (WIP).md",
        "fees_internal.txt",
        "DRAFT fees.md",
        "staff-only.html",
    ],
)
def test_a_private_name_is_left_out_and_named(shelf, name):
    shelf.write(name, SECRET)
    docs = shelf.open()
    assert told(docs) == ""
    assert [each.place.rstrip("/") for each in docs.left_out()] == [f"docs/{name.split('/')[0]}"]


@pytest.mark.parametrize(
    "page",
    [
        f"# Fees\n\nOwner: Kim\nStatus: In review\n\n{SECRET}",
        f"# Fees\n\n**Visibility:** Internal\n\n{SECRET}",
        f"# Fees [Draft]\n\n{SECRET}",
        f"---\ntags: [fees, internal]\n---\n{SECRET}",
        f"# Fees\n\n> ⚠️ **For internal use only.** Keep it close.\n\n## More\n\n{SECRET}",
        f"# Fees\n\n:::warning Heads-up\nDo not share with customers.\n:::\n\n{SECRET}",
        f"# Fees\n\nThis page is for the support team only.\n\n{SECRET}",
        f"# Fees\n\nPlease do not share this page with customers.\n\n{SECRET}",
        f"# Tarifs\n\nRéservé à un usage interne\n\n{SECRET}",
        f"This page is confidential.\n\n# Fees\n\n{SECRET}",
        f"# Fees\n\n## One\n\n{SECRET}\n\n## Two\n\nMore.\n\nConfidential – internal use only",
    ],
)
def test_a_page_that_says_it_is_private_is_left_out_and_named(shelf, page):
    shelf.write("fees.md", page)
    docs = shelf.open()
    assert (told(docs), [each.place for each in docs.left_out()]) == ("", ["docs/fees.md"])


@pytest.mark.parametrize(
    "part",
    [
        f"## Staff only\n\n### Haggling\n\n{SECRET}",
        f"## Haggling (internal)\n\n{SECRET}",
        f"## Haggling\n\n*Not for customers.*\n\n### How\n\n{SECRET}",
        f"## Fees\n\nAsk us.\n\nInternal note: {SECRET}",
    ],
)
def test_a_private_part_goes_and_the_rest_of_its_page_stays(shelf, part):
    shelf.write("fees.md", f"# Kiln\n\nWelcome.\n\n{part}\n\n## Glazes\n\n{PUBLIC}")
    docs = shelf.open()
    assert (PUBLIC in told(docs), SECRET in told(docs), len(docs.left_out())) == (True, False, 1)


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("internal-links.md", "# Internal links"),
        ("international/a.md", "# Private projects"),
        ("drafts.md", "# Drafts\n\n## Draft"),
        ("draft-invoices.md", "# Invoices\n\nA new invoice has the status: draft."),
        ("keys.md", "# Keys\n\nDo not share your key with anyone."),
        ("states.md", "# States\n\n- Internal: only your team sees it"),
        ("api.md", "# API\n\nStatus: Published"),
    ],
)
def test_what_only_sounds_private_is_kept(shelf, name, opening):
    shelf.write(name, f"{opening}\n\n{PUBLIC}")
    docs = shelf.open()
    assert (PUBLIC in told(docs), docs.left_out()) == (True, [])
