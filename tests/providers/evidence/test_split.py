import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.providers.evidence.docs import limits
from draftd.providers.evidence.docs.files import DocsFile, DocsRoot
from draftd.providers.evidence.docs.split import MAX_PASSAGE_CHARACTERS, split

SITE = "https://kiln.example/help"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "docs"
    (folder / "guides").mkdir(parents=True)
    (folder / "plans.md").touch()

    def read(source, name="page.md", url=None):
        path = folder / name
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return split(DocsFile(DocsRoot(folder, url), path)).passages

    return read


def text_of(passages):
    return "\n\n".join(passage.text for passage in passages)


def test_a_passage_knows_its_headings_and_its_address(read):
    source = "---\ntitle: Plans\n---\nTwo plans.\n## Free trial\nA week.\n### Cards {#card}\nNone."
    assert [(p.title, p.where, p.url) for p in read(source, url=SITE)] == [
        ("Plans", "docs/page.md", f"{SITE}/page"),
        ("Plans > Free trial", "docs/page.md#free-trial", f"{SITE}/page#free-trial"),
        ("Plans > Free trial > Cards", "docs/page.md#card", f"{SITE}/page#card"),
    ]


@pytest.mark.parametrize(
    ("name", "source", "url"),
    [
        ("guides/index.md", "Hi.", f"{SITE}/guides/"),
        ("guides/a b.HTML", "<h2>No id</h2>Hi.", f"{SITE}/guides/a%20b.HTML"),
        ("guides/long-name.md", "---\nslug: short\n---\nHi.", f"{SITE}/guides/short"),
        ("guides/long-name.md", "---\nslug: /top\n---\nHi.", f"{SITE}/top"),
    ],
)
def test_a_page_has_the_address_that_a_site_generator_gives_it(read, name, source, url):
    assert [passage.url for passage in read(source, name, SITE)] == [url]


@pytest.mark.parametrize(
    ("link", "with_url", "without_url"),
    [
        ("https://a.example/b", "it (https://a.example/b)", "it (https://a.example/b)"),
        ("../plans.md#team", f"it ({SITE}/plans#team)", "it"),
        ("/plans", f"it ({SITE}/plans)", "it"),
        ("/signup", "it (https://kiln.example/signup)", "it"),
        ("mailto:hi@kiln.example?subject=x", "it (hi@kiln.example)", "it (hi@kiln.example)"),
        ("tel:123", "it", "it"),
    ],
)
def test_links_are_spelled_out(read, link, with_url, without_url):
    assert text_of(read(f"[it]({link})", "guides/page.md", SITE)) == with_url
    assert text_of(read(f"[it]({link})", "guides/page.md")) == without_url


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("a.md", "3. Glaze.\n4. Fire\n   it.\n   - Slowly.", "3. Glaze.\n4. Fire it.\n- Slowly."),
        ("a.md", "- One.\n<div><img src={url('a.png')} /></div>\n- Two.", "- One.\n- Two."),
        ("a.md", "| Plan | Price |\n|-|-|\n| Solo | $9 |", "- Plan: Solo; Price: $9"),
        ("a.md", "Now ~~$19~~ $9.", "Now $9."),
        ("a.md", "It was ~~$19~~ $9.", "It was […] $9."),
        ("a.html", "<style>.c2{text-decoration:line-through}</style><b class=c2>$19</b> $9", "$9"),
        ("a.html", "It is {% if eu %}9 €{% else %}$9{% endif %} a year.", "It is […] a year."),
        ("a.md", "Hi.\n\n{% if staff %}\nNever closed.", "Hi."),
        ("a.md", "Press ++ctrl+s++ :material-check:{ .lg }.", "Press Ctrl+S."),
        (
            "a.md",
            "Use C++ or C++, if a == b, at 9:30:00.",
            "Use C++ or C++, if a == b, at 9:30:00.",
        ),
        ("a.md", "It is {{ site.price }} a month.", "It is […] a month."),
        ("a.mdx", "It is {price} a month.", "It is […] a month."),
        ("a.mdx", "Type `<Kiln size={2} />`.", "Type <Kiln size={2} />."),
        ("a.mdx", "```\nimport a from 'a'\n\n  :::b\n```", "    import a from 'a'\n      :::b"),
        ("a.md", "```\na\n```json\nb\n```\n\nDone.<hr / >", "    a\n    ```json\n    b\n\nDone."),
        ("a.md", "export your data\nimport it again", "export your data import it again"),
        ("a.md", "---\nA quotation.\n\n---\nMore.", "A quotation.\n\nMore."),
        ("a.txt", "Help\n====\n  Write to <name>\n  today.", "Write to <name> today."),
        ("a.html", "<ol><li>One<li>Two</ol><p>A<br>b<p>C&nbsp;d", "1. One\n2. Two\n\nA b\n\nC d"),
        ("a.html", "<div>Menu</div><main>Text.<nav>Next</nav></main>", "Text."),
        (
            "a.html",
            "<table><tr><th>Plan<th>Term<th>Price<tr><td rowspan=2>Solo<td>Month<td>$9"
            "<tr><td>Year<td>$90</table>",
            "- Plan: Solo; Term: Month; Price: $9\n- Plan: Solo; Term: Year; Price: $90",
        ),
    ],
)
def test_the_text_is_what_a_reader_sees(read, name, source, text):
    assert text_of(read(source, name)) == text


