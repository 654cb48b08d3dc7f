"""The little that a mailbox has to read of a message in order to find it."""

from email.message import Message
from email.parser import BytesHeaderParser
from email.utils import getaddresses

_HEADER_BYTES = 256 * 1024


def headers_of(raw: bytes) -> Message:
    return BytesHeaderParser().parsebytes(raw[:_HEADER_BYTES].removeprefix(b"\xef\xbb\xbf"))


def addresses_in(headers: Message, *names: str) -> frozenset[str]:
    values = (str(value) for name in names for value in headers.get_all(name, []))
    try:
        return frozenset(found.lower() for value in values for _, found in getaddresses([value]))
    except RecursionError:  # comments within comments, without end
        return frozenset()
