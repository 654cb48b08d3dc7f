"""Takes Liquid, Jinja, Markdoc and Hugo tags out of a page."""

from draftd.providers.evidence.docs.rewrite import (
    END_OF_CALLOUT,
    END_OF_FOLD,
    Rule,
    callout,
    cut_out,
    fold,
    rewrite,
)
from draftd.providers.evidence.docs.visible import HOLE

_START, _END = r"(?:\{%-?|\{\{[<%])\s*", r"[^{}]*(?:%\}\}?|>\}\})"
# Only the site's build knows whether these are shown.
_CONDITIONAL = r"(?:if\w*(?<!iframe)|unless|case|for|capture|macro|comment|internal|private)\b"
_CALLOUT = r"(?:hint|callout|alert|admonition)\b"

_RULES: list[Rule] = [
    (
        rf"""{_START}tab\s[^{{}}"]*"(?P<label>[^"\n]*)"{_END}""",
        lambda found: fold(found["label"]),
    ),
    (rf"{_START}(?:end|/)tab\b{_END}", END_OF_FOLD),
    (rf"""{_START}badge\s[^{{}}"]*"(?P<label>[^"\n]*)"{_END}""", r"(\g<label>)"),
    (
        rf"""{_START}{_CALLOUT}(?:[^{{}}]*?title="(?P<title>[^"\n]*)")?{_END}""",
        lambda found: callout(found["title"] or ""),
    ),
    (rf"{_START}(?:end|/){_CALLOUT}{_END}", END_OF_CALLOUT),
    (_START + _END, ""),
    (r"\{\{[^{}\n]*\}\}", HOLE),
]


def without_templates(source: str) -> str:
    opening, closing = _START + _CONDITIONAL + _END, rf"{_START}(?:end|/){_CONDITIONAL}{_END}"
    return rewrite(cut_out(source, opening, closing), _RULES)
