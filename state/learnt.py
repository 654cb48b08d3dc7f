"""What has been learnt from the owner's sent mail: proposed answers, and their voice."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from pydantic import TypeAdapter

from draftd.evidence import Passage
from draftd.state.database import Repository


class ProposalStatus(StrEnum):
    PENDING = auto()
    APPROVED = auto()
    REJECTED = auto()


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """An answer that no customer is told until the owner approves it."""

    id: int = 0
    """The number in the store, or 0 until it is stored."""
    question: str
    answer: str
    times_said: int = 1
    last_said: datetime
    proposed_at: datetime
    status: ProposalStatus = ProposalStatus.PENDING
    disagrees_with: Passage | None = None
    person: str | None = None
    """Whom it was written to, if it is the reply word for word and so has to be edited."""

    @property
    def is_plain(self) -> bool:
        """Whether it may be approved in one go with others."""
        return not self.disagrees_with and not self.person


@dataclass(frozen=True)
class StyleGuide:
    greeting: str = ""
    closing: str = ""
    manner: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Voice:
    guides: Mapping[str, StyleGuide] = field(default_factory=dict)
    """The guide for each language's code, the most used first."""
    made_at: datetime | None = None

    def in_language(self, code: str) -> dict[str, object]:
        """Return what the writer is shown. In another language, only the manner carries over."""
        if code in self.guides:
            return asdict(self.guides[code])
        return next(({"manner": each.manner} for each in self.guides.values()), {})


_PROPOSAL = TypeAdapter(Proposal)
_VOICE = TypeAdapter(Voice)
_IS_PENDING = "coalesce(json_extract(record, '$.status'), 'pending') = 'pending'"


class Proposals(Repository):
    def put(self, proposal: Proposal) -> None:
        """Add a proposal, or change one that the owner has not decided on."""
        self._db.execute(
            "INSERT INTO proposals VALUES (?, ?, ?)"
            f" ON CONFLICT DO UPDATE SET record = excluded.record WHERE {_IS_PENDING}",
            [
                proposal.id or None,
                proposal.person,
                _PROPOSAL.dump_json(proposal, exclude={"id"}).decode(),
            ],
        )

    def withdraw(self, proposal_id: int) -> None:
        self._db.execute(f"DELETE FROM proposals WHERE id = ? AND {_IS_PENDING}", [proposal_id])

    def remove_verbatim_before(self, moment: datetime) -> None:
        said = "julianday(json_extract(record, '$.last_said'))"
        self._db.execute(
            f"DELETE FROM proposals WHERE person IS NOT NULL AND {said} < julianday(?)", [moment]
        )

    def all(self) -> list[Proposal]:
        """Return the proposals, the most often said first and then the latest."""
        rows = self._db.execute("SELECT * FROM proposals")
        found = (replace(_PROPOSAL.validate_json(row["record"]), id=row["id"]) for row in rows)
        return sorted(found, key=lambda each: (each.times_said, each.last_said), reverse=True)

    def pending(self) -> list[Proposal]:
        return [each for each in self.all() if each.status is ProposalStatus.PENDING]


class VoiceRow(Repository):
    def get(self) -> Voice:
        row = self._db.execute("SELECT record FROM voice").fetchone()
        return _VOICE.validate_json(row["record"]) if row else Voice()

    def put(self, voice: Voice) -> None:
        sql = "REPLACE INTO voice (rowid, record) VALUES (1, ?)"
        self._db.execute(sql, [_VOICE.dump_json(voice).decode()])
