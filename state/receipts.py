"""Receipts: what was decided, why, and on which evidence. Their texts expire; the rest stays."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from itertools import zip_longest
from typing import Any

from pydantic import TypeAdapter

from draftd.errors import DraftdError
from draftd.evidence import Passage, Strike
from draftd.state.database import Repository
from draftd.state.obligations import Obligation
from draftd.usage import ModelCall, cost_of

EXPIRED = "(expired)"
"""What stands in a receipt in place of text that was removed for its age."""


class Action(StrEnum):
    DRAFTED = auto()
    SKIPPED = auto()
    HELD = auto()
    FAILED = auto()


class Reason(StrEnum):
    """Why a decision was made. Code goes by this, and people by the receipt's `reason`."""

    ANSWERED = auto()
    PARTLY_ANSWERED = auto()
    AS_REQUESTED = auto()
    SCREENED = auto()
    NOTICE = auto()
    IMPORTANT = auto()
    NOISE = auto()
    FOR_THE_OWNER = auto()
    NO_ANSWER = auto()
    NO_RECIPIENT = auto()
    ALREADY_ANSWERED = auto()
    RECENT_CONTACT = auto()
    DRAFT_WAITING = auto()
    DRAFTS_OFF = auto()
    NOT_DUE = auto()
    OPTED_OUT = auto()
    OPT_OUT_RECORDED = auto()
    UNVERIFIED = auto()
    LIMIT = auto()
    WITHDRAWN = auto()
    OUTDATED = auto()
    STILL_TRUE = auto()
    NOTE_DONE = auto()
    NOTE_REFUSED = auto()
    NOTE_UNCONFIRMED = auto()
    NOTE_ANSWERED = auto()
    RECLASSIFIED = auto()
    CLOSED = auto()
    SNOOZED = auto()
    UNDONE = auto()
    LEARNT = auto()
    LEAD_CHANGED = auto()
    PROMISE = auto()
    FORGOTTEN = auto()
    FAILED = auto()


class Origin(StrEnum):
    MAIL = auto()
    DESK = auto()
    LEAD = auto()
    """A follow-up that fell due."""
    ASSISTANT = auto()
    """A call of an MCP tool."""
    RELEASE = auto()
    DOCS = auto()
    """A change in the docs, under a waiting draft or an open question."""
    OWNER = auto()
    """A note to draftd, a changed label, or a reply by another route."""


@dataclass(frozen=True)
class Asked:
    text: str
    answered: bool | None
    """Whether the draft answers it, or None if no answer was attempted."""
    nearest: tuple[Passage, ...] = ()
    terms: tuple[str, ...] = ()
    context: str = ""
    """The context of its search, so that the same search can be made again."""


@dataclass(frozen=True)
class Said:
    text: str
    sources: tuple[Passage, ...]
    finding: str | None = None
    """What the checker took it for: "supported", "common_knowledge", "no_fact" or "holding"."""
    derived: dict[str, str] = field(default_factory=dict)
    """The working for each figure that no source has."""
    is_command: bool = False


@dataclass(frozen=True)
class LookedUp:
    source: str
    asked: str
    found: tuple[Passage, ...] = ()
    has_match: bool = False
    """Whether it found the error that the person met."""
    fault: str | None = None


@dataclass(frozen=True)
class BotError:
    said: str
    contradicted_by: Passage


@dataclass(frozen=True)
class Before:
    """How things stood before a change by the owner, so that it can be undone."""

    obligations: tuple[Obligation, ...] = ()
    had_a_draft: bool = False
    lead_status: str | None = None


@dataclass(frozen=True, kw_only=True)
class Receipt:
    id: int | None = None
    """The number in the store, or None until it is stored."""
    at: datetime
    key: str
    about: str | None = None
    """The key of the mail that it concerns, if it is not that mail's own receipt."""
    message_id: str | None = None
    person: str | None
    subject: str
    action: Action = Action.SKIPPED
    reason_code: Reason | None = None
    """The reason for code to go by. Receipts from before release 0.7.0 may have none."""
    reason: str
    """The reason in words, without any of the mail's text, so that it is safe to log."""
    origin: Origin = Origin.MAIL
    ref: str | None = None
    """Where the mail is that it answers."""
    lead_id: int | None = None
    attachments: tuple[str, ...] = ()
    instruction: str = ""
    """The owner's words, from a note to draftd."""
    category: str | None = None
    category_reason: str = ""
    labels: tuple[str, ...] = ()
    starred: bool = False
    earlier: tuple[str, ...] = ()
    """A line on each of the owner's mails and drafts that the decision rests on."""
    earlier_ids: tuple[str, ...] = ()
    """The Message-IDs of those mails and drafts."""
    questions: tuple[Asked, ...] = ()
    sentences: tuple[Said, ...] = ()
    struck: tuple[Strike, ...] = ()
    disputes: tuple[tuple[Passage, Passage], ...] = ()
    """Sentences of the docs that disagree, and so support nothing."""
    bot_errors: tuple[BotError, ...] = ()
    look_ups: tuple[LookedUp, ...] = ()
    """The searches of the code and the error trackers."""
    searches: tuple[str, ...] = ()
    """What else the writer asked to have searched for or read in the docs."""
    unread: tuple[str, ...] = ()
    """The attachments that were not read, each with any cause."""
    not_consulted: tuple[str, ...] = ()
    """The sources that were down, each with the cause."""
    draft: str | None = None
    """The text that was saved or held, without the quote below it."""
    calls: tuple[ModelCall, ...] = ()
    before: Before | None = None

    @property
    def earlier_with_ids(self) -> list[str]:
        pairs = zip_longest(self.earlier, self.earlier_ids, fillvalue="")
        return [f"{line} {message_id}".strip() for line, message_id in pairs]

    @property
    def citations(self) -> list[Passage]:
        """The passages that its sentences rest on."""
        return [source for said in self.sentences for source in said.sources]

    @property
    def open_questions(self) -> list[Asked]:
        """The questions that were looked up, and that the docs could not answer."""
        return [question for question in self.questions if question.answered is False]

    @property
    def cost_usd(self) -> float | None:
        return cost_of(self.calls)


