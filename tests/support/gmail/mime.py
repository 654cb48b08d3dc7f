"""Reads and changes headers. It is lenient, as Gmail holds malformed mail too."""

import re
import uuid
from email import policy
from email.parser import HeaderParser

from tests.support.mails import parsed


def _head(raw):
    blank_line = re.search(rb"(?<=\n)\r?\n", raw)
    return raw[: blank_line.start()] if blank_line else raw


def headers(raw):
    """Each name and value, unfolded but otherwise as written."""
    found = HeaderParser().parsestr(_head(raw).decode(errors="replace")).items()
    return [(name, re.sub(r"\r?\n", "", value)) for name, value in found]


def header(raw, name):
    """The decoded text of all headers of this name; empty if there is none."""
    text = ", ".join(value for key, value in headers(raw) if key.lower() == name.lower())
    return str(policy.default.header_factory("Comments", text)).strip()


def topic(raw):
    return re.sub(r"(?i)^((re|fwd?):\s*)+", "", header(raw, "Subject"))


def with_header(raw, name, value):
    """Replace one header and leave every other byte alone."""
    head = _head(raw)
    others = re.sub(rf"(?im)^{name}:.*\n([ \t].*\n)*".encode(), b"", head)
    newline = "\r\n" if b"\r\n" in head else "\n"
    return f"{name}: {value}{newline}".encode() + others + raw[len(head) :]


def with_new_message_id(raw):
    return with_header(raw, "Message-ID", f"<{uuid.uuid4().hex}@gmail.example>")


def encoded_anew(raw):
    message = parsed(raw)
    for part in message.walk():
        if part.get_boundary():
            part.set_boundary(uuid.uuid4().hex)
    return message.as_bytes(policy=policy.SMTP)
