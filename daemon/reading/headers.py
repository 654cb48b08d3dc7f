"""Reads a message's headers: subject, date, ids, addresses and the DMARC verdict."""

import re
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import getaddresses, parsedate_to_datetime
from itertools import takewhile

from draftd.daemon.reading import addresses
from draftd.daemon.reading.addresses import Named
from draftd.daemon.reading.limits import MAX_HEADER_CHARS, MAX_PHRASE_CHARS
from draftd.daemon.reading.mime import Part
from draftd.daemon.reading.types import Party
from draftd.printable import one_line
from draftd.providers.decoding import decode

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]++\?[bq]\?[ ->@-~]*+\?=(?:\s++(?==\?))?)+", re.I | re.A)
_DELIVERY_HEADERS = ("delivered-to", "x-original-to", "envelope-to", "x-delivered-to")

_COMMENT_OR_STRING = re.compile(r'\([^()]*+\)|"[^"]*+"')
_MAX_COMMENT_NESTING = 5
_DMARC = re.compile(r"(?:^|;)\s*+dmarc\s*+=\s*+(?P<result>\w++)(?P<properties>[^;]*+)")
_DMARC_DOMAIN = re.compile(r"header\.from\s*+=\s*+(?:[^\s@]*+@)?(?P<domain>[\w.-]+)")


def phrase(value: str) -> str:
    """Decode encoded words (RFC 2047), once, and make one line of the result."""
    return one_line(_ENCODED_WORDS.sub(_decode_words, value[:MAX_PHRASE_CHARS]))


def subject(message: Part) -> str:
    return phrase(message.get("subject", ""))


def date(message: Part) -> datetime | None:
    try:
        moment = parsedate_to_datetime(message.get("date", ""))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, IndexError):
        return None


def message_id(message: Part) -> str | None:
    value = message.get("message-id", "")
    # Some senders leave out the brackets.
    found = _MESSAGE_ID.search(value) or _MESSAGE_ID.fullmatch(f"<{value}>")
    return found[0] if found else None


def references(message: Part) -> tuple[str, ...]:
    listed = f"{message.header('references')} {message.header('in-reply-to')}"
    return thread(*_MESSAGE_ID.findall(listed))


def thread(*ids: str | None) -> tuple[str, ...]:
    """Return each id once, at its last place, so that the parent stays last."""
    return tuple(reversed(dict.fromkeys(one for one in reversed(ids) if one)))


def named(message: Part, header: str) -> Named:
    value = message.header(header)
    if len(value) == MAX_HEADER_CHARS:
        value = value.rpartition(",")[0]  # half an address may be someone else's
    try:
        pairs = getaddresses([value])
    except RecursionError:  # comments within comments
        return [None]
    # Names are decoded last: an encoded comma or bracket must not make an address.
    return addresses.distinct(
        addresses.party(address, phrase(name)) for name, address in pairs if "@" in address
    )


def parties(message: Part, header: str) -> tuple[Party, ...]:
    return tuple(one for one in named(message, header) if one)


def senders(message: Part) -> list[str]:
    return [one.address for one in parties(message, "from")]


def delivered_to(message: Part) -> tuple[str, ...]:
    found = (one.address for header in _DELIVERY_HEADERS for one in parties(message, header))
    return tuple(dict.fromkeys(found))


def recipients(message: Part) -> list[str]:
    return [one.address for header in ("to", "cc") for one in parties(message, header)]


def destinations(message: Part) -> list[str]:
    """Return the recipients, and the addresses that the server says it delivered to."""
    return [*recipients(message), *delivered_to(message)]


def _decode_words(words: re.Match[str]) -> str:
    try:
        chunks = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(
        decode(chunk, charset) if isinstance(chunk, bytes) else chunk for chunk, charset in chunks
    )


def fails_dmarc(message: Part) -> bool:
    """Tell whether the owner's own provider says that the sender fails DMARC (RFC 8601).

    Only a failure counts. A sender can forge a pass, and forging a failure harms only them.
    """
    results = [_without_comments(each) for each in message.get_all("authentication-results", [])]
    # The provider's own come first. Fastmail and iCloud write several, under one domain.
    own = takewhile(lambda each: _provider(each) == _provider(results[0]), results)
    verdict = next(filter(None, map(_DMARC.search, own)), None)
    if verdict is None or verdict["result"] != "fail":
        return False
    judged = _DMARC_DOMAIN.search(verdict["properties"])
    return judged is None or all(
        one is None or one.address.endswith((f"@{judged['domain']}", f".{judged['domain']}"))
        for one in named(message, "from")[:1]
    )


def _without_comments(value: str) -> str:
    """Remove comments and strings, which can cite another server's verdict or a sender's words."""
    for _ in range(_MAX_COMMENT_NESTING):
        value = _COMMENT_OR_STRING.sub(" ", value)
    return value.lower()


def _provider(result: str) -> str:
    """Return the domain of the server that wrote a result. Microsoft names none."""
    server = result.partition(";")[0].split()
    return "" if not server or "=" in server[0] else ".".join(server[0].split(".")[-2:])
