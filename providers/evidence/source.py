"""What draftd needs of a source of evidence."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class PassageKind(StrEnum):
    """Whose words a passage holds, which limits what it can support."""

    PUBLIC = "public"
    OWNER = "owner"
    INSTRUCTION = "instruction"
    """The owner's, for one draft."""
    NOTE = "note"
    """The owner's, on a lead."""
    CUSTOMER = "customer"
    """The person's own, which show their situation and nothing of the product."""
    CODE = "code"
    ERROR = "error"
    """Only ever the notice that a matching error was found. Its details go to the owner."""
    CHAT = "chat"
    """Only ever the notice that the chatbot was wrong."""

    @property
    def proves_facts(self) -> bool:
        """It can answer a question about the product."""
        return self in (self.PUBLIC, self.INSTRUCTION, self.CODE)

    @property
    def backs_prices(self) -> bool:
        """A price in it is the company's own."""
        return self.proves_facts or self in (self.OWNER, self.NOTE)

    @property
    def backs_links(self) -> bool:
        """A link or address in it may be passed on, unlike one in the code or a lead's notes."""
        return self in (self.PUBLIC, self.INSTRUCTION, self.OWNER)


@dataclass(frozen=True)
class Passage:
    text: str
    """No markup. Blank lines part paragraphs; a list has one item a line, after "- " or "1. "."""
    where: str
    """Where the owner finds it, such as "docs/pricing.md#free-trial"."""
    version: str
    """Changes when the text does."""
    kind: PassageKind = PassageKind.PUBLIC
    title: str = ""
    """The page's title and the headings above the passage."""
    url: str | None = None
    """Where a customer can read it. Code has no such place."""
    position: int = 0
    """Rises along its page."""
    part: str = ""
    """Such as "2 of 5", if its section has several. A list is complete only with all of them."""

    @property
    def page(self) -> str:
        return self.where.partition("#")[0]

    @property
    def heading(self) -> str:
        """The last part of its title."""
        return self.title.rpartition(" > ")[2]


@dataclass(frozen=True)
class Query:
    text: str
    terms: Sequence[str] = ()
    """Words that the docs might use for it, where the engine can supply them."""
    context: str = ""
    """What was said around it, which may be all that says what "it" is."""
    limit: int = 6
    sections: Sequence[str] = ()
    """The titles of the pages or sections where the answer is expected."""


class Searchable(Protocol):
    def search(self, query: Query) -> list[Passage]:
        """Return the passages worth showing to the writer, best first."""


class Library(Searchable, Protocol):
    """The docs, which may be on a site that changes or is down."""

    def is_shown_whole(self) -> bool:
        """Tell whether the docs are so short that every search returns all of them."""

    def section_of(self, passage: Passage) -> list[Passage]:
        """Return the passages under the same heading, this one among them, in reading order."""

    def named(self, name: str) -> list[Passage]:
        """Return the passages of the page or section with this title or address, in order."""

    def still_has(self, cited: Iterable[tuple[str, str]]) -> bool:
        """Fetch again the pages of these passages, given by place and version.

        If one has changed or is down, later searches see the docs as they are now.
        """

    def refresh(self) -> None:
        """Read again what has changed since the first search."""

    def has(self, version: str) -> bool:
        """Tell whether a passage stands anywhere in the docs. On a site that is down, it does."""

    def outages(self) -> list[str]:
        """Say what could not be consulted, and so is in no search."""


def plain_passage(text: str, where: str, kind: PassageKind) -> Passage:
    """Return a passage for words that stand on no page, such as a note."""
    return Passage(text, where, version_of(text), kind)


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
