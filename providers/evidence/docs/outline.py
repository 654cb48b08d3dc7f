"""The docs' table of contents: shown to a model, which then names what it wants to read."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter

_HEADING_CHARACTERS = 70


@dataclass(frozen=True)
class _Section:
    page: str
    title: str
    place: str
    url: str | None

    @property
    def trail(self) -> list[str]:
        """Return the page's title, then each heading down to this one."""
        return [part[:_HEADING_CHARACTERS].strip() for part in self.title.split(" > ")]


class Outline:
    def __init__(self, sections: Iterable[tuple[str, str, str, str | None]]) -> None:
        # The index holds all the pages of a zip file as one.
        found = (_Section(*each) for each in sections)
        by_page = groupby(found, lambda each: (each.page, each.place.partition("#")[0]))
        self._pages = [list(own) for _, own in by_page]
        self._names = [
            "\n".join(f"{s.title} {s.url}" for s in own).casefold() for own in self._pages
        ]
        self.as_text = cache(self._as_text)

    def _as_text(self, characters: int, *, with_headings: bool = True) -> str:
        """Return a line for each page, with as many headings as there is room for.

        Each page gets the same allowance, so long release notes crowd out no other page. If not
        even the titles fit, they are sampled.
        """
        pages = [(own[0].trail[0], _headings(own)) for own in self._pages]

        def lines(allowance: int) -> list[str]:
            return list(dict.fromkeys(_line(*page, allowance) for page in pages))

        def size(allowance: int) -> int:
            return len("\n".join(lines(allowance)))

        most = max((len(each) for _, each in pages), default=0) if with_headings else 0
        allowance = bisect_right(range(1, most + 1), characters, key=size)
        return "\n".join(lines(allowance)[:: size(allowance) // (characters + 1) + 1])

    def find(self, name: str) -> tuple[str, set[str]] | None:
        """Return the page and titles that "Page > Heading", a title or an address stands for."""
        last = name.rpartition(">")[2].strip().rstrip("/")[:_HEADING_CHARACTERS].casefold()
        matches = (
            (own, titles)
            for own, names in zip(self._pages, self._names, strict=True)
            if last in names  # which is quick, and rules out nearly every page
            if (titles := {each.title for each in own if _is_under(each, name.strip())})
        )
        # A page of that name goes before a heading of that name on another.
        best = min(matches, key=lambda each: not _is_under(each[0][0], name.strip()), default=None)
        return (best[0][0].page, best[1]) if best else None


def _headings(sections: Sequence[_Section]) -> dict[str, int]:
    """Return each heading with its depth. A tab's label has no anchor, and is left out."""
    depths: dict[str, int] = {}
    for _, at_one_place in groupby(sections, attrgetter("place")):
        first, *others = at_one_place
        for section in (first, *(others if "#" not in first.place else ())):
            for depth, heading in enumerate(section.trail[1:]):
                depths.setdefault(heading, depth)
    return depths


def _line(title: str, headings: dict[str, int], allowance: int) -> str:
    shown = set(sorted(headings, key=headings.__getitem__)[:allowance])
    return " | ".join([title, *(each for each in headings if each in shown)])


def _is_under(section: _Section, name: str) -> bool:
    if section.url and name.rstrip("/") in (section.url, section.url.partition("#")[0].rstrip("/")):
        return True
    trail = (
        part.strip()[:_HEADING_CHARACTERS].strip().casefold() for part in section.title.split(">")
    )
    wanted = (part.strip()[:_HEADING_CHARACTERS].strip() for part in name.split(">"))
    return all(part.casefold() in trail for part in wanted)
