"""Parses a message into parts, however broken it is.

The standard library's modern policy raises on many a real header, so this builds on the older,
lenient one.
"""

import base64
import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import InvalidBase64LengthDefect
from email.message import Message
from email.policy import Compat32
from itertools import count
from typing import Any

from draftd.daemon.reading import limits
from draftd.errors import Unanswerable
from draftd.providers.decoding import decode

_FIELD_NAME = re.compile(rb"\A([!-9;-~]++)[ \t]*+:")
_QUOTED_PRINTABLE_WORD = re.compile(rb"=\?[^?\s]++\?[qQ]\?[^?]*+\?=")
_UNPRINTABLE = re.compile(rb"[^ -~]")
_MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received", "content-type")


class Part(Message):
    """A message or one of its parts. Reading it never raises."""

    _depth = 0

    @property
    def children(self) -> list["Part"]:
        payload = self.get_payload() if self.is_multipart() else []
        return [child for child in payload if isinstance(child, Part)]

    def leaves(self) -> Iterator["Part"]:
        """Yield the parts with content. An attached message is one part, and is not entered."""
        if self.get_content_maintype() == "multipart" and self.children:
            for child in self.children:
                yield from child.leaves()
        else:
            yield self

    def header(self, name: str) -> str:
        """Return all values of a header, unfolded, with encoded words left as they are."""
        return ", ".join(self.get_all(name, []))[: limits.MAX_HEADER_CHARS]

    def parameter(self, name: str) -> str:
        """Return a parameter of Content-Type, in lower case."""
        return str(self.get_param(name, "")).lower()

    def content(self) -> bytes:
        data = self.get_payload(decode=True)
        if not isinstance(data, bytes):
            return b""
        # Base64 that was cut off one digit into a group comes back undecoded.
        if any(isinstance(defect, InvalidBase64LengthDefect) for defect in self.defects):
            return base64.b64decode(re.sub(rb"[^A-Za-z0-9+/]", b"", data)[:-1] + b"==")
        return data

    def get_param(
        self, param: str, failobj: Any = None, header: str = "content-type", unquote: bool = True
    ) -> Any:
        """Return a header's parameter, however malformed its RFC 2231 value is."""
        try:
            value = super().get_param(param, failobj, header, unquote)
        except (TypeError, ValueError):
            return failobj
        if isinstance(value, tuple):
            charset, _language, encoded = value
            return decode(encoded.encode("raw-unicode-escape"), charset)
        return value

    def attach(self, payload: Any) -> None:
        """Add a child part, unless it is nested too deep. The parser calls this as it descends."""
        payload._depth = self._depth + 1
        if payload._depth > limits.MAX_DEPTH:
            raise _refusal(f"The mail's parts are nested more than {limits.MAX_DEPTH} deep")
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        """Add a header, unless there are too many: every later look-up goes through them all."""
        _check_header_count(len(self) + 1)
        super().set_raw(name, value)


class _LenientPolicy(Compat32):
    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        about_content = name.lower().startswith("content-")
        limit = limits.MAX_PHRASE_CHARS if about_content else limits.MAX_HEADER_CHARS
        return name, value.replace("\n", "").strip()[:limit]

    def header_fetch_parse(self, name: str, value: str) -> str:
        # Headers may hold raw UTF-8 (RFC 6532), which the parser leaves as surrogates.
        if value.isascii() and "\x1b" not in value:
            return value
        raw = value.encode("utf-8", "surrogateescape")
        return decode(_QUOTED_PRINTABLE_WORD.sub(_escaped, raw))


def _escaped(word: re.Match[bytes]) -> bytes:
    """Escape the raw bytes in an encoded word, so that they are read in its own charset."""
    return _UNPRINTABLE.sub(lambda byte: b"=%02X" % ord(byte[0]), word[0])


def parse(raw: bytes) -> Part:
    """Parse a message. Raise `Unanswerable` if it is no mail, or is past the limits."""
    data = raw.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n").lstrip()
    if data.count(b"\n") > limits.MAX_LINES:
        raise _refusal(f"The mail has more than {limits.MAX_LINES:,} lines")
    parts = count()

    def new_part(policy: Any) -> Part:
        if next(parts) > limits.MAX_PARTS:
            raise _refusal(f"The mail has more than {limits.MAX_PARTS:,} parts")
        return Part(policy)

    message = message_from_bytes(
        _repair_header(data), policy=_LenientPolicy(message_factory=new_part)
    )
    if not isinstance(message, Part) or not any(name in message for name in _MAIL_HEADERS):
        raise Unanswerable("This has none of a mail's headers", remedy="save the mail as .eml")
    return message


def without_smime_wrapping(message: Part) -> Part:
    """Return the body that an opaque S/MIME signature holds (RFC 8551, section 3.5.2).

    The signature is not checked. Any other message, an encrypted one too, is returned as it is.
    """
    if not message.get_content_subtype().endswith("pkcs7-mime"):
        return message
    from asn1crypto.cms import ContentInfo

    try:
        signed = ContentInfo.load(message.content())["content"]
        content = signed["encap_content_info"]["content"].native
        # A body needs no header of its own, and a mail does.
        return parse(b"Subject: signed\n" + content)
    except (ValueError, TypeError, KeyError, RecursionError):
        return message


def _repair_header(data: bytes) -> bytes:
    """Fold stray lines into the header above, or the parser would take the rest for the body."""
    head, gap, body = data.partition(b"\n\n")
    lines = head.split(b"\n")
    fields = {number for number, line in enumerate(lines) if _FIELD_NAME.match(line)}
    _check_header_count(len(fields))
    for number in range(max(fields, default=-1) + 1):
        if number in fields:
            lines[number] = _FIELD_NAME.sub(rb"\1:", lines[number])  # RFC 5322, section 4.5
        elif not lines[number].startswith((b" ", b"\t")):
            lines[number] = b" " + lines[number]
    return b"".join((b"\n".join(lines), gap, body))


def _check_header_count(number: int) -> None:
    if number > limits.MAX_HEADERS:
        raise _refusal(f"The mail has more than {limits.MAX_HEADERS:,} headers")


def _refusal(problem: str) -> Unanswerable:
    return Unanswerable(problem, remedy="read it in your mail app")
