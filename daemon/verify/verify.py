"""Keeps the sentences of a reply that pass and still read as a whole."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import count, groupby, pairwise

from draftd.daemon.verify.conflicts import SourceConflict
from draftd.daemon.verify.quoting import claim_of
from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.evidence import Passage, PassageKind, Strike
from draftd.printable import one_line
from draftd.prompts.check import Finding
from draftd.prompts.write import Derived, Style, WriterAnswer
from draftd.providers.engines.engine import Brief, Claim, Review
from draftd.providers.evidence.quotes import Quoted

QUESTION_MARKS = ("?", "？", "؟")
_DEPENDS_ON_STRUCK = "it cannot stand without a sentence that was struck"
# For when the writer gave no holding sentence that passed. They assert nothing, so need no check.
_HOLDS_ALL = "I'll look into this and get back to you."
_HOLDS_THE_REST = "I'll look into the rest and get back to you."

Layout = list[tuple[Style, list[int]]]
"""Each block's style and the numbers of its lines. The greeting is first and the closing last."""


@dataclass(frozen=True)
class Line:
    text: str
    sources: tuple[Quoted, ...] = ()
    finding: Finding | None = None
    """The checker's finding, or None if the owner released the line unchecked."""
    derived: tuple[Derived, ...] = ()


@dataclass(frozen=True)
class VerifiedParagraph:
    style: Style
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(frozen=True)
class VerifiedReply:
    """A reply that passed. Only this module makes one, and drafts come from nothing else."""

    greeting: str
    blocks: tuple[VerifiedParagraph, ...]
    closing: str
    subject: str = ""
    """The subject of a follow-up that starts a thread."""

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def passages(self) -> frozenset[Passage]:
        return frozenset(quote.passage for line in self.lines for quote in line.sources)


@dataclass(frozen=True)
class Verification:
    kept: VerifiedReply
    """The lines that passed, which may be no more than a greeting and a closing."""
    is_useful: bool
    strikes: tuple[Strike, ...] = ()
    disputes: tuple[SourceConflict, ...] = ()
    answered: frozenset[int] = frozenset()
    """The questions that it answers in full."""
    passed_over: frozenset[int] = frozenset()
    """The other questions, unless it holds them or asks back about them."""
    fallbacks: Mapping[int, Line] = field(default_factory=dict)
    """The writer's spare holding sentences that passed, by question."""

    @property
    def reply(self) -> VerifiedReply | None:
        return self.kept if self.is_useful else None


def verify(reply: WriterAnswer, brief: Brief, verifier: Verifier) -> Verification:
    """Check a written reply, and remove what fails along with what leans on it."""
    layout, claims = _layout_and_claims(reply, brief.passages)
    spares = [Claim(one_line(each.text), question=each.question) for each in reply.fallbacks]
    subject = one_line(reply.subject or "") if brief.follow_up else ""
    spares += [Claim(subject, role="subject")] if subject else []
    person = verifier.person or brief.conversation.name
    judgement = replace(verifier, person=person).rule(_review([*claims, *spares], brief))
    rulings = dict(enumerate(judgement.rulings[: len(claims)], 1))
    spare = judgement.rulings[len(claims) :]

    struck = _struck(rulings, layout)
    strikes = [Strike(rulings[number].claim.text, struck[number]) for number in sorted(struck)]
    if subject and (objection := spare[-1].objection):
        strikes.append(Strike(subject, objection))
        subject = ""
    if judgement.omitted and brief.instruction:
        strikes.append(
            Strike("", f"it leaves out this of the note: {', '.join(judgement.omitted)}")
        )
    standing = {number: each for number, each in rulings.items() if number not in struck}
    kept = _assembled(layout, standing, subject)

    questions = frozenset(range(1, len(brief.triage.questions) + 1))
    answers, mentions = _questions_addressed(standing.values())
    held = {each.claim.question for each in standing.values() if each.finding == "holding"}
    lost = {rulings[number].claim.question for number in struck}
    answered = (questions & answers).difference(reply.open_questions, held, lost)
    return Verification(
        kept,
        is_useful=bool(questions & (answers | mentions)) or _has_unasked_content(kept, brief),
        strikes=tuple(strikes),
        disputes=tuple(each.dispute for each in rulings.values() if each.dispute),
        answered=answered,
        # A question back does not make up for an answer that was struck.
        passed_over=questions - answered - (mentions - (lost - held)),
        fallbacks={r.claim.question or 0: _line(r) for r in spare if r.finding == "holding"},
    )


def with_holding_sentences(
    result: Verification, fallbacks: Mapping[int, Line], *, in_english: bool
) -> Verification:
    """End a reply with a holding sentence for each question that it passes over."""
    lines = [fallbacks[number] for number in sorted(result.passed_over) if number in fallbacks]
    if len(lines) < len(result.passed_over) and in_english:
        lines = [Line(_HOLDS_THE_REST if result.is_useful else _HOLDS_ALL, finding="holding")]
    if not lines:
        return result
    blocks = (*result.kept.blocks, VerifiedParagraph("prose", tuple(lines)))
    return replace(result, kept=replace(result.kept, blocks=blocks), is_useful=True)


