"""When a calendar says that its owner is busy."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from draftd.errors import Outage
from draftd.providers.busy_times import busy_times
from draftd.providers.calendars import Calendars
from draftd.providers.days import Span
from tests.support.calendars import calendar

BERLIN = ZoneInfo("Europe/Berlin")
# Berlin's clocks go forward on 28 March.
SPRING = Span(datetime(2027, 3, 22, tzinfo=UTC), datetime(2027, 4, 3, tzinfo=UTC))
MONDAYS = "UID:m\nDTSTART;TZID=Europe/Berlin:20200106T100000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY"


def busy(text):
    return sorted(
        f"{start:%d %H:%M}-{end:%d %H:%M}" for start, end in set(busy_times(text, SPRING, BERLIN))
    )


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([MONDAYS], ["22 09:00-22 10:00", "29 08:00-29 09:00"]),
        ([f"{MONDAYS};UNTIL=20270322"], ["22 09:00-22 10:00"]),
        ([f"{MONDAYS};UNTIL=20270329T075959Z"], ["22 09:00-22 10:00"]),
        ([f"{MONDAYS}\nEXDATE:20270322T090000Z"], ["29 08:00-29 09:00"]),
        ([f"{MONDAYS};COUNT=3\nRDATE:20270401T120000Z"], ["01 12:00-01 13:00"]),
        (
            [
                MONDAYS,
                "UID:m\nRECURRENCE-ID:20270329T080000Z\nDTSTART:20270330T080000Z\nDTEND:20270330T083000Z",
            ],
            ["22 09:00-22 10:00", "30 08:00-30 08:30"],
        ),
        (
            [
                MONDAYS,
                "UID:m\nRECURRENCE-ID:20270329T080000Z\nDTSTART:20270329T080000Z\nSTATUS:CANCELLED",
            ],
            ["22 09:00-22 10:00"],
        ),
        ([f"{MONDAYS}\nTRANSP:TRANSPARENT"], []),
        (["DTSTART;VALUE=DATE:20270324"], ["23 23:00-24 23:00"]),
        (["DTSTART;VALUE=DATE:20270324\nDTEND;VALUE=DATE:20270324"], ["23 23:00-24 23:00"]),
        (
            ["DTSTART;VALUE=DATE:20270324\nTRANSP:TRANSPARENT\nX-MICROSOFT-CDO-BUSYSTATUS:OOF"],
            ["23 23:00-24 23:00"],
        ),
        (["DTSTART;TZID=Nowhere:20190101T100000\nRRULE:FREQ=DAILY;UNTIL=20190601"], []),
        (
            [
                "UID:old\nRECURRENCE-ID;RANGE=THISANDFUTURE:20190101T100000Z\nDTSTART:20190102T100000Z"
            ],
            [],
        ),
        (
            [
                "UID:m\nRECURRENCE-ID:20270329T080000Z\nSTATUS:CANCELLED",
                "DTSTART:20270101T100000Z\nRRULE:",
            ],
            [],
        ),
        (["DTSTART;VALUE=DATE:20270301\nDTEND;VALUE=DATE:20270323"], ["28 23:00-22 23:00"]),
        (["dtstart:20270324T100000\ndtend:2027032\n 4T110000"], ["24 09:00-24 10:00"]),
        (
            ['DTSTART;TZID="Pacific Standard Time":20270324T100000\nDURATION:PT1H'],
            ["24 17:00-24 18:00"],
        ),
        (
            [
                "DTSTART:20270324T100000Z\nDTEND:20270324T110000Z\nBEGIN:VALARM\nDURATION:PT5M\nEND:VALARM"
            ],
            ["24 10:00-24 11:00"],
        ),
    ],
)
def test_events_as_calendars_write_them(events, expected):
    assert busy(calendar(*events)) == expected


def test_a_busy_only_link():
    periods = "FREEBUSY:20270324T100000Z/PT1H,20270325T100000Z/20270325T103000Z"
    periods += "\nFREEBUSY;FBTYPE=FREE:20270326T100000Z/PT1H"
    text = f"BEGIN:VCALENDAR\nBEGIN:VFREEBUSY\n{periods}\nEND:VFREEBUSY\nEND:VCALENDAR\n"
    assert busy(text) == ["24 10:00-24 11:00", "25 10:00-25 10:30"]


@pytest.mark.parametrize(
    "page",
    [
        "<html>Sign in</html>",
        "",
        calendar(MONDAYS)[:-30],
        calendar("DTSTART:soon"),
        calendar("DTSTART;TZID=Nowhere/Land:20270324T100000\nDURATION:PT1H"),
        calendar("DTSTART:20200101T000000Z\nRRULE:FREQ=SECONDLY"),
        (404, {}),
    ],
)
def test_a_calendar_that_is_not_whole_is_down_and_its_address_is_not_told(site, page):
    site.pages["/secret.ics"] = page
    with pytest.raises(Outage, match="The calendar") as raised:
        Calendars([f"{site.url}/secret.ics"], BERLIN).busy(SPRING)
    assert "secret" not in str(raised.value)
