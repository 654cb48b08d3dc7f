"""Rewrites a page's source by patterns, and leaves its code as it is."""

import re
from collections.abc import Callable, Iterable
from html import escape

from draftd.providers.evidence.docs.visible import PLACEHOLDER

Replacement = str | Callable[[re.Match[str]], str]
Rule = tuple[str, Replacement]

END_OF_FOLD = "\n\n</details>\n\n"
END_OF_CALLOUT = "\n\n</aside>\n\n"

_CODE = (
    r"(?P<code>^[ \t>]*(?P<fence>`{3,}+(?!.*`)|~{3,}+)"
    r"(?s:.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?P<ticks>`++).+?(?P=ticks))"
)


def rewrite(source: str, rules: Iterable[Rule]) -> str:
    for pattern, replacement in rules:
        source = _outside_code(pattern, replacement, source)
    return source


def cut_out(source: str, opening: str, closing: str) -> str:
    """Remove each span from an opening to its closing. Spans may nest, or lack their closing."""
    kept, resume, depth = "", 0, 0
    for found in re.finditer(f"{_CODE}|(?P<opening>{opening})|{closing}", source, re.M):
        if found["opening"]:
            if not depth:
                kept += source[resume : found.start()]
            depth += 1
        elif depth and not found["code"]:
            depth -= 1
            resume = found.end()
            # Cut from within a line, it leaves a sentence that says something else.
            beside = kept[kept.rfind("\n") + 1 :] + source[resume : resume + 200].partition("\n")[0]
            if not depth and beside.strip():
                kept += PLACEHOLDER
    return kept if depth else kept + source[resume:]


def fold(label: str) -> str:
    """Open a part of the page, such as a tab, whose label counts as its heading."""
    return f"\n\n<details><summary>{escape(label)}</summary>\n\n"


def callout(title: str) -> str:
    """Open a note or a warning. Its title is still Markdown."""
    return f"\n\n<aside role=note>\n\n{title}\n\n"


def _outside_code(pattern: str, replacement: Replacement, source: str) -> str:
    def replace(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        return replacement(found) if callable(replacement) else found.expand(replacement)

    return re.sub(f"{_CODE}|{pattern}", replace, source, flags=re.M)
