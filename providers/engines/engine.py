"""What draftd needs of a model. No address is among the answers: code picks the recipients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol

from draftd.prompts.check import Verdicts
from draftd.prompts.grade import Grade
from draftd.prompts.lead import LeadReview
from draftd.prompts.triage import Question, Triage
from draftd.prompts.write import Derived, LookUp, Reply
from draftd.providers.evidence.quotes import Quoted
from draftd.providers.evidence.source import Passage, PassageKind, Query, plain_passage
from draftd.providers.mcp.tools import Tool
from draftd.providers.text import stems

_CONTEXT_CHARACTERS = 300
_SECTIONS = 3


@dataclass(frozen=True)
class Turn:
    """One message of a conversation: its new words, without what it quotes."""

    subject: str
    text: str
    by_owner: bool = False
    attachments: tuple[str, ...] = ()
    """The names of files that came with it and were not read."""
    quoted: str = ""
    """What it quotes, as far as that is no copy of earlier mail."""

    @property
    def passage(self) -> Passage:
        """The message as evidence of what its author said."""
        whose, kind = (
            ("your", PassageKind.OWNER) if self.by_owner else ("their", PassageKind.CUSTOMER)
        )
        where = f'{whose} mail "{self.subject}"'
        text = "\n\n".join(filter(None, [self.text, self.quoted]))
        return replace(plain_passage(text, where, kind), title=self.subject)


@dataclass(frozen=True)
class Conversation:
    name: str
    """The person's name as they gave it. May be empty."""
    unanswered: tuple[Turn, ...]
    """The person's messages that the draft is to answer, oldest first."""
    earlier: tuple[Turn, ...] = ()
    """What came before those, for context."""

    @property
    def turns(self) -> tuple[Turn, ...]:
        return *self.earlier, *self.unanswered

    def query(self, question: Question) -> Query:
        """Its context is the last exchange, and the mail itself if triage left much of that out."""
        kept = stems(" ".join([question.text, *question.search_terms]))
        abridged = [t for t in self.unanswered[-1:] if len(stems(t.text) - kept) > len(kept) / 2]
        turns = (*self.earlier[-2:], *abridged)
        context = " ".join(turn.text[:_CONTEXT_CHARACTERS] for turn in turns)
        return Query(
            question.text, question.search_terms, context, sections=question.sections[:_SECTIONS]
        )


@dataclass(frozen=True)
class LeadFile:
    """What has to be judged before a lead is written to."""

    name: str
    notes: tuple[Turn, ...]
    """Oldest first. They have no subject."""
    mail: tuple[Turn, ...]
    """Their mail that triage has not seen, oldest first."""


@dataclass(frozen=True)
class Correction:
    """A sentence of the chatbot's, and the words of a passage that say otherwise."""

    said: str
    passage: Passage
    text: str


@dataclass(frozen=True)
class FollowUp:
    topics: tuple[str, ...]
    """What the notes are about. They are for searching, and are not shown to the writer."""
    earlier: tuple[str, ...] = ()
    shareable: str = ""
    """The parts of the notes that the writer is shown."""


@dataclass(frozen=True)
class Strike:
    sentence: str
    reason: str


@dataclass(frozen=True)
class Brief:
    """All that the writer gets to see."""

    conversation: Conversation
    triage: Triage
    passages: tuple[Passage, ...]
    corrections: tuple[Correction, ...] = ()
    follow_up: FollowUp | None = None
    """If so, nobody has asked anything."""
    tools: tuple[Tool, ...] = ()
    """What it may ask to have looked up. With none, it must reply."""
    tried: tuple[LookUp, ...] = ()
    error_reports: tuple[str, ...] = ()
    """They hold other people's data, so nothing that is written in sight of them is used."""
    rejected: Reply | None = None
    """For the one rewrite: the first attempt, and in `strikes` what was wrong with it."""
    strikes: tuple[Strike, ...] = ()

    @property
    def instruction(self) -> str:
        return " ".join(p.text for p in self.passages if p.kind is PassageKind.INSTRUCTION)


