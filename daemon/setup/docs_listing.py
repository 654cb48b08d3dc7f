"""Lists what customers may be told, and what was left out of the docs."""

import mimetypes
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from draftd.findings import Finding, Grade
from draftd.providers.evidence.docs.files import UNKNOWN_FORMAT
from draftd.providers.evidence.docs.published import LeftOut

_SITE_FILES = {
    ".css",
    ".scss",
    ".js",
    ".jsx",
    ".ts",
    ".tsx",
    ".map",
    ".webp",
    ".woff",
    ".woff2",
    ".ttf",
}


def told_findings(places: Sequence[str]) -> Iterator[Finding]:
    """Yield a line for each folder, with its pages."""
    by_folder = defaultdict(list)
    for place in places:
        folder, slash, name = place.rstrip("/").rpartition("/")
        by_folder[folder + slash].append(name)
    for folder, names in by_folder.items():
        yield Finding("public", f"{folder} {', '.join(names)}".strip())


def left_out_findings(left_out: Sequence[LeftOut]) -> Iterator[Finding]:
    """Name each file with its reason. Pictures and the like are only counted."""
    counted = Counter[str]()
    for each in left_out:
        path = PurePosixPath(each.place)
        if each.reason == UNKNOWN_FORMAT and _holds_no_text(path):
            counted[path.suffix.lower() or path.name] += 1
        else:
            grade = Grade.WARNING if each.reason == UNKNOWN_FORMAT else Grade.OK
            yield Finding("left out", f"{each.place}: {each.reason}", grade)
    if counted:
        kinds = ", ".join(f"{count} {kind}" for kind, count in counted.most_common())
        yield Finding("left out", f"pictures and a site's own files: {kinds}")


def _holds_no_text(path: PurePosixPath) -> bool:
    kind = (mimetypes.guess_type(path.name)[0] or "").partition("/")[0]
    is_hidden = path.name.startswith((".", "_"))
    return is_hidden or kind in ("image", "audio", "video") or path.suffix.lower() in _SITE_FILES
