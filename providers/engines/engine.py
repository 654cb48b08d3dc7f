"""What draftd needs of a model. No address is among the answers: code picks the recipients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from draftd.prompts.check import Verdict
from draftd.prompts.triage import Triage
from draftd.prompts.write import Reply
from draftd.providers.evidence.source import Passage


@dataclass(frozen=True)
class Turn:
    """One message of a conversation: its new words, without what it quotes."""

    subject: str
    text: str
    by_owner: bool = False
    attachments: tuple[str, ...] = ()
    """The names of files that came with it and were not read."""


@dataclass(frozen=True)
class Conversation:
    name: str
    """The person's name as they gave it. May be empty."""
    unanswered: tuple[Turn, ...]
    """The person's messages that the draft is to answer, oldest first."""
    earlier: tuple[Turn, ...] = ()
    """What came before those, for context."""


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
    rejected: Reply | None = None
    """For the one rewrite: the first attempt, and in `strikes` what was wrong with it."""
    strikes: tuple[Strike, ...] = ()


@dataclass(frozen=True)
class Claim:
    """A sentence, and the passages that it says it rests on."""

    text: str
    passages: tuple[Passage, ...]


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

    def already_answers(self, earlier: Sequence[Turn], triage: Triage) -> bool:
        """Tell whether the owner's earlier mail answers every question that triage found."""

    def write(self, brief: Brief) -> Reply: ...


class Checker(Protocol):
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        """Judge a whole reply, line by line: the greeting, each sentence, the closing."""
