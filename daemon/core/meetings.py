"""Works out when the owner is free for a call, and which times their drafts have offered."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, time, timedelta

from draftd.daemon.config.schema import Owner
from draftd.daemon.config.values import is_within
from draftd.daemon.core.context import Context
from draftd.evidence import Passage, PassageKind
from draftd.providers.days import Span
from draftd.state.drafts import OPEN, SENT

LENGTH = timedelta(minutes=30)
DAYS_AHEAD = 42
_SHORTEST_NOTICE = timedelta(hours=1)
_OFFER_STANDS = timedelta(days=3)
_SATURDAY = 5


def is_free(start: datetime, context: Context) -> bool:
    """Tell whether a call can be had then. Raise an `Outage` if the calendar is down."""
    call = Span(start, start.astimezone(UTC) + LENGTH)
    if not context.calendars or start < context.now() + _SHORTEST_NOTICE:
        return False
    within = _known_span(context)
    is_known = call.end <= within.end and _is_in_meeting_hours(call, context.config.owner)
    return is_known and not any(map(call.overlaps, context.calendars.busy(within)))


def half_hours_from(moment: datetime, context: Context) -> Iterator[datetime]:
    """Yield the times at which a call could start, as far ahead as the calendar is read."""
    at, end = _known_span(context)
    while (at := at + LENGTH) < end:
        if at >= moment:
            yield at


def offered_times(person: str, replaced: Collection[str], context: Context) -> set[datetime]:
    """Return the times that a draft to a person may not offer, since another has.

    `replaced` has the Message-IDs of the drafts that it takes the place of. A sent offer holds its
    times for a few days, and a sent yes until the call.
    """
    store, now, taken = context.store, context.now(), set[datetime]()
    for draft in {*store.drafts.open(), *store.drafts.made_since(now - timedelta(days=DAYS_AHEAD))}:
        waits = draft.status in OPEN and draft.message_id not in replaced
        sent = draft.reply if draft.status in SENT and draft.person != person else None
        if (waits or sent) and (receipt := store.receipts.get(draft.receipt)):
            times = times_in(receipt.citations)
            if not sent or len(times) == 1 or now - sent.at < _OFFER_STANDS:
                taken |= times
    return taken


def times_in(passages: Collection[Passage]) -> set[datetime]:
    """Return the times that passages offer. Such a passage has its time as its version."""
    offers = (each for each in passages if each.kind is PassageKind.CALENDAR and each.version)
    return {datetime.fromisoformat(each.version) for each in offers}


def clashes(start: datetime, others: Collection[datetime]) -> bool:
    return any(abs(start - other) < LENGTH for other in others)


def _known_span(context: Context) -> Span:
    midnight = datetime.combine(context.today, time(), context.config.owner.timezone).astimezone(
        UTC
    )
    return Span(midnight, midnight + timedelta(days=DAYS_AHEAD))


def _is_in_meeting_hours(call: Span, owner: Owner) -> bool:
    start = call.start.astimezone(owner.timezone)
    minutes = (start, (call.end - timedelta(minutes=1)).astimezone(owner.timezone))
    return start.weekday() < _SATURDAY and all(is_within(owner.meeting_hours, at) for at in minutes)
