"""What belongs with a passage on its page, and what does not."""

import pytest

from draftd.providers.evidence.docs.files import DocsFile, DocsRoot
from draftd.providers.evidence.docs.split import split


@pytest.fixture
def read(shelf):
    def read(source, name="page.md"):
        root = DocsRoot(shelf.folder, "https://kiln.example/help")
        return [
            (p.title, p.text) for p in split(DocsFile(root, shelf.write(name, source))).passages
        ]

    return read


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ('# Alerts <Badge text="Workshop only" />', "Alerts (Workshop only)"),
        ("# Alerts <Badge>Beta</Badge>", "Alerts (Beta)"),
        ("# Alerts\n\n<WorkshopOnly />", "Alerts (Workshop Only)"),
        ('# Alerts\n\n<Availability plans={["duo", "team"]} />', "Alerts (Duo or Team plan)"),
        ('---\ntitle: Alerts\n---\n<PlanNote plan="team" />', "Alerts (Team plan)"),
    ],
)
def test_a_badge_reaches_every_section_under_it(read, opening, title):
    assert read(f"{opening}\n\n## By text\n\nPress On.") == [(f"{title} > By text", "Press On.")]


@pytest.mark.parametrize(
    "tab",
    [
        '=== "Team"\n\n    Nine kilns.',
        '<TabItem value="Team">\nNine kilns.\n</TabItem>',
        '{% tab title="Team" %}\nNine kilns.\n{% endtab %}',
    ],
)
def test_a_tab_is_a_heading_in_any_dialect(read, tab):
    assert read(f"# Limits\n\n{tab}\n\nAsk.") == [
        ("Limits > Team", "Nine kilns."),
        ("Limits", "Ask."),
    ]


def test_a_callout_keeps_its_title(read):
    assert read('<Note title="Team only">Press On.</Note>') == [("Page", "Team only\n\nPress On.")]


@pytest.mark.parametrize("name", ["02-late-fees.md", "late_fees/index.md"])
def test_a_page_without_a_title_is_named_after_its_file(read, name):
    assert read("None.", name) == [("Late fees", "None.")]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "# Trial\nA month.[^y]\n## More\nOther.\n\n[^y]: On *yearly*\n    billing."),
        (
            "a.html",
            "<h1>Trial</h1><p>A month.<sup><a href='#fn1'>1</a></sup><h2>More</h2><p>Other."
            "<footer><ol><li id=fn1><p>On yearly billing. <a href='#ref1'>↩</a></ol></footer>",
        ),
    ],
)
def test_a_footnote_stands_at_its_mark(read, name, source):
    expected = [("Trial", "A month. (On yearly billing.)"), ("Trial > More", "Other.")]
    assert read(source, name) == expected


@pytest.mark.parametrize(
    "furniture",
    [
        "<section class='article-comments'><p>Ivo Lund: mine cracked.</p></section>",
        "<div id=comments><p>Mine cracked.</p></div>",
        "<h2>2 comments</h2><p>Mine cracked.</p>",
        "<div class=article-votes>Yes No</div>",
        "<div class='post-meta'>Ivo Lund</div>",
        "<div>Written by Ivo Lund</div><div>Updated over a week ago</div>",
        "<p>Was this article helpful? 3 out of 9 found this helpful</p>",
    ],
)
def test_what_a_help_centre_adds_is_left_out(read, furniture):
    page = f"<h1>Glaze</h1><div class=has-comments><p>Updated glazes dry fast.</p></div>{furniture}"
    assert read(page, "a.html") == [("Glaze", "Updated glazes dry fast.")]


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("<i class='fa fa-times'></i>", "<i class='fa fa-check' aria-hidden=true></i>"),
        ("<svg aria-label='Not included'></svg>", "<svg><title>Included</title></svg>"),
        ("<img alt=No>", "<span aria-hidden=true><svg class=lucide-check></svg></span>"),
        ("❌", "✔️"),
    ],
)
def test_a_pricing_table_keeps_its_icons_and_a_header_of_plain_cells(read, no, yes):
    table = f"<table><tr><td>Feature<td>Solo<td>Team<tr><td>Alerts<td>{no}<td>{yes}</table>"
    assert read(table, "a.html") == [("A", "- Feature: Alerts; Solo: No; Team: Yes")]


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("a.md", "| |Solo|Team|\n|-|-|-|\n|API|:x:|<Check />|", "- API; Solo: No; Team: Yes"),
        ("a.md", "|Solo|\n|-|\n|![](dot.png)|", "- Solo: […]"),
        ("a.md", "- :x: API\n- Alerts", "- ✗ API\n- Alerts"),
        ("a.html", "<table><tr><td>Kilns<td>Any<tr><td>Price<td>$9", "- Kilns; Any\n- Price; $9"),
        ("a.html", "Open <a href='//[your-host]/a'>it</a>.", "Open it."),
    ],
)
def test_no_value_is_lost_or_given_to_the_wrong_name(read, name, source, text):
    assert read(source, name) == [("A", text)]


