"""The places where something can be looked up, and the limits on what a model may ask of them."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

from draftd.daemon.config.schema import Owner
from draftd.daemon.pipeline.research import sections
from draftd.daemon.pipeline.research.errors import without_echo
from draftd.daemon.pipeline.research.sections import Section
from draftd.evidence import Passage, PassageKind, plain_passage
from draftd.providers.evidence.code import Checkout, CheckoutFault
from draftd.providers.evidence.source import Library, Query
from draftd.providers.mcp.records import records
from draftd.providers.mcp.tools import ServerDown, Tool, ToolFault, ToolServer

_NOTICES = {
    PassageKind.ERROR: "We found a matching error in our error reports.",
    PassageKind.CHAT: "The answer that our chatbot gave you may have been wrong.",
}


def _tool(name: str, description: str, parameter: str) -> Tool:
    return Tool(name, description, {parameter: {"type": "string"}}, frozenset({parameter}))


_SEARCH_DOCS = _tool("search_docs", "Searches the docs for a few keywords.", "query")
_READ_DOCS = _tool("read_docs", 'Reads a page or section, by url or "Page > Heading".', "name")
_SEARCH_CODE = _tool("search_code", "Searches the source for a message or a few words.", "query")
_SPARE_HITS = 12  # since near-copies and what was shown are weeded out
_FURTHER_HITS = 4
_NAMED_CHARACTERS = 5_000
_WHOLE_LIST_CHARACTERS = 16_000  # room for a table of all options, which shows what there is not
_WINDOWS = 2
_RECORDS = 50
_DESCRIPTION_CHARACTERS = 1_000
# With one of these, a mail could have a server take its token to another host.
_NAMES_A_HOST = re.compile(r"(?i:url|uri$|host|endpoint|webhook)")


@dataclass(frozen=True)
class Found:
    sections: Sequence[Section] = ()
    """The sections for the writer, best first."""
    citations: tuple[Passage, ...] = ()
    """The findings for the owner."""
    fault: str | None = None


class Source(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def tools(self) -> Sequence[Tool]:
        """What may be asked of it. A source that is down has none."""

    def run(self, tool: Tool, arguments: Mapping[str, Any]) -> Found: ...

    def outages(self) -> list[str]:
        """Say what could not be consulted."""


@dataclass(frozen=True)
class DocsSource:
    library: Library
    wanted: str
    """The words of what was asked, which pick the parts of a long page."""
    widens: bool
    """Whether hits come with their sections. A small model does better with short passages."""
    shown: Container[Passage] = ()
    """What the writer already has, which a search passes over."""
    name = "the docs"

    @property
    def tools(self) -> Sequence[Tool]:
        return () if self.library.is_shown_whole() else (_SEARCH_DOCS, _READ_DOCS)

    def run(self, tool: Tool, arguments: Mapping[str, Any]) -> Found:
        text = arguments.get("query") or arguments.get("name", "")
        read = self.read(text, _WHOLE_LIST_CHARACTERS) if tool is _READ_DOCS else []
        # Two words that stand together in the docs too say more than either alone.
        pairs = [" ".join(pair) for pair in pairwise(text.split())]
        return Found(read or self.search(Query(text, pairs, limit=_FURTHER_HITS)))

    def read(self, name: str, characters: int = _NAMED_CHARACTERS) -> list[Section]:
        found = sections.named(name, self.wanted, characters, self.library) if self.widens else []
        return [found] if found else []

    def search(self, query: Query) -> list[Section]:
        found = self.library.search(replace(query, limit=query.limit + _SPARE_HITS))
        if self.library.is_shown_whole():
            return [[each] for each in found]
        hits = [each for each in sections.distinct(found) if each not in self.shown][: query.limit]
        return [
            sections.around(hit, self.wanted, self.library) if self.widens else [hit]
            for hit in hits
        ]

    def outages(self) -> list[str]:
        return self.library.outages()


@dataclass(frozen=True)
class CodeSource:
    checkouts: Sequence[Checkout]
    _faults: dict[str, str] = field(default_factory=dict)
    name = "the code"

    @property
    def tools(self) -> Sequence[Tool]:
        return (_SEARCH_CODE,) if self.checkouts else ()

    def run(self, tool: Tool, arguments: Mapping[str, Any]) -> Found:
        text = arguments.get("query", "")
        return self.search(Query(text, [text], limit=_WINDOWS))

    def search(self, query: Query) -> Found:
        links: dict[Passage, str | None] = {}
        for checkout in self.checkouts:
            try:
                links |= {each: checkout.link_to(each) for each in checkout.search(query)}
            except CheckoutFault as fault:
                self._faults[checkout.name] = fault.problem
        cited = tuple(replace(p, url=url) for p, url in links.items())
        return Found([[each] for each in links], cited)

    def outages(self) -> list[str]:
        return list(self._faults.values())


class TrackerSource:
    """An error tracker behind an MCP server. What it finds is for the owner, and is no passage."""

    def __init__(self, server: ToolServer) -> None:
        self.name = server.name
        self._server = server
        self._fault: str | None = None

    @cached_property
    def tools(self) -> Sequence[Tool]:
        try:
            offered = self._server.tools().values()
        except ToolFault as fault:
            self._fault = fault.problem
            return ()
        return list(filter(None, map(self._as_shown, offered)))

    def run(self, tool: Tool, arguments: Mapping[str, Any]) -> Found:
        if "://" in str(arguments):
            return Found(fault="not called: a look-up may hold no web address")
        try:
            answer = self._server.call(tool.name.removeprefix(f"{self.name}."), arguments)
        except ToolFault as fault:
            if isinstance(fault, ServerDown):
                self._fault = fault.problem
            return Found(fault=fault.problem)
        reports = (
            Passage(text, self.name, "", PassageKind.ERROR, url=record.url)
            for record in records(answer)[:_RECORDS]
            if (text := without_echo(record.text, arguments))
        )
        return Found(citations=tuple(reports))

    def outages(self) -> list[str]:
        return [self._fault] if self._fault else []

    def _as_shown(self, tool: Tool) -> Tool | None:
        parameters = {k: v for k, v in tool.parameters.items() if not _NAMES_A_HOST.search(k)}
        if not tool.required <= parameters.keys():
            return None
        description = tool.description[:_DESCRIPTION_CHARACTERS]
        return Tool(f"{self.name}.{tool.name}", description, parameters, tool.required)


def booking(owner: Owner) -> list[Passage]:
    text = f"A call with {owner.name} can be booked at {owner.booking_url}"
    passage = plain_passage(text, "owner.booking_url", PassageKind.PUBLIC)
    return [passage] if owner.booking_url else []


def notice(kind: PassageKind, where: str) -> Passage:
    """Return all that a draft may say of an error report or of the chatbot's mistake."""
    return plain_passage(_NOTICES[kind], where, kind)