@dataclass(frozen=True)
class Rival:
    """A sentence elsewhere in the docs that seems to say otherwise than a claim's source."""

    passage: Passage
    text: str
    levelled: str | None
    """The same with the source's figure put in, if it is a figure that differs."""
    is_only_near: bool = False
    """Code sees no difference in it. It is put forward for being on the same subject."""
    is_plain: bool = False
    """It differs from the source only in a figure or a "not"."""


@dataclass(frozen=True)
class Claim:
    """One sentence of a text, and what it is said to rest on."""

    text: str
    quotes: tuple[Quoted, ...] = ()
    links: tuple[Passage, ...] = ()
    """The passages whose address it gives. It rests on them, though it has no words to quote."""
    question: int | None = None
    """What the writer meant it to deal with."""
    derived: tuple[Derived, ...] = ()
    rivals: tuple[Rival, ...] = ()
    role: Literal["sentence", "command", "subject", "chatbot"] = "sentence"
    """A chatbot's sentence is not draftd's to strike. It matters only if it is contradicted."""
    has_candidates: bool = False
    """It came without quotes, and `quotes` holds the whole passages that a search found."""
    misquotes: bool = False
    """It had a further quote, which stands in no passage."""

    @property
    def sources(self) -> tuple[Quoted, ...]:
        return (*self.quotes, *(Quoted(each, (each.url or "",)) for each in self.links[:1]))

    @property
    def passages(self) -> tuple[Passage, ...]:
        return tuple(dict.fromkeys(source.passage for source in self.sources))

    @property
    def quoted(self) -> tuple[str, ...]:
        return tuple(sentence for quote in self.quotes for sentence in quote.sentences)


@dataclass(frozen=True)
class Review:
    """A text that is to be checked, sentence by sentence, and what is known around it."""

    claims: tuple[Claim, ...]
    read: tuple[Passage, ...] = ()
    """All the passages that its writer had."""
    questions: Sequence[Question] = ()
    their_case: Sequence[str] = ()
    mail: str | None = None
    """What the person wrote, if this is a reply. It is for code, and no checking model sees it."""
    company: str = ""
    """The owner's name and what they sell."""
    person: str = ""
    """Whom it is for, in their own words."""
    topics: str = ""
    """What else the text is meant to be about, beside the questions."""

    @property
    def known(self) -> str:
        """The names that need no source."""
        return f"{self.company} {self.person}"

    @cached_property
    def cited(self) -> tuple[Passage, ...]:
        """The passages that the claims rest on. A verdict refers to them by number, from 1."""
        return tuple(dict.fromkeys(each for claim in self.claims for each in claim.passages))

    @cached_property
    def evidence(self) -> tuple[Passage, ...]:
        """The cited passages, then the rest of their sections and any note for this draft."""
        sections = {(p.where, p.title) for p in self.cited if p.kind is PassageKind.PUBLIC}
        more = (
            each
            for each in self.read
            if (each.where, each.title) in sections or each.kind is PassageKind.INSTRUCTION
        )
        return tuple(dict.fromkeys([*self.cited, *more]))


@dataclass(frozen=True)
class Usage:
    """What one call to a model took."""

    task: str
    model: str
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int
    cost_usd: float | None


class Writer(Protocol):
    def triage(self, conversation: Conversation) -> Triage: ...

    def review_lead(self, lead: LeadFile) -> LeadReview:
        """Judge whether a lead may be written to, and what of the notes a draft may use."""

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        """Tell whether the owner's earlier mail answers every question that triage found."""

    def write(self, brief: Brief) -> Reply:
        """Return a reply, or look-ups in its place if the brief has tools."""


class Checker(Protocol):
    def check(self, review: Review) -> Verdicts: ...


class Grader(Protocol):
    def grade(
        self, mail: Turn, draft: str, passages: Sequence[Passage], known_answer: str
    ) -> Grade:
        """Say how much work a draft leaves the owner."""
