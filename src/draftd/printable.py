"""Makes a stranger's text safe to store, print and quote."""

import re
import unicodedata

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]")
# Controls, surrogates, and characters that hide or reorder text. The joiners stay, since emoji
# and Persian need them.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u0600-\u0605\u061c\u180e\u200b\u200e\u200f"
    r"\u202a-\u202e\u2060-\u206f\ud800-\uf8ff\ufeff\ufff9-\ufffc\ufffe\uffff\U000e0000-\U000e007f]"
)
_SPACES = str.maketrans({"\t": "    ", "\xa0": " ", "\u202f": " "})
_BLANK_LINES = re.compile(r"\n{3,}")


def printable(text: str) -> str:
    """Remove invisible characters, and every control character but the line feed."""
    return _UNSEEN.sub("", _LINE_BREAK.sub("\n", text)).translate(_SPACES)


def one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", printable(text)).split())


def paragraphs(lines: list[str]) -> str:
    """Join the lines, with at most one blank line in a row."""
    return _BLANK_LINES.sub("\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters].rstrip()}…"


def as_sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}" + ("" if text.endswith((".", "?", "!")) else ".")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
