"""Does what a page's scripts would: puts streamed text in place, and opens tabs and accordions."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Comment, Tag

from draftd.providers.evidence.docs.visible import HIDING_CLASSES, HIDING_STYLE, text_of

_REACT_SWAP = re.compile(r"""\$R[CRS]\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tabs-target", "href")
_CONTROLS = "[aria-controls], [aria-expanded], [role=tab], [data-toggle], [data-bs-toggle]"
_NOT_CONTENT = re.compile(r"menu|dialog|modal|tooltip|dropdown|listbox|popover|offcanvas|true")
_PANEL_CLASS = re.compile(
    r"(?:accordion|faq|collaps\w*)[-_]*(?:content|body|panel|answer|collapse)", re.I
)


def unfold(page: BeautifulSoup) -> None:
    by_id = {str(tag["id"]): tag for tag in page.find_all(id=True)}
    for script in page.find_all("script"):
        for ids in _REACT_SWAP.findall(str(script.string)):
            _swap_in([by_id.pop(each) for each in ids if each in by_id])
    for panel, label in list(_tabs(page, by_id)):
        _show(panel)
        if label:  # such as "Monthly" or "Yearly", without which its text would mislead
            (summary := page.new_tag("summary")).string = label
            panel.wrap(page.new_tag("details")).insert(0, summary)
    for tab in page.select("[role=tab]"):
        tab.extract()
    for panel in _folded(page, by_id):
        _show(panel)


def _swap_in(pair: list[Tag]) -> None:
    """Replace a React template and its fallback with the content streamed in a hidden holder."""
    if sorted(tag.name == "template" for tag in pair) != [False, True]:
        return
    holder, place = sorted(pair, key=lambda tag: tag.name == "template")
    if place.parent is None or any(each is holder for each in place.parents):
        return
    if str(place.previous_sibling) == "$?":
        depth = 1
        for node in list(place.next_siblings):
            if isinstance(node, Comment):
                depth += {"$": 1, "$?": 1, "$!": 1, "/$": -1}.get(str(node), 0)
            if not depth:
                break
            node.extract()
    place.replace_with(*list(holder.contents))


def _tabs(page: Tag, by_id: dict[str, Tag]) -> Iterator[tuple[Tag, str]]:
    """Yield each tab's panel and label. Without ids, they are paired in their order."""
    tabs = page.select("[role=tab], [data-toggle=tab], [data-bs-toggle=tab]")
    named = {id(panel): (panel, text_of(tab)) for tab in tabs if (panel := _target(tab, by_id))}
    yield from named.values()
    for panel in page.select("[role=tabpanel]"):
        if id(panel) in named:
            continue
        tab = by_id.get(str(panel.get("aria-labelledby")))
        if tab is None and panel.parent and (tab_list := _tab_list_of(panel)):
            position = len(panel.find_previous_siblings(role="tabpanel"))
            tab = next(iter(tab_list.select("[role=tab]")[position:]), None)
        yield panel, text_of(tab) if tab else ""


def _tab_list_of(panel: Tag) -> Tag | None:
    """Return a panel's tab list, by its ancestors: the nearest may be within an earlier panel."""
    for holder in list(panel.parents)[:3]:
        if tab_list := holder.find(role="tablist"):
            return tab_list
    return None


def _folded(page: Tag, by_id: dict[str, Tag]) -> Iterator[Tag]:
    """Yield the panels that a visitor can open: a control names each, or stands right before it."""
    yield from page.select("[hidden=until-found], [role=region][aria-labelledby]")
    for control in page.select(_CONTROLS):
        kinds = (control.get(name) for name in ("aria-haspopup", "data-toggle", "data-bs-toggle"))
        header = control.find_parent(["h2", "h3", "h4", "h5", "h6", "dt"]) or control
        panel = _target(control, by_id) or header.find_next_sibling()
        if panel and not _NOT_CONTENT.search(" ".join(map(str, [*kinds, panel.get("role")]))):
            yield panel
    for panel in page.find_all(class_=_PANEL_CLASS):
        if panel.find_previous_sibling():
            yield panel
    for question in page.find_all(["button", "dt", "h2", "h3", "h4", "h5"]):
        is_question = text_of(question).rstrip("+ ").endswith("?")
        if is_question and (answer := question.find_next_sibling()):
            yield answer


def _target(control: Tag, by_id: dict[str, Tag]) -> Tag | None:
    ids = (str(control.get(name, "")).removeprefix("#") for name in _POINTERS)
    return next((by_id[each] for each in ids if each in by_id), None)


def _show(panel: Tag) -> None:
    for name in ("hidden", "aria-hidden"):
        panel.attrs.pop(name, None)
    panel["style"] = HIDING_STYLE.sub("", str(panel.get("style", "")))
    panel["class"] = " ".join(
        each for each in panel.get_attribute_list("class") if each not in HIDING_CLASSES
    )
