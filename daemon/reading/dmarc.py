"""Reads the verdict of the owner's own provider on a mail's sender (RFC 8601)."""

import re
from itertools import takewhile

from draftd.daemon.reading import headers
from draftd.daemon.reading.mime import Part

_COMMENT_OR_STRING = re.compile(r'\([^()]*+\)|"[^"]*+"')
_MAX_NESTING = 5
_DMARC = re.compile(r"(?:^|;)\s*+dmarc\s*+=\s*+(?P<result>\w++)(?P<properties>[^;]*+)")
_DOMAIN = re.compile(r"header\.from\s*+=\s*+(?:[^\s@]*+@)?(?P<domain>[\w.-]+)")


def fails_dmarc(message: Part) -> bool:
    """Only a failure counts. A sender can forge a pass, and forging a failure harms only them."""
    results = [_without_comments(each) for each in message.get_all("authentication-results", [])]
    # The provider's own come first. Fastmail and iCloud write several, under one domain.
    own = takewhile(lambda each: _provider(each) == _provider(results[0]), results)
    verdict = next(filter(None, map(_DMARC.search, own)), None)
    if verdict is None or verdict["result"] != "fail":
        return False
    judged = _DOMAIN.search(verdict["properties"])
    return judged is None or all(
        one is None or one.address.endswith((f"@{judged['domain']}", f".{judged['domain']}"))
        for one in headers.named(message, "from")[:1]
    )


def _without_comments(value: str) -> str:
    """A comment can cite another server's verdict, and a sender's own words."""
    for _ in range(_MAX_NESTING):
        value = _COMMENT_OR_STRING.sub(" ", value)
    return value.lower()


def _provider(result: str) -> str:
    """Return the domain of the server that wrote it. Microsoft names none."""
    server = result.partition(";")[0].split()
    return "" if not server or "=" in server[0] else ".".join(server[0].split(".")[-2:])
