"""The drafts that draftd made: enough to know them again, and what became of them."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter

from draftd.state.database import Repository
from draftd.state.handled import Message


class DraftStatus(StrEnum):
    WAITING = "waiting"
    EDITED = "edited"
    """Still waiting, with the owner's changes."""
    SENT = "sent"
    SENT_EDITED = "sent with edits"
    DISCARDED = "discarded"
    WITHDRAWN = "withdrawn"
    """Removed by draftd. It has a `reply` if the owner answered by another route."""


OPEN = (DraftStatus.WAITING, DraftStatus.EDITED)
SENT = (DraftStatus.SENT, DraftStatus.SENT_EDITED)


@dataclass(frozen=True)
class SentReply:
    ref: str
    at: datetime


@dataclass(frozen=True)
class DraftRecord:
    """A draft that draftd saved."""

    message_id: str
    person: str
    made_at: datetime
    fingerprint: str
    answers: tuple[str, ...]
    """The keys of the mail that it answers, oldest first."""
    status: DraftStatus = DraftStatus.WAITING
    outreach: str | None = None
    """Its text, if the person did not ask for it."""
    receipt: int | None = None
    """The id of the receipt with its text and its sources."""
    checked: int | None = None
    """The id of a later receipt with its sources, if it was verified again."""
    is_steered: bool = False
    """Whether it says what the owner told draftd to say."""
    earlier: frozenset[str] = frozenset()
    """The refs of the owner's mail and drafts to this person that were there before it."""
    ref: str | None = None
    """Where it was last seen waiting."""
    reply: SentReply | None = None
    """What the person got in the end."""


_JSON = TypeAdapter(DraftRecord)
_MADE_SINCE = "julianday(json_extract(record, '$.made_at')) >= julianday(?)"


class Drafts(Repository):
    def put(self, draft: DraftRecord) -> None:
        row = [draft.message_id, draft.person, _JSON.dump_json(draft).decode()]
        self._db.execute("REPLACE INTO drafts (message_id, person, record) VALUES (?, ?, ?)", row)

    def change(self, message_id: str, **fields: Any) -> None:
        if draft := self.get(message_id):
            self.put(replace(draft, **fields))

    def get(self, message_id: str) -> DraftRecord | None:
        return next(iter(self._where("message_id = ?", message_id)), None)

    def to(self, person: str) -> list[DraftRecord]:
        return self._where("person = ?", person)

    def answering(self, message: Message) -> list[DraftRecord]:
        return [draft for draft in self.to(message.person or "") if message.key in draft.answers]

    def open(self) -> list[DraftRecord]:
        return self._where("json_extract(record, '$.status') IN (?, ?)", *OPEN)

    def made_since(self, moment: datetime) -> list[DraftRecord]:
        return self._where(_MADE_SINCE, moment)

    def outreach_since(self, moment: datetime) -> int:
        return sum(bool(draft.outreach) for draft in self.made_since(moment))

    def _where(self, condition: str, *values: str | datetime) -> list[DraftRecord]:
        """Return the drafts that meet a condition, oldest first."""
        rows = self._db.execute(f"SELECT record FROM drafts WHERE {condition}", values)
        drafts = (_JSON.validate_json(row["record"]) for row in rows)
        return sorted(drafts, key=lambda draft: draft.made_at)
