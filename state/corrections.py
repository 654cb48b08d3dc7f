"""What the owner has told draftd: corrected classes, and rules."""

from dataclasses import astuple, dataclass
from enum import StrEnum, auto

from pydantic import TypeAdapter

from draftd.state.database import Repository

_MAX_CORRECTIONS = 500


@dataclass(frozen=True)
class Correction:
    key: str
    person: str | None
    was: str
    category: str
    words: frozenset[int]
    """A checksum of each of the mail's words, without their order, so it outlasts the text."""


_CORRECTION = TypeAdapter(Correction)


class Corrections(Repository):
    def put(self, it: Correction) -> None:
        row = [it.key, it.person, _CORRECTION.dump_json(it).decode()]
        self._db.execute("REPLACE INTO corrections VALUES (?, ?, ?)", row)

    def get(self, key: str) -> Correction | None:
        row = self._db.execute("SELECT record FROM corrections WHERE key = ?", [key]).fetchone()
        return _CORRECTION.validate_json(row["record"]) if row else None

    def latest(self) -> list[Correction]:
        """Return the corrections that still count, newest first."""
        sql = "SELECT record FROM corrections ORDER BY rowid DESC LIMIT ?"
        rows = self._db.execute(sql, [_MAX_CORRECTIONS])
        return [_CORRECTION.validate_json(row["record"]) for row in rows]


class RuleKind(StrEnum):
    IGNORE = auto()
    """Leave alone the mail from the target address."""
    RESET = auto()
    """Use the default for the target setting, while the config has the value that it had then."""


@dataclass(frozen=True)
class OwnerRule:
    """A change that a note made, since the service cannot write to the config."""

    kind: RuleKind
    target: str
    value: str = ""


class OwnerRules(Repository):
    def put(self, rule: OwnerRule) -> None:
        self._db.execute("REPLACE INTO owner_rules VALUES (?, ?, ?)", astuple(rule))

    def remove(self, rule: OwnerRule) -> None:
        sql = "DELETE FROM owner_rules WHERE kind = ? AND target = ?"
        self._db.execute(sql, [rule.kind, rule.target])

    def of(self, kind: RuleKind) -> list[OwnerRule]:
        rows = self._db.execute("SELECT target, value FROM owner_rules WHERE kind = ?", [kind])
        return [OwnerRule(kind, *row) for row in rows]