RECEIPT_JSON = TypeAdapter(Receipt)


def as_record(receipt: Receipt) -> dict[str, Any]:
    """Return a receipt as `--json` and the MCP server show it."""
    fields = RECEIPT_JSON.dump_python(receipt, mode="json", exclude={"before"})
    renamed = {name.replace("category", "class"): value for name, value in fields.items()}
    return renamed | {"earlier": receipt.earlier_with_ids, "cost_usd": receipt.cost_usd}


class Receipts(Repository):
    def add(self, receipt: Receipt) -> Receipt:
        record = RECEIPT_JSON.dump_json(receipt, exclude={"id"}).decode()
        sql = "INSERT INTO receipts (person, record) VALUES (?, ?)"
        return replace(receipt, id=self._db.execute(sql, [receipt.person, record]).lastrowid)

    def get(self, receipt_id: int | None) -> Receipt | None:
        # As text, because a number that someone typed may be too large for SQLite.
        row = self._db.execute("SELECT * FROM receipts WHERE id = ?", [str(receipt_id)]).fetchone()
        return _receipt(row) if row else None

    def require(self, receipt_id: int) -> Receipt:
        if (receipt := self.get(receipt_id)) is None:
            raise DraftdError(f"There is no receipt {receipt_id}", remedy="`draftd log` lists them")
        return receipt

    def latest(self, limit: int | None = None) -> Iterator[Receipt]:
        """Yield the last `limit` receipts, or all of them, oldest first."""
        return map(_receipt, self._latest_rows("receipts", limit))

    def count(self) -> int:
        return self._count("receipts")

    def for_key(self, key: str) -> list[Receipt]:
        sql = "SELECT * FROM receipts WHERE json_extract(record, '$.key') = ? ORDER BY id"
        return list(map(_receipt, self._db.execute(sql, [key]).fetchall()))

    def latest_for(self, key: str) -> Receipt | None:
        return next(reversed(self.for_key(key)), None)

    def count_for(self, person: str) -> int:
        sql = "SELECT count(*) FROM receipts WHERE person = ?"
        return int(self._db.execute(sql, [person]).fetchone()[0])

    def after(self, receipt_id: int, limit: int = -1) -> list[Receipt]:
        sql = "SELECT * FROM receipts WHERE id > ? ORDER BY id LIMIT ?"
        return list(map(_receipt, self._db.execute(sql, [receipt_id, limit]).fetchall()))

    def labels_after(self, receipt_id: int) -> dict[str, list[str]]:
        """Return the labels that each mail was last given, by its ref."""
        sql = (
            "SELECT json_extract(record, '$.ref'), json_extract(record, '$.labels') FROM receipts"
            " WHERE id > ? AND json_array_length(record, '$.labels') ORDER BY id"
        )
        return {
            ref: json.loads(labels) for ref, labels in self._db.execute(sql, [receipt_id]) if ref
        }

    def rewrite(self, receipt: Receipt) -> None:
        record = RECEIPT_JSON.dump_json(receipt, exclude={"id"}).decode()
        self._db.execute("UPDATE receipts SET record = ? WHERE id = ?", [record, receipt.id])

    def count_since(self, moment: datetime) -> int:
        sql = "SELECT count(*) FROM receipts WHERE id > ?"
        return int(self._db.execute(sql, [self.last_id_before(moment)]).fetchone()[0])

    def last_id_before(self, moment: datetime) -> int:
        sql = (
            "SELECT id FROM receipts WHERE julianday(json_extract(record, '$.at')) < julianday(?)"
            " ORDER BY id DESC LIMIT 1"
        )
        row = self._db.execute(sql, [moment]).fetchone()
        return int(row["id"]) if row else 0


def _receipt(row: sqlite3.Row) -> Receipt:
    return replace(RECEIPT_JSON.validate_json(row["record"]), id=row["id"])
