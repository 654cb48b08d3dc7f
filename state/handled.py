"""The mail and chats that have been handled, so that none is handled twice."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

CHAT_PREFIX = "desk:"
"""Makes a ref of a desk thread's id. No mailbox's refs begin with it."""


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
    """It differs from the person if a form or Reply-To names them."""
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
    """A draft may quote its text, since nothing suggests that part of that is someone else's."""
    is_cut: bool = False
    fails_dmarc: bool = False
    may_be_automatic: bool = False
    marked_answered: bool = False
    bot_answers: tuple[BotAnswer, ...] = ()
    marked_handled: bool = False
    """By the owner's assistant."""
    is_with_staff: bool = False
    """Of a chat: someone of the owner's has lately written in it."""
    ends_at: str | None = None
    """Of a chat: a mark of its last line. What follows that is the thread's next message."""

    @property
    def is_chat(self) -> bool:
        return self.ref.startswith(CHAT_PREFIX)


_JSON = TypeAdapter(Message)


class Handled:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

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

    def settle(self, key: str) -> None:
        self._db.execute("UPDATE mail SET needs_owner = 0 WHERE key = ?", [key])

    def written_by(self, person: str) -> list[Message]:
        return _messages(self._db.execute("SELECT record FROM mail WHERE person = ?", [person]))

    def get(self, key: str) -> Message | None:
        found = _messages(self._db.execute("SELECT record FROM mail WHERE key = ?", [key]))
        return next(iter(found), None)

    def at(self, ref: str) -> list[Message]:
        sql = "SELECT record FROM mail WHERE json_extract(record, '$.ref') = ? ORDER BY rowid"
        return _messages(self._db.execute(sql, [ref]))

    def alike(self, subject: str, message_ids: Sequence[str]) -> list[Message]:
        """Return the mail that has this subject, or one of these ids."""
        sql = (
            "SELECT record FROM mail WHERE json_extract(record, '$.subject') = ?"
            " OR json_extract(record, '$.message_id') IN (SELECT value FROM json_each(?))"
        )
        return _messages(self._db.execute(sql, [subject, json.dumps(message_ids)]))

    def with_ids(self, message_ids: Sequence[str]) -> list[Message]:
        sql = (
            "SELECT record FROM mail"
            " WHERE json_extract(record, '$.message_id') IN (SELECT value FROM json_each(?))"
        )
        return _messages(self._db.execute(sql, [json.dumps(message_ids)]))

    def names(self) -> set[str]:
        sql = "SELECT DISTINCT json_extract(record, '$.name') FROM mail WHERE person IS NOT NULL"
        return {name for (name,) in self._db.execute(sql) if name}

    def of_nobody(self) -> list[Message]:
        return _messages(self._db.execute("SELECT record FROM mail WHERE person IS NULL"))

    def needs_owner(self, key: str) -> bool:
        sql = "SELECT 1 FROM mail WHERE key = ? AND needs_owner"
        return self._db.execute(sql, [key]).fetchone() is not None

    def needing_owner(self) -> list[Message]:
        return _messages(self._db.execute("SELECT record FROM mail WHERE needs_owner"))


def _messages(rows: sqlite3.Cursor) -> list[Message]:
    messages = (_JSON.validate_json(row["record"]) for row in rows)
    return sorted(messages, key=lambda message: message.arrived)
