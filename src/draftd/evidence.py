"""The passages that a draft rests on, and the sentences that were struck from it."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum


class PassageKind(StrEnum):
    """The origin of a passage's words, which limits what it can support."""

    PUBLIC = "public"
    OWNER = "owner"
    INSTRUCTION = "instruction"
    """The owner's instruction for one draft."""
    NOTE = "note"
    """The owner's note on a lead."""
    CUSTOMER = "customer"
    """The customer's own words, which show their situation and nothing of the product."""
    CODE = "code"
    ERROR = "error"
    """The bare notice that a matching error was found. Its details go to the owner."""
    CHAT = "chat"
    """The bare notice that the chatbot was wrong."""
    CALENDAR = "calendar"
    """That the owner is free at a time, and never what is in the calendar."""

    @property
    def proves_facts(self) -> bool:
        """Tell whether such a passage can answer a question."""
        return self in (self.PUBLIC, self.INSTRUCTION, self.CODE, self.CALENDAR)

    @property
    def backs_prices(self) -> bool:
        """Tell whether a price in such a passage is the company's own."""
        return self.proves_facts or self in (self.OWNER, self.NOTE)

    @property
    def backs_links(self) -> bool:
        """Tell whether its links and addresses may be passed on, unlike those in code or notes."""
        return self in (self.PUBLIC, self.INSTRUCTION, self.OWNER)


@dataclass(frozen=True)
class Passage:
    text: str
    """Plain text. Blank lines part paragraphs; a list has one item a line, after "- " or "1. "."""
    where: str
    """The place where the owner finds the passage, such as "docs/pricing.md#free-trial"."""
    version: str
    """An identifier that changes when the text does."""
    kind: PassageKind = PassageKind.PUBLIC
    title: str = ""
    """The page's title and the headings above the passage."""
    url: str | None = None
    """The address at which a customer can read the passage. Code has none."""
    position: int = 0
    """The passage's index on its page."""
    part: str = ""
    """The part of a split section, such as "2 of 5". A list is complete only with every part."""

    @property
    def page(self) -> str:
        return self.where.partition("#")[0]

    @property
    def heading(self) -> str:
        """Return the last part of the title."""
        return self.title.rpartition(" > ")[2]

    def excerpt(self, text: str) -> "Passage":
        """Return some of its words with their place, as a receipt cites them."""
        return Passage(text, self.where, self.version, self.kind, url=self.url)


@dataclass(frozen=True)
class Strike:
    text: str
    """The sentence, or nothing if the fault is in the reply as a whole."""
    reason: str


def plain_passage(text: str, where: str, kind: PassageKind) -> Passage:
    """Return a passage for words that stand on no page, such as a note."""
    return Passage(text, where, version_of(text), kind)


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
