import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.reading.subjects import topic

ADDED = [
    "Re:",
    "RE :",
    "AW:",
    "RES:",
    "Re[2]:",
    "回复：",
    "[EXTERNAL]",
    "***SPAM***",
    "{Extern}",
    "EXT:",
    "[ULKOINEN]",
    "VS:",
]


@given(st.lists(st.sampled_from(ADDED), max_size=5), st.sampled_from(["", " [External]"]))
def test_prefixes_and_a_gateways_tags_go_in_any_order(added, last):
    assert topic(" ".join([*added, "API: rate limits"]) + last) == "API: rate limits"


@pytest.mark.parametrize(
    "subject", ["[Bug] Export", "Warning: low stock", "Fwd: Export", "Export (csv)"]
)
def test_what_the_customer_typed_stays(subject):
    assert topic(subject) == subject


def test_their_help_desks_number_stays():
    assert topic("Re: [#4711] RE: Export") == "[#4711] Export"


@pytest.mark.parametrize("added", ["Ats:", "[Ulkoinen]", "[Ulkoinen] Re:"])
def test_an_unknown_prefix_is_known_by_the_earlier_subject(added):
    assert topic(f"{added} Export", ["Re: Export"]) == "Export"
