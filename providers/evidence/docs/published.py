"""Tells what a site publishes from what only lies among its sources."""

import re
from typing import Any

# Site generators skip what begins with "_", but for Hugo's index and Jekyll's usual collections.
_UNPUBLISHED_NAME = re.compile(
    r"\..*|_(?!index\.|(?:posts|docs|pages)$).*|node_modules|drafts?|unpublished|internal|private"
    r"|partials|includes|snippets|(?:\w+_)?versioned_docs|version-\d[\w.]*(?<!\.md)(?<!\.mdx)"
    r"|(?-i:CLAUDE|AGENTS|GEMINI|TODO)\.md",
    re.I,
)
_WITHHOLDING = ("draft", "unlisted", "hidden", "private", "internal", "noindex", "headless")
_UNPUBLISHED_HEADING = re.compile(
    r"\W*(?:unreleased|internal(?: notes?| only)?)\W*"
    r"|\d+ (?:comments?|replies)|comments \(\d+\)|leave a (?:comment|reply)",
    re.I,
)


def is_published_name(name: str) -> bool:
    # A name that is not valid text could be neither stored nor linked to.
    return name.isprintable() and not _UNPUBLISHED_NAME.fullmatch(name)


def is_published_page(front_matter: dict[str, Any]) -> bool:
    said = {str(key).lower(): str(value).lower() for key, value in front_matter.items()}
    reach = " ".join(said.get(key, "") for key in ("status", "visibility", "audience", "access"))
    return not (
        any(said.get(key) in ("true", "yes") for key in _WITHHOLDING)
        or any(said.get(key) in ("false", "no") for key in ("published", "publish", "public"))
        or any(word in _WITHHOLDING for word in re.findall(r"\w+", reach))
        or any(front_matter.get(key) for key in ("groups", "roles", "password"))
    )


def is_published_section(heading: str) -> bool:
    return not _UNPUBLISHED_HEADING.fullmatch(heading)
