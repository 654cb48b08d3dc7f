"""Takes from a passage what reads well in a mail, away from the page that it stood on."""

import re
from collections.abc import Callable
from itertools import pairwise

from draftd.evidence import Passage
from draftd.prompts.write import Paragraph, Quote, Sentence, Style
from draftd.providers.text import LIST_MARKER, is_code, sentences, statements_of

_MAX_CHARACTERS = 1_400

# The reader would miss what this points to.
_POINTS_ELSEWHERE = re.compile(
    r"(?<! or )\b(?:above|below)\b(?! (?:the|your|a|an|that|\W?\d+)\b)"
    r"|\b(?:screenshot|as shown|pictured|like so|(?:previous|next|last) (?:step|section))"
    r"|\bth(?:is|e following) (?:example|image|video|table|code)\b",
    re.I,
)
# These make sense only on a web page, and a paragraph can end without them.
_PAGE_TALK = re.compile(
    r"\bthis (?:page|guide|section|article)\b|\breach out\b|\bget in touch\b|\blet us know\b"
    r"|\b(?:contact|e-?mail|write to|message) (?:us|our|support)\b",
    re.I,
)
_NEEDS_A_LINK = re.compile(
    r"^(?:See(?! (?:all|the (?:number|list)))|Read|Learn|Check out)\b|\b[Cc]lick here\b"
    r"|\bhere\W*$|^Here['’]s how\b[^.]{0,20}[.!]$|→$"
)
_PROMISES_STEPS = re.compile(
    r"\b(?:(?:these|following) (?:steps|instructions)|here['’]s how to)\b(?!.*://)", re.I
)
_CONTINUES = re.compile(
    r"(?:This|That|These|Those|It|They|Then|Next|Now|Also|And|But|So|Or|However|Otherwise|Finally"
    r"|Alternatively|Additionally|Once|After that|In (?:that|this) case|For (?:example|instance)"
    r"|As an example|Note|P\.S|(?:You|We) can (?:also|then))\b"
)
_ONE_STEP_OF_MANY = re.compile(r"> (?:Step \d|\d+[.)] )", re.I)
_RESUMED_STEPS = re.compile(r"\n\n(?!1\. )\d+\. ")
# What the docs reader did not know, or could not fill in.
_MARKUP = re.compile(
    r"\[…\]|\*\*|__|`|~~|\]\(|\[\[|\[\^|\[[ xX]\]|[{}]|(?<!\w)(?:\+\+|==|\^\^)\w|-8<-|:::|!!!"
    r"|(?<![\w:/]):[a-z][\w-]*:|</\w|/>|<\w+ [\w-]+=|&#?\w+;|^#+ |\|\s*:?--|\$\$"
)
_RESTRICTS = re.compile(
    r"\b(?:only|except|unless|requires?|required|must|upgrad\w+|limited to|at most|up to \d+"
    r"|(?:not|n['’]t|no longer) (?:\w+ )?(?:available|support\w*|includ\w+|possible|work|apply)"
    r"|cannot|can['’]t|unavailable|exclud(?:es?|ing) (?:VAT|tax)|deprecated|beta|add-on"
    r"|costs?|fees?|extra charge|(?-i:[A-Z])\w+ (?:plan|tier|edition)s?|enterprise|premium"
    r"|(?:paid|higher|annual|yearly) (?:plan|tier|account|billing|subscription)s?"
    r"|irreversible|permanently)\b|[$€£]\d",
    re.I,
)


def excerpt(passage: Passage, fits: Callable[[list[str]], bool] = bool) -> list[str]:
    """Return a passage's paragraphs, up to the first that needs its page. There may be none."""
    text = passage.text
    if _CONTINUES.match(text) or _MARKUP.search(passage.title):
        return []
    if _ONE_STEP_OF_MANY.search(passage.title) or _RESUMED_STEPS.search(text):
        return []
    kept: list[str] = []
    for paragraph, following in pairwise([*text.split("\n\n"), ""]):
        usable = _usable_part(paragraph, following)
        longer = [*kept, usable]
        if not usable or sum(map(len, longer)) > _MAX_CHARACTERS or not fits(longer):
            break
        kept.append(usable)
        if usable != paragraph and _announces(paragraph):
            break
    while kept and _is_unfinished(kept[-1]):
        kept.pop()
    return [] if _drops_a_restriction(text, "\n".join(kept)) else kept


def quoted_paragraph(paragraph: str, passage: int, question: int | None) -> Paragraph:
    """Make a paragraph of the reply in which each sentence is its own quote."""
    style: Style = "prose"
    parts = sentences(paragraph)
    if LIST_MARKER.match(paragraph):
        style = "bullets" if paragraph.startswith("-") else "steps"
        parts = [LIST_MARKER.sub("", item) for item in paragraph.splitlines()]
    return Paragraph(
        style=style,
        sentences=[
            Sentence(quotes=[Quote(passage=passage, text=part)], text=part, question=question)
            for part in parts
        ],
    )


def _drops_a_restriction(text: str, kept: str) -> bool:
    """Tell whether an excerpt leaves out a condition, which would make it a false offer."""
    prose = "\n".join(line for line in text.splitlines() if not is_code(line))
    dropped = (sentence for sentence in statements_of(prose) if sentence not in kept)
    return any(map(_RESTRICTS.search, dropped))


def _usable_part(paragraph: str, following: str) -> str:
    if is_code(paragraph):
        return ""
    if LIST_MARKER.match(paragraph):
        items = [_without_lost_link(item) for item in paragraph.splitlines()]
        return "\n".join(items) if _is_whole_list(items) and not is_code(following) else ""
    kept = sentences(paragraph)
    # Only a list shows where the thing announced ends. Prose may go on in the next passage.
    has_list = LIST_MARKER.match(following)
    while kept and (_is_for_the_page(kept[-1]) or _announces(kept[-1])):
        if has_list and _announces(kept[-1]):
            break
        kept.pop()
    text = " ".join(kept)
    return "" if any(map(_needs_its_page, kept)) or (_announces(text) and not has_list) else text


def _without_lost_link(item: str) -> str:
    *said, last = sentences(LIST_MARKER.sub("", item))
    return item.removesuffix(last).rstrip() if said and _has_lost_its_link(last) else item


def _is_whole_list(items: list[str]) -> bool:
    bullets = all(item.startswith("- ") for item in items)
    steps = all(item.startswith(f"{number}. ") for number, item in enumerate(items, 1))
    return (bullets or steps) and not any(map(_needs_its_page, items))


def _needs_its_page(sentence: str) -> bool:
    is_broken = _POINTS_ELSEWHERE.search(sentence) or _MARKUP.search(sentence)
    return bool(is_broken) or _is_for_the_page(sentence)


def _is_for_the_page(sentence: str) -> bool:
    return _has_lost_its_link(sentence) or _PAGE_TALK.search(sentence) is not None


def _has_lost_its_link(sentence: str) -> bool:
    return "://" not in sentence and _NEEDS_A_LINK.search(sentence) is not None


def _announces(paragraph: str) -> bool:
    return paragraph.endswith(":") or _PROMISES_STEPS.search(paragraph) is not None


def _is_unfinished(paragraph: str) -> bool:
    """Tell whether a paragraph only announces what comes next, or is a list that was cut short."""
    if _announces(paragraph):
        return True
    if LIST_MARKER.match(paragraph):
        return "\n" not in paragraph
    return re.search(r"""[.!]["”’')]*$|://\S+$|^\(.*\)$""", paragraph) is None
