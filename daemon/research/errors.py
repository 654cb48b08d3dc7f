"""Decides which of the error reports that were found are the error that the person met."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from draftd.daemon.research.clues import clues_in, has_a_clue
from draftd.providers.engines.engine import Conversation
from draftd.providers.evidence.source import PassageKind
from draftd.providers.text import stems
from draftd.state.receipts import Citation

_SHOWN = 8
_OF_ANY_FAULT = stems("error fails failed issue status users events first last seen hours ago")


class ErrorReports:
    def __init__(self, conversation: Conversation) -> None:
        self.clues = clues_in(conversation)
        said = " ".join(f"{turn.subject} {turn.text}" for turn in conversation.unanswered)
        self._their_words = stems(said) - _OF_ANY_FAULT
        self._vouched_for: set[Citation] = set()
        self._unjudged: list[list[Citation]] = []
        self.match: Citation | None = None

    def add(self, found: Iterable[Citation]) -> None:
        reports = [each for each in found if each.kind == PassageKind.ERROR]
        self._unjudged.append(reports)
        self.match = self.match or next(filter(self.is_theirs, reports), None)

    @property
    def to_judge(self) -> Sequence[Citation]:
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

    def is_theirs(self, found: Citation) -> bool:
        is_a_report = found.kind == PassageKind.ERROR
        return is_a_report and (found in self._vouched_for or has_a_clue(found.text, self.clues))
