"""Teaches docutils the directives and roles of Sphinx and its extensions, as far as text goes."""

import re
from collections import defaultdict
from typing import Any

from docutils import nodes, utils
from docutils.parsers.rst import Directive, directives, languages, roles

from draftd.providers.evidence.docs.published import is_marked_private
from draftd.providers.evidence.docs.rewrite import END_OF_FOLD, fold

_UNSEEN = re.compile(
    r"toctree|contents|index|todo(?:list)?|ifconfig|(?:literal)?include|raw|image|meta|highlight"
    r"|auto\w+|(?:py:)?(?:current)?module|\w+author|tabularcolumns|test(?:setup|cleanup)|comment"
    r"|graphviz|mermaid|uml|youtube|default-domain|header|footer|private|draft"
)
_CODE = ("code", "code-block", "sourcecode", "code-tab", "doctest", "testcode", "math")
_CALLOUTS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
    "seealso": "See also:",
}
_FOLDS = ("tab", "tab-item", "group-tab", "dropdown", "collapse")
_LAYOUT = ("only", "figure", "grid", "tabs", "tab-set", "glossary", "hlist")
_ENGLISH: Any = languages.get_language("en")
_TITLED = re.compile(r"(.+?)\s*<[^<>]+>", re.S)


class _SphinxDirective(Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = defaultdict(lambda: directives.unchanged, name=directives.unchanged)  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        name, argument = self.name.lower(), "".join(self.arguments)
        is_conditional = name == "only" and argument not in ("html", "not latex")
        if _UNSEEN.fullmatch(name) or is_marked_private(name) or is_conditional:
            return []
        if name in _CODE:
            code = [*argument.splitlines()[name != "math" :], *self.content]
            return [nodes.literal_block("", "\n".join(code))]
        box: nodes.Element = nodes.block_quote() if name in _CALLOUTS else nodes.container()
        if name in _FOLDS:
            box += nodes.raw("", fold(argument), format="html")
        elif name not in _LAYOUT:
            label, _ = self.state.inline_text(f"{_CALLOUTS.get(name, '')} {argument}", self.lineno)
            box += nodes.paragraph("", "", *label)
        self.state.nested_parse(self.content, self.content_offset, box)
        if name in _FOLDS:
            box += nodes.raw("", END_OF_FOLD, format="html")
        return [box]


def _sphinx_role(name: str, _: str, text: str, *__: Any, **___: Any) -> tuple[Any, Any]:
    text = utils.unescape(text)
    if titled := _TITLED.fullmatch(text):
        text = titled[1]
    elif name in ("ref", "doc"):
        return [nodes.inline("", re.sub(r".*/|[-_]", " ", text).strip(), label=text)], []
    elif name in ("guilabel", "menuselection"):
        text = re.sub(r"&(?=\w)", "", text).replace("-->", "→")
    return [nodes.Text(re.sub(r"^~(?:\w+\.)*(?=[^\W\d])|^!", "", text))], []


def register_markup(source: str) -> None:
    """Register what the source uses and docutils lacks, or would read another file for."""
    for name in set(re.findall(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::", source.lower())):
        if name not in _ENGLISH.directives or name in (*_CODE, *_LAYOUT) or _UNSEEN.fullmatch(name):
            directives.register_directive(name, _SphinxDirective)
    for name in set(re.findall(r":([\w:.+-]{1,40}):`", source.lower())):
        if name not in _ENGLISH.roles or name == "math":
            roles.register_local_role(name, _sphinx_role)
