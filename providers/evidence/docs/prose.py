"""Reads Markdown or plain text as a page of the docs is read."""

from draftd.providers.evidence.docs.blocks import read_html
from draftd.providers.evidence.docs.markdown import text_to_html


def as_prose(text: str) -> str:
    """Return it without markup, with each paragraph, item and table row on a line of its own."""
    _, blocks = read_html(text_to_html(text), resolve=lambda _: None)
    return "\n".join(block.text for block in blocks)
