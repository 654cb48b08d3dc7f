"""Validates mail addresses, and finds them in running text."""

import re
from collections.abc import Iterable

import idna

from draftd.daemon.reading.types import Party
from draftd.printable import one_line

Named = list[Party | None]
"""The people whom a header or a text names. None stands for an address that cannot be used."""

_MAX_ADDRESS_CHARS = 254  # RFC 5321, section 4.5.3.1.3
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LOCAL_PART = re.compile(rf"{_ATOM}(?:\.{_ATOM})*")
_WORD = re.compile(r"""[^\s<>()\[\]",;:|«»„“”（），：]+""")
_NAME = re.compile(r"[^<(\[@]*+(?!@)")
_NO_REPLY = re.compile(
    r"(?:^|[-_.+])(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|ne[-_.]?pas[-_.]?repondre"
    r"|no[-_.]?responder|mailer[-_.]?daemon)(?:[-_.+\d][^@]*)?@"
)


def usable(address: str) -> str | None:
    """Return the address in lower-case ASCII, or None if it would not be safe in a header."""
    local, _, domain = address.rpartition("@")
    # A mail app would decode "=?" as the start of an encoded word, and write to someone else.
    if len(address) > _MAX_ADDRESS_CHARS or not _LOCAL_PART.fullmatch(local) or "=?" in local:
        return None
    try:
        domain = idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return None
    return f"{local.lower()}@{domain}" if "." in domain and not domain.endswith(".") else None


def party(address: str, name: str = "") -> Party | None:
    bare = usable(address)
    name = one_line(name).strip("\"'*«»„“” ")
    return Party(bare, "" if "@" in name else name) if bare else None


def distinct(named: Iterable[Party | None]) -> Named:
    """Return each address once, under the first name that it came with."""
    first: dict[str | None, Party | None] = {}
    for one in named:
        first.setdefault(one.address if one else None, one)
    return list(first.values())


def in_text(text: str, name: str = "") -> Named:
    """Find the addresses in a text, as whole words, so that no tail of one passes for another."""
    words = (word.strip("'‘’*.?!") for word in _WORD.findall(text) if "/" not in word)
    return distinct(party(word, name) for word in dict.fromkeys(words) if "@" in word[1:])


def in_field(value: str) -> Named:
    """Read a sender as mail apps print one, such as `Ann Lee [mailto:ann@lee.example]`."""
    name = _NAME.match(value)
    return in_text(value, name[0] if name else "")


def takes_no_replies(address: str) -> bool:
    return bool(_NO_REPLY.search(address))
