"""Has the reply written and verified, with further research and one rewrite if they are needed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from draftd.daemon.config.schema import Owner
from draftd.daemon.core.context import Engine, Skill
from draftd.daemon.pipeline.research.research import Research
from draftd.daemon.verify.conflicts import find_conflicts
from draftd.daemon.verify.follow_up import follow_up_fault
from draftd.daemon.verify.quoting import find_quote
from draftd.daemon.verify.rulings import Verifier
from draftd.daemon.verify.verify import (
    Line,
    Verification,
    VerifiedReply,
    verify,
    with_holding_sentences,
)
from draftd.errors import MessageFault
from draftd.evidence import Passage, PassageKind, Strike
from draftd.prompts.write import Style, WriterAnswer
from draftd.providers.engines.engine import Brief
from draftd.providers.evidence.quotes import Quoted, sentences_of
from draftd.providers.evidence.source import Query
from draftd.state.receipts import Asked, Receipt, Said

Sides = tuple[Quoted, Quoted]


@dataclass(frozen=True)
class Written:
    reply: VerifiedReply | None
    """The reply, or None if nothing useful survived."""
    questions: tuple[Asked, ...] = ()
    struck: tuple[Strike, ...] = ()
    disputes: tuple[tuple[Passage, Passage], ...] = ()
    refusal: str | None = None
    """Why it may not be saved as it is."""
    has_lost_a_line: bool = False
    """Whether a sentence was struck from the attempt that was kept."""

    def noted_in(self, receipt: Receipt) -> Receipt:
        blocks = self.reply.blocks if self.reply else ()
        sentences = tuple(_said(line, block.style) for block in blocks for line in block.lines)
        return replace(
            receipt,
            questions=self.questions,
            sentences=sentences,
            struck=self.struck,
            disputes=self.disputes,
        )


@dataclass(frozen=True)
class _Attempt:
    reply: WriterAnswer
    result: Verification
    strikes: tuple[Strike, ...]
    """The verifier's strikes, and any against the reply as a whole."""
    follow_up_fault: str | None = None

    @property
    def merit(self) -> tuple[bool, int, bool]:
        result = self.result
        return result.is_useful and not self.follow_up_fault, len(result.answered), result.is_useful


def write(
    brief: Brief, research: Research, engine: Engine, verifier: Verifier, owner: Owner
) -> Written:
    attempts = [first := _attempt(brief, research, engine, verifier, owner)]
    # A small model would only take the other side of a disagreement.
    if first.strikes and (engine.skill is Skill.CAPABLE or not first.result.disputes):
        again = replace(brief, rejected=first.reply, strikes=first.strikes)
        with suppress(MessageFault):  # what passed of the first attempt is still worth having
            attempts.append(_attempt(again, research, engine, verifier, owner))
    # Once the sources are known to disagree, an attempt that was written before must not win.
    is_disputed = any(each.result.disputes for each in attempts)
    best = attempts[-1] if is_disputed else max(reversed(attempts), key=lambda each: each.merit)
    struck = tuple(dict.fromkeys(strike for each in attempts for strike in each.strikes))
    if brief.follow_up:
        return Written(best.result.reply, struck=struck, refusal=best.follow_up_fault)

    result = best.result
    if _must_hold(brief, engine):
        fallbacks = attempts[-1].result.fallbacks
        result = with_holding_sentences(result, fallbacks, in_english=brief.triage.in_english)
    pairs = enumerate(zip(brief.triage.questions, research.nearest, strict=True), 1)
    questions = tuple(
        asked(brief.conversation.query(question), nearest, answered=number in result.answered)
        for number, (question, nearest) in pairs
    )
    sides = [pair for each in attempts for pair in _disagreements(each, research)]
    if not sides and engine.skill is not Skill.CAPABLE:
        sides = list(_plain_disagreements(result, research))
    unique = {frozenset(each): each for each in sides}.values()
    cited = tuple((a.passage.excerpt(a.text), b.passage.excerpt(b.text)) for a, b in unique)
    return Written(result.reply, questions, struck, cited, has_lost_a_line=bool(best.strikes))


def _attempt(
    brief: Brief, research: Research, engine: Engine, verifier: Verifier, owner: Owner
) -> _Attempt:
    while True:
        shown = research.shown_in(brief)
        reply = engine.writer.write(shown)
        if not research.is_wanted_by(reply, shown):
            break
        research.go_on(reply, shown)
    reply = _unsigned(reply, owner.name)
    result = verify(reply, shown, verifier)
    strikes, fault = result.strikes, None
    if result.reply and brief.follow_up:
        fault = follow_up_fault(
            result.reply, brief.follow_up, f"{verifier.company} {verifier.person}"
        )
        strikes += (Strike("", fault),) if fault else ()
    elif not strikes and engine.skill is Skill.CAPABLE and _must_hold(brief, engine):
        strikes = tuple(
            Strike("", f"question {number} is not answered in full, asked back about or held")
            for number in sorted(result.passed_over)
        )
    return _Attempt(reply, result, strikes, fault)


def _must_hold(brief: Brief, engine: Engine) -> bool:
    """Tell whether an open question needs a holding sentence. The owner's note says what to say."""
    return engine.skill is not Skill.QUOTES and not brief.instruction and not brief.follow_up


def _disagreements(attempt: _Attempt, research: Research) -> Iterator[Sides]:
    """Yield the pairs of passages that the checker or the writer found to disagree."""
    yield from (dispute.sides for dispute in attempt.result.disputes)
    docs = [each for each in research.passages if each.kind is PassageKind.PUBLIC]
    for conflict in attempt.reply.conflicts:
        one, other = (find_quote(quote, docs) for quote in (conflict.one, conflict.other))
        if one and other and one != other:
            yield one, other


def _plain_disagreements(result: Verification, research: Research) -> Iterator[Sides]:
    """Yield the disagreements that code can see, since a small writer reports none."""
    nearest = (n[:1] for q, n in enumerate(research.nearest, 1) if q not in result.answered)
    quotes = [Quoted(each, tuple(sentences_of(each.text))) for own in nearest for each in own]
    found = find_conflicts(quotes, research.passages, None)
    return (dispute.sides for dispute in found if dispute.theirs.is_plain)


def _unsigned(reply: WriterAnswer, name: str) -> WriterAnswer:
    """Cut the owner's name from the closing, since the signature follows it."""
    names = "|".join(map(re.escape, name.split()))
    closing = re.sub(rf"(?s)(?:[\s–—-]+|^(?=\S+$))(?:{names})(?![\w,]).*", "", reply.closing)
    return reply.model_copy(update={"closing": closing})


def _said(line: Line, style: Style) -> Said:
    sources = tuple(quote.passage.excerpt(quote.text) for quote in line.sources)
    derived = {each.figure: each.working for each in line.derived}
    return Said(line.text, sources, line.finding, derived, is_command=style == "code")


def asked(query: Query, nearest: Sequence[Passage], *, answered: bool | None) -> Asked:
    cited = tuple(passage.excerpt(passage.text) for passage in nearest)
    return Asked(query.text, answered, cited, tuple(query.terms), query.context)
