"""Reduces a large message to its text, before parsing multiplies its size."""

import base64
import io
import re
from collections.abc import Callable, Iterator
from email.message import Message
from itertools import chain

from draftd.providers.mail.headers import headers_of

WHOLE_BYTES = 1024 * 1024  # a larger message comes without its attachments' content
MAX_TEXT_BYTES = 5 * 1024 * 1024  # what is left of it is cut here
_MAX_FILE_BYTES = 14 * 1024 * 1024  # more than 10 MiB take in base64
_CHUNK_BYTES = 64 * 1024
_LONGEST_HEAD = 512 * 1024
_MAX_PARTS = 1_000  # a mail with more is refused when it is read
_PART_HEAD = re.compile(rb"(\n--[^\r\n]{1,100})\r?\n((?:(?!--)[^\r\n]{1,2000}\r?\n){1,200})\r?\n")
_BOUNDARY = re.compile(rb'boundary\s*=\s*(?:"([^"\r\n]+)"|([^\s;]+))', re.IGNORECASE)
_NOT_A_DIGIT = re.sub(rb"[A-Za-z0-9+/]", b"", bytes(range(256)))
_END_OF_HEAD = re.compile(rb"\n\r?\n")


FileChoice = Callable[[bytes, int], bool]
"""Tells from an attachment's headers and its encoded size whether its content is wanted."""


def holds_text(headers: Message) -> bool:
    """Tell whether a part belongs to the mail's body. S/MIME can wrap the body in its signature."""
    is_attached = headers.get_content_disposition() == "attachment" or bool(headers.get_filename())
    is_wrapped = headers.get_content_subtype().endswith("pkcs7-mime")
    return is_wrapped or (headers.get_content_maintype() == "text" and not is_attached)


def text_only(raw: bytes) -> tuple[bytes, bool]:
    """Return the message without its attachments' content, and whether text was cut as well."""
    return (raw, False) if len(raw) <= WHOLE_BYTES else text_of_stream(_in_chunks(raw))


def text_of_stream(chunks: Iterator[bytes]) -> tuple[bytes, bool]:
    """Do as `text_only` does, for a message that is still arriving."""
    stream, text = _Stream(chunks), io.BytesIO()
    if not stream.fill():
        return stream.take(), False
    for piece in chain.from_iterable(each for head, each in _sections(stream) if head is None):
        if text.write(piece[: MAX_TEXT_BYTES - text.tell()]) < len(piece):
            return text.getvalue(), True
    return text.getvalue(), False


def with_files(raw: bytes, is_wanted: FileChoice) -> bytes:
    """Return the message with the content of only the attachments that are wanted."""
    return files_of_stream(_in_chunks(raw), is_wanted)


def files_of_stream(chunks: Iterator[bytes], is_wanted: FileChoice) -> bytes:
    """Do as `with_files` does, for a message that is still arriving."""
    kept = io.BytesIO()
    for head, content in _sections(_Stream(chunks)):
        start, size = kept.tell(), 0
        for piece in content:
            if (size := size + len(piece)) <= _MAX_FILE_BYTES:
                kept.write(piece)
        if head is not None and not (is_wanted(head, size) and size <= _MAX_FILE_BYTES):
            kept.truncate(kept.seek(start))
    return kept.getvalue()


def files_in(raw: bytes) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """Yield each attachment's headers, and its content in pieces that are still encoded."""
    return ((head, each) for head, each in _sections(_Stream(_in_chunks(raw))) if head is not None)


def from_base64(pieces: Iterator[bytes]) -> bytes:
    """Decode a file piece by piece. Stray characters and a lack of padding do no harm."""
    content, left = io.BytesIO(), b""
    for piece in pieces:
        digits = left + piece.translate(None, _NOT_A_DIGIT)
        whole = len(digits) // 4 * 4
        content.write(base64.b64decode(digits[:whole]))
        left = digits[whole:]
    content.write(base64.b64decode(left + b"==") if len(left) > 1 else b"")
    return content.getvalue()


def _in_chunks(raw: bytes) -> Iterator[bytes]:
    return (raw[start : start + _CHUNK_BYTES] for start in range(0, len(raw), _CHUNK_BYTES))


class _Stream:
    """A message that is read through a window."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.window = bytearray()

    def fill(self, size: int = WHOLE_BYTES) -> bool:
        """Make the window larger than a size, and tell whether the message is long enough."""
        while len(self.window) <= size and (chunk := next(self._chunks, None)) is not None:
            self.window += chunk
        return len(self.window) > size

    def take(self, end: int | None = None) -> bytes:
        taken = bytes(self.window[:end])
        del self.window[:end]
        return taken

    def up_to(self, marker: bytes | None) -> Iterator[bytes]:
        while True:
            has_more = self.fill(_CHUNK_BYTES)
            end = self.window.find(marker) if marker else -1
            if end >= 0 or not has_more:
                yield self.take(end if end >= 0 else None)
                return
            yield self.take(-len(marker) if marker else None)


def _sections(stream: _Stream) -> Iterator[tuple[bytes | None, Iterator[bytes]]]:
    """Yield the message in order: a file's content with its headers, and all else with None."""
    stream.fill()
    if _is_a_file(headers_of(bytes(stream.window))) and (gap := _END_OF_HEAD.search(stream.window)):
        yield None, iter([head := stream.take(gap.end())])
        yield head, stream.up_to(None)
        return
    boundaries, parts = set[bytes](), 0
    while parts < _MAX_PARTS:
        has_more = stream.fill()
        if not (part := _PART_HEAD.search(stream.window)) and not has_more:
            break
        line, head = (bytes(part[1]).rstrip(), bytes(part[2])) if part else (b"", b"")
        yield None, iter([text := stream.take(part.end() if part else -_LONGEST_HEAD)])
        boundaries.update(b"\n--" + (quoted or bare) for quoted, bare in _BOUNDARY.findall(text))
        parts += bool(part)
        if part and (marker := _end_of_file(head, line if line in boundaries else None)):
            stream.fill(_CHUNK_BYTES)
            is_empty = stream.window.startswith(marker[1:])
            yield head, (content := iter(()) if is_empty else stream.up_to(marker))
            for _ in content:  # whatever the caller has left
                pass
            stream.window[:0] = b"\n" * is_empty
    yield None, stream.up_to(None)


def _end_of_file(head: bytes, boundary: bytes | None) -> bytes | None:
    """Return what ends a part's content, or None if that is to be kept as text."""
    if not _is_a_file(headers := headers_of(head)):
        return None
    # No line of base64 starts with a dash. Other content ends only at its own boundary.
    return b"\n--" if is_base64(headers) else boundary


def is_base64(headers: Message) -> bool:
    return str(headers.get("Content-Transfer-Encoding", "")).strip().lower() == "base64"


def _is_a_file(headers: Message) -> bool:
    holds_parts = headers.get_content_maintype() in ("multipart", "message")
    return not holds_parts and not holds_text(headers)
