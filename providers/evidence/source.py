"""Passages, queries, and the protocols that a source of evidence implements."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from draftd.evidence import Passage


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

    def refetch_and_check(self, cited: Iterable[tuple[str, str]]) -> bool:
        """Refetch the pages of these (place, version) pairs, and tell whether all still exist.

        If a page has changed or is down, later searches see the docs as they are now.
        """

    def refresh(self) -> None:
        """Read again what has changed since the first search."""

    def has(self, version: str) -> bool:
        """Tell whether a passage exists anywhere in the docs, counting sites that are down."""

    def outages(self) -> list[str]:
        """Describe the sources that could not be read, and so are missing from every search."""
