"""What draftd has learnt from the owner: corrected classes, their own answers, and rules."""

from dataclasses import astuple, dataclass
from datetime import datetime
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


@dataclass(frozen=True)
class OwnAnswer:
    key: str
    person: str
    questions: tuple[str, ...]
    text: str


_CORRECTION = TypeAdapter(Correction)
_ANSWER = TypeAdapter(OwnAnswer)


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


class OwnAnswers(Repository):
    def add(self, it: OwnAnswer, seen_at: datetime) -> None:
        row = [it.key, it.person, seen_at, _ANSWER.dump_json(it).decode()]
        self._db.execute("INSERT OR IGNORE INTO own_answers VALUES (?, ?, ?, ?)", row)

    def seen_since(self, moment: datetime) -> list[OwnAnswer]:
        sql = "SELECT record FROM own_answers WHERE seen_at >= ? ORDER BY seen_at"
        rows = self._db.execute(sql, [moment])
        return [_ANSWER.validate_json(row["record"]) for row in rows]

    def remove_before(self, moment: datetime) -> None:
        self._db.execute("DELETE FROM own_answers WHERE seen_at < ?", [moment])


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
