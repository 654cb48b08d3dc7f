"""The interfaces of the writer, the checker and the grader, and their inputs.

No answer of a model holds an address: code picks the recipients.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal, Protocol

from draftd.evidence import Passage, PassageKind, Strike, plain_passage
from draftd.prompts.attachment import AttachmentReading
from draftd.prompts.check import Verdicts
from draftd.prompts.grade import Grade
from draftd.prompts.lead import LeadReview
from draftd.prompts.note import NoteMeaning
from draftd.prompts.promise import PromiseReading
from draftd.prompts.triage import Question, Triage
from draftd.prompts.write import Derived, LookUp, WriterAnswer
from draftd.providers.engines.media import Media
from draftd.providers.evidence.quotes import Quoted
from draftd.providers.evidence.source import Query
from draftd.providers.mcp.tools import Tool
from draftd.providers.text import stems

_CONTEXT_CHARACTERS = 300
_SECTIONS = 3


@dataclass(frozen=True)
class AttachedText:
    name: str
    text: str


@dataclass(frozen=True)
class Turn:
    """One message of a conversation: its new words, without what it quotes."""

    subject: str
    text: str
    by_owner: bool = False
    attachments: tuple[str, ...] = ()
    """The names of files that came with it and were not read."""
    quoted: str = ""
    """The text that the message quotes, without copies of earlier mail."""
    files: tuple[AttachedText, ...] = ()
    """The words of the files that were read."""

    @property
    def with_files(self) -> str:
        """The subject, the new words and the words of the files."""
        return "\n".join([self.subject, self.text, *(each.text for each in self.files)])

    @property
    def passage(self) -> Passage:
        """The message as evidence of what its author said."""
        whose, kind = (
            ("your", PassageKind.OWNER) if self.by_owner else ("their", PassageKind.CUSTOMER)
        )
        where = f'{whose} mail "{self.subject}"'
        text = "\n\n".join(filter(None, [self.text, self.quoted, *(f.text for f in self.files)]))
        return replace(plain_passage(text, where, kind), title=self.subject)


@dataclass(frozen=True)
class Conversation:
    name: str
    """The person's name as they gave it, or an empty string."""
    unanswered: tuple[Turn, ...]
    """The person's messages that the draft is to answer, oldest first."""
    earlier: tuple[Turn, ...] = ()
    """The messages before the unanswered ones, for context."""
    written_on: date | None = None
    """The day of the last message, if a call can be arranged and so "tomorrow" matters."""

    @property
    def turns(self) -> tuple[Turn, ...]:
        return *self.earlier, *self.unanswered

    def query(self, question: Question) -> Query:
        """Build a question's search query, with the last exchange as its context."""
        kept = stems(" ".join([question.text, *question.search_terms]))
        # The mail itself is context too, if triage left much of it out.
        abridged = [t for t in self.unanswered[-1:] if len(stems(t.text) - kept) > len(kept) / 2]
        turns = (*self.earlier[-2:], *abridged)
        context = " ".join(turn.text[:_CONTEXT_CHARACTERS] for turn in turns)
        return Query(
            question.text, question.search_terms, context, sections=question.sections[:_SECTIONS]
        )


@dataclass(frozen=True)
class LeadFile:
    """The notes and mail that must be reviewed before a lead is written to."""

    name: str
    notes: tuple[Turn, ...]
    """The notes on the lead, oldest first and without subjects."""
    mail: tuple[Turn, ...]
    """The lead's mail that triage has not seen, oldest first."""


@dataclass(frozen=True)
class SentReplyFile:
    """A reply that the owner has sent, to be read for a promise."""

    reply: str
    sent_on: date
    open_questions: tuple[str, ...]
    earlier_promise: str


@dataclass(frozen=True)
class NoteFile:
    """A note in the owner's own words, with the mail or the waiting list that it may be about."""

    note: str
    today: date
    about: str
    waiting: Mapping[int, str]


@dataclass(frozen=True)
class Contradiction:
    """A sentence of the chatbot's, and the words of a passage that contradict it."""

    said: str
    passage: Passage
    text: str


@dataclass(frozen=True)
class FollowUp:
    topics: tuple[str, ...]
    """The topics of the notes, which are searched for but not shown to the writer."""
    earlier: tuple[str, ...] = ()
    shareable: str = ""
    """The parts of the notes that the writer is shown."""


