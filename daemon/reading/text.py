"""From a stranger's bytes to text that is safe to store, print and quote."""

import logging
import re

import webencodings  # type: ignore[import-untyped]

from draftd.providers.decoding import UnicodeDammit

# It warns of each byte that it replaces, which in mail is no news.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\u2028\u2029]")
# Controls, surrogates, and characters that hide or reorder text. The joiners stay, since emoji
# and Persian need them.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffc\ufffe\uffff\U000e0000-\U000e007f]"
)
_SPACES = str.maketrans({"\t": "    ", "\xa0": " ", "\u202f": " "})
_BLANK_LINES = re.compile(r"\n{3,}")


def decode(data: bytes, charset: str | None = None) -> str:
    """Reads the bytes, also if their charset is missing, unknown or wrong."""
    as_browsers_read_it = webencodings.lookup(charset or "") or webencodings.UTF8
    decoded = UnicodeDammit(
        data,
        known_definite_encodings=[charset or "utf-8"],
        user_encodings=["utf-8", as_browsers_read_it.codec_info.name],
        # Mail that says Latin-1 means Windows-1252. Punycode takes quadratic time.
        exclude_encodings=["iso-8859-1", "punycode"],
    )
    return decoded.unicode_markup or ""


def printable(text: str) -> str:
    """Leaves no control character but the line feed."""
    return _UNSEEN.sub("", _LINE_BREAK.sub("\n", text)).translate(_SPACES)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def paragraphs(lines: list[str]) -> str:
    """Joins the lines, with at most one blank line in a row."""
    return _BLANK_LINES.sub("\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")