def test_only_published_files_are_read(shelf):
    published = ["_index.md", "_posts/a.md", "drafts.md", "version-2.md"]
    others = ["_partials/a.mdx", "_part.md", "Drafts/a.md", "internal/a.md", "CLAUDE.md"]
    for name in [*published, *others, "versioned_docs/version-1.0/a.md"]:
        shelf.write(name, "Text.")
    found = {file.place.removeprefix("docs/") for file in DocsRoot(shelf.folder).files()}
    assert found == set(published)
    assert list(DocsRoot(shelf.folder / "_partials").files())


@pytest.mark.parametrize(
    "callout",
    [
        "<aside>\nWorkshop plan only.\n\n</aside>",
        "> [!NOTE]\n> Workshop plan only.",
        ":::info\nWorkshop plan only.\n:::",
        "!!! note\n    Workshop plan only.",
        "<Warning>Workshop plan only.</Warning>",
        '{% hint style="info" %}\nWorkshop plan only.\n{% endhint %}',
        '<div class="callout"><h4>Workshop plan only.</h4></div>',
    ],
)
def test_a_callouts_condition_stays_with_what_it_limits(read, callout):
    assert read(f"# Alerts\n\nPress On.\n\n{callout}") == [
        ("Alerts", "Press On.\n\nWorkshop plan only.")
    ]
    below = read(f"# Alerts\n\n{callout}\n\n## By text\n\nPress On.\n\n# Other\n\nFree.")
    assert below[1:] == [
        ("Alerts > By text", "Workshop plan only.\n\nPress On."),
        ("Other", "Free."),
    ]


@pytest.mark.parametrize(
    "fold",
    [
        '<button aria-controls="a">Price</button><p></p><div id="a" hidden>It is 9 EUR.</div>',
        '<h3><button aria-expanded="false">Price</button></h3>'
        '<div style="display: none">It is 9 EUR.</div>',
        '<div>Price</div><div class="faq-answer hidden" aria-hidden="true">It is 9 EUR.</div>',
        '<button>How much?</button><p class="d-none">It is 9 EUR.</p>',
        '<div hidden="until-found">It is 9 EUR.</div>',
    ],
)
def test_what_a_visitor_can_unfold_is_read_and_what_they_cannot_is_not(read, fold):
    unseen = (
        '<p>Hi</p><p hidden>Old: 5 EUR</p><button aria-haspopup="menu" aria-controls="m"></button>'
    )
    page = f'<h1>Plans</h1>{fold}{unseen}<ul id="m" hidden><li>Sign out</ul>'
    text = " ".join(text for _, text in read(page, "page.html"))
    assert ("It is 9 EUR." in text, "5 EUR" in text, "Sign out" in text) == (True, False, False)


@pytest.mark.parametrize("with_ids", [True, False])
def test_each_tab_is_read_under_its_label(read, with_ids):
    tabs = "".join(
        f'<li role="tab" aria-controls="{name * with_ids}">{name}</li>'
        for name in ("Monthly", "Yearly")
    )
    panels = '<div role="tabpanel" id="Monthly">9 EUR</div>'
    panels += '<div role="tabpanel" id="Yearly" hidden>90 EUR</div>'
    page = f'<h1>Plans</h1><div><ul role="tablist">{tabs}</ul><div>{panels}</div></div>'
    assert read(page, "page.html") == [("Plans > Monthly", "9 EUR"), ("Plans > Yearly", "90 EUR")]


def test_a_streamed_page_is_read_as_its_scripts_put_it_together(read):
    page = (
        '<main><h1>Plans</h1><!--$?--><template id="B:0"></template>Loading<!--/$-->'
        "<p>Ask us.</p></main>"
        '<div hidden id="S:0"><p>It is <template id="P:1"></template>.</p></div>'
        '<div hidden id="S:1">9 EUR</div><div hidden id="S:2">Never shown</div>'
        '<script>$RS("S:1","P:1")</script><script>$RC("B:0","S:0")</script>'
    )
    assert read(page, "page.html") == [("Plans", "It is 9 EUR.\n\nAsk us.")]
