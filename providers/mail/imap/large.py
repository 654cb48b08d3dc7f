"""Fetches a message without the content of unwanted attachments, wherever in it the text stands."""

import io
from typing import Any

from imapclient import IMAPClient
from imapclient.response_types import BodyData

from draftd.providers.mail.attachments import MAX_TEXT_BYTES, FileChoice, holds_text
from draftd.providers.mail.headers import headers_of

_MAX_PARTS = 100
_PIECE_BYTES = 1024 * 1024  # a file comes in pieces, since each is copied on its way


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
        self._copy = io.BytesIO()
        self.is_cut = False

    def fetch(self) -> bytes | None:
        found = self._client.fetch([self._uid], ["BODYSTRUCTURE"]).get(self._uid)
        if not found:
            return None
        self._message(found[b"BODYSTRUCTURE"], "")
        return self._copy.getvalue()

    def _message(self, structure: Any, prefix: str) -> None:
        head = self._section(f"{prefix}HEADER")
        if structure.is_multipart:
            self._parts(structure, head, prefix)
        else:
            self._content(structure, head, f"{prefix}TEXT")

    def _parts(self, structure: Any, head: bytes, prefix: str) -> None:
        boundary = b"--" + headers_of(head).get_boundary("").encode(errors="replace")
        for number, part in enumerate(structure[0], 1):
            if self._parts_left <= 0:
                self.is_cut = True
                break
            self._parts_left -= 1
            self._copy.write(boundary + b"\r\n")
            self._part(part, f"{prefix}{number}")
            self._copy.write(b"\r\n")
        self._copy.write(boundary + b"--\r\n")

    def _part(self, structure: Any, number: str) -> None:
        head = self._section(f"{number}.MIME")
        if structure.is_multipart:
            self._parts(structure, head, f"{number}.")
        elif (structure[0].lower(), structure[1].lower()) == (b"message", b"rfc822"):
            self._message(BodyData.create(structure[8]), f"{number}.")
        else:
            self._content(structure, head, number)

    def _content(self, structure: Any, head: bytes, section: str) -> None:
        if holds_text(headers_of(head)):
            self._section(section)
        elif self._is_wanted(head, size := int(structure[6])):
            self._bytes_left += size
            start = 0
            while len(self._section(section, start, _PIECE_BYTES)) == _PIECE_BYTES:
                start += _PIECE_BYTES

    def _section(self, name: str, start: int = 0, at_most: int = MAX_TEXT_BYTES) -> bytes:
        """Add a section to the copy, or a piece of one, and return it."""
        if (limit := min(at_most, self._bytes_left)) <= 0:
            return b""
        found = self._client.fetch([self._uid], [f"BODY.PEEK[{name}]<{start}.{limit}>"])
        data = found.get(self._uid, {}).get(f"BODY[{name}]<{start}>".encode()) or b""
        self._copy.write(data)
        self._bytes_left -= len(data)
        self.is_cut |= self._bytes_left <= 0
        return data
