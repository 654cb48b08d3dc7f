"""Turns reStructuredText into HTML, without reading any other file or address."""

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree

from draftd.providers.evidence.docs.converted import Converted
from draftd.providers.evidence.docs.sphinx import register_markup
from draftd.providers.evidence.docs.visible import PLACEHOLDER

_ERROR = 3
_NEVER = 5
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "strip_comments": True,
    "report_level": _NEVER,
    "halt_level": _NEVER,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "footnote_backlinks": False,
    "stylesheet_path": [],
    "output_encoding": "unicode",
}


def rst_to_html(source: str) -> Converted:
    register_markup(source)
    try:
        document = publish_doctree(source, settings_overrides=_SETTINGS)
        faults = [each.get("line") for each in document.findall(_has_swallowed_text)]  # type: ignore[attr-defined]
        settings = _take_settings(document)
        _fill_in_references(document)
        page = str(publish_from_doctree(document, writer="html5", settings_overrides=_SETTINGS))
    except Exception as error:  # docutils fails in many ways on markup that is nested wrongly
        raise ValueError("it is not valid reStructuredText; correct it") from error
    if faults:
        raise ValueError(f"its markup at line {faults[0]} is not valid; correct it")
    return Converted(page.partition("</head>")[2], settings)


def _has_swallowed_text(node: nodes.Node) -> bool:
    """Tell whether a node is an error in place of some text, which may have held a condition."""
    is_an_error = isinstance(node, nodes.system_message) and node["level"] >= _ERROR
    return is_an_error and node.next_node(nodes.literal_block) is not None


def _take_settings(document: nodes.document) -> dict[str, str]:
    """Return the first field list. Above the title, it is front matter, which Sphinx hides."""
    fields = document.next_node(nodes.field_list)
    if fields is None or fields.parent is not document:
        return {}
    document.remove(fields)
    return {each[0].astext(): each[1].astext() for each in fields.findall(nodes.field)}


def _fill_in_references(document: nodes.document) -> None:
    for label in list(document.findall(nodes.label)):
        label.parent.remove(label)
    for unknown in list(document.findall(nodes.problematic)):
        text = unknown.astext()
        if len(text) > 2:  # a shorter one is a stray asterisk or the like
            shown = PLACEHOLDER if text.startswith("|") else text.strip("`_")
            unknown.parent.replace(unknown, nodes.Text(shown))
    for reference in list(document.findall(nodes.inline)):
        target = document.ids.get(document.nameids.get(reference.get("label", "").lower()) or "")
        if isinstance(target, nodes.section):
            reference.parent.replace(reference, nodes.Text(target[0].astext()))
