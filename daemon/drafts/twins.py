"""Notices that a second draftd, with a state folder of its own, serves the same mailbox."""

import logging

from draftd.daemon.drafts.fingerprint import fingerprint
from draftd.daemon.parts import Parts
from draftd.daemon.plan import NewDraft

log = logging.getLogger(__name__)

SECOND_DRAFTD = "Another draftd seems to serve this mailbox from another state folder; stop one."


def ref_if_outrun(draft: NewDraft, parts: Parts) -> str | None:
    """Return the ref of a draft just saved, if another to that person was saved just before it.

    No mailbox has a lock. But whoever saves second always sees the first, and gives way.
    """
    ours = (parts.store.drafts.get(draft.record.message_id) or draft.record).fingerprint
    new = [d for d in parts.mailbox.drafts_to(draft.record.person) if d.ref not in draft.basis.refs]
    # Two that a model worded alike have one fingerprint, so the Message-ID is asked first.
    own = [d for d in new if draft.record.message_id.encode() in d.raw]
    own = own or [d for d in new if fingerprint(d.raw) == ours][-1:]
    is_second = own and own[0] is not new[0] and fingerprint(own[0].raw) == ours
    # An edit gives a draft a new ref too, but then its old one has gone.
    return own[0].ref if is_second and draft.basis.refs <= _refs(draft, parts) else None


def _refs(draft: NewDraft, parts: Parts) -> set[str]:
    sent = parts.mailbox.sent_to(draft.record.person, draft.basis.since)
    return parts.mailbox.draft_refs() | {each.ref for each in sent}


def warn_of_a_second_draftd(parts: Parts) -> None:
    log.warning("%s", SECOND_DRAFTD)
    parts.alerts.add(f"second draftd {parts.config.day_of(parts.now())}", SECOND_DRAFTD)
    parts.store.health.note_second_draftd(parts.now())
