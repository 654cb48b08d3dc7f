"""Groups tokens into clauses, and those into statements that can each be true on their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from draftd.providers.grammar.tokens import TextToken
from draftd.providers.text import stems

_CONTENT_KINDS = ("word", "denial", "need", "unit")
_LIST_SEPARATORS = {",", "and", "et", "y"}


@dataclass(frozen=True, eq=False)
class Clause:
    tokens: tuple[TextToken, ...]
    condition: str | None
    """The kind of condition that the clause states ("if" or "when"), if any."""

    @cached_property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @cached_property
    def words(self) -> frozenset[str]:
        """The stems of the clause's content words, without figures and qualifiers."""
        return stems(" ".join(token.text for token in self.tokens if token.kind in _CONTENT_KINDS))

    @cached_property
    def names(self) -> frozenset[str]:
        return stems(" ".join(token.text for token in self.tokens if token.is_capitalised))

    def meanings(self, *kinds: str) -> frozenset[str]:
        return frozenset(token.meaning for token in self.tokens if token.kind in kinds)


def split(tokens: Sequence[TextToken]) -> list[list[Clause]]:
    """Return the clauses of each statement."""
    statements: list[list[Clause]] = [[]]
    run: list[TextToken] = []
    condition = None
    for at, token in enumerate([*tokens, TextToken("break", "", "", 0)]):
        if not _ends_clause(token, tokens, at):
            run.append(token)
            continue
        is_not_when = token.kind == "condition" and [each.kind for each in run] == ["negation"]
        if run and not is_not_when:
            statements[-1].append(Clause(tuple(run), condition))
            run = []
        if token.kind == "condition":
            run.append(token)
            condition = token.meaning
        elif token.kind == "break" or token.text == ",":  # "and" goes on with a condition
            condition = None
        if token.kind == "break":
            statements.append([])
    return [clauses for clauses in statements if clauses]


def _ends_clause(token: TextToken, tokens: Sequence[TextToken], at: int) -> bool:
    if token.kind == "condition" or token.text in ("", ";"):
        return True
    # "Team and Business", or "Chrome, Firefox, and Safari", is a list and one subject.
    in_a_list = 0 < at < len(tokens) - 1 and all(tokens[n].is_capitalised for n in (at - 1, at + 1))
    return token.kind in ("break", "joint") and not (
        in_a_list and token.text.split()[-1] in _LIST_SEPARATORS
    )
