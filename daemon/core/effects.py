"""The changes that a plan can ask for, and the conditions under which it holds.

The journal stores an effect under the name of its class, so renaming one needs a migration.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from draftd.daemon.reading.types import Party
from draftd.providers.mail.mailbox import Label
from draftd.state.corrections import Correction, OwnerRule
from draftd.state.drafts import DraftRecord
from draftd.state.handled import Message
from draftd.state.jobs import Job
from draftd.state.journal import IdempotencyKey
from draftd.state.leads import Lead
from draftd.state.learnt import Proposal, Voice
from draftd.state.obligations import Obligation


@dataclass(frozen=True)
class CorrespondenceUnchanged:
    """The owner's sent mail and drafts to a person are still those that the plan saw."""

    person: str
    since: datetime
    refs: frozenset[str]


@dataclass(frozen=True)
class MailUnchanged:
    """A mail has not been answered or removed, nor its Redraft served by another draftd."""

    ref: str
    is_answered: bool
    has_redraft: bool
    may_be_gone: bool


@dataclass(frozen=True)
class LeadUnchanged:
    """A lead is as the plan saw it, and has not opted out."""

    lead: Lead


@dataclass(frozen=True)
class OutreachAllowed:
    """The hour and the day's limit still allow outreach."""


@dataclass(frozen=True)
class TimesUnoffered:
    """No other draft has offered one of these times for a call."""

    times: frozenset[datetime]
    person: str
    replaced: frozenset[str]
    """The Message-IDs of the drafts that the plan replaces."""


Precondition = (
    TimesUnoffered | CorrespondenceUnchanged | MailUnchanged | LeadUnchanged | OutreachAllowed
)


@dataclass(frozen=True)
class SaveDraft:
    record: DraftRecord
    subject: str
    seen: CorrespondenceUnchanged
    """What was in the mailbox before, by which the draft is found again after a crash."""
    parent_ref: str | None
    parent_id: str | None
    raw: Annotated[bytes, Field(exclude=True)] = b""
    """The MIME. The journal leaves it out, since a draft that was not saved is written afresh."""


@dataclass(frozen=True)
class RemoveDrafts:
    """Remove those of one person's drafts, given by ref, that are still unedited."""

    drafts: dict[str, DraftRecord]


@dataclass(frozen=True)
class ChangeLabels:
    ref: str
    add: frozenset[Label] = frozenset()
    remove: frozenset[Label] = frozenset()
    star: bool = False
    unstar: bool = False


@dataclass(frozen=True)
class MarkRead:
    ref: str


@dataclass(frozen=True)
class ArchiveMail:
    ref: str


@dataclass(frozen=True)
class CreateLabels:
    """Make the labels ahead of their use, so that the owner can pick Redraft from a list."""


@dataclass(frozen=True)
class PlaceMail:
    """Put a mail into the owner's own inbox, unless it is there already."""

    message_id: str
    raw: bytes


@dataclass(frozen=True)
class RemovePlacedMail:
    """Remove a mail from the inbox, provided that draftd placed it there."""

    ref: str


@dataclass(frozen=True)
class ArchiveThread:
    thread: str


@dataclass(frozen=True)
class SaveAnswer:
    text: str
    question: str = ""


@dataclass(frozen=True)
class RemoveAnswers:
    sections: tuple[str, ...]


@dataclass(frozen=True)
class MarkHandled:
    """Store a message. It goes on the waiting list if its labels say that a person waits."""

    message: Message
    is_answered: bool = False
    is_pressing: bool = False


@dataclass(frozen=True)
class PutObligations:
    obligations: tuple[Obligation, ...]


@dataclass(frozen=True)
class CloseObligations:
    obligations: tuple[Obligation, ...]


@dataclass(frozen=True)
class QueueJob:
    job: Job


@dataclass(frozen=True)
class SetRule:
    rule: OwnerRule
    is_on: bool


@dataclass(frozen=True)
class SetLeadStatus:
    """Give the author of a message a status, and make them a lead if they are none."""

    message: Message
    status: str


@dataclass(frozen=True)
class RemoveLead:
    address: str


@dataclass(frozen=True)
class MarkRechecked:
    """Let a waiting draft rest from now on on what the plan's receipt cites."""

    message_id: str


@dataclass(frozen=True)
class FinishJob:
    job: Job


@dataclass(frozen=True)
class UseKey:
    key: IdempotencyKey


@dataclass(frozen=True)
class UpdateLeadFromMail:
    """Cancel a lead's follow-up. A prospect also becomes a lead, with their words as a note."""

    author: Party
    arrived: datetime
    words: str
    is_prospect: bool
    key: str | None = None
    is_only_thanks: bool = False
    """Whether it answers the owner and wants nothing, so that their follow-up stands."""


@dataclass(frozen=True)
class OptOut:
    address: str


@dataclass(frozen=True)
class CompleteFollowUp:
    address: str


@dataclass(frozen=True)
class ReopenFollowUp:
    address: str


@dataclass(frozen=True)
class SaveCorrection:
    correction: Correction


@dataclass(frozen=True)
class PutProposals:
    """Add proposals, or change or withdraw those that the owner has not decided on."""

    proposals: tuple[Proposal, ...]
    withdrawn: tuple[int, ...] = ()


@dataclass(frozen=True)
class SaveVoice:
    voice: Voice


ExternalEffect = (
    SaveDraft
    | RemoveDrafts
    | ChangeLabels
    | MarkRead
    | ArchiveMail
    | CreateLabels
    | PlaceMail
    | RemovePlacedMail
    | ArchiveThread
    | SaveAnswer
    | RemoveAnswers
)
"""A change to the mailbox, the desk or the saved answers."""

StateEffect = (
    MarkHandled
    | MarkRechecked
    | FinishJob
    | UseKey
    | UpdateLeadFromMail
    | OptOut
    | CompleteFollowUp
    | ReopenFollowUp
    | SaveCorrection
    | PutObligations
    | CloseObligations
    | QueueJob
    | SetRule
    | SetLeadStatus
    | RemoveLead
    | PutProposals
    | SaveVoice
)
"""A change to the database, which is made in one transaction with the plan's receipt."""

Effect = ExternalEffect | StateEffect
