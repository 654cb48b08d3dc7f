import pytest

from draftd.daemon.core.context import utc_now
from draftd.state.forgotten import NOBODY
from draftd.state.leads import Lead, Note
from draftd.state.store import blank_store


@pytest.mark.parametrize(
    ("address", "written"),
    [
        ("kris@shop.example", "KRIS@Shop.example"),
        ("kris@shop.example", "\u212ar\u0130\u017f@shop.example"),
        ("zoë@bücher.example", "ZOË@BÜCHER.example"),
        ("a_b%c+d@shop.example", "A_B%C+D@shop.example"),
    ],
)
def test_a_mention_is_blotted_out_in_any_case_and_a_like_address_stays(address, written):
    other = f"x{address[1:]}"
    with blank_store() as store:
        store.leads.put(Lead(notes=(Note(f"Ask {written} or {other}."),)))
        store.forgotten.add(address, utc_now(), None)
        assert store.leads.get(1).notes[0].text == f"Ask {NOBODY} or {other}."
