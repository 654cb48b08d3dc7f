"""Reads Markdown or plain text as a page of the docs is read."""

from draftd.providers.evidence.docs.blocks import read_html
from draftd.providers.evidence.docs.markdown import text_to_html


def as_prose(text: str) -> str:
    """Return text without markup, with each paragraph, item and table row on its own line."""
    _, blocks = read_html(text_to_html(text), resolve=lambda _: None)
    return "\n".join(block.text for block in blocks)
