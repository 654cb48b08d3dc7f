"""Works out where Docusaurus publishes a page, which is not always at its file's path.

The rules are those of @docusaurus/plugin-content-docs (numberPrefix.ts, slug.ts and docs.ts).
"""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

# "02-billing" is ordered by its number. A date or a version, such as "2.1-upgrade", keeps it.
_NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_CONFIG_DEPTH = 3  # as from versioned_docs/version-2/guides


def is_site(docs: Path) -> bool:
    """Tell whether a folder of docs belongs to a Docusaurus site, or was copied from one."""
    folders = [docs, *docs.parents[:_CONFIG_DEPTH]]
    signs = [*(each.glob("docusaurus.config.*") for each in folders), docs.glob("*/_category_.*")]
    return any(next(found, None) for found in signs)


def published_path(source: PurePosixPath, front_matter: Mapping[str, Any]) -> str:
    """Return a page's path below the docs' address. An index page ends in a slash, or is empty."""
    keeps_numbers = front_matter.get("parse_number_prefixes") is False
    *folders, name = (
        part if keeps_numbers else _NUMBER_PREFIX.sub("", part)
        for part in (*source.parent.parts, source.stem)
    )
    is_an_index = source.stem.lower() in ("index", "readme", source.parent.name.lower())
    slug = str(front_matter.get("slug") or ("" if is_an_index else front_matter.get("id") or name))
    return slug[1:] if slug.startswith("/") else "/".join([*folders, slug])
