"""Verifies a text or a claim that came without quotes, by finding them first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, model_validator

from draftd.daemon.verify.quoting import linked, narrowed
from draftd.daemon.verify.rulings import Ruling, Verifier
from draftd.evidence import Passage, PassageKind
from draftd.printable import one_line
from draftd.prompts.triage import Question
from draftd.providers.engines.engine import Claim, Review
from draftd.providers.evidence.docs.markdown import as_prose
from draftd.providers.evidence.quotes import Quoted, sentences_of, word_overlap
from draftd.providers.evidence.source import Query
from draftd.providers.text import stems

_BULLET = re.compile(r"(?m)^[^\S\n]*(?:[-*•]|\d\d?[.)])[^\S\n]+")
_DECORATION = re.compile(r"(?m)^#+ (?![a-z])|^[-=*_]{3,} *$|(?<!\d)\*\*|\*\*(?!\d)")
# A line goes on if the next begins in lower case, or if it is full and has not ended its sentence.
_WRAP = re.compile(r"(?m)(?<=\S)[^\S\n]*\n[^\S\n]*(?=[a-z])|^(.{50,99}[\w,]) *\n *(?=[^\s-])")
_MAX_CANDIDATES = 4
MAX_CLAIM_CHARACTERS = 20_000
_PASSES_BECAUSE = {
    "supported": "it follows from its source",
    "common_knowledge": "it is common knowledge",
    "holding": "it only promises to come back",
}


def verify_text(text: str, verifier: Verifier, evidence: Passage | None = None) -> list[Ruling]:
    """Rule on each sentence, against the evidence or else against the docs."""
    sentences = sentences_in(text)
    if evidence:
        claims = tuple(Claim(each, (_quoted_whole(evidence, each),)) for each in sentences)
        return replace(verifier, docs=None).rule(Review(claims, (evidence,))).rulings
    return verify_unquoted([Claim(each) for each in sentences], verifier)


def verify_unquoted(
    claims: Sequence[Claim],
    verifier: Verifier,
    besides: Sequence[Passage] = (),
    said: str = "",
) -> list[Ruling]:
    """Rule on each claim against the nearest passages of the docs.

    `besides` is what no search of the docs finds, and `said` is what the person has asked about.
    """
    found = [verifier.docs.search(Query(each.text)) if verifier.docs else [] for each in claims]
    read = tuple(dict.fromkeys([*besides, *(each for passages in found for each in passages)]))
    pairs = zip(claims, found, strict=True)
    sourced = tuple(_with_candidates(claim, [*own, *besides], read) for claim, own in pairs)
    topic = [Question(text=said, search_terms=[])] if said else []
    return verifier.rule(Review(sourced, read, topic)).rulings


def sentences_in(text: str) -> list[str]:
    return sentences_of(unwrapped(_BULLET.sub("- ", text)))


def unwrapped(text: str) -> str:
    """Undo what people and chatbots do to text: wrapping it, and some Markdown."""
    lines = _DECORATION.sub("", "\n".join(text.splitlines()))
    return _WRAP.sub(lambda found: f"{found[1] or ''} ", lines)


def _with_candidates(claim: Claim, found: Sequence[Passage], read: Sequence[Passage]) -> Claim:
    """Offer the docs that are nearest in words, and any note or mail that shares a word."""
    text = claim.text
    docs = [each for each in dict.fromkeys(found) if each.kind is PassageKind.PUBLIC]
    nearest = sorted(docs, key=lambda each: -word_overlap(text, each))[:_MAX_CANDIDATES]
    private = [each for each in found if each not in docs and stems(text) & stems(each.text)]
    quotes = tuple(_quoted_whole(passage, text) for passage in (*nearest, *private))
    return replace(claim, quotes=quotes, links=linked(text, read), has_candidates=True)


def _quoted_whole(passage: Passage, text: str) -> Quoted:
    title = [passage.title] if passage.title and passage.title in text else []
    return Quoted(passage, (*title, *sentences_of(passage.text)))


def sources_of(ruling: Ruling) -> list[Quoted]:
    """Return what a reader should hold the sentence against. Courtesy has nothing."""
    if ruling.dispute:
        return list(ruling.dispute.sides)
    claim = ruling.claim
    return [
        narrowed(quote, claim.text)
        for quote in claim.quotes
        if ruling.finding == "supported"
        or (ruling.objection and stems(claim.text) & stems(quote.text))
    ]


def _has_words(text: str) -> str:
    if not one_line(text):
        raise ValueError("it is empty")
    return text


@dataclass(frozen=True)
class ClaimResult:
    rulings: list[Ruling]

    @property
    def supported(self) -> bool:
        return not any(ruling.objection for ruling in self.rulings)

    @property
    def reason(self) -> str:
        objections = (ruling.objection for ruling in self.rulings)
        findings = {ruling.finding for ruling in self.rulings}
        passed = (reason for finding, reason in _PASSES_BECAUSE.items() if finding in findings)
        return next(filter(None, objections), None) or next(passed, "it states no fact")


class SubmittedClaim(BaseModel):
    claim: Annotated[str, Field(max_length=MAX_CLAIM_CHARACTERS), AfterValidator(_has_words)]
    evidence: Annotated[str, Field(max_length=MAX_CLAIM_CHARACTERS)] | None = None
    """The text to check the claim against. Without it, the docs are searched."""

    @model_validator(mode="before")
    @classmethod
    def _reject_misspelt_evidence(cls, given: dict[str, object]) -> dict[str, object]:
        """Reject a misspelt "evidence": ignored like other keys, it would change the verdict."""
        if "evidence" not in given and (meant := get_close_matches("evidence", given, 1, 0.8)):
            raise ValueError(f'"{meant[0]}" is an unknown key; write "evidence"')
        return given

    def verified(self, verifier: Verifier) -> ClaimResult:
        given = None if self.evidence is None else Passage(as_prose(self.evidence), "evidence", "")
        return ClaimResult(verify_text(self.claim, verifier, given))
