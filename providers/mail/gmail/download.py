"""Decodes a message while it arrives, so that a large one is never in memory as a whole."""

import re
from base64 import urlsafe_b64decode
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from draftd.providers.mail.gmail.resources import GmailMessage

Reduction = Callable[[Iterator[bytes]], tuple[bytes, bool]]
"""Returns what is to be kept of a message's MIME, and whether that lacks some of its text."""

_START = re.compile(rb'"raw"\s*:\s*"')  # inside a string, its quotes would be escaped
_LONGEST_START = 100


def read_message(reduce: Reduction, chunks: Iterator[bytes]) -> GmailMessage:
    """Read the answer of `messages.get` with `format=raw`."""
    other_fields = bytearray()
    mime = _decoded(_raw_field(chunks, other_fields))
    raw, is_cut = reduce(mime)
    deque(mime, maxlen=0)  # the date and the labels may come after it
    message = GmailMessage.model_validate_json(other_fields)
    return message.model_copy(update={"raw": raw, "is_cut": is_cut})


def _raw_field(chunks: Iterator[bytes], rest: bytearray) -> Iterator[bytes]:
    """Yield the value of "raw", and put the JSON around it in `rest`."""
    for chunk in chunks:
        searched = max(0, len(rest) - _LONGEST_START)
        rest += chunk
        if start := _START.search(rest, searched):
            first = bytes(rest[start.end() :])
            del rest[start.end() :]
            for piece in chain([first], chunks):
                value, quote, after = piece.partition(b'"')
                yield value
                if quote:
                    rest += b"".join([quote, after, *chunks])
            return


def _decoded(pieces: Iterator[bytes]) -> Iterator[bytes]:
    left = b""
    for piece in pieces:
        left += piece
        # JSON may spell the padding as an escape, so that waits for the end.
        whole = len(left.partition(b"\\")[0]) // 4 * 4
        yield urlsafe_b64decode(left[:whole])
        left = left[whole:]
    yield urlsafe_b64decode(left.partition(b"\\")[0] + b"==")
