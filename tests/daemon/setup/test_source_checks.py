"""`doctor` tells the same of the docs whether the index is missing, current, old or damaged."""

from datetime import date

from draftd.daemon.config.load import load_config
from draftd.daemon.setup.source_checks import checks
from draftd.daemon.wiring.context import open_docs


def test_the_docs_are_described_as_they_are_now_and_the_index_is_left_alone(office):
    (docs := office.folder / "docs").mkdir()
    (docs / "fees.md").write_text("---\ndraft: true\n---\n# Fees\n\nThey are rising.\n")
    (docs / "help.md").write_text("# Help\n\nWrite to us.\n")
    office.set("knowledge", docs=["plans.md", "docs"])
    config, index = load_config(office.config), office.folder / "var" / "index.db"

    def told():
        return [f.text for _, check in checks(config, office.folder, date.min) for f in check]

    without_an_index = told()
    assert 'docs/fees.md: it has "draft: True"' in without_an_index
    with open_docs(config) as opened:
        opened.refresh()
    assert told() == without_an_index

    stored = index.read_bytes()
    (docs / "help.md").rename(docs / "contact.md")
    expected = [each.replace("help.md", "contact.md") for each in without_an_index]
    assert (told(), index.read_bytes()) == (expected, stored)
    index.write_bytes(b"damaged" * 1_000)
    assert told() == expected
