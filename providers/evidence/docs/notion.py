"""Reads the pages of a Notion export. Of a page's properties, only an answer is for customers."""

import re

from bs4 import BeautifulSoup

from draftd.providers.evidence.docs.converted import Converted
from draftd.providers.evidence.docs.markdown import markdown_to_html, text_to_html
from draftd.providers.evidence.docs.questions import ANSWERS, bare_name, reason_to_skip_record
from draftd.providers.evidence.docs.visible import text_of

_OPENING = re.compile(r"(?P<title>\s*# .*\n\n)(?P<properties>(?:.+(?:\n|\Z))+)")
_PROPERTY = re.compile(r"^([^\W\d][\w ?/()-]{0,39}): ", re.M)
# One such line alone is as likely to be the page's own text, such as "Note: Business plan only".
_USUAL_PROPERTY = re.compile(
    r"tags|status|owner|category|notes|answer|created.*|last edited.*", re.I
)


def notion_markdown_to_html(source: str) -> Converted:
    properties = {}
    if opening := _OPENING.match(source):
        before, *found = _PROPERTY.split(opening["properties"])
        if not before and (len(found) > 2 or _USUAL_PROPERTY.fullmatch(found[0])):
            properties = dict(zip(found[::2], map(str.strip, found[1::2]), strict=True))
            source = f"{opening['title']}{_answer_in(properties)}\n{source[opening.end() :]}"
    return _page(markdown_to_html(source, mdx=False), properties)


def notion_html_to_html(source: str) -> Converted:
    page, properties = BeautifulSoup(f"<!doctype html>{source}", "lxml"), {}
    for table in page.select("table.properties"):
        for row in table.select("tr:has(th):has(td)"):
            ticks = ["Yes"] * len(row.select(".checkbox-on"))
            properties[text_of(*row.select("th"))] = text_of(*row.select("td")) or "".join(ticks)
        table.replace_with(BeautifulSoup(text_to_html(_answer_in(properties)), "html.parser"))
    # A database's table shows all of its columns and drafts, and each row has a page of its own.
    for database in page.select("table.collection-content"):
        database.extract()
    return _page(str(page), properties)


def _answer_in(properties: dict[str, str]) -> str:
    return next((value for name, value in properties.items() if bare_name(name) in ANSWERS), "")


def _page(html: str, properties: dict[str, str]) -> Converted:
    if reason := reason_to_skip_record(properties.items()):
        raise ValueError(reason)
    unread = ", ".join(name for name in properties if bare_name(name) not in ANSWERS)
    # In Notion, these three tell the reader what they need.
    settings = {k: v for k, v in properties.items() if k not in ("Groups", "Roles", "Password")}
    return Converted(html, settings, omissions=[f"only its properties {unread}"] * bool(unread))
