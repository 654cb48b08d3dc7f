from hypothesis import given
from hypothesis import strategies as st

from draftd.providers.evidence.docs.outline import Outline


def outline(*titles):
    pages = [title.partition(" > ")[0] for title in titles]
    return Outline(
        (page, title, f"{page}#{title}", None) for page, title in zip(pages, titles, strict=True)
    )


def test_a_long_page_loses_its_deepest_headings_first_and_crowds_out_no_other():
    releases = [f"Releases > Version {n}{more}" for n in range(99) for more in (" > Fixes", "")]
    long, short = outline(*releases, "Billing > Refunds", "Billing > VAT").as_text(120).splitlines()
    assert (long[:32], short) == ("Releases | Version 0 | Version 1", "Billing | Refunds | VAT")


def test_a_page_goes_before_a_heading_of_the_same_name():
    docs = outline("Admin", "Admin > Billing", "Billing", "Billing > VAT")
    assert docs.find("billing") == ("Billing", {"Billing", "Billing > VAT"})
    assert docs.find("Admin > Billing") == ("Admin", {"Admin > Billing"})
    assert docs.find("Billing > Admin") is None


@given(
    st.lists(st.tuples(st.integers(100, 160), st.integers(0, 9)), unique=True), st.integers(20, 400)
)
def test_it_keeps_to_about_its_size_and_each_line_names_what_can_be_found(sections, characters):
    docs = outline(*(f"Page {page} > Part {part}" for page, part in sorted(sections)))
    text = docs.as_text(characters)
    assert len(text) <= characters + len("Page 100")
    for title, *headings in (line.split(" | ") for line in text.splitlines()):
        assert all(docs.find(f"{title} > {heading}") for heading in headings)
