"""Works out what became of one person's drafts, from what is now in Drafts and in Sent.

A phone may change any header of a draft that it touches, so the words count for most. One that is
readdressed to someone else counts as discarded.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property

from draftd.daemon.config.schema import Owner
from draftd.daemon.core.company_mail import CLOCK_SKEW, CompanyMail
from draftd.daemon.reading.credentials import without_credentials
from draftd.daemon.reading.quotes import new_words
from draftd.state.drafts import DraftRecord, DraftStatus, SentReply
from draftd.state.handled import Message

_MOSTLY_KEPT = 0.5
_PARTLY_KEPT = 0.25
_MAX_WORDS = 2_000
# What a mail app adds or drops when it turns HTML into text: a list's marks, a link's target.
_LAYOUT = re.compile(r"(?m)^\s*\d+[.)]\s|<(?:https?|mailto):\S*>")


def _own_words(text: str, person: str) -> list[str]:
    """Return a text's words, without the line that leads into the quote and names the person."""
    lines = (line for line in text.lower().splitlines() if person not in line)
    return re.findall(r"\w+|[%$€£?]", _LAYOUT.sub("", "\n".join(lines)))[:_MAX_WORDS]


@dataclass(frozen=True)
class TrackedDraft:
    record: DraftRecord
    text: str
    """The text that was saved, or nothing once that has expired."""
    asked: Message | None
    """The newest mail that it answers."""
    owner: Owner = field(compare=False)

    def may_have_become(self, mail: CompanyMail) -> bool:
        return mail.at >= self.record.made_at - CLOCK_SKEW and mail.ref not in self.record.earlier

    def is_kept_whole_in(self, mail: CompanyMail) -> bool:
        is_same_text = bool(self._words) and self._words == _own_words(
            mail.text, self.record.person
        )
        return is_same_text or mail.fingerprint == self.record.fingerprint

    def likeness(self, mail: CompanyMail) -> float:
        """Score a mail from 0 to 1 by the words kept, and higher if it surely is the draft."""
        theirs = _own_words(mail.text, self.record.person)
        blocks = SequenceMatcher(None, self._words, theirs, autojunk=False).get_matching_blocks()
        kept = sum(block.size for block in blocks if block.size > 2) / (len(self._words) or 1)
        return kept + self.is_kept_whole_in(mail) + (mail.message_id == self.record.message_id)

    def is_in_its_thread(self, mail: CompanyMail) -> bool:
        """Tell whether a mail is in its thread, as one to them alone that names none may be."""
        if self.asked and mail.references:
            return self.asked.message_id in mail.references
        return mail.readers <= (self.asked.readers if self.asked else {self.record.person})

    def is_overtaken_by(self, mail: CompanyMail) -> bool:
        """Tell whether a mail answers the same. A new one has to be about what was asked."""
        if not (self.may_have_become(mail) and self.is_in_its_thread(mail)):
            return False
        if self.asked is None or mail.references or mail.is_from_a_teammate:
            return self.asked is None or bool(mail.references)
        is_later = mail.at >= self.asked.arrived and mail.message_id not in self.asked.references
        return is_later and mail.is_about(self.asked, self.owner)

    @cached_property
    def _words(self) -> list[str]:
        return _own_words(without_credentials(new_words(self.text)), self.record.person)


@dataclass(frozen=True)
class StatusChange:
    record: DraftRecord
    leftover: str | None = None
    """The ref of an unedited draft that is of no more use."""


def statuses_of(
    drafts: Sequence[TrackedDraft],
    waiting: Sequence[CompanyMail],
    sent: Sequence[CompanyMail],
    spent: Sequence[DraftRecord],
) -> list[StatusChange]:
    """Work out each draft's status. `spent` are those of theirs that are known to be sent."""
    taken = {draft.reply.ref: draft for draft in spent if draft.reply}
    free_sent, free_waiting = (
        [m for m in sent if m.ref not in taken and not m.is_from_a_teammate],
        list(waiting),
    )
    intact = _pair(drafts, free_waiting, _is_intact)
    moved = [draft for draft in drafts if draft not in intact]
    went = _pair([*intact, *moved], free_sent, _is_mostly_it)  # some apps leave a copy behind
    gone = [draft for draft in moved if draft not in went]
    edited = _pair(gone, free_waiting, _is_its_edit)
    went |= _pair([draft for draft in gone if draft not in edited], free_sent, _is_partly_it)
    taken |= {mail.ref: draft.record for draft, mail in went.items()}

    def status_of(draft: TrackedDraft) -> StatusChange:
        ref = found.ref if (found := intact.get(draft) or edited.get(draft)) else None
        reply = went.get(draft) or _other_reply(draft, sent, taken)
        if draft in edited:
            return StatusChange(replace(draft.record, status=DraftStatus.EDITED, ref=ref))
        if reply is None:
            status = DraftStatus.WAITING if ref else DraftStatus.DISCARDED
            return StatusChange(replace(draft.record, status=status, ref=ref))
        if draft in went:
            status = DraftStatus.SENT if draft.is_kept_whole_in(reply) else DraftStatus.SENT_EDITED
        else:
            status = DraftStatus.WITHDRAWN if ref else DraftStatus.DISCARDED
        return StatusChange(
            replace(draft.record, status=status, reply=SentReply(reply.ref, reply.at)), ref
        )

    return list(map(status_of, drafts))


def _pair(
    drafts: Sequence[TrackedDraft],
    mails: list[CompanyMail],
    fits: Callable[[TrackedDraft, CompanyMail], bool],
) -> dict[TrackedDraft, CompanyMail]:
    """Pair drafts with mails, the likeliest first. Paired mail is taken out of `mails`."""
    pairs = [(draft, mail) for draft in drafts[::-1] for mail in mails if fits(draft, mail)]
    paired = {}
    for draft, mail in sorted(pairs, key=lambda pair: -pair[0].likeness(pair[1])):
        if draft not in paired and mail in mails:
            paired[draft] = mail
            mails.remove(mail)
    return paired


def _is_intact(draft: TrackedDraft, mail: CompanyMail) -> bool:
    return mail.fingerprint == draft.record.fingerprint


def _is_mostly_it(draft: TrackedDraft, mail: CompanyMail) -> bool:
    return draft.may_have_become(mail) and draft.likeness(mail) >= _MOSTLY_KEPT


def _is_its_edit(draft: TrackedDraft, mail: CompanyMail) -> bool:
    is_alike = draft.is_in_its_thread(mail) or draft.likeness(mail) >= _MOSTLY_KEPT
    return is_alike and draft.may_have_become(mail)


def _is_partly_it(draft: TrackedDraft, mail: CompanyMail) -> bool:
    """Tell whether a mail came from the draft. With nothing of it left, it is the owner's own."""
    was_worked_on = draft.record.status is DraftStatus.EDITED or not draft.text
    is_alike = was_worked_on or draft.likeness(mail) >= _PARTLY_KEPT
    return is_alike and draft.may_have_become(mail) and draft.is_in_its_thread(mail)


def _other_reply(
    draft: TrackedDraft, sent: Sequence[CompanyMail], taken: dict[str, DraftRecord]
) -> CompanyMail | None:
    def is_for_something_else(mail: CompanyMail) -> bool:
        other = taken.get(mail.ref)
        is_apart = other is not None and set(other.answers).isdisjoint(draft.record.answers)
        return is_apart and not (draft.asked and mail.references)

    replies = (m for m in sent if draft.is_overtaken_by(m))
    return next((mail for mail in replies if not is_for_something_else(mail)), None)
