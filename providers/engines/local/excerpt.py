"""Takes from a passage what reads well in a mail, away from the page that it stood on."""

import re
from itertools import pairwise

from draftd.prompts.write import Paragraph, Quote, Sentence, Style
from draftd.providers.engines.local.text import LIST_MARKER, is_code, sentences
from draftd.providers.evidence.source import Passage

MAX_CHARACTERS = 1_400

_POINTS_ELSEWHERE = re.compile(
    r"\b(?:above|below)\b(?! (?:the|your|a|an|that|\W?\d))|\[…\]"
    r"|\b(?:screenshot|as shown|pictured|like so|(?:previous|next|last) (?:step|section))"
    r"|\bth(?:is|e following) (?:page|guide|section|article|example|image|video|table|code)\b"
    r"|\b(?:contact|e-?mail|write to|message) (?:us|our|support)\b|\breach out\b|\bget in touch\b"
    r"|\blet us know\b",
    re.I,
)
_LOST_ITS_LINK = re.compile(
    r"^(?:See|Read|Learn|Check out)\b|\b[Cc]lick here\b|\bhere\W*$|^Here['’]s how\W*[.!]$|→$"
)
_CONTINUES = re.compile(
    r"(?:This|That|These|Those|It|They|Then|Next|Now|Also|And|But|So|Or|However|Otherwise|Finally"
    r"|Alternatively|Additionally|Once|After that|In (?:that|this) case|For (?:example|instance)"
    r"|As an example|Note|P\.S|(?:You|We) can (?:also|then))\b"
)
_PROMISES_STEPS = re.compile(
    r"\b(?:(?:these|following) (?:steps|instructions)|here['’]s how to)\b(?!.*://)", re.I
)
_ONE_STEP_OF_MANY = re.compile(r"> (?:Step \d|\d+[.)] )", re.I)
# It answers the heading's question, which may be the opposite of the customer's.
_BARE_ANSWER = re.compile(r"\A(?:Yes|No)[.!]\s*")
_ANSWERS_THE_HEADING = re.compile(r"(?:Yes|No|Sure|Absolutely|Not yet|Not really)[,:]")


def excerpt(passage: Passage) -> list[str]:
    """Return the passage's paragraphs up to the first that dangles. There may be none."""
    text = _BARE_ANSWER.sub("", passage.text)
    if _CONTINUES.match(text) or _ANSWERS_THE_HEADING.match(text):
        return []
    if _ONE_STEP_OF_MANY.search(passage.title):
        return []
    kept: list[str] = []
    for paragraph, following in pairwise([*map(_without_pointers, text.split("\n\n")), ""]):
        # Only a list shows where the thing announced ends. Prose may go on in the next passage.
        is_broken_off = _announces(paragraph) and not LIST_MARKER.match(following)
        if is_broken_off or not _stands_alone(paragraph):
            break
        kept.append(paragraph)
    while kept and (_leads_on(kept[-1]) or sum(map(len, kept)) > MAX_CHARACTERS):
        kept.pop()
    return kept


def quoted(paragraph: str, passage: int, question: int) -> Paragraph:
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


def _without_pointers(paragraph: str) -> str:
    """Drop a closing "See the guide." whose link is gone."""
    if is_code(paragraph) or LIST_MARKER.match(paragraph):
        return paragraph
    kept = sentences(paragraph)
    while kept and _has_lost_its_link(kept[-1]):
        kept.pop()
    return " ".join(kept)


def _stands_alone(paragraph: str) -> bool:
    if not paragraph or is_code(paragraph) or _POINTS_ELSEWHERE.search(paragraph):
        return False
    if not LIST_MARKER.match(paragraph):
        return not any(map(_has_lost_its_link, sentences(paragraph)))
    items = paragraph.splitlines()
    bullets = all(item.startswith("- ") for item in items)
    steps = all(item.startswith(f"{number}. ") for number, item in enumerate(items, 1))
    return (bullets or steps) and not any(map(_has_lost_its_link, items))


def _has_lost_its_link(sentence: str) -> bool:
    return "://" not in sentence and _LOST_ITS_LINK.search(sentence) is not None


def _announces(paragraph: str) -> bool:
    return paragraph.endswith(":") or _PROMISES_STEPS.search(paragraph) is not None


def _leads_on(paragraph: str) -> bool:
    """Tell whether it only announces what comes next, or is a list that was cut short."""
    if _announces(paragraph):
        return True
    if LIST_MARKER.match(paragraph):
        return "\n" not in paragraph
    return re.search(r"""[.!]["”’')]*$|://\S+$""", paragraph) is None
