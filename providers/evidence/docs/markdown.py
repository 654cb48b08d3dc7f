"""Turns Markdown, MDX and plain text into HTML, without what site generators add to them."""

import re
import textwrap
import tomllib
from collections.abc import Callable
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt

_Replacement = str | Callable[[re.Match[str]], str]

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)

_CODE = (
    r"^[ \t>]*(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?P<ticks>`++).+?(?P=ticks)"
)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_ATTRIBUTES = rf"""(?:\s(?:"[^"]*+"|'[^']*+'|{_BRACES}|[^<>"'{{}}])*+|/)?"""
_MODULE_LINE = (
    r"""^(?:import\s(?:[\w\s{},*]{1,500}?\sfrom\s+)?["'][^"'\n]+["'];?[ \t]*$"""
    r"|export (?:(?:const|let|function) \w+ ?[=(]|default\b|\{)(?s:.*?)(?=\n\n(?![ \t})\]])|\Z))"
)
_TITLED_COMPONENTS = {"Accordion", "Card", "Details", "Expandable", "Step", "Tab", "TabItem"}
_LABEL = re.compile(r"""\b(?:title|label)=(["'])(.+?)\1""")

HOLE = "[…]"
"""Stands for a value that the site fills in when it is built."""


def front_matter(source: str) -> tuple[dict[str, Any], str]:
    """Return the page's settings and the rest. Raises ValueError if they cannot be read."""
    found = _FRONT_MATTER.match(source)
    if not found:
        return {}, source
    try:
        settings = tomllib.loads(found[2]) if found[1] == "+++" else yaml.safe_load(found[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        raise ValueError("its front matter is not valid") from error
    # Otherwise the two lines were rules around an ordinary paragraph.
    return (settings, source[found.end() :]) if isinstance(settings, dict) else ({}, source)


def text_to_html(source: str) -> str:
    """Read plain text as Markdown, which took its lists and underlined headings from there."""
    return str(MarkdownIt("js-default").disable("code").render(source))


def markdown_to_html(source: str, *, mdx: bool) -> str:
    # Without `html_block`, the Markdown between two tags is still read as Markdown.
    parser = MarkdownIt("js-default", {"html": True}).disable("html_block")
    # A <p> around an opening tag would close it again, so paragraphs are only set apart.
    for rule in ("paragraph_open", "paragraph_close"):
        parser.add_render_rule(rule, lambda *_: "<p></p>")
    if mdx or re.search(r"^[ \t]*</[A-Z][a-z]\w*>", source, re.M):
        parser.disable("code")  # inside components, indentation is only layout
    for pattern, replacement in _EXTENSIONS + (_MDX_EXPRESSIONS if mdx else []):
        source = _outside_code(pattern, replacement, source)
    return str(parser.render(source))


def _outside_code(pattern: str, replacement: _Replacement, source: str) -> str:
    def replace(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        return replacement(found) if callable(replacement) else found.expand(replacement)

    return re.sub(f"(?P<code>{_CODE})|{pattern}", replace, source, flags=re.M)


def _component(found: re.Match[str]) -> str:
    """Keep only a component's content, under its title if that says what it applies to."""
    if found["name"] not in _TITLED_COMPONENTS or found[0].endswith("/>"):
        return ""
    if found[0].startswith("</"):
        return "\n\n</details>\n\n"
    label = _LABEL.search(found[0])
    return f"\n\n<details><summary>{escape(label[2]) if label else ''}</summary>\n\n"


def _plain_tag(found: re.Match[str]) -> str:
    """Rewrite a JSX tag as one that Markdown knows for HTML."""
    hidden = ["hidden"] if re.search(r"""display:\s*["']none""", found["attributes"]) else []
    attributes = re.sub(rf"(?:[\w-]+=)?{_BRACES}", "", found["attributes"])
    return f"<{' '.join([found['tag'], *hidden, *attributes.split()])}>"


def _indented_admonition(found: re.Match[str]) -> str:
    return f"\n{found['title'] or ''}\n\n{textwrap.dedent(found['body'])}\n"


_EXTENSIONS: list[tuple[str, _Replacement]] = [
    # Comments and program text
    (r"<!--(?s:.*?)(?:-->|\Z)|\{/\*(?s:.*?)(?:\*/\}|\Z)", ""),
    (r"\{%-? *comment(?s:.*?)(?:endcomment *-?%\}|\Z)", ""),
    (r"<(?P<tag>script|style|CodeBlock)[\s>](?s:.*?)(?:</(?P=tag)>|\Z)", ""),
    (_MODULE_LINE, ""),
    # JSX
    (rf"</?(?P<name>[A-Z][a-z][\w.]*+){_ATTRIBUTES}>", _component),
    (rf"<(?P<tag>[a-z][\w-]*+)(?P<attributes>{_ATTRIBUTES})>", _plain_tag),
    # Admonitions, as Docusaurus, MkDocs and GitHub write them
    (r"^[ \t]*:::+ *\w*+ *\[?(?P<title>[^\]{\n]*).*", r"\n\g<title>\n"),
    (
        r'^(?:!!!|\?\?\?\+?|===) (?=[\w"])[\w ]*(?:"(?P<title>.*)")?\n(?P<body>(?:[ \t].*\n?|\n)*)',
        _indented_admonition,
    ),
    (r"(?<=>)[ \t]*\[![A-Za-z]+\][+-]?", ""),
    # A heading's own anchor, attribute lists, footnote marks and tables of contents
    (r"\\?\{ *#(?P<id>[\w.-]+) *\}", r'<a id="\g<id>"></a>'),
    (r"\{: [^{}\n]*\}|\{ ?\.[a-z][^{}\n]*\}|\[\^\w+\]:?|^\[\[?(?:TOC|toc)\]\]?$", ""),
    # Liquid, Jinja and Hugo
    (r"\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}", ""),
    (r"\{\{[^{}\n]*\}\}", HOLE),
]
_MDX_EXPRESSIONS: list[tuple[str, _Replacement]] = [
    (r"""\{ *["'](?P<words>[^"'\n]*)["'] *\}""", r"\g<words>"),
    (rf"</?>|^[ \t]*{_BRACES}[ \t]*$", ""),
    (rf"(?<!\\){_BRACES}", HOLE),
]
