"""What the reader of a format hands to the splitter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

PAGE_ANCHOR = "page="
"""How the anchor of a PDF's page begins (RFC 8118, section 3)."""


@dataclass(frozen=True)
class Converted:
    html: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The front matter, or what the format has in its place."""
    margins: Sequence[str] = ()
    """Running headers, footers and watermarks, which may mark the whole as private."""
    omissions: Sequence[str] = ()
    """Each part that was left out, with the reason."""
