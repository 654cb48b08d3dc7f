"""Mail apps label a whole conversation at a tap, but that asks for one new draft."""

from collections.abc import Sequence

from draftd.daemon.intake.mail import Arrival


def spare_redrafts(arrivals: Sequence[Arrival]) -> set[str]:
    """Return the refs of the mail that has Redraft only because the mail that is meant has it."""
    marked = sorted((a for a in arrivals if a.redraft), key=lambda a: a.message.arrived)
    meant: list[Arrival] = []
    for arrival in reversed(marked):
        if not arrival.mail.screened and not any(_covers(newer, arrival) for newer in meant):
            meant.append(arrival)
    return {
        arrival.message.ref
        for arrival in marked
        if arrival not in meant and any(_covers(each, arrival) for each in meant)
    }


def _covers(meant: Arrival, other: Arrival) -> bool:
    is_same_person = other.mail.screened or other.message.person == meant.message.person
    return bool(is_same_person) and not _thread(meant).isdisjoint(_thread(other))


def _thread(arrival: Arrival) -> set[str]:
    return {*arrival.message.references, arrival.message.message_id or arrival.message.key}
