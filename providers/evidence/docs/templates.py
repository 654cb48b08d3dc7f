"""Turns MDX components and the tags of Liquid, Jinja, Markdoc and Hugo into plain HTML."""

import re
from html import escape

from draftd.providers.evidence.docs.rewrite import (
    END_OF_CALLOUT,
    END_OF_FOLD,
    Rule,
    callout,
    cut_out,
    fold,
    rewrite,
)
from draftd.providers.evidence.docs.visible import PLACEHOLDER

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_ATTRIBUTES = rf"""(?:\s(?:"[^"]*+"|'[^']*+'|{_BRACES}|[^<>"'{{}}])*+|/)?"""
_MODULE_LINE = (
    r"""^(?:import\s(?:[\w\s{},*]{1,500}?\sfrom\s+)?["'][^"'\n]+["'];?[ \t]*$"""
    r"|export (?:(?:const|let|function) \w+ ?[=(]|default\b|\{)(?s:.*?)(?=\n\n(?![ \t})\]])|\Z))"
)
_WITHHELD = (
    r"(?:Visibility(?!\s+for=.humans)|(?:Internal|Private|Admin|Staff)(?:Only)?"
    r"|Draft|Hidden|Comment|If|Show|FeatureFlag)(?![\w.])"
)
_FOLDS = {"Accordion", "Card", "Details", "Expandable", "Step", "Tab", "TabItem"}
_CALLOUTS = {"Admonition", "Alert", "Aside", "Callout", "Danger", "Info", "Note", "Tip", "Warning"}
_BADGE = re.compile(r"\w*(?:Badge|Pill|Chip)|Tag|\w+Only")
_ICON = re.compile(r"\w*Icon\w*|Check\w*|Cross|Tick|Yes|No")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")

_START, _END = r"(?:\{%-?|\{\{[<%])\s*", r"[^{}]*(?:%\}\}?|>\}\})"
# Only the site's build knows whether these are shown.
_CONDITIONAL = r"(?:if\w*(?<!iframe)|unless|case|for|capture|macro|comment|internal|private)\b"
_CALLOUT_TAG = r"(?:hint|callout|alert|admonition)\b"

_TEMPLATE_TAGS: list[Rule] = [
    (
        rf"""{_START}tab\s[^{{}}"]*"(?P<label>[^"\n]*)"{_END}""",
        lambda found: fold(found["label"]),
    ),
    (rf"{_START}(?:end|/)tab\b{_END}", END_OF_FOLD),
    (rf"""{_START}badge\s[^{{}}"]*"(?P<label>[^"\n]*)"{_END}""", r"(\g<label>)"),
    (
        rf"""{_START}{_CALLOUT_TAG}(?:[^{{}}]*?title="(?P<title>[^"\n]*)")?{_END}""",
        lambda found: callout(found["title"] or ""),
    ),
    (rf"{_START}(?:end|/){_CALLOUT_TAG}{_END}", END_OF_CALLOUT),
    (_START + _END, ""),
    (r"\{\{[^{}\n]*\}\}", PLACEHOLDER),
]


def without_templates(source: str) -> str:
    opening, closing = _START + _CONDITIONAL + _END, rf"{_START}(?:end|/){_CONDITIONAL}{_END}"
    return rewrite(cut_out(source, opening, closing), _TEMPLATE_TAGS)


def without_components(source: str) -> str:
    source = rewrite(source, _PROGRAM_TEXT)
    source = cut_out(source, rf"<{_WITHHELD}{_ATTRIBUTES}(?<!/)>", rf"</{_WITHHELD}>")
    return rewrite(source, _JSX_TAGS)


def without_expressions(source: str) -> str:
    return rewrite(source, _EXPRESSIONS)


def _component(found: re.Match[str]) -> str:
    """Keep a component's content, and those of its attributes that say what it applies to."""
    tag, name = found[0], found["name"]
    label = _attribute(tag, "title", "label", "text", "value")
    if tag.endswith("/>"):
        return _empty_component(tag, name, label)
    if name in _FOLDS:
        return END_OF_FOLD if tag.startswith("</") else fold(label)
    if _BADGE.fullmatch(name) and not name.endswith("Only"):
        return ")" if tag.startswith("</") else "("
    plans = f"({named})\n\n" if (named := _plans(tag)) else ""
    if name in _CALLOUTS:
        return END_OF_CALLOUT if tag.startswith("</") else plans + callout(escape(label))
    return plans


def _empty_component(tag: str, name: str, label: str) -> str:
    spelled = _WORD_START.sub(" ", name)
    if _ICON.fullmatch(name):
        return f'<i class="{spelled} {escape(_attribute(tag, "icon", "name"))}"></i>'
    if _BADGE.fullmatch(name):
        label = escape(label) or _plans(tag) or re.sub(" ?Badge", "", spelled)
    else:
        label = _plans(tag)
    return label and f"({label})"


def _plans(tag: str) -> str:
    found = re.search(r"""\s(plan|tier|edition)s?=("[^"]*"|'[^']*'|\{\s*\[[^\]]*\])""", tag)
    names = re.findall(r"\w[\w ]*", found[2]) if found else []
    return f"{' or '.join(map(str.capitalize, names))} {found[1]}" if found and names else ""


def _attribute(tag: str, *names: str) -> str:
    found = (re.search(rf"""\s{name}=\{{?(["'])(.+?)\1""", tag) for name in names)
    return next((each[2] for each in found if each), "")


def _plain_tag(found: re.Match[str]) -> str:
    """Rewrite a JSX tag as one that Markdown knows for HTML."""
    attributes = found["attributes"].replace("className=", "class=")
    hidden = ["hidden"] if re.search(r"""display:\s*["']none""", attributes) else []
    struck = ['style="line-through"'] if re.search(r""":\s*["']line-through""", attributes) else []
    attributes = re.sub(rf"(?:(?<![\w-])[\w-]++=)?{_BRACES}", "", attributes)
    return f"<{' '.join([found['tag'], *hidden, *struck, *attributes.split()])}>"


_PROGRAM_TEXT: list[Rule] = [
    (r"<(?P<tag>script|style|CodeBlock)[\s>](?s:.*?)(?:</(?P=tag)>|\Z)", ""),
    (_MODULE_LINE, ""),
]
_JSX_TAGS: list[Rule] = [
    (rf"</?(?P<name>[A-Z][a-z][\w.]*+){_ATTRIBUTES}>", _component),
    (rf"<(?P<tag>[a-z][\w-]*+)(?P<attributes>{_ATTRIBUTES})>", _plain_tag),
]
_EXPRESSIONS: list[Rule] = [
    (r"""\{ *["'](?P<words>[^"'\n]*)["'] *\}""", r"\g<words>"),
    (rf"</?>|^[ \t]*{_BRACES}[ \t]*$", ""),
    (rf"(?<!\\){_BRACES}", PLACEHOLDER),
]