def verify_whole(reply: WriterAnswer, judge: Callable[[list[str]], list[Ruling]]) -> Verification:
    """Check a body that a caller wrote. It passes whole or not at all, since they can fix it.

    `judge` returns a ruling on each sentence, and may add one on the subject.
    """
    layout, claims = _layout_and_claims(reply, (), keep_repeats=True)
    rulings = judge([claim.text for claim in claims])
    strikes = tuple(Strike(r.claim.text, r.objection) for r in rulings if r.objection)
    by_text = {ruling.claim.text: ruling for ruling in rulings}
    standing = {} if strikes else {n: by_text[claim.text] for n, claim in enumerate(claims, 1)}
    return Verification(_assembled(layout, standing), not strikes, strikes)


def _review(claims: Sequence[Claim], brief: Brief) -> Review:
    topics = [
        brief.instruction,
        *(brief.follow_up.topics if brief.follow_up else ()),
        *(each.text for each in brief.corrections),
    ]
    return Review(
        tuple(claims),
        brief.passages,
        brief.triage.questions,
        brief.triage.their_case,
        mail=" ".join(turn.with_files for turn in brief.conversation.turns),
        call_language=brief.triage.language_code
        if brief.triage.call and brief.conversation.written_on
        else None,
        is_time_proposed=bool(brief.triage.call and brief.triage.call.wishes),
        topics=" ".join(topics),
    )


def _layout_and_claims(
    reply: WriterAnswer, passages: Sequence[Passage], *, keep_repeats: bool = False
) -> tuple[Layout, list[Claim]]:
    def frame(text: str) -> tuple[Style, list[Claim]]:
        return "prose", [Claim(one_line(text))] if one_line(text) else []

    said = {""}
    body: list[tuple[Style, list[Claim]]] = []
    for paragraph in reply.paragraphs:
        body.append((paragraph.style, []))
        for sentence in paragraph.sentences:
            claim = claim_of(sentence, passages, is_command=paragraph.style == "code")
            # A small model repeats itself. Two lists may rightly share a step.
            may_repeat = claim.text and (keep_repeats or paragraph.style != "prose")
            if claim.text not in said or may_repeat:
                body[-1][1].append(claim)
            said.add(claim.text)
    blocks = [frame(reply.greeting), *(each for each in body if each[1]), frame(reply.closing)]
    numbers = count(1)
    layout = [(style, [next(numbers) for _ in claims]) for style, claims in blocks]
    return layout, [claim for _, claims in blocks for claim in claims]


def _assembled(layout: Layout, standing: Mapping[int, Ruling], subject: str = "") -> VerifiedReply:
    greeting, *body, closing = (
        VerifiedParagraph(
            style, tuple(_line(standing[number]) for number in numbers if number in standing)
        )
        for style, numbers in layout
    )
    blocks = tuple(block for block in body if block.lines)
    return VerifiedReply(greeting.text, blocks, closing.text, subject)


def _line(ruling: Ruling) -> Line:
    return Line(ruling.claim.text, ruling.claim.sources, ruling.finding, ruling.claim.derived)


def _struck(rulings: Mapping[int, Ruling], layout: Layout) -> dict[int, str]:
    """Return the reason for each struck line, including those that depend on a struck one."""
    struck = {number: each.objection for number, each in rulings.items() if each.objection}
    while more := _dangling(rulings, layout, struck.keys()) - struck.keys():
        struck |= dict.fromkeys(more, _DEPENDS_ON_STRUCK)
    return struck


def _dangling(rulings: Mapping[int, Ruling], layout: Layout, struck: Set[int]) -> set[int]:
    dangling = {n for n, r in rulings.items() if r.verdict and r.verdict.leans_on in struck}
    # Steps and commands are one procedure for as long as they follow each other.
    for is_procedure, blocks in groupby(layout, lambda block: block[0] in ("steps", "code")):
        numbers = {number for _, own in blocks for number in own}
        if is_procedure and numbers & struck:
            dangling |= numbers
    for (_, before), (style, after) in pairwise(layout[1:-1]):
        if rulings[before[-1]].claim.text.endswith(":"):
            if struck >= set(after):
                dangling.add(before[-1])
            if before[-1] in struck and style == "code":
                dangling.update(after)
    return dangling


def _questions_addressed(rulings: Iterable[Ruling]) -> tuple[set[int], set[int]]:
    """Return the questions that get an answer, and those that are held, asked about or thanked for.

    What the customer or the owner once said answers nothing about the product.
    """
    answers: set[int] = set()
    mentions: set[int] = set()
    for each in rulings:
        claim, dealt_with = each.claim, each.verdict.answers if each.verdict else []
        is_proved = each.is_a_fact and any(p.kind.proves_facts for p in claim.passages)
        if is_proved or each.finding == "common_knowledge":
            answers.update(dealt_with)
        else:
            mentions.update(dealt_with)
        if claim.question and (each.finding == "holding" or claim.text.endswith(QUESTION_MARKS)):
            mentions.add(claim.question)
    return answers, mentions


def _has_unasked_content(reply: VerifiedReply, brief: Brief) -> bool:
    """Tell whether a reply has something to say that no question asked for."""
    has_a_point = brief.instruction or brief.corrections or brief.follow_up
    return any(has_a_point or passage.kind is PassageKind.ERROR for passage in reply.passages)
