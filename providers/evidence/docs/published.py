"""Tells pages that are meant for customers from private ones in the same folder.

"Internal notes" and "Fees (draft)" are marked as private. "Internal links" and "Draft invoices" may
be features of a product. So a mark counts only where it stands alone or is set apart.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeVar

AnyPath = TypeVar("AnyPath", bound=PurePath)

# Site generators skip what begins with "_", but for Hugo's index and Jekyll's usual collections.
_NOT_A_PAGE = re.compile(
    r"\..*|_(?!index\.|(?:posts|docs|pages)$).*|node_modules"
    r"|partials|includes|snippets|(?:\w+_)?versioned_docs|version-\d[\w.]*(?<!\.md)(?<!\.mdx)"
    r"|(?-i:CLAUDE|AGENTS|GEMINI|TODO)\.md",
    re.I,
)
_NOTION_ID = re.compile(r" [\da-f]{32}(?:_all)?$")

_INTERNAL = r"(?:intern(?:al|e[nrs]?|[oa]s?)?|confiden(?:tial|cial|tiel)\w*|vertraulich\w*)"
_FILLER = (
    r"(?:for|use|only|and|strictly|notes?|docs?|documents?|documentation|pages?|files?|stuff|team"
    r"|staff|wiki|nur|für|den|gebrauch|notizen|solo|para|uso|usage|réservé|à|un|alleen|voor"
    r"|gebruik|\d+)"
)
_BUSINESS_TOPICS = (
    r"(?:pric\w+|discounts?|polic\w+|(?:run|play|hand)books?|process\w*|procedures?|guide\w*"
    r"|memos?|faqs?|kb|knowledge base|support|sales|roadmap|ops|operations|info\w*)"
)
_PLAIN_MARK = re.compile(
    rf"(?:{_FILLER} )*+{_INTERNAL}(?: (?:{_FILLER}|{_BUSINESS_TOPICS}|{_INTERNAL}))*+"
    r"|.* internal (?:use )?only|\w+ confidential|private (?:notes|and confidential)|社[内外][用秘]"
    r"|(?!team only)(?:for )?(?:the )?(?:\w+ (?=team))?(?:staff|employees?|team)"
    r"(?: use| eyes)? only|unpublished|unreleased|wip"
    r"|work in progress|not (?:public|for (?:customers|publication|distribution))"
    r"|(?:please )?(?:do not|don ?t) (?:publish|share|distribute)"
    r"(?: this(?: page| doc\w*)?)?(?: externally| outside.*| (?:with|to) (?:customers|clients))?"
)
# As a heading, one of these may name a feature or a plan.
_WEAK_MARK = re.compile(
    r"drafts?|priv(?:ate?|ée?s?|ad[oa]s?)|entw(?:urf|ürfe)|brouillons?|borrador(?:es)?|bozz[ae]"
    r"|team only"
)
_IN_CAPS = re.compile(r"(?<![A-Za-z])(?:INTERNAL|CONFIDENTIAL|DRAFT|WIP)(?![A-Za-z]|[_ ][A-Z]{2})")
_SEPARATOR = re.compile(r"[\[\](){}:|.,;!]|\s[-–—]+\s|--|__")
_BRACKETED = re.compile(r"[\[(]([^\[\]()]+)[\])]")
_ABOUT_ITSELF = re.compile(
    r"this (?:page|doc\w*|article|section|note|guide) is (?:still )?(?:an? )?"
)
_COMMENTS = re.compile(
    r"\d+ (?:comments?|replies)|comments \(\d+\)|leave a (?:comment|reply)", re.I
)

_FLAGS = {
    "draft",
    "unlisted",
    "hidden",
    "private",
    "internal",
    "confidential",
    "noindex",
    "headless",
}
_AUDIENCE_KEYS = (
    "status",
    "statut",
    "estado",
    "visibility",
    "audience",
    "access",
    "classification",
)
_UNFINISHED = ("in review", "in progress", "not started", "archived", "staff", "employees")
_PROPERTY = re.compile(r"(?:^|(?<= ))(?P<name>[A-Z]\w+): (?P<value>(?:(?! [A-Z]\w+: )[^;\n])*)")


@dataclass(frozen=True)
class LeftOut:
    place: str
    reason: str


def without_notion_id(name: str) -> str:
    return _NOTION_ID.sub("", name)


def reason_to_skip_copy(path: AnyPath, is_there: Callable[[AnyPath], bool]) -> str | None:
    """Notion exports a database twice: as its view shows it, and with all rows."""
    shown = path.name.removesuffix("_all.csv") + ".csv"
    is_a_copy = path.name.endswith("_all.csv") and is_there(path.with_name(shown))
    return f"it repeats {shown}" if is_a_copy else None


def reason_to_skip_name(name: str, *, is_folder: bool) -> str | None:
    if not name.isprintable():  # it could be neither stored nor linked to
        return "its name is not valid text"
    if _NOT_A_PAGE.fullmatch(name):
        return "a site would not publish that name"
    title = without_notion_id(name if is_folder else name.rpartition(".")[0] or name)
    words = _words(title)
    is_private = (
        is_marked_private(title)
        or re.search(rf" {_INTERNAL}$|^confidential ", words)
        or (is_folder and re.match(rf"(?:\d+ )?{_INTERNAL} ", words))
        or (is_folder and re.fullmatch(rf"(?:{_WEAK_MARK.pattern}) (?:{_FILLER}|posts?)", words))
        # A page may well be called "drafts", but a folder of that name is the author's own.
        or (any(map(_WEAK_MARK.fullmatch, _pieces(title))) and (is_folder or words != "drafts"))
    )
    return "its name marks it as private" if is_private else None


def reason_to_skip_settings(front_matter: Mapping[str, Any]) -> str | None:
    for key, value in front_matter.items():
        name, said = str(key).lower(), _words(str(value))
        if name == "password" and value:
            return "it has a password"
        if (
            (name in _FLAGS and said in ("true", "yes"))
            or (name in ("published", "publish", "public") and said in ("false", "no"))
            or (
                name in _AUDIENCE_KEYS
                and (said in _UNFINISHED or _FLAGS & {*said.split()} or _is_a_mark(said))
            )
            or (name == "tags" and any(map(_PLAIN_MARK.fullmatch, _pieces(str(value)))))
            or (name in ("groups", "roles") and value)
        ):
            return f'it has "{key}: {value}"'
    return None


def properties_in(opening: Sequence[str]) -> dict[str, str]:
    """Return the `Name: value` lines below a title, which is where Notion puts its front matter."""
    found: dict[str, str] = {}
    for paragraph in opening:
        if not re.match(r"(?:- )?[\w ]{1,30}: ", paragraph):
            break
        found |= {each["name"]: each["value"] for each in _PROPERTY.finditer(paragraph[:2_000])}
    # In a page's text, these three tell the reader what they need.
    return {k: value for k, value in found.items() if k not in ("Groups", "Roles", "Password")}


def is_marked_private(title: str) -> bool:
    """Tell whether a name or a heading is a privacy mark, or has one set apart."""
    tags = {*map(_words, _BRACKETED.findall(title[:200]))} - {_words(title)}
    is_plain = any(map(_PLAIN_MARK.fullmatch, _pieces(title)))
    return is_plain or any(map(_is_a_mark, tags)) or _IN_CAPS.search(title) is not None


def is_private_notice(paragraph: str) -> bool:
    """Tell whether a paragraph opens by saying that its page or section is not for customers."""
    if paragraph.startswith("- "):
        return False
    # A callout's title comes first, as in "Warning: internal use only".
    first, second, *_ = [*filter(None, _pieces(paragraph.replace("\n", ":"))), "", ""]
    opening = [first, second] if first.count(" ") < 2 else [first]
    if about := _ABOUT_ITSELF.match(first):
        return _is_a_mark(first[about.end() :].partition(" and ")[0])
    is_in_caps = _IN_CAPS.match(paragraph.lstrip("[(")) and _WEAK_MARK.fullmatch(first)
    return bool(is_in_caps) or any(map(_PLAIN_MARK.fullmatch, opening))


def is_for_readers_comments(heading: str) -> bool:
    return _COMMENTS.fullmatch(heading) is not None


def _is_a_mark(words: str) -> bool:
    return bool(_PLAIN_MARK.fullmatch(words) or _WEAK_MARK.fullmatch(words))


def _pieces(text: str) -> list[str]:
    return list(map(_words, _SEPARATOR.split(text[:200])))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
