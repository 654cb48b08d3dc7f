"""Mail apps label a whole conversation at a tap, but that asks for one new draft."""

from collections.abc import Sequence

from draftd.daemon.intake.mail import Arrival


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


def _supersedes(newer: Arrival, older: Arrival) -> bool:
    """A thread may hold several customers, who are each owed a draft of their own."""
    # A form's mails refer to nothing, but Gmail threads them by their sender and subject.
    are_merged = (newer.sender, newer.message.subject) == (older.sender, older.message.subject)
    is_reached = older.message.person in newer.message.readers
    return is_reached and (are_merged or _share_a_thread(newer, older))


def _share_a_thread(*arrivals: Arrival) -> bool:
    ids = [{*a.message.references, a.message.message_id or a.message.key} for a in arrivals]
    return bool(set.intersection(*ids))
