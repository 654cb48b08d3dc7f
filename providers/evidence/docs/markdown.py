"""Turns Markdown, MDX and plain text into HTML, without what site generators add to them."""

import re
import textwrap
import tomllib
from typing import Any

import yaml
from markdown_it import MarkdownIt

from draftd.providers.evidence.docs.blocks import read_html
from draftd.providers.evidence.docs.rewrite import (
    END_OF_CALLOUT,
    END_OF_FOLD,
    Rule,
    callout,
    fold,
    rewrite,
)
from draftd.providers.evidence.docs.templates import (
    without_components,
    without_expressions,
    without_templates,
)

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_COMMENTS: Rule = (r"<!--(?s:.*?)(?:-->|\Z)|\{/\*(?s:.*?)(?:\*/\}|\Z)", "")


def front_matter(source: str) -> tuple[dict[str, Any], str]:
    """Return the page's settings and the rest. Raise ValueError if the settings are invalid."""
    found = _FRONT_MATTER.match(source)
    if not found:
        return {}, source
    try:
        settings = tomllib.loads(found[2]) if found[1] == "+++" else yaml.safe_load(found[2])
    except Exception as error:  # PyYAML lets out whatever a value such as "!!bool x" raises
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
    source = without_templates(without_components(rewrite(source, [_COMMENTS])))
    source = rewrite(source, _EXTENSIONS)
    return str(parser.render(without_expressions(source) if mdx else source))


def _indented_block(found: re.Match[str]) -> str:
    title, body = found["title"] or "", rewrite(textwrap.dedent(found["body"]), [_INDENTED_BLOCKS])
    if found[0].startswith("="):
        return fold(title) + body + END_OF_FOLD
    return callout(title) + body + END_OF_CALLOUT


def _footnote(found: re.Match[str]) -> str:
    """Return a footnote as a hidden element, since one that no mark points to is not published."""
    return f'\n<div hidden id="fn:{found["id"]}">{" ".join(found["note"].split())}</div>\n'


def _keys(found: re.Match[str]) -> str:
    return found["keys"].replace("-", " ").title()


_INDENTED_BLOCKS: Rule = (
    r'^(?:!!!|\?\?\?\+?|===[+!]?) (?=[\w"])[\w ]*(?:"(?P<title>.*)")?\n'
    r"(?P<body>(?:[ \t].*\n?|\n)*)",
    _indented_block,
)
_EXTENSIONS: list[Rule] = [
    # Admonitions and tabs, as Docusaurus, MkDocs and GitHub write them
    (
        r"^:::+ *(?:note|tip|info|warning|caution|danger|important) *\[?(?P<title>[^\]{\n]*+).*+\n"
        r"(?P<body>(?:(?![ \t]*:::).*+\n){0,40}+)[ \t]*:::+[ \t]*$",
        lambda found: callout(found["title"]) + textwrap.dedent(found["body"]) + END_OF_CALLOUT,
    ),
    (r"^[ \t]*:::+ *\w*+ *\[?(?P<title>[^\]{\n]*).*", r"\n\g<title>\n"),
    (r"^[ \t]*///+ *[\w-]*+ *(?:\| *(?P<title>.*))?$", r"\n\g<title>\n"),
    _INDENTED_BLOCKS,
    (r"(?<=>)[ \t]*\[![A-Za-z]+\][+-]?", ""),
    # Footnotes
    (
        r"^\[\^(?P<id>[\w-]+)\]:(?P<note>.*(?:\n(?![#\[]).+|\n+(?: {2}|\t).+)*)",
        _footnote,
    ),
    (r"\[\^(?P<id>[\w-]+)\]", r'<sup><a href="#fn:\g<id>"></a></sup>'),
    # Tracked changes, highlights and keys
    (r"\{--(?s:.{0,2000}?)--\}|\{>>(?s:.{0,2000}?)<<\}|\{~~(?s:.{0,2000}?)~>", ""),
    (r"\{(?:\+\+|==)|(?:\+\+|==|~~)\}", ""),
    (r"(?<![\w=])(?P<mark>==|\^\^)(?P<words>[^\s=^](?:.{0,500}?\S)??)(?P=mark)", r"\g<words>"),
    (r"(?<![\w+])\+\+(?P<keys>[\w-]+(?:\+[\w-]+)*)\+\+", _keys),
    # A heading's own anchor, attribute lists, tables of contents, abbreviations and snippets
    (r"\\?\{ *#(?P<id>[\w.-]+) *\}", r'<a id="\g<id>"></a>'),
    (r"\{: ?[^{}\n]*\}|\{ ?(?:\.[a-z]|[a-z-]+=[^=])[^{}\n]*\}", ""),
    (r"^\[\[?(?:TOC|toc)\]\]?$|^\*\[[^\]\n]+\]:.*", ""),
    (r"^[ \t]*-+8<-+(?:[ \t].*|\n(?:.+\n)*?[ \t]*-+8<-+)$", ""),
    # Icons, embeds and wiki links
    (
        r"(?:(?<=[\w:]) )?(?<![\w:/]):(?P<icon>[a-z][a-z\d_-]*):(?![\w:/])",
        r'<i class="\g<icon>"></i>',
    ),
    (r"!\[\[[^\[\]\n]+\]\]", ""),
    (r"\[\[(?:[^\[\]|\n]+\|)?(?P<words>[^\[\]|\n]+)\]\]", r"\g<words>"),
]


def as_prose(text: str) -> str:
    """Return text without markup, with each paragraph, item and table row on its own line."""
    _, blocks = read_html(text_to_html(text), resolve=lambda _: None)
    return "\n".join(block.text for block in blocks)
