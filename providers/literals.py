"""Finds the parts of a text that are right only letter for letter: links, addresses and codes."""

import re
import unicodedata
from dataclasses import dataclass

from linkify_it.tlds import TLDS

_EAST_ASIAN = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"  # no space parts these from a link
LINK = re.compile(
    r"(?<![a-z\d])(?:[a-z][a-z0-9+.-]{1,20}://|www\.)"
    rf"[^\s<>\"»”{_EAST_ASIAN}]*[^\s<>\"»”{_EAST_ASIAN}.,;:!?')\]]",
    re.IGNORECASE,
)

_RESERVED_TLDS = ("example", "invalid", "test")  # RFC 2606
# These are top-level domains too.
_FILE_EXTENSIONS = ("md", "mov", "pl", "py", "rs", "sh", "tf", "zip")
_LETTERS = "a-zA-ZÀ-ÖØ-öø-ɏЀ-ӿ"
_LABEL = rf"[{_LETTERS}0-9_-]++"
# Each starts only where its first word does, which keeps the search linear.
_ADDRESS = re.compile(rf"(?<![{_LETTERS}0-9_.+-])[{_LETTERS}0-9_.+-]++@{_LABEL}(?:\.{_LABEL})+")
_PATH = r"/[a-zA-Z0-9_/?=&%#~+-]*(?:\.[a-zA-Z0-9_]+)*"
_HOST = re.compile(
    rf"(?<![{_LETTERS}0-9_-])(?<![{_LETTERS}0-9_-]\.)"
    rf"(?:(?:{_LABEL}\.)+[{_LETTERS}]{{2,}}+(?![0-9])(?:{_PATH})?"
    rf"|[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{3}}/(?![0-9]){_PATH[1:]})"
)
# Such as "E417".
_CODE = re.compile(r"(?a)\b(?!(?:EUR|USD|GBP|CHF)\d)(?:[A-Za-z]+|[A-Z]{2,}-)\d\w*(?:\.\d+)*")
_MARKUP = re.compile(r"\*\*|__|`|\]\(|^#+ |</?[a-zA-Z][^<>]*>|&#?\w+;|\[[^\[\]]*\]|\{[^{}]*\}")


@dataclass(frozen=True)
class Literals:
    links: frozenset[str]
    addresses: frozenset[str]
    dotted_names: frozenset[str]
    """The file names, and the hosts that have no scheme, each with any path."""
    codes: frozenset[str]
    markup: frozenset[str]
    rest: str
    """The text without its links, addresses, dotted names and codes."""

    @property
    def all(self) -> frozenset[str]:
        return self.links | self.addresses | self.dotted_names | self.codes | self.markup


def literals_in(text: str) -> Literals:
    """Return a text's literals. All but the links and the markup come in lower case."""
    text = unicodedata.normalize("NFKC", text).replace("\u200c", "").replace("\u200d", "")
    links, markup = frozenset(LINK.findall(text)), frozenset(_MARKUP.findall(text))
    text, found = LINK.sub(" ", text), []
    for pattern in (_ADDRESS, _HOST, _CODE):
        found.append(frozenset(value.lower() for value in pattern.findall(text)))
        text = pattern.sub(" ", text)
    addresses, dotted_names, codes = found
    return Literals(links, addresses, dotted_names, codes, markup, text)


def backed_by(source: str) -> frozenset[str]:
    """Return a source's literals. A link also backs its host, with or without the path."""
    hosts = [host.lower() for host in _HOST.findall(_ADDRESS.sub(" ", source))]
    return literals_in(source).all.union(hosts, (host.partition("/")[0] for host in hosts))


def unbacked(sentence: str, source: str) -> list[str]:
    """Return the literals in a sentence that its source lacks."""
    return sorted(literals_in(sentence).all - backed_by(source))


def is_a_host(dotted_name: str) -> bool:
    """Tell "kettle.io", of which a mail app makes a link, from "server.yml"."""
    host, slash, _ = dotted_name.partition("/")
    ending = host.rpartition(".")[2]
    if ending in _FILE_EXTENSIONS or ending.isdigit():
        return bool(slash)
    return ending in TLDS or ending in _RESERVED_TLDS


def has_a_link(text: str) -> bool:
    found = literals_in(text)
    return bool(found.links) or any(map(is_a_host, found.dotted_names))
