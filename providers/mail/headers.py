"""Reads the few headers that a mailbox needs in order to find a message."""

from collections.abc import Iterable
from contextlib import suppress
from email.message import Message
from email.parser import BytesHeaderParser
from email.utils import getaddresses

import idna

_HEADER_BYTES = 256 * 1024


def headers_of(raw: bytes) -> Message:
    return BytesHeaderParser().parsebytes(raw[:_HEADER_BYTES].removeprefix(b"\xef\xbb\xbf"))


def addresses_in(headers: Message, *names: str) -> frozenset[str]:
    """Return the addresses in these headers, in lower case and with their domains in ASCII."""
    try:
        found = (pair for value in _values(headers, *names) for pair in getaddresses([value]))
        return frozenset(_in_ascii(address.lower()) for _, address in found)
    except RecursionError:  # comments within comments, without end
        return frozenset()


def is_from_or_answers(headers: Message, address: str, message_ids: Iterable[str]) -> bool:
    """Tell whether a mail is from the address, or refers to one of the Message-IDs."""
    above = " ".join(_values(headers, "In-Reply-To", "References"))
    return address in addresses_in(headers, "From") or any(each in above for each in message_ids)


def spellings_of(address: str) -> list[str]:
    """Return the address, and also its Unicode form if its domain is internationalised."""
    local, _, domain = address.rpartition("@")
    with suppress(UnicodeError):
        return list(dict.fromkeys([address, f"{local}@{idna.decode(domain)}"]))
    return [address]


def _values(headers: Message, *names: str) -> list[str]:
    """Return the headers' values. The parser leaves raw UTF-8 (RFC 6532) in them as surrogates."""
    wanted = {name.lower() for name in names}
    raw = (value for name, value in headers.raw_items() if name.lower() in wanted)
    return [value.encode(errors="surrogateescape").decode(errors="replace") for value in raw]


def _in_ascii(address: str) -> str:
    local, _, domain = address.rpartition("@")
    with suppress(UnicodeError):
        if not domain.isascii():
            return f"{local}@{idna.encode(domain, uts46=True).decode()}"
    return address
