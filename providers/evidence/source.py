"""Passages, queries, and the protocols that a source of evidence implements."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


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

    @property
    def proves_facts(self) -> bool:
        """Tell whether such a passage can answer a question about the product."""
        return self in (self.PUBLIC, self.INSTRUCTION, self.CODE)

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


@dataclass(frozen=True)
class Query:
    text: str
    terms: Sequence[str] = ()
    """Words that the docs might use for the subject, if the engine can supply them."""
    context: str = ""
    """The text around the question, which may be all that says what "it" refers to."""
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
        """Return the passages under the same heading, including this one, in reading order."""

    def named(self, name: str) -> list[Passage]:
        """Return the passages of the page or section with this title or address, in order."""

    def still_has(self, cited: Iterable[tuple[str, str]]) -> bool:
        """Refetch the pages of these (place, version) pairs, and tell whether all still exist.

        If a page has changed or is down, later searches see the docs as they are now.
        """

    def refresh(self) -> None:
        """Read again what has changed since the first search."""

    def has(self, version: str) -> bool:
        """Tell whether a passage exists anywhere in the docs, counting sites that are down."""

    def outages(self) -> list[str]:
        """Describe the sources that could not be read, and so are missing from every search."""


def plain_passage(text: str, where: str, kind: PassageKind) -> Passage:
    """Return a passage for words that stand on no page, such as a note."""
    return Passage(text, where, version_of(text), kind)


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
