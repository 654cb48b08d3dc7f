"""Checks every line of a reply, first by code and then by the checker, and keeps what holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from draftd.daemon.verify.lines import Line, examine
from draftd.daemon.verify.quotes import one_line
from draftd.prompts.check import Verdict
from draftd.prompts.triage import Triage
from draftd.prompts.write import Reply, Sentence, Style
from draftd.providers.engines.engine import Brief, Checker, Claim, Strike

_LEANING = "it cannot stand without a sentence that was struck"


@dataclass(frozen=True)
class Block:
    style: Style
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(frozen=True)
class VerifiedReply:
    """Only `verify` makes one, and a draft is rendered from nothing else."""

    greeting: str
    blocks: tuple[Block, ...]
    closing: str

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)


@dataclass(frozen=True)
class Verification:
    reply: VerifiedReply | None
    """None if nothing useful is left."""
    answered: frozenset[int] = frozenset()
    """The questions that it answers in full."""
    strikes: tuple[Strike, ...] = ()


def verify(reply: Reply, brief: Brief, checker: Checker) -> Verification:
    layout, sentences = _number(reply)
    if len(layout) == 2:  # a greeting and a closing, with nothing between
        return Verification(None)
    in_english = brief.triage.in_english
    examined = {n: examine(s, brief.passages, in_english=in_english) for n, s in sentences.items()}
    lines = {number: line for number, (line, _) in examined.items()}
    verdicts = _by_sentence(checker.check([_claim(line) for line in lines.values()]))
    struck = {
        number: reason
        for number, (line, fault) in examined.items()
        if (reason := fault or _objection(line, verdicts.get(number)))
    }
    _strike_what_dangles(struck, layout, lines, verdicts)
    strikes = tuple(Strike(lines[number].text, struck[number]) for number in sorted(struck))

    greeting, *body, closing = (
        Block(style, tuple(lines[number] for number in numbers if number not in struck))
        for style, numbers in layout
    )
    addressed = {
        line.question
        for number, line in lines.items()
        if number not in struck and verdicts[number].finding == "supported" and line.rests_on_docs
    }.intersection(range(1, len(brief.triage.questions) + 1))
    if not addressed and not _asks_for_details(body, brief.triage):
        return Verification(None, strikes=strikes)
    incomplete = {*reply.open_questions, *(lines[number].question for number in struck)}
    kept = tuple(block for block in body if block.lines)
    answered = frozenset(filter(None, addressed - incomplete))
    return Verification(VerifiedReply(greeting.text, kept, closing.text), answered, strikes)


Layout = list[tuple[Style, list[int]]]
"""Each block's style and the numbers of its lines. The greeting is first and the closing last."""


def _number(reply: Reply) -> tuple[Layout, dict[int, Sentence]]:
    def frame(text: str) -> tuple[Style, list[Sentence]]:
        return "prose", [Sentence(quotes=[], text=text, question=None)] if one_line(text) else []

    body = [(p.style, [s for s in p.sentences if one_line(s.text)]) for p in reply.paragraphs]
    blocks = [frame(reply.greeting), *(each for each in body if each[1]), frame(reply.closing)]
    numbers = count(1)
    layout = [(style, [next(numbers) for _ in sentences]) for style, sentences in blocks]
    return layout, dict(enumerate((each for _, sentences in blocks for each in sentences), 1))


def _claim(line: Line) -> Claim:
    return Claim(line.text, tuple(dict.fromkeys(quote.passage for quote in line.quotes)))


def _by_sentence(verdicts: Sequence[Verdict]) -> dict[int, Verdict]:
    """Of two verdicts on one sentence, the harsher counts."""
    ordered = sorted(verdicts, key=lambda each: each.finding in ("unsupported", "promise"))
    return {verdict.sentence: verdict for verdict in ordered}


def _objection(line: Line, verdict: Verdict | None) -> str | None:
    if verdict is None:
        return "the checker gave no verdict on it"
    if verdict.finding == "no_fact" or (verdict.finding == "supported" and line.quotes):
        return None
    if verdict.finding == "supported":
        return "it states a fact and quotes nothing"
    return f"{verdict.finding}: {one_line(verdict.reason)}".removesuffix(": ")


def _strike_what_dangles(
    struck: dict[int, str], layout: Layout, lines: dict[int, Line], verdicts: dict[int, Verdict]
) -> None:
    """Go on striking until what remains reads as a whole."""
    while True:
        dangling = {n for n in lines.keys() & verdicts.keys() if verdicts[n].leans_on in struck}
        for style, numbers in layout:
            if style == "steps" and not struck.keys().isdisjoint(numbers):
                dangling.update(numbers)
        for (_, before), (_, after) in pairwise(layout[1:-1]):
            if lines[before[-1]].text.endswith(":") and struck.keys() >= set(after):
                dangling.add(before[-1])
        if dangling <= struck.keys():
            return
        struck.update(dict.fromkeys(dangling - struck.keys(), _LEANING))


def _asks_for_details(body: Sequence[Block], triage: Triage) -> bool:
    """Where the owner has to step in, asking for what they will need is useful by itself."""
    asks = any(line.text.endswith(("?", "？", "؟")) for block in body for line in block.lines)
    return asks and (triage.pressing or triage.needs_owner)
