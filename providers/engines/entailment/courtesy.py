"""Tells a line that needs no source from one that only looks like it.

Whatever is not plainly courtesy is taken for a claim. The cost of that is a polite line struck.
"""

import re
import tomllib
from importlib.resources import files

from draftd.providers.salutations import GREETING
from draftd.providers.text import stems

_PHRASES = {
    name: re.compile(r"\b(?:{})(?![\w'])".format(pattern.replace("\n", "")))
    for name, pattern in tomllib.loads(
        (files(__package__) / "courtesy.toml").read_text("utf-8")
    ).items()
}
_LINK = re.compile(r"https?://\S+")
_NAME = r"(?:(?:Dr|Mrs?|Ms|Prof)\.? )?[^\W\d_a-z][^\W\d_]*(?:['-][^\W\d_]+)*"
_GREETING = re.compile(
    rf"(?i:{GREETING})"
    rf"(?:,? (?:there|all|again|both|everyone|team|{_NAME}(?: {_NAME}){{0,2}}))?(?:[,.!:]\s*|$)"
)
_ADDRESSED = re.compile(rf"(?<=[a-z]), {_NAME}(?=[.!,?]?$)|(?<=^Thanks) {_NAME}(?=[.!,]|$)")
_OPENER = re.compile(rf"(?:{_PHRASES['softeners'].pattern} )*{_PHRASES['openers'].pattern}")
_PART_SEPARATOR = re.compile(rf"\s*[,;:!.—–]+\s*(?:and |but )?| - | and (?={_OPENER.pattern})")
_SAYS_MORE = re.compile(
    r" (?!I\b|ID\b|URL\b)[A-Z]|[.!?] |[;:—–(]|,(?! (?:or|and|please|if possible)\b)"
)


def is_courtesy(line: str, asked: str = "") -> bool:
    """Tell whether a line needs no source. It may name only what the person `asked` about."""
    text = line.replace("’", "'").strip()
    if greeting := _GREETING.match(text):
        text = text[greeting.end() :].removeprefix("and ")
    text = _ADDRESSED.sub("", text)
    if _LINK.search(text):
        words = _LINK.sub("link", text).lower()
        return bool(_PHRASES["pointer"].match(words)) and _has_only("pointing", words)
    if _asks_for_details(text) or _invites_a_reply(text, asked):
        return True
    parts = _PART_SEPARATOR.sub("\n", text.lower()).splitlines()
    return all(_is_polite(part, asked) for part in parts if part)


def _is_polite(part: str, asked: str) -> bool:
    if _PHRASES["abroad"].fullmatch(part) or _PHRASES["set_phrase"].fullmatch(part):
        return True
    opener = _OPENER.match(part)
    if not opener or _PHRASES["loaded"].search(rest := part[opener.end() :]):
        return False
    rest = _PHRASES["topic"].sub("", rest)
    if (theirs := _PHRASES["theirs"].search(rest)) and stems(theirs["thing"]) <= stems(asked):
        rest = rest[: theirs.start()]
    return _has_only("harmless", rest)


def _asks_for_details(text: str) -> bool:
    """Tell whether a line asks for something that only the person knows, and suggests nothing."""
    asks = _PHRASES["asks"].match(text.lower())
    if not asks or not (text.endswith("?") or asks[0].startswith("please")):
        return False
    rest = text[asks.end() :]
    words = _PHRASES["not_leading"].sub("", rest.strip(" ?.").lower())
    suggests = _PHRASES["loaded"].search(words) or _PHRASES["leading"].search(words)
    return not (suggests or _SAYS_MORE.search(rest))


def _invites_a_reply(text: str, asked: str) -> bool:
    """Tell whether a line asks whether to go on, in everyday words and the person's own."""
    words = text.lower()
    invites = text.endswith("?") and _PHRASES["invites"].match(words)
    if not invites or _PHRASES["loaded"].search(words):
        return False
    new_words = (word for word in re.findall(r"[\w']+", words) if stems(word) - stems(asked))
    return _has_only("going_on", " ".join(new_words))


def _has_only(phrases: str, text: str) -> bool:
    return all(map(_PHRASES[phrases].fullmatch, re.findall(r"[\w']+|[^\w\s.,:]", text)))
