"""The parts of a sentence that code can check exactly: numbers, prices, dates, links, markup."""

import re
import unicodedata
from collections.abc import Iterable

LINK = re.compile(r"\b(?:[a-z][a-z0-9+.-]{1,20}://|www\.)[^\s<>\"]*[^\s<>\".,;:!?')\]。]", re.I)

_ADDRESS = re.compile(r"(?a)\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_HOST = re.compile(r"(?a)\b(?:[\w-]+\.)+[a-zA-Z]{2,}\b(?:/[\w/?=&%#~+-]*(?:\.\w+)*)?")
_CODE = re.compile(r"(?a)\b[A-Za-z]+\d\w*(?:\.\d+)*")  # E417, v2.1
_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+| \d{3}\b)*")
_GREETED = re.compile(r"^(?:Hi|Hello|Hey|Dear) \w+")  # April is also a name
_MARKUP = re.compile(r"\*\*|__|`|\]\(|^#+ |</?[a-zA-Z][^<>]*>|&#?\w+;|\[[^\[\]]*\]|\{[^{}]*\}")

_CURRENCIES = {
    **dict.fromkeys(["€", "eur", "euro", "euros"], "EUR"),
    **dict.fromkeys(["$", "usd", "dollar", "dollars"], "USD"),
    **dict.fromkeys(["£", "gbp"], "GBP"),
    **dict.fromkeys(["%", "percent"], "%"),
    **{code: code.upper() for code in ("chf", "cad", "aud")},
}
_SMALL_NUMBERS = "two three four five six seven eight nine ten eleven twelve"
_OTHER_WORDS = (
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty "
    "seventy eighty ninety hundred thousand million billion "
    "january february march april june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday"
)
_ENGLISH_VALUES = {
    **{word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split(), 2)},
    **{word: word for word in _OTHER_WORDS.split()},
    **_CURRENCIES,
}


def unbacked(sentence: str, quotes: Iterable[str], *, in_english: bool) -> list[str]:
    """Return the values in a sentence that stand in none of its quotes."""
    backed: set[str] = set()
    for quote in quotes:
        backed |= _values(quote, _ENGLISH_VALUES)
        # "app.acme.example" is backed by a link to it, with or without the path.
        for host in _HOST.findall(_ADDRESS.sub(" ", quote)):
            backed |= {host.lower(), host.lower().partition("/")[0]}
    # In another language "ten" is no number.
    return sorted(_values(sentence, _ENGLISH_VALUES if in_english else _CURRENCIES) - backed)


def _values(text: str, spellings: dict[str, str]) -> set[str]:
    text = unicodedata.normalize("NFKC", text).replace("\u200c", "").replace("\u200d", "")
    found = {*_MARKUP.findall(text), *LINK.findall(text)}
    text = LINK.sub(" ", text)
    # Each kind is taken out once it is found, so that a link's digits back no number.
    for pattern in (_ADDRESS, _HOST, _CODE, _NUMBER):
        found.update(value.lower() for value in pattern.findall(text))
        text = pattern.sub(" ", text)
    words = re.findall(r"[^\W\d]+|[€$£%]", _GREETED.sub("", text).lower())
    return found | {spellings[word] for word in words if word in spellings}
