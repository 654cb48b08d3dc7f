"""Splits a body that a caller wrote into a reply's greeting, paragraphs and closing."""

import re
from collections.abc import Collection
from itertools import groupby

from draftd.daemon.verify.text import unwrapped
from draftd.printable import one_line
from draftd.prompts.write import Paragraph, Sentence, Style, WriterAnswer
from draftd.providers.evidence.quotes import sentences_of
from draftd.providers.salutations import CLOSING, GREETING

_ITEM = re.compile(r"(?:(?P<bullets>[-*•])|(?P<steps>\d\d?[.)])) +")
_GREETING = re.compile(rf"(?:[^\s,]+ ){{0,4}}[^\s,]+[,:]|(?i:{GREETING})\b[^.?]{{0,30}}[.!]?")
_CLOSING = re.compile(rf"(?:[^\s,]+ ){{0,3}}[^\s,]+,|(?i:(?!thank){CLOSING})!?")


def parse_body(body: str, signature: Collection[str]) -> WriterAnswer:
    """Split a body into a reply, without a closing `signature`, since a draft is signed once."""
    lines = [one_line(line) for line in body.strip().splitlines()]
    while lines and (lines[-1] in signature or not lines[-1].strip("-– ")):
        lines.pop()
    if lines and (signed := re.fullmatch(r"(.{1,30},) (.+)", lines[-1])) and signed[2] in signature:
        lines[-1] = signed[1]
    greeting = lines.pop(0) if lines and _GREETING.fullmatch(lines[0]) else ""
    closing = lines.pop() if lines and _CLOSING.fullmatch(lines[-1]) else ""
    paragraphs = []
    # A blank line above each item keeps it from being joined to the line before.
    apart = "\n".join(f"\n{line}" if _ITEM.match(line) else line for line in lines)
    for style, group in groupby(filter(None, unwrapped(apart).splitlines()), _style):
        items = list(group)
        if style == "prose":
            paragraphs += [_paragraph(style, sentences_of(line)) for line in items]
        elif style == "steps" and not _count_from_one(items):  # a list would renumber them
            paragraphs += [_paragraph("prose", [line]) for line in items]
        else:
            paragraphs.append(_paragraph(style, [_ITEM.sub("", line, count=1) for line in items]))
    return WriterAnswer(
        look_ups=[], greeting=greeting, paragraphs=paragraphs, closing=closing, open_questions=[]
    )


def _count_from_one(items: list[str]) -> bool:
    return all(re.match(rf"{number}\D", item) for number, item in enumerate(items, 1))


def _style(line: str) -> Style:
    if item := _ITEM.match(line):
        return "steps" if item["steps"] else "bullets"
    return "prose"


def _paragraph(style: Style, texts: list[str]) -> Paragraph:
    sentences = [Sentence(quotes=[], text=text, question=None) for text in texts]
    return Paragraph(style=style, sentences=sentences)
