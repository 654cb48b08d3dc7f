"""Computes the key by which a message is known for good.

Keys are stored for ever, and a mail whose key changes is handled again. So this takes only what
the sender wrote, byte for byte, and nothing from the rules that choose and clean a mail's text.
"""

import hashlib

from draftd.daemon.reading.mime import Part

_HEADERS = ("message-id", "date", "from", "reply-to", "to", "subject")
_BODY_TYPES = ("text/plain", "text/html")
_WHITE_SPACE = b" \t\n\r\v\f"
_BODY_BYTES = 100_000  # a mail fetched in part has them, unless 5 MiB of text come first


def key(message: Part) -> str:
    fields = [*(_header(message, name) for name in _HEADERS), *_bodies(message)]
    # Servers refold headers and change line ends, so white space does not count.
    squeezed = (field.translate(None, _WHITE_SPACE)[:_BODY_BYTES] for field in fields)
    return hashlib.sha256(b"\n".join(squeezed)).hexdigest()


def _header(message: Part, wanted: str) -> bytes:
    values = (value for name, value in message.raw_items() if name.lower() == wanted)
    return next(values, "").encode("utf-8", "surrogateescape")


def _bodies(message: Part) -> list[bytes]:
    """Return the first text of each type. Attachments do not count: they may come empty."""
    first: dict[str, Part] = {}
    for part in message.leaves():
        if part.get_content_disposition() != "attachment" and not part.get_filename():
            # A multipart whose boundary never comes is all one text.
            broken = part.get_content_maintype() == "multipart"
            first.setdefault("text/plain" if broken else part.get_content_type(), part)
    return [first[kind].content() if kind in first else b"" for kind in _BODY_TYPES]
