"""Reduces a page to what its author says to a visitor."""

import re

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement

PLACEHOLDER = "[…]"
"""The placeholder for something that the page shows and that could not be read."""
TICK, CROSS = "✓", "✗"

HIDING_CLASSES = ("hidden", "d-none")
_UNSEEN = (
    "title, script, style, template, noscript, iframe, object, svg, video, audio, select, textarea,"
    " nav, footer, dialog, body > header:not(:has(h1)),"
    " [hidden], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo],"
    f" .{', .'.join(HIDING_CLASSES)}, .sr-only, .visually-hidden, .headerlink, .hash-link,"
    " [role=comment], [itemprop=comment], [itemprop=author], [rel=author],"
    " div#comments, #disqus_thread, .footnote-backref, .footnote-back, [role=doc-backlink]"
)
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")
# What a help centre puts around an article. "has-comments" marks the article itself.
_BOILERPLATE_CLASS = re.compile(
    r"^(?!(?:has|with|no|is)[-_]).*?(?<![a-z])(?:comments?|commentlist|replies|votes?|voting"
    r"|feedback|reactions?|byline|author|meta|breadcrumbs?|related|last-?updated)(?![a-z])",
    re.I,
)
_STRUCK = "del, s, strike, [style*=line-through i], [class*=line-through], .strikethrough"
_STRIKING_RULE = re.compile(r"\.([a-z_][\w-]*+)\s*\{[^{}]*line-through", re.I | re.A)
_AWAITS_A_VALUE = re.compile(r"\b(?:was|were|from|of)\s*$", re.I)

_ICONS = ":is(td, th, li) :is(svg, img, i, [role=img], span[class], span[aria-label])"
_CROSS_NAME = re.compile(
    r"\b(?:no|not|x|xmark|times|cross|close|minus|false|unavailable|unchecked|excluded)\b"
)
_TICK_NAME = re.compile(r"\b(?:yes|check(?:mark|ed)?|tick|true|included|available|supported)\b")


def prune(page: Tag) -> None:
    """Remove what a visitor does not see, and what others than the author wrote."""
    for icon in page.select(_ICONS):
        _name_icon(icon)
    for struck in _struck(page):
        # Without it, "was $19, now $9" would say something else.
        awaited = _AWAITS_A_VALUE.search(str(struck.previous_sibling or "")[-20:])
        struck.replace_with(PLACEHOLDER if awaited else "")
    boilerplate = filter(_is_boilerplate, page.find_all(class_=_BOILERPLATE_CLASS))
    sidebars = filter(_is_mostly_links, page.select("aside:not([role=note])"))
    for unseen in [
        *page.select(_UNSEEN),
        *sidebars,
        *page.find_all(style=HIDING_STYLE),
        *boilerplate,
    ]:
        unseen.extract()
    for line_break in page.find_all("br"):
        line_break.replace_with("\n")


def take_footnotes(page: BeautifulSoup) -> list[tuple[Tag, Tag]]:
    """Take the footnotes out of the page, and return each mark with its note."""
    notes = {f"#{tag['id']}": tag for tag in page.select(":is(li, p, div, aside)[id]")}
    links = page.select("sup > a[href], a[href]:has(> sup), a[href][role=doc-noteref]")
    return [(a, notes[href].extract()) for a in links if (href := str(a["href"])) in notes]


def text_of(*nodes: PageElement) -> str:
    return " ".join(_INVISIBLE.sub("", "".join(node.get_text() for node in nodes)).split())


def _name_icon(icon: Tag) -> None:
    """Keep the ticks and crosses that say what a plan includes."""
    if (icon.name != "svg" and text_of(icon)) or icon.find(["svg", "img", "i"]):
        return
    labels = [text_of(icon), *(str(icon.get(key, "")) for key in ("aria-label", "alt", "title"))]
    # A longer label describes a picture. In a class, "x" is more often an axis than a cross.
    names = [label for label in labels if len(label.split()) <= 2]
    names += [re.sub("-x-.*", "", name) for name in icon.get_attribute_list("class") if name]
    name = re.sub(r"[\W_]", " ", " ".join(names).lower())
    cell = icon.find_parent(["td", "th"])
    if _CROSS_NAME.search(name):
        mark = CROSS
    elif _TICK_NAME.search(name):
        mark = TICK
    elif cell and text_of(cell) == text_of(icon):
        mark = next(filter(None, labels), PLACEHOLDER)
    else:
        return
    # An icon is often hidden from screen readers, which would take the mark with it.
    wrappers = (tag for tag in icon.find_parents("span") if text_of(tag) == text_of(icon))
    [icon, *wrappers][-1].replace_with(f"{mark} ")


def _struck(page: Tag) -> list[Tag]:
    rules = "".join(str(style.string) for style in page.find_all("style"))
    return page.select(", .".join([_STRUCK, *_STRIKING_RULE.findall(rules)]))


def _is_mostly_links(aside: Tag) -> bool:
    """Tell whether an aside is a sidebar of links, and not a callout that may hold a condition."""
    links = aside.find_all("a")
    return len(links) > 2 and 2 * len(text_of(*links)) > len(text_of(aside))


def _is_boilerplate(tag: Tag) -> bool:
    holds_the_article = tag.name in ("html", "body", "main", "h1") or tag.find(["h1", "main"])
    return not holds_the_article and not tag.find_parent(["pre", "code"])
