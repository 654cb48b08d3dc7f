"""Chooses the times to offer to someone who wants a call, and words each as a passage."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import groupby
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from draftd.daemon.config.values import is_within
from draftd.daemon.core.context import Context
from draftd.daemon.core.meetings import LENGTH, clashes, half_hours_from, is_free
from draftd.evidence import Passage, PassageKind
from draftd.prompts.triage import Call
from draftd.providers.days import Span
from draftd.providers.times_in_words import in_words

_OFFERS = 3
_NOTICE = timedelta(hours=20)
"""How far off an offer is at least, since the draft has yet to be sent and answered."""
_THEIR_WAKING_HOURS = "08:00-20:00"
_NOT_THEN = "The founder cannot make the time that they proposed."


def passages_for(
    call: Call, language: str, taken: Collection[datetime], context: Context
) -> list[Passage]:
    """Return a yes to their own time, or else offers. Raise an `Outage` if the calendar is down."""
    their_zone = _zone_named(call.time_zone)
    zone = their_zone or context.config.owner.timezone
    # In a zone that is not known, nobody can tell which time they mean.
    wishes = [] if call.time_zone and not their_zone else list(_wishes(call, zone))

    def is_open(start: datetime) -> bool:
        return not clashes(start, taken) and is_free(start, context)

    if agreed := [wish.start for wish in wishes if wish.start == wish.end and is_open(wish.start)]:
        return [_passage(agreed[0], "Their own time suits the founder", language, zone, context)]
    is_elsewhere = zone is not context.config.owner.timezone
    free = list(filter(is_open, half_hours_from(context.now(), context)))
    wished = [at for at in free if any(w.start <= at and at + LENGTH <= w.end for w in wishes)]
    later = [at for at in free if at >= context.now() + _NOTICE]
    awake = [
        at
        for at in later
        if not is_elsewhere or is_within(_THEIR_WAKING_HOURS, at.astimezone(zone))
    ]
    # Near the day that they asked for, if that is not to be had.
    first_day = min((wish.start for wish in wishes), default=context.now()) - timedelta(hours=12)
    near = [at for at in awake if at >= first_day]
    chosen = _spread(wished or near or awake or later, zone)
    offers = [
        _passage(at, "The founder is free for a call", language, zone, context) for at in chosen
    ]
    refusal = [Passage(_NOT_THEN, "your calendar", "", PassageKind.CALENDAR)]
    return refusal + offers if wishes and not wished else offers


def _zone_named(name: str) -> tzinfo | None:
    with suppress(ValueError, OSError, ZoneInfoNotFoundError):
        return ZoneInfo(name)
    return None


def _wishes(call: Call, zone: tzinfo) -> Iterator[Span]:
    for wish in call.wishes:
        with suppress(ValueError, OverflowError):
            ends = map(datetime.fromisoformat, (wish.start, wish.end or wish.start))
            yield Span(*(each.replace(tzinfo=each.tzinfo or zone).astimezone(UTC) for each in ends))


def _spread(free: Sequence[datetime], zone: tzinfo) -> list[datetime]:
    """Choose times on the first days that have any, early in one day and late in the next."""
    days = [list(times) for _, times in groupby(free, lambda at: at.astimezone(zone).date())][
        :_OFFERS
    ]
    shares = (0.25, 0.75, 0.5)
    chosen = (days[n % len(days)] for n in range(_OFFERS if days else 0))
    return sorted(
        {times[int(len(times) * share)] for times, share in zip(chosen, shares, strict=False)}
    )


def _passage(start: datetime, says: str, language: str, zone: tzinfo, context: Context) -> Passage:
    wording = in_words(start.astimezone(zone), language)
    return Passage(f"{says}: {wording}", "your calendar", start.isoformat(), PassageKind.CALENDAR)
