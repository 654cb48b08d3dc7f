"""The times that a draft offers for a call."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from draftd.daemon.core.meetings import times_in
from draftd.daemon.pipeline.research.calendar import passages_for
from draftd.prompts.triage import Call, Wish
from tests.support import owner
from tests.support.calendars import TITLE, calendar, event
from tests.support.mails import mail, plain_text
from tests.support.scripted import holding, reply, sentence, triage

ZONES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]


def wants_a_call(office, *wishes, zone="", language="en"):
    call = Call(wishes=[Wish(start=each, end="") for each in wishes], time_zone=zone)
    office.engine.sorts_as = triage(questions=["Can we talk?"], call=call, language=language)


def offering(brief):
    offers = [
        (n, p.text.partition(": ")[2])
        for n, p in enumerate(brief.passages, 1)
        if p.kind == "calendar" and p.version
    ]
    return reply(*[sentence(f"I can do {words}.", words, n) for n, words in offers] or [holding()])


def set_calendar(office, *events):
    (office.folder / "work.ics").write_text(calendar(*events))


def offered(receipt):
    return sorted(times_in(receipt.citations))


def ask(office, sender="noor@bakery.example"):
    office.phone.receive(mail("Can we talk?", From=sender))
    return office.run()[-1]


def next_tuesday():
    today = datetime.now(UTC).date()
    return today + timedelta(days=8 - today.weekday())


@pytest.fixture(autouse=True)
def _has_a_calendar(office):
    office.set("owner", calendar="work.ics", meeting_hours="10-16")
    set_calendar(office)
    wants_a_call(office)
    office.engine.replies = [offering]


def test_two_drafts_offer_three_times_each_and_none_twice(office, phone):
    set_calendar(office, event(datetime.combine(next_tuesday(), time(12))))
    first, second = ask(office), ask(office, "ada@shop.example")
    times = offered(first) + offered(second)
    assert (len(set(times)), "NeedsYou" in first.labels) == (6, False)
    assert all(each.weekday() < 5 and 10 <= each.hour < 16 for each in times)
    assert f"{times[0]:%A}, {times[0].day} {times[0]:%B, %H:%M} UTC" in first.draft
    assert TITLE not in repr([office.engine.briefs, office.engine.conversations, office.log()])


def test_their_own_time_gets_a_yes_in_their_zone_and_language_if_it_is_free(office):
    wish = datetime.combine(next_tuesday(), time(20, 15), ZoneInfo("Asia/Tokyo"))
    wants_a_call(office, f"{wish:%FT%H:%M}", zone="Asia/Tokyo", language="de")
    receipt = ask(office)
    assert (offered(receipt), "Dienstag" in receipt.draft, "20:15 JST" in receipt.draft) == (
        [wish],
        True,
        True,
    )
    assert wish not in offered(ask(office, "ada@shop.example"))
    assert any("cannot make" in each.text for each in office.engine.briefs[-1].passages)


@pytest.mark.parametrize(
    "other", ["Or Friday.", "Or at 3 pm.", "Or 15:30, as you said.", "Or 1st May."]
)
def test_a_draft_can_name_no_other_time(office, other):
    def write(brief):
        written = offering(brief)
        first = written.paragraphs[0].sentences[0]
        written.paragraphs += reply(
            first.model_copy(update={"text": f"{first.text} {other}"}), sentence(other, None)
        ).paragraphs
        return written

    office.engine.replies = [write]
    receipt = ask(office)
    assert (other in receipt.draft, len(offered(receipt))) == (False, 3)


def test_a_lead_in_may_quote_the_times_that_follow_it(office):
    def write(brief):
        written = offering(brief)
        lead_in = written.paragraphs[0].sentences[0].model_copy(update={"text": "Yes, gladly."})
        written.paragraphs[:0] = reply(lead_in).paragraphs
        return written

    office.engine.replies = [write]
    assert ask(office).struck == ()


def test_a_sent_yes_holds_its_time_against_others_only(office, phone):
    wish = datetime.combine(next_tuesday(), time(11), UTC)
    wants_a_call(office, f"{wish:%FT%H:%M}")
    assert offered(ask(office)) == [wish]
    owner.send(phone, *phone.drafts())
    assert wish not in offered(ask(office, "ada@shop.example"))
    phone.receive(mail("So Tuesday?", References="<earlier@mail.example>"))
    assert offered(office.run()[-1]) == [wish]


def test_a_time_in_an_unknown_zone_gets_no_yes(office):
    wants_a_call(office, f"{next_tuesday()}T11:00", zone="Pacific Time")
    assert len(offered(ask(office))) == 3


def test_with_the_calendar_down_no_time_is_offered(office, phone):
    (office.folder / "work.ics").unlink()
    office.engine.replies = [reply(sentence("How about Monday at 10:00?", None), holding())]
    receipt = ask(office)
    assert ("Monday" in receipt.draft, receipt.not_consulted) == (
        False,
        ("The calendar cannot be fetched",),
    )
    assert "failed   calendar" in office.command("doctor").stdout


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_draft_is_replaced_when_its_time_is_taken_or_past(office, phone, is_taken):
    first = offered(ask(office))[0]
    set_calendar(office, *[event(first)] * is_taken)
    office.ahead = timedelta(hours=2) if is_taken else first - office.now()
    (receipt,) = office.run()
    assert (first in offered(receipt), len(phone.drafts())) == (False, 1)
    assert "taken or past" in receipt.reason


def test_an_edited_draft_stays_and_is_marked(office, phone):
    first = offered(ask(office))[0]
    owner.edit(phone, *phone.drafts())
    set_calendar(office, event(first))
    office.ahead = timedelta(hours=2)
    office.run()
    assert ("outdated" in office.labels(), "Do ring me" in plain_text(*phone.drafts())) == (
        True,
        True,
    )


SERIES = st.tuples(
    st.sampled_from(ZONES),
    st.integers(-40, 20),
    st.times().map(lambda at: at.replace(second=0, microsecond=0, fold=0)),
    st.integers(5, 600),
    st.sampled_from([1, 2, 7, 10_000]),
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([date(2027, 3, 8), date(2027, 3, 24), date(2027, 10, 1), date(2027, 10, 28)]),
    st.sampled_from(ZONES),
    st.lists(SERIES, max_size=6),
    st.lists(st.integers(0, 400), max_size=2),
)
def test_no_busy_time_is_ever_offered(office, today, own_zone, series, wished_hours):
    """The busy times are worked out a second way: day by day, on each event's own wall clock."""
    events, busy = [], []
    for zone, days, at, minutes, every in series:
        first = datetime.combine(today + timedelta(days=days), at, ZoneInfo(zone))
        events.append(
            f"DTSTART;TZID={zone}:{first:%Y%m%dT%H%M%S}\nDURATION:PT{minutes}M\nRRULE:FREQ=DAILY;INTERVAL={every}"
        )
        starts = ((first + timedelta(days=n)).astimezone(UTC) for n in range(0, 90, every))
        busy += [(start, start + timedelta(minutes=minutes)) for start in starts]
    set_calendar(office, *events)
    office.set("owner", timezone=own_zone)
    now = datetime.combine(today, time(9), UTC)
    wishes = [
        Wish(start=f"{now + timedelta(hours=each):%FT%H:%M}", end="") for each in wished_hours
    ]
    with office.context(dry=True) as context:
        passages = passages_for(
            Call(wishes=wishes, time_zone=""), "en", (), replace(context, now=lambda: now)
        )
    for start in times_in(passages):
        local = start.astimezone(ZoneInfo(own_zone))
        assert start > now
        assert local.weekday() < 5
        assert time(10) <= local.time() <= time(15, 30)
        assert not any(
            begins < start + timedelta(minutes=30) and start < ends for begins, ends in busy
        )
