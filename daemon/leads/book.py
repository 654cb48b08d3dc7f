"""Adding, changing and listing leads, for the commands and the MCP tools alike."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice

from draftd.daemon.core.leads import record_opt_out
from draftd.daemon.leads.statuses import Standing, standing_of
from draftd.daemon.leads.values import as_day, as_email, as_line, as_note, notes_as_text
from draftd.errors import DraftdError
from draftd.state.drafts import OPEN
from draftd.state.leads import Lead
from draftd.state.store import Store


@dataclass(frozen=True)
class LeadChanges:
    """The fields of a lead as they were typed. None leaves a field as it is."""

    name: str | None = None
    email: str | None = None
    company: str | None = None
    status: str | None = None
    follow_up: str | None = None
    note: str | None = None


def add_lead(changes: LeadChanges, store: Store, now: datetime) -> Lead:
    """Store a new lead. Here and below, `now` is in the owner's time zone."""
    if not (changes.name or "").strip():
        raise DraftdError("A lead needs a name", remedy="give one")
    with store.transaction():
        return _saved(Lead(), changes, store, now)


def update_lead(lead_id: int, changes: LeadChanges, store: Store, now: datetime) -> Lead:
    with store.transaction():
        return _saved(known_lead(lead_id, store), changes, store, now)


def resume_lead(lead_id: int, store: Store, now: datetime) -> Lead:
    """Undo a stop. Only the owner's command does this, and no tool."""
    with store.transaction():
        lead = known_lead(lead_id, store)
        store.leads.resume(lead.email)
        status = "new" if standing_of(lead.status) is Standing.STOPPED else lead.status
        return store.leads.put(replace(lead, status=status, resumed_at=now))


def merge(leads: Iterable[Lead], store: Store, now: datetime) -> int:
    """Store all or none, and return how many were new."""
    added = 0
    with store.transaction():
        by_name = {_name_of(each): each.id for each in store.leads.all()}
        for lead in leads:
            namesake = (
                store.leads.get(by_name.get(_name_of(lead), 0)) if any(_name_of(lead)) else None
            )
            is_another = namesake and namesake.email and lead.email
            known = store.leads.at(lead.email) or (None if is_another else namesake)
            added += known is None
            stored = _put(_merged(known, lead) if known else lead, store, now)
            by_name.setdefault(_name_of(stored), stored.id)
    return added


def _merged(known: Lead, imported: Lead) -> Lead:
    """Give a known lead what it lacks, and any status that rules out more than its own."""
    is_settled = known.has_unknown_status and (
        imported.status == known.status or imported.status != "new"
    )
    is_firmer = _standing(imported) > _standing(known) and imported.status != known.status
    ruling = imported if is_firmer or is_settled else known
    texts = {note.text for note in known.notes}
    return replace(
        known,
        name=known.name or imported.name,
        email=known.email or imported.email,
        company=known.company or imported.company,
        notes=(*known.notes, *(note for note in imported.notes if note.text not in texts)),
        status=ruling.status,
        has_unknown_status=ruling.has_unknown_status,
    )


def known_lead(lead_id: int, store: Store) -> Lead:
    if (lead := store.leads.get(lead_id)) is None:
        raise DraftdError(f"There is no lead {lead_id}", remedy="list the leads to see their ids")
    return lead


def due_leads(store: Store, today: date, limit: int | None = None) -> list[Lead]:
    """Return the leads that are due, or the first `limit` of them, the longest overdue first."""
    due = (lead for lead in store.leads.to_follow_up_by(today) if is_due(lead, store, today))
    return list(islice(due, limit))


def is_due(lead: Lead, store: Store, today: date) -> bool:
    has_come = lead.follow_up is not None and lead.follow_up <= today
    return has_come and _standing(lead) is Standing.OPEN and not store.leads.stopped(lead.email)


def expire_their_words(store: Store, before: date) -> None:
    """Remove the words that were copied from leads' mail, except what a follow-up still needs."""
    with store.transaction():
        for lead in store.leads.with_their_words_from(before):
            theirs = [note for note in lead.notes if note.is_theirs]
            needed = theirs[-1:] if _awaits_a_follow_up(lead, store) else []
            old = [note for note in theirs if note.day and note.day <= before]
            notes = (note for note in lead.notes if note not in old or note in needed)
            store.leads.put(replace(lead, notes=tuple(notes)))


def _awaits_a_follow_up(lead: Lead, store: Store) -> bool:
    """Tell whether a follow-up is due on some day, or will be once a waiting draft is sent."""
    drafts = store.drafts.to(lead.email or "")
    may_fall_due = lead.follow_up or lead.needs_review or any(d.status in OPEN for d in drafts)
    is_over = _standing(lead) >= Standing.CLOSED or store.leads.stopped(lead.email)
    return bool(may_fall_due and not is_over)


def as_record(lead: Lead) -> dict[str, object]:
    return {
        "id": lead.id,
        "name": lead.name,
        "email": lead.email,
        "company": lead.company,
        "status": lead.status,
        "follow_up": lead.follow_up and lead.follow_up.isoformat(),
        "notes": notes_as_text(lead.notes),
    }


def _saved(lead: Lead, changes: LeadChanges, store: Store, now: datetime) -> Lead:
    lead = _changed(lead, changes, now.date())
    if (other := store.leads.at(lead.email)) and other.id != lead.id:
        raise DraftdError(f"{lead.email} is lead {other.id} already", remedy="update that one")
    return _put(lead, store, now)


def _put(lead: Lead, store: Store, now: datetime) -> Lead:
    if lead.email and not lead.heard_at:  # they may have written before they became a lead
        written = (each.arrived for each in store.handled.written_by(lead.email) if each.text)
        lead = replace(lead, heard_at=max(written, default=None))
    lead = store.leads.put(lead)
    if lead.email and standing_of(lead.status) is Standing.STOPPED:
        record_opt_out(lead.email, f"their status was set to {lead.status}", store, now)
        return (
            store.leads.put(replace(lead, withdraw_before=now, needs_review=True))
            if store.drafts.to(lead.email)
            else lead
        )
    return lead


def _changed(lead: Lead, changes: LeadChanges, today: date) -> Lead:
    if changes.email is not None and (email := as_email(changes.email)) != lead.email:
        lead = replace(lead, email=email, heard_at=None, written_at=None)
    if changes.follow_up is not None:
        lead = replace(lead, follow_up=as_day(changes.follow_up, today))
    if (changes.note or "").strip():
        lead = replace(lead, notes=(*lead.notes, as_note(changes.note or "", today)))
    return replace(
        lead,
        name=as_line(changes.name or "") or lead.name,
        company=lead.company if changes.company is None else as_line(changes.company),
        status=as_line(changes.status or "").lower() or lead.status,
        has_unknown_status=lead.has_unknown_status and not changes.status,
    )


def _standing(lead: Lead) -> Standing:
    """Return a lead's standing. A status that the owner typed is open, even if unknown."""
    standing = standing_of(lead.status)
    return (
        Standing.OPEN if standing is Standing.UNKNOWN and not lead.has_unknown_status else standing
    )


def _name_of(lead: Lead) -> tuple[str, str]:
    return lead.name.casefold(), lead.company.casefold()
