"""Finds the parts of a text that are right only letter for letter: links, addresses and codes."""

import re
import unicodedata
from dataclasses import dataclass

from linkify_it.tlds import TLDS

LINK = re.compile(r"\b(?:[a-z][a-z0-9+.-]{1,20}://|www\.)[^\s<>\"]*[^\s<>\".,;:!?')\]。]", re.I)

_RESERVED_ENDINGS = ("example", "invalid", "test")  # RFC 2606
_ADDRESS = re.compile(r"(?a)\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_HOST = re.compile(r"(?a)\b(?:[\w-]+\.)+[a-zA-Z]{2,}\b(?:/[\w/?=&%#~+-]*(?:\.\w+)*)?")
_CODE = re.compile(
    r"(?a)\b(?!(?:EUR|USD|GBP|CHF)\d)(?:[A-Za-z]+|[A-Z]{2,}-)\d\w*(?:\.\d+)*"
)  # E417
_MARKUP = re.compile(r"\*\*|__|`|\]\(|^#+ |</?[a-zA-Z][^<>]*>|&#?\w+;|\[[^\[\]]*\]|\{[^{}]*\}")


@dataclass(frozen=True)
class Literals:
    links: frozenset[str]
    addresses: frozenset[str]
    dotted_names: frozenset[str]
    """Hosts without a scheme, with any path, and names of files."""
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
    ending = dotted_name.partition("/")[0].rpartition(".")[2]
    return ending in TLDS or ending in _RESERVED_ENDINGS


def has_a_link(text: str) -> bool:
    found = literals_in(text)
    return bool(found.links) or any(map(is_a_host, found.dotted_names))
