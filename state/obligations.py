"""What people are owed. The waiting list is made from these records."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum, auto

from pydantic import TypeAdapter

from draftd.state.database import Repository


class Owed(StrEnum):
    REPLY = auto()
    PROMISE = auto()
    """What a sent reply promised to come back with."""
    NEW_REPLY = auto()
    """A reply in place of one that bounced."""
    ATTENTION = auto()
    """A look at machine mail that matches `mailbox.important`."""


@dataclass(frozen=True, kw_only=True)
class Obligation:
    key: str
    """The key of the handled message that it arose from."""
    kind: Owed = Owed.REPLY
    person: str | None
    since: datetime
    is_pressing: bool = False
    remind_at: datetime | None = None
    """When the one further alert is due, until it has been raised."""
    has_our_star: bool = False
    """Whether draftd starred the mail, and so may take the star off."""
    has_left_the_inbox: bool = False
    snoozed_until: date | None = None
    promise: str = ""
    due: date | None = None
    """The day that the promise names."""
    is_about_questions: bool = False
    """Whether the promise is to answer the mail's open questions."""
    is_unconfirmed: bool = False
    """Whether an upgrade added it, and Sent has yet to be searched for an answer."""


_JSON = TypeAdapter(Obligation)


class Obligations(Repository):
    def put(self, owed: Obligation) -> None:
        row = [owed.key, owed.kind, owed.person, _JSON.dump_json(owed).decode()]
        self._db.execute("REPLACE INTO obligations VALUES (?, ?, ?, ?)", row)

    def remove(self, key: str, kind: Owed) -> None:
        self._db.execute("DELETE FROM obligations WHERE key = ? AND kind = ?", [key, kind])

    def get(self, key: str, kind: Owed = Owed.REPLY) -> Obligation | None:
        return next(iter(self._where("key = ? AND kind = ?", key, kind)), None)

    def of(self, key: str) -> list[Obligation]:
        return self._where("key = ?", key)

    def to(self, person: str | None) -> list[Obligation]:
        return self._where("person IS ?", person)

    def all(self) -> list[Obligation]:
        return self._where("true")

    def _where(self, condition: str, *values: str | None) -> list[Obligation]:
        """Return the obligations that meet a condition, oldest first."""
        rows = self._db.execute(f"SELECT record FROM obligations WHERE {condition}", values)
        return sorted((_JSON.validate_json(row["record"]) for row in rows), key=lambda o: o.since)
