"""The mail and chats that have been handled, so that none is handled twice."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from draftd.state.database import Repository
from draftd.state.forgotten import like_pattern_for

_CHAT_PREFIX = "desk:"  # no mailbox's refs begin with it


def chat_ref(thread: str) -> str:
    """Return the ref that all the messages of a desk thread share."""
    return _CHAT_PREFIX + thread


def is_chat_ref(ref: str | None) -> bool:
    return (ref or "").startswith(_CHAT_PREFIX)


@dataclass(frozen=True)
class BotAnswer:
    question: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Message:
    """Something that a person wrote. Of mail that was screened out, no text is kept."""

    key: str
    ref: str
    arrived: datetime
    message_id: str | None = None
    references: tuple[str, ...] = ()
    person: str | None = None
    sender: str | None = None
    """The address in From, which is not the person's if a form or Reply-To names them."""
    name: str = ""
    alias: str = ""
    """The owner's address that a reply comes from."""
    readers: frozenset[str] = frozenset()
    """Everyone outside who was on it."""
    subject: str = ""
    text: str = ""
    quoted: str = ""
    """What it quotes, as far as that is no copy of earlier mail. They may have typed it."""
    attachments: tuple[str, ...] = ()
    is_quotable: bool = False
    """Whether a draft may quote its text, since no part of that seems to be someone else's."""
    is_cut: bool = False
    fails_dmarc: bool = False
    may_be_automatic: bool = False
    marked_answered: bool = False
    was_starred: bool = False
    """Whether it had a star when it was read."""
    bot_answers: tuple[BotAnswer, ...] = ()
    marked_handled: bool = False
    """Whether the owner's assistant marked it as handled."""
    is_with_staff: bool = False
    """Whether one of the owner's team has lately written in this chat."""
    ends_at: str | None = None
    """A digest of a chat's last line. What follows that is the thread's next message."""

    @property
    def is_chat(self) -> bool:
        return is_chat_ref(self.ref)


_JSON = TypeAdapter(Message)


class Handled(Repository):
    def put(self, message: Message, *, needs_owner: bool) -> None:
        self._db.execute(
            "REPLACE INTO mail (key, person, needs_owner, record) VALUES (?, ?, ?, ?)",
            [message.key, message.person, needs_owner, _JSON.dump_json(message).decode()],
        )

    def __contains__(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM mail WHERE key = ?", [key]).fetchone() is not None

    def relocate(self, key: str, ref: str) -> None:
        sql = "UPDATE mail SET record = json_set(record, '$.ref', ?) WHERE key = ?"
        self._db.execute(sql, [ref, key])

    def rewrite(self, message: Message) -> None:
        row = [_JSON.dump_json(message).decode(), message.key]
        self._db.execute("UPDATE mail SET record = ? WHERE key = ?", row)

    def set_needs_owner(self, key: str, value: bool) -> None:
        self._db.execute("UPDATE mail SET needs_owner = ? WHERE key = ?", [value, key])

    def written_by(self, person: str | None) -> list[Message]:
        return self._where("person IS ?", person)

    def by_nobody_like(self, address: str) -> list[Message]:
        """Return the messages of no known person that may mention an address."""
        return self._where("person IS NULL AND record LIKE ?", like_pattern_for(address))

    def get(self, key: str) -> Message | None:
        return next(iter(self._where("key = ?", key)), None)

    def at(self, ref: str) -> list[Message]:
        return self._where("json_extract(record, '$.ref') = ?", ref)

    def with_subject(self, subject: str) -> list[Message]:
        return self._where("json_extract(record, '$.subject') = ?", subject)

    def with_ids(self, message_ids: Sequence[str]) -> list[Message]:
        condition = "json_extract(record, '$.message_id') IN (SELECT value FROM json_each(?))"
        return self._where(condition, json.dumps(message_ids))

    def names(self) -> set[str]:
        sql = "SELECT DISTINCT json_extract(record, '$.name') FROM mail WHERE person IS NOT NULL"
        return {name for (name,) in self._db.execute(sql) if name}

    def needs_owner(self, key: str) -> bool:
        return bool(self._where("key = ? AND needs_owner", key))

    def needing_owner(self) -> list[Message]:
        return self._where("needs_owner")

    def _where(self, condition: str, *values: str | None) -> list[Message]:
        """Return the messages that meet a condition, oldest first."""
        rows = self._db.execute(f"SELECT record FROM mail WHERE {condition}", values)
        messages = (_JSON.validate_json(row["record"]) for row in rows)
        return sorted(messages, key=lambda message: message.arrived)
