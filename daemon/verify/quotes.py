"""Finds a quote in its passage."""

import re
import unicodedata

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


def one_line(text: str) -> str:
    """Collapse white space, and drop control and invisible characters, which could hide a value."""
    shown = "".join(char for char in text if char.isspace() or _is_kept(char))
    return " ".join(unicodedata.normalize("NFC", shown).split())


def locate(quote: str, passage: str) -> str | None:
    """Return the quote as it stands in the passage, or None if it does not.

    It comes back widened to whole words, so that "9 EUR" cannot be cut out of "79 EUR".
    """
    wanted, text = one_line(quote).translate(_PLAIN_QUOTES), one_line(passage)
    starts = [m.start() for m in re.finditer(re.escape(wanted), text.translate(_PLAIN_QUOTES))]
    if not wanted or not starts:
        return None
    return min((_widened(text, start, start + len(wanted)) for start in starts), key=len)


def _widened(text: str, start: int, end: int) -> str:
    return text[text.rfind(" ", 0, start) + 1 : f"{text} ".index(" ", end)]


def _is_kept(char: str) -> bool:
    return char.isprintable() or char in "\u200c\u200d"  # Persian and Indic words need the joiners
