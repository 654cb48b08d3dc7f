"""Fetches a message without the content of unwanted attachments, wherever in it the text stands."""

from typing import Any

from imapclient import IMAPClient
from imapclient.response_types import BodyData

from draftd.providers.mail.attachments import MAX_TEXT_BYTES, FileChoice, holds_text
from draftd.providers.mail.headers import headers_of

_MAX_PARTS = 100


class PartialCopy:
    """Rebuilds a message from its sections (RFC 9051, section 6.4.5.1)."""

    def __init__(
        self, client: IMAPClient, uid: int, is_wanted: FileChoice = lambda head, size: False
    ) -> None:
        self._is_wanted = is_wanted
        self._client = client
        self._uid = uid
        self._parts_left = _MAX_PARTS
        self._bytes_left = MAX_TEXT_BYTES
        self.is_cut = False

    def fetch(self) -> bytes | None:
        found = self._client.fetch([self._uid], ["BODYSTRUCTURE"]).get(self._uid)
        return self._message(found[b"BODYSTRUCTURE"], "") if found else None

    def _message(self, structure: Any, prefix: str) -> bytes:
        head = self._section(f"{prefix}HEADER")
        if structure.is_multipart:
            return head + self._parts(structure, head, prefix)
        return head + self._content(structure, head, f"{prefix}TEXT")

    def _parts(self, structure: Any, head: bytes, prefix: str) -> bytes:
        boundary = b"--" + headers_of(head).get_boundary("").encode(errors="replace")
        body = b""
        for number, part in enumerate(structure[0], 1):
            if self._parts_left <= 0:
                self.is_cut = True
                break
            self._parts_left -= 1
            body += boundary + b"\r\n" + self._part(part, f"{prefix}{number}") + b"\r\n"
        return body + boundary + b"--\r\n"

    def _part(self, structure: Any, number: str) -> bytes:
        head = self._section(f"{number}.MIME")
        if structure.is_multipart:
            return head + self._parts(structure, head, f"{number}.")
        if (structure[0].lower(), structure[1].lower()) == (b"message", b"rfc822"):
            return head + self._message(BodyData.create(structure[8]), f"{number}.")
        return head + self._content(structure, head, number)

    def _content(self, structure: Any, head: bytes, section: str) -> bytes:
        if holds_text(headers_of(head)):
            return self._section(section)
        if not self._is_wanted(head, size := int(structure[6])):
            return b""
        self._bytes_left += size
        return self._section(section)

    def _section(self, name: str) -> bytes:
        if (limit := self._bytes_left) <= 0:
            return b""
        found = self._client.fetch([self._uid], [f"BODY.PEEK[{name}]<0.{limit}>"])
        data = found.get(self._uid, {}).get(f"BODY[{name}]<0>".encode()) or b""
        self._bytes_left -= len(data)
        self.is_cut |= self._bytes_left <= 0
        return data
