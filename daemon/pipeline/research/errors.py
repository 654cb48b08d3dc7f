"""Finds the error codes and messages in a mail, and the error reports that match them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from draftd.evidence import Passage, PassageKind
from draftd.prompts.write import Argument, LookUp
from draftd.providers.engines.engine import Conversation
from draftd.providers.mcp.tools import Tool
from draftd.providers.text import stems

_SHOWN = 8
_OF_ANY_FAULT = stems("error fails failed issue status users events first last seen hours ago")
_CHARACTERS = 8_000
_LINK_OR_ADDRESS = re.compile(r"\S*(?:://|@)\S*")
_CODE = re.compile(
    r"(?i:\b(?:error|code|fehler|erreur|status)\b[ :#]{1,3})(?P<named>[A-Za-z_-]*\d[\w-]+)"
    r"|\b(?!(?:EUR|USD|GBP|CHF)\d)[A-Z]{1,8}[-_]?\d{2,}\w*|\b[A-Z]{2,}(?:_[A-Z\d]+)+\b"
    r"|\b[A-Z]\w+(?:Error|Exception)\b|\bE(?:CONN|TIME|NO|ACC|PERM)[A-Z]+\b"
)
_MESSAGE = re.compile(
    r"[\"“„«](?P<quoted>[^\"“”„«»\n]{8,160})[\"”“»]|(?<!\w)['‘](?P<single>[^'‘’\n]{8,160})['’](?!\w)"
    r"|(?i:error|exception|message|says|saying|reads|shows)(?::\s+| (?=[A-Z][a-z]))"
    r"(?P<told>[^\n.\"“]{8,160})"
    r"|(?m:^(?P<alone>(?:Cannot|Could not|Failed|Unable|Invalid|Un(?:expected|caught|known))"
    r" [^\n?]{4,160}$))"
)
_ANY_SITES_STATUS = re.compile(
    r"(?:HTTP)?\W?[45]\d\d|.*internal server error|something went wrong", re.I
)
_FOUND_NOTHING = re.compile(
    r"\b(?:no|0|zero) (?:\w+ )?(?:issues?|errors?|results?|events?|match(?:es)?|exceptions?)\b"
    r"|\bnothing (?:\w+ )?(?:found|match)|\b(?:not|n't) find any",
    re.IGNORECASE,
)
_SEARCHES = re.compile(r"q|query|search|text|term|keywords?|message|code|error\w*", re.IGNORECASE)
_OF_ANY_SEARCH = stems("search results query found showing matching issues errors count total page")


class ErrorReports:
    def __init__(self, conversation: Conversation) -> None:
        self.clues = clues_in(conversation)
        said = " ".join(turn.with_files for turn in conversation.unanswered)
        self._their_words = stems(said) - _OF_ANY_FAULT
        self._vouched_for: set[Passage] = set()
        self._unjudged: list[list[Passage]] = []
        self.match: Passage | None = None

    def add(self, found: Iterable[Passage]) -> None:
        reports = [each for each in found if each.kind == PassageKind.ERROR]
        self._unjudged.append(reports)
        self.match = self.match or next(filter(self.is_theirs, reports), None)

    @property
    def to_judge(self) -> Sequence[Passage]:
        """The reports for a model to judge. None are needed once one is known to match."""
        in_turn = filter(None, chain(*zip_longest(*self._unjudged)))
        return [] if self.match else list(dict.fromkeys(in_turn))[:_SHOWN]

    def judged(self, numbers: Sequence[int]) -> None:
        """Take a model's word on `to_judge`, for a report that has some word of the mail's."""
        named = (each for number, each in enumerate(self.to_judge, 1) if number in numbers)
        matching = [each for each in named if self._their_words & stems(each.text)]
        self._vouched_for.update(matching)
        self.match = self.match or next(iter(matching), None)
        self._unjudged = []

    def is_theirs(self, found: Passage) -> bool:
        is_own_mail = found.kind == PassageKind.ERROR
        return is_own_mail and (found in self._vouched_for or has_a_clue(found.text, self.clues))


def clues_in(conversation: Conversation) -> list[str]:
    """Return the codes, then the messages."""
    said = "\n".join(turn.with_files for turn in conversation.unanswered[::-1])
    said = _LINK_OR_ADDRESS.sub(" ", said[:_CHARACTERS])
    codes = [found["named"] or found[0] for found in _CODE.finditer(said)]
    # To a tracker's search, what stands before a colon is the name of a filter.
    parts = (
        max(found[found.lastindex or 0].split(":"), key=len) for found in _MESSAGE.finditer(said)
    )
    messages = [part.strip(" .,!") for part in parts if len(part.split()) > 1]
    return list({clue.lower(): clue for clue in codes + messages}.values())


def searches_for(clues: Sequence[str], sources: Sequence[Sequence[Tool]]) -> Iterator[LookUp]:
    """Yield a search of each source, given by its tools, for each clue in turn."""
    chosen = list(filter(None, map(_search_tool, sources)))
    for clue in clues:
        for tool, name in chosen:
            yield LookUp(tool=tool, arguments=[Argument(name=name, value=clue)] if name else [])


def _search_tool(tools: Sequence[Tool]) -> tuple[str, str | None] | None:
    """Return a tool that searches, with its argument, or else one that lists the latest errors."""
    usable = (
        (tool.name, name)
        for tool in tools
        for name in [next(filter(_SEARCHES.fullmatch, tool.parameters), None)]
        if tool.required <= {name} and (name or "list" in tool.name)
    )
    return min(usable, key=lambda each: each[1] is None, default=None)


def without_echo(text: str, arguments: Mapping[str, object]) -> str:
    """Return what a record says beyond repeating the search. An empty answer says nothing."""
    echoes = {f"{name}: {value}" for name, value in arguments.items()}
    kept = "\n".join(line for line in text.splitlines() if line not in echoes)
    news = stems(kept) - stems(" ".join(map(str, arguments.values()))) - _OF_ANY_SEARCH
    says_more = sum(not word.isdigit() for word in news) > 1
    return kept if says_more and not _FOUND_NOTHING.search(kept) else ""


def has_a_clue(record: str, clues: Sequence[str]) -> bool:
    """Tell whether a report has one of the clues. A shared status such as 500 does not count."""
    telling = (clue for clue in clues if not _ANY_SITES_STATUS.fullmatch(clue))
    return any(re.search(rf"(?<!\w){re.escape(clue)}(?!\w)", record, re.I) for clue in telling)
