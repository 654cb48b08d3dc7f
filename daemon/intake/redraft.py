"""Mail apps label a whole conversation at a tap, but that asks for one new draft."""

from collections.abc import Sequence

from draftd.daemon.intake.mail import Arrival
from draftd.state.drafts import OPEN, DraftStatus
from draftd.state.store import Store


def spare_redrafts(arrivals: Sequence[Arrival]) -> set[str]:
    """Return the refs of the mail that has Redraft only because the mail that is meant has it."""
    marked = sorted((a for a in arrivals if a.redraft), key=lambda a: a.message.arrived)
    from_people = [arrival for arrival in marked if not arrival.mail.screened]
    return {
        arrival.message.ref
        for position, arrival in enumerate(from_people, 1)
        if any(_supersedes(newer, arrival) for newer in from_people[position:])
    } | {
        arrival.message.ref
        for arrival in marked
        if arrival.mail.screened and any(_share_a_thread(arrival, each) for each in from_people)
    }


def swept_up(arrivals: Sequence[Arrival], store: Store) -> list[Arrival]:
    """Return the mail whose draft the owner is done with, in a thread that was labelled whole.

    Nothing tells which of its customers was meant, and a deleted draft must not come back.
    """
    marked = [each for each in arrivals if each.redraft and each.message.person]
    return [
        arrival
        for arrival in marked
        if _is_done_with(arrival, store)
        and any(
            other.message.person != arrival.message.person and _are_shown_together(arrival, other)
            for other in marked
        )
    ]


def _is_done_with(arrival: Arrival, store: Store) -> bool:
    message = arrival.message
    drafts = [d for d in store.drafts.to(message.person or "") if message.key in d.answers]
    return any(
        last.status not in OPEN and (last.reply or last.status is not DraftStatus.WITHDRAWN)
        for last in drafts[-1:]
    )


def _supersedes(newer: Arrival, older: Arrival) -> bool:
    """A thread may hold several customers, who are each owed a draft of their own."""
    return older.message.person in newer.message.readers and _are_shown_together(newer, older)


def _are_shown_together(one: Arrival, other: Arrival) -> bool:
    # A form's mails refer to nothing, but Gmail threads them by their sender and subject.
    are_merged = (one.sender, one.message.subject) == (other.sender, other.message.subject)
    return are_merged or _share_a_thread(one, other)


def _share_a_thread(*arrivals: Arrival) -> bool:
    ids = [{*a.message.references, a.message.message_id or a.message.key} for a in arrivals]
    return bool(set.intersection(*ids))
