"""The part of Gmail's search language that a client may rely on."""

import re

from tests.support.gmail import mime
from tests.support.gmail.errors import Violation

_TERM = r'after:\d+|in:sent|in:drafts|rfc822msgid:[^ ]+|(?:to|cc|from):"[^"]*"'
_CLAUSE = rf"{_TERM}|\{{(?:{_TERM})(?: +(?:{_TERM}))*\}}"
_QUERY = rf"(?:{_CLAUSE})(?: +(?:{_CLAUSE}))*"


def matcher(query):
    """A test for messages: each clause must hold, and of the terms in braces any one."""
    if not query:
        return lambda message: True
    if not re.fullmatch(_QUERY, query):
        raise Violation(f"unsupported search {query!r}")
    clauses = [re.findall(_TERM, clause) for clause in re.findall(_CLAUSE, query)]
    return lambda message: (
        message.indexed and all(any(_holds(term, message) for term in terms) for terms in clauses)
    )


def _holds(term, message):
    operator, value = term.split(":", 1)
    if operator == "after":
        return message.milliseconds > int(value) * 1000
    if operator == "rfc822msgid":
        return mime.header(message.raw, "Message-ID").strip("<>") == value
    if operator == "in":
        return {"sent": "SENT", "drafts": "DRAFT"}[value] in message.labels
    return value.strip('"').lower() in mime.header(message.raw, operator).lower()
