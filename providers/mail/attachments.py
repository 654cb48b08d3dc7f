"""Reduces a large message to its text, before parsing multiplies its size."""

import re
from collections.abc import Callable
from email.message import Message

from draftd.providers.mail.headers import headers_of

WHOLE_BYTES = 1024 * 1024  # a larger message comes without its attachments' content
MAX_TEXT_BYTES = 5 * 1024 * 1024  # what is left of it is cut here
_MAX_PARTS = 1_000  # a mail with more is refused when it is read
_PART_HEAD = re.compile(rb"(\n--[^\r\n]{1,100})\r?\n((?:(?!--)[^\r\n]{1,2000}\r?\n){1,200})\r?\n")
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
    if len(raw) <= WHOLE_BYTES:
        return raw, False
    pieces, text = _without_files(raw, lambda head, size: False), bytearray()
    for piece in pieces:
        text += piece[: MAX_TEXT_BYTES + 1 - len(text)]
    return bytes(text[:MAX_TEXT_BYTES]), len(text) > MAX_TEXT_BYTES


def with_files(raw: bytes, is_wanted: FileChoice) -> bytes:
    """Return the message with the content of only the attachments that are wanted."""
    return b"".join(_without_files(raw, is_wanted))


def _without_files(raw: bytes, is_wanted: FileChoice) -> list[memoryview]:
    kept, view, position = list[memoryview](), memoryview(raw), 0
    if _is_a_file(headers_of(raw)) and (gap := _END_OF_HEAD.search(raw, 0, WHOLE_BYTES)):
        return [view if is_wanted(raw[: gap.end()], len(raw)) else view[: gap.end()]]
    while len(kept) < _MAX_PARTS and (part := _PART_HEAD.search(raw, position)):
        kept.append(view[position : part.end()])
        end = _end_of_attachment(raw, part)
        position = part.end() if end is None or is_wanted(part[2], end - part.end()) else end
    return [*kept, view[position:]]


def _end_of_attachment(raw: bytes, part: re.Match[bytes]) -> int | None:
    """Return where the part's content ends, or None if it is to be kept."""
    if not _is_a_file(headers := headers_of(part[2])):
        return None
    is_base64 = str(headers.get("Content-Transfer-Encoding", "")).strip().lower() == "base64"
    # No line of base64 starts with a dash. Other content ends only at its own boundary.
    end = raw.find(b"\n--" if is_base64 else part[1].rstrip(), part.end() - 1)
    if end >= 0:
        return end
    return len(raw) if is_base64 else None


def _is_a_file(headers: Message) -> bool:
    holds_parts = headers.get_content_maintype() in ("multipart", "message")
    return not holds_parts and not holds_text(headers)