def test_a_tab_lends_its_label_only_to_its_own_text(read):
    source = '<Tabs>\n  <Tab title="Mac">\n    Use **brew**.\n  </Tab>\n</Tabs>\n\nThen sign in.'
    found = [(passage.title, passage.text) for passage in read(source, "setup.mdx")]
    assert found == [("Setup > Mac", "Use brew."), ("Setup", "Then sign in.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(read, encoding):
    [passage] = read("---\r\ntitle: Café\r\n---\r\nIt costs 9 €.\r\n".encode(encoding))
    assert (passage.title, passage.text) == ("Café", "It costs 9 €.")


@pytest.mark.parametrize(
    "front",
    [
        "---\ndraft: true\n---",
        "---\nUnlisted: 'true'\n---",
        "---\npublished: false\n---",
        "+++\ndraft = true\n+++",
        "---\ngroups: [staff]\n---",
        "---\naudience: internal\n---",
        "---\npublic: false\n---",
        "## [Unreleased]\n### Added",
    ],
)
def test_an_unpublished_page_has_no_passages(read, front):
    assert read(f"{front}\nComing soon.") == []


def test_a_list_stays_with_the_line_that_leads_into_it(read):
    steps = "To fire a pot:\n\n1. Load the kiln.\n2. Close the lid."
    passages = read("Clay is soft. " * 92 + "\n\n" + steps)
    assert [passage.text for passage in passages[1:]] == [steps]


@given(st.lists(st.tuples(st.integers(1, 900), st.sampled_from([" ", ". ", "\n\n"])), max_size=4))
def test_cutting_a_long_page_loses_no_word(read, runs):
    source = "".join(
        f"clay{gap}" * min(count, 9000 // 30 ** gap.count("\n")) for count, gap in runs
    )
    passages = read(source)
    assert text_of(passages).split() == source.split()
    assert all(len(passage.text) <= MAX_PASSAGE_CHARACTERS for passage in passages)


SHOWN = [
    "**shown**",
    "> [!NOTE]\n> shown",
    ":::tip\nshown\n:::",
    "!!! note\n    shown",
    "<Note>\n    *shown*\n</Note>",
    "<div>\n_shown_\n</div>",
    "[shown](other.md)",
    "&#115;hown[^1]",
    "{% raw %}shown{% endraw %}",
    "==shown== :tada:",
    "/// note\nshown\n///",
    "[[Another page|shown]]",
    "{--secret--}{++shown++}{>>secret<<}",
    "{~~secret~>shown~~}",
    '<Visibility for="humans">shown</Visibility>',
]
UNSEEN = [
    "<!-- secret\n\nsecret -->",
    "{/* secret */}",
    "import Secret from './secret';",
    "export const secret = {\n  a: 1,\n};",
    "![secret](secret.png)",
    "<img alt=\"secret\"\n  src={url('secret.png')} />",
    '<Banner\n  text="a > secret"\n  icon={<Secret size={2} />}\n/>',
    "<script>\nsecret()\n\nsecret()\n</script>",
    "<section hidden>\n\nsecret\n\n</section>",
    '<span style="display: none">secret</span>',
    "<div style={{display: 'none'}}>secret</div>",
    "<nav>secret</nav>",
    "{% if a %}\nsecret\n{% if b %}secret{% endif %}\nsecret\n{% else %}\nsecret\n{% endif %}",
    "{%- unless a -%}\n```\nsecret\n```\n{%- endunless -%}",
    "{{% internal %}}\nsecret\n{{% /internal %}}",
    '<Visibility for="agents">\n\nsecret\n\n</Visibility>',
    '--8<-- "secret.md"',
    "*[SECRET]: secret",
    "[^unused]: secret",
    '<span style="text-decoration: line-through">secret</span>',
    "<span style={{textDecoration: 'line-through'}}>secret</span>",
]


@given(st.lists(st.sampled_from(SHOWN + UNSEEN), max_size=6), st.sampled_from(["a.md", "a.mdx"]))
def test_no_markup_and_nothing_unseen_reaches_a_passage(read, parts, name):
    expected = ["shown" for part in parts if part in SHOWN]
    assert text_of(read("\n\n".join(parts), name)).split() == expected


@given(st.text('ab1 \n<>/{}[]()*`#|-.:!"&'), st.sampled_from(["a.md", "a.mdx", "a.html", "a.txt"]))
def test_any_source_gives_tidy_passages(read, source, name):
    for passage in read(f"Hello.\n\n{source}", name, SITE):
        assert passage.text.strip()
        assert not re.search(r"\A\n|\n\n\n|\n\Z", passage.text)


@pytest.mark.parametrize("value", ["!!bool maybe", "!!timestamp soon", "!!int ''"])
def test_front_matter_with_a_value_of_the_wrong_type_is_refused(read, value):
    with pytest.raises(ValueError, match="front matter"):
        read(f"---\nbeta: {value}\n---\nGlazes are free.")


def test_half_an_emoji_in_a_title_is_replaced(read):
    assert read('---\ntitle: "Glazes \\ud83d"\n---\nThey are free.')[0].title == "Glazes ?"


def test_a_small_page_that_takes_long_is_given_up(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.2)
    aliases = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(24))
    with pytest.raises(ValueError, match="seconds to read"):
        read(f"---\na0: &a0 x\n{aliases}---\n")
    assert text_of(read("Glazes are free.")) == "Glazes are free."


def test_a_long_attribute_takes_no_quadratic_time(read):
    started = time.process_time()
    read(f"<b {'a' * 50_000}>", "page.mdx")
    assert time.process_time() - started < 3
