"""Reads from iCalendar data (RFC 5545) when its owner is busy, and nothing else of it."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Any

from dateutil.rrule import rrulestr
from icalendar import Calendar, Component

from draftd.providers.days import Span

_MAX_OCCURRENCES = 100_000  # of one event, from its first
_FOLD = re.compile(r"\r?\n[ \t]")
_EVENT = re.compile(
    r"^BEGIN:VEVENT\s*$.*?^END:VEVENT\s*$", re.MULTILINE | re.DOTALL | re.IGNORECASE
)
_ALARM = re.compile(r"^BEGIN:VALARM.*?^END:VALARM", re.MULTILINE | re.DOTALL | re.IGNORECASE)
_ABOUT_TIME = re.compile(
    r"^(?:BEGIN|END|UID|DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|STATUS|TRANSP"
    r"|X-MICROSOFT-CDO-BUSYSTATUS)[;:][^\r\n]+",
    re.MULTILINE | re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"^(?:RRULE(?!.*UNTIL)|RDATE|DURATION:P(?!T\d\d?[HM])|RECURRENCE-ID.*RANGE)",
    re.MULTILINE | re.IGNORECASE,
)
_DAY = re.compile(
    r"^(?:DTSTART|DTEND|RECURRENCE-ID)\b.*:(\d{8})(?:T\w+)?$|UNTIL=(\d{8})",
    re.MULTILINE | re.IGNORECASE,
)
_LONGEST_OCCURRENCE = timedelta(days=60)


class UnclearEvent(ValueError):
    """An event's times cannot be worked out. The message gives its first day, and no more."""


def busy_times(text: str, within: Span, zone: tzinfo) -> list[Span]:
    """Return the busy spans, in UTC. Raise `ValueError` if any of them cannot be worked out.

    `zone` is for whole days, and for times that name no zone.
    """
    slimmed = _EVENT.sub(lambda event: _only_times(event[0], within), _FOLD.sub("", text))
    calendar = Calendar.from_ical(slimmed)
    if calendar.name != "VCALENDAR":
        raise ValueError("it is no calendar")
    events: list[Any] = calendar.walk("VEVENT")
    moved = {
        (str(each.get("UID")), _aware(each["RECURRENCE-ID"].dt, zone).astimezone(UTC))
        for each in events
        if "RECURRENCE-ID" in each
    }
    recurring, spans = {str(each.get("UID")) for each in events if "RRULE" in each}, list[Span]()
    for event in filter(_is_busy, events):
        try:
            if (
                "RECURRENCE-ID" in event
                and event["RECURRENCE-ID"].params.get("RANGE")
                and str(event.get("UID")) in recurring
            ):
                raise ValueError("it moves an event with all that follow it")
            spans += _occurrences(event, moved, within, zone)
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            day = "".join(next(iter(_DAY.findall(event.to_ical().decode().replace("\r", ""))), ()))
            raise UnclearEvent(
                f"has an event whose times are unclear, from {day or 'no day'}"
            ) from error
    spans += (span for each in calendar.walk("VFREEBUSY") for span in _periods(each, zone))
    return [span for span in spans if span.overlaps(within)]


def _only_times(event: str, within: Span) -> str:
    """Drop titles and guests unparsed. Drop past events too, of which there may be years."""
    kept = "\n".join(_ABOUT_TIME.findall(_ALARM.sub("", event)))
    last = max(map("".join, _DAY.findall(kept)), default=None)
    is_past = last and last < f"{within.start - _LONGEST_OCCURRENCE:%Y%m%d}"
    return "" if is_past and not _OPEN_ENDED.search(kept) else kept


def _is_busy(event: Any) -> bool:
    status, shown_as, in_outlook = (
        str(event.get(name)).upper() for name in ("STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")
    )
    return status != "CANCELLED" and (shown_as != "TRANSPARENT" or in_outlook == "OOF")


def _occurrences(
    event: Any, moved: set[tuple[str, datetime]], within: Span, zone: tzinfo
) -> Iterator[Span]:
    zoned = (value for value in event.values() if "TZID" in getattr(value, "params", ()))
    is_zone_unknown = any(
        getattr(getattr(each, "dt", None), "tzinfo", UTC) is None for each in zoned
    )
    if event.errors or is_zone_unknown or "DTSTART" not in event:
        raise ValueError("an event's time is not valid")
    first = _aware(event["DTSTART"].dt, zone)
    is_whole_days = not isinstance(event["DTSTART"].dt, datetime)
    end = max(_aware(event.end, zone), first + timedelta(days=is_whole_days))
    # A change of the clocks can make either the longer: the time that passes, or that on the wall.
    elapsed, on_the_wall = (
        end.astimezone(UTC) - first.astimezone(UTC),
        end.astimezone(first.tzinfo) - first,
    )
    skipped = {_aware(each, zone).astimezone(UTC) for each in event.exdates}
    if "RECURRENCE-ID" not in event:
        skipped |= {start for uid, start in moved if uid == str(event.get("UID"))}
    for start, own_end in (
        *((each, None) for each in _starts(event, first, within)),
        *event.rdates,
    ):
        begins = _aware(start, zone)
        if (utc := begins.astimezone(UTC)) not in skipped:
            ends = (
                _aware(own_end, zone)
                if own_end
                else max(utc + elapsed, (begins + on_the_wall).astimezone(UTC))
            )
            yield Span(utc, ends.astimezone(UTC))


def _starts(event: Any, first: datetime, within: Span) -> Iterator[datetime]:
    """Yield the start of each occurrence. A rule goes by the wall clock of the event's own zone."""
    yield first
    for rule in event.rrules:
        until = next(iter(rule.pop("UNTIL", [])), within.end)
        whole = until if isinstance(until, datetime) else datetime.combine(until, time.max)
        last = _aware(whole, first.tzinfo)
        recurring = islice(rrulestr(rule.to_ical().decode(), dtstart=first), _MAX_OCCURRENCES)
        starts = list(takewhile(min(last, within.end).__ge__, recurring))
        if len(starts) == _MAX_OCCURRENCES:
            raise ValueError("an event recurs too often")
        yield from starts


def _periods(listing: Component, zone: tzinfo) -> Iterator[Span]:
    for name, period in listing.property_items():
        value: Any = period
        if name == "FREEBUSY" and value.params.get("FBTYPE", "BUSY").upper() != "FREE":
            yield Span(*(_aware(each, zone).astimezone(UTC) for each in (value.start, value.end)))


def _aware(moment: date, zone: tzinfo | None) -> datetime:
    at = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return at if at.tzinfo else at.replace(tzinfo=zone)