@dataclass(frozen=True)
class Brief:
    """The writer's whole input."""

    conversation: Conversation
    triage: Triage
    passages: tuple[Passage, ...]
    corrections: tuple[Contradiction, ...] = ()
    follow_up: FollowUp | None = None
    """The details of a follow-up, if the draft is one and so answers no question."""
    tools: tuple[Tool, ...] = ()
    """The tools that the writer may ask for. Without any, it must reply."""
    tried: tuple[LookUp, ...] = ()
    error_reports: tuple[str, ...] = ()
    """The error reports. They hold other people's data, so no text written with them is used."""
    rejected: WriterAnswer | None = None
    """The first attempt, if this is the one rewrite. `strikes` says what was wrong with it."""
    strikes: tuple[Strike, ...] = ()
    promised: str = ""
    """The owner's promise that the draft is to keep, if they have replied already."""
    current_draft: str = ""
    """The waiting draft that a note asks to have changed."""
    voice: Mapping[str, object] = field(default_factory=dict)
    """The guide to how the owner writes in this language."""

    @property
    def instruction(self) -> str:
        return " ".join(p.text for p in self.passages if p.kind is PassageKind.INSTRUCTION)


@dataclass(frozen=True)
class ConflictingSentence:
    """A sentence elsewhere in the docs that seems to contradict a claim's source."""

    passage: Passage
    text: str
    with_same_figure: str | None
    """The rival's text with the source's figure put in, if the two differ in a figure."""
    is_same_topic_only: bool = False
    """Whether the rival is only on the same subject, with no difference that code can see."""
    is_plain: bool = False
    """Whether the rival differs from the source only in a figure or a "not"."""


@dataclass(frozen=True)
class Claim:
    """One sentence of a text, with the sources that it cites."""

    text: str
    quotes: tuple[Quoted, ...] = ()
    links: tuple[Passage, ...] = ()
    """The passages that the sentence links to. They count as sources, without a quote."""
    question: int | None = None
    """The number of the question that the writer meant the sentence to answer."""
    derived: tuple[Derived, ...] = ()
    conflicts: tuple[ConflictingSentence, ...] = ()
    role: Literal["sentence", "command", "subject", "chatbot"] = "sentence"
    """The kind of line. A chatbot's sentence is never struck, and matters only if contradicted."""
    has_candidates: bool = False
    """Whether `quotes` holds whole passages from a search, because the sentence quoted none."""
    misquotes: bool = False
    """Whether the sentence had a further quote that is in no passage."""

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
    """The checker's input: the sentences of a text, and their context."""

    claims: tuple[Claim, ...]
    read: tuple[Passage, ...] = ()
    """All the passages that the writer had."""
    questions: Sequence[Question] = ()
    their_case: Sequence[str] = ()
    mail: str | None = None
    """The person's mail, if the text is a reply. Only code reads it, never a checking model."""
    company: str = ""
    """The owner's name and what they sell."""
    person: str = ""
    """The recipient's name as they gave it, and their company if they are a lead."""
    topics: str = ""
    """The text's intended topics, besides the questions."""
    call_language: str | None = None
    """The text's language, if it is about a call whose time only the calendar may give."""
    is_time_proposed: bool = False
    """Whether the person has named a time for that call."""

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


class Writer(Protocol):
    def triage(self, conversation: Conversation) -> Triage: ...

    def review_lead(self, lead: LeadFile) -> LeadReview:
        """Judge whether a lead may be written to, and what of the notes a draft may use."""

    def read_promise(self, sent: SentReplyFile) -> PromiseReading:
        """Find what a sent reply promises, and tell whether it keeps an earlier promise."""

    def read_note(self, note: NoteFile) -> NoteMeaning:
        """Say what a note in free words asks for."""

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        """Tell whether the owner's earlier mail answers every question that triage found."""

    def write(self, brief: Brief) -> WriterAnswer:
        """Return a reply, or look-ups in its place if the brief has tools."""


class FileReader(Protocol):
    def read_file(self, media: Media, name: str, mail: str) -> AttachmentReading:
        """Put into words what a picture or a PDF shows that bears on a mail."""


class Checker(Protocol):
    def check(self, review: Review) -> Verdicts: ...


class Grader(Protocol):
    def grade(
        self, mail: Turn, draft: str, passages: Sequence[Passage], known_answer: str
    ) -> Grade:
        """Rate how much work a draft leaves the owner."""
