import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.providers.decoding import decode

WORDS = st.text("aZ äßéÅñł€£’Ж語😀\n", min_size=1)


@given(WORDS, st.sampled_from("é£’\xa0ü"), WORDS, st.sampled_from([None, "UTF-8", "us-ascii", "?"]))
def test_a_stray_byte_spoils_nothing_around_it(before, stray, after, label):
    data = f"{before} ".encode() + stray.encode("cp1252") + f" {after}".encode()
    assert decode(data, label) == f"{before} {stray} {after}"


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("It is £79, or 9 €", "cp1252", None),
        ("«\xa0café\xa0» und „Gruß“", "cp1252", "iso-8859-1"),
        ("Grüße", "utf-16", None),
        ("Grüße", "utf-8-sig", "koi8-r"),
        ("Grüße", "utf-8", "windows-1252"),
        ("請求書", "utf-8", "iso-2022-jp"),
        ("請求書です", "utf-8", "euc-kr"),
        ("청구서", "iso-2022-kr", "iso-2022-kr"),
        ("", "utf-8", None),
    ],
)
def test_text_is_read_whatever_its_label(text, encoding, label):
    assert decode(text.encode(encoding), label) == text


def test_a_bad_byte_in_another_charset_costs_one_sign():
    assert decode("請求書".encode("shift_jis") + b"\x81 ok", "shift_jis") == "請求書\ufffd ok"


def test_japanese_is_read_as_windows_writes_it():
    assert decode(b"\x1b$B-!\x1b(B\x1b$B|b\x1b(I1\x1b(B", "ISO-2022-JP") == "①髙ｱ"


def test_a_page_may_name_its_own_charset():
    page = '<meta charset="koi8-r"><p>Цена</p>'
    assert decode(page.encode("koi8-r"), is_html=True) == page


@given(
    st.binary(), st.sampled_from([None, "iso-2022-jp", "utf-16", "gbk", "punycode", "hex", "\0"])
)
def test_any_bytes_give_text(data, label):
    assert isinstance(decode(data, label), str)


@pytest.mark.parametrize("label", ["iso-8859-2", "iso-8859-15", "windows-1251"])
def test_utf8_is_read_under_the_label_of_any_one_byte_charset(label):
    assert decode("Größe 79 €".encode(), label) == "Größe 79 €"
