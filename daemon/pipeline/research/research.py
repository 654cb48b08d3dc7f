"""Gathers the passages that a draft may rest on: a first search, then what the writer asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

from draftd.daemon.pipeline.research.errors import ErrorReports, searches_for
from draftd.daemon.pipeline.research.sections import Section
from draftd.daemon.pipeline.research.sources import DocsSource, Found, Source, notice
from draftd.evidence import Passage, PassageKind
from draftd.prompts.write import LookUp, WriterAnswer
from draftd.providers.engines.engine import Brief, Conversation
from draftd.providers.evidence.docs.search import WHOLE_DOCS_CHARACTERS
from draftd.providers.evidence.source import Query
from draftd.state.receipts import LookedUp

NEAREST = 3
_MAX_ROUNDS = 2
_MAX_LOOK_UPS = 6  # in the docs for each round, and in the other sources for the whole mail
_CHARACTERS_A_ROUND = WHOLE_DOCS_CHARACTERS
_ARGUMENT_CHARACTERS = 300
_REPORT_CHARACTERS = 1_200
_CITED = 3


@dataclass(frozen=True)
class _LookUpResult:
    """A look-up in the code or a tracker."""

    source: Source
    look_up: LookUp
    arguments: dict[str, Any]
    found: Found


class Research:
    """The passages for one draft. They only grow, so each keeps its number between calls."""

    def __init__(
        self, docs: DocsSource, others: Sequence[Source], conversation: Conversation
    ) -> None:
        self._docs = docs
        self._others = others
        self._errors = ErrorReports(conversation)
        self._made: list[_LookUpResult] = []
        self._tried: list[LookUp] = []
        self._rounds = 0
        self._is_a_bug = False
        self.passages: list[Passage] = []
        self.nearest: list[Sequence[Passage]] = []
        """For each query, the best matches of the first search."""
        self.searches: list[str] = []
        """What the writer asked of the docs."""

    def search(self, queries: Sequence[Query]) -> None:
        """Read the sections that each query names, and search the docs for it."""
        found = []
        for query in queries:
            named = (each for name in query.sections for each in self._docs.read(name))
            found.append([*named, *self._docs.search(query)])
            self.nearest.append(self._docs.library.search(query)[:NEAREST])
        self._take(found)

    def search_for_the_error(self) -> None:
        """Ask the code and each tracker for the error codes and messages in the mail."""
        self._is_a_bug = True
        searches = searches_for(self._errors.clues, [each.tools for each in self._others])
        self._tried += self._look_up(searches)

    def add(self, passages: Iterable[Passage]) -> None:
        self.passages = list(dict.fromkeys([*self.passages, *passages]))

    def shown_in(self, brief: Brief) -> Brief:
        """Return a brief with all that has been found, and the tools while a round is left."""
        brief = replace(brief, passages=tuple(self.passages))
        if self._rounds == _MAX_ROUNDS:
            return brief
        tools = tuple(tool for source in self._sources for tool in source.tools)
        reports = tuple(each.text[:_REPORT_CHARACTERS] for each in self._errors.to_judge)
        return replace(brief, tools=tools, tried=tuple(self._tried), error_reports=reports)

    def is_wanted_by(self, answer: WriterAnswer, brief: Brief) -> bool:
        """Tell whether the writer's answer calls for another round, and so is no reply."""
        is_unfinished = not answer.paragraphs or answer.open_questions
        return bool(brief.error_reports or (brief.tools and answer.look_ups and is_unfinished))

    def go_on(self, answer: WriterAnswer, brief: Brief) -> None:
        """Make the look-ups that the writer asks for."""
        self._rounds += 1
        self._docs = replace(self._docs, shown=set(self.passages))
        self._errors.judged(answer.matching_reports)
        done = self._look_up(answer.look_ups)
        if not brief.error_reports:  # or a report's words could reach the call that writes
            self._tried += done

    @property
    def look_ups(self) -> tuple[LookedUp, ...]:
        """What the code and the trackers were asked, for the receipt."""
        if self._is_a_bug and not self._made and any(each.tools for each in self._others):
            nothing = "the mail names no error code or message"
            return (LookedUp("errors and code", "nothing", fault=nothing),)
        return tuple(map(self._noted, self._made))

    @property
    def not_consulted(self) -> list[str]:
        return [outage for source in (self._docs, *self._others) for outage in source.outages()]

    @property
    def _sources(self) -> list[Source]:
        """The sources that may still be asked."""
        return [self._docs, *(self._others if len(self._made) < _MAX_LOOK_UPS else ())]

    def _look_up(self, look_ups: Iterable[LookUp]) -> list[LookUp]:
        """Make the look-ups that are new and allowed. Return those whose best result had room."""
        results: list[tuple[LookUp, Found]] = []
        for each in look_ups:
            is_new = each not in self._tried and all(each != made.look_up for made in self._made)
            if is_new and len(results) < _MAX_LOOK_UPS and (found := self._run(each)):
                results.append((each, found))
        self._take(found.sections for _, found in results)
        if match := self._errors.match:
            self.add([notice(PassageKind.ERROR, match.where)])
        taken = set(self.passages)
        return [each for each, found in results if taken.issuperset(chain(*found.sections[:1]))]

    def _run(self, look_up: LookUp) -> Found | None:
        """Make one look-up. Return None if its tool is not on offer."""
        offered = {tool.name: (source, tool) for source in self._sources for tool in source.tools}
        if look_up.tool not in offered:
            return None
        source, tool = offered[look_up.tool]
        arguments = {
            each.name: tool.typed(each.name, each.value[:_ARGUMENT_CHARACTERS])
            for each in look_up.arguments
            if each.name in tool.parameters
        }
        found = source.run(tool, arguments)
        if source is self._docs:
            self.searches += arguments.values()
        else:
            self._made.append(_LookUpResult(source, look_up, arguments, found))
            self._errors.add(found.citations)
        return found

    def _take(self, found: Iterable[Sequence[Section]]) -> None:
        """Take each list's best section first, so that none goes without when room runs out."""
        room = _CHARACTERS_A_ROUND
        for section in filter(None, chain(*zip_longest(*found))):
            new = [each for each in section if each not in self.passages]
            if (size := sum(len(each.text) for each in new)) <= room:
                room -= size
                self.passages += new

    def _noted(self, made: _LookUpResult) -> LookedUp:
        found = made.found
        matching = list(filter(self._errors.is_theirs, found.citations))
        kept = matching or (found.citations if made.arguments else ())
        cited = tuple(replace(each, text=each.text[:_REPORT_CHARACTERS]) for each in kept[:_CITED])
        asked = ", ".join(map(str, made.arguments.values())) or made.look_up.tool.partition(".")[2]
        return LookedUp(made.source.name, asked, cited, bool(matching), found.fault)
