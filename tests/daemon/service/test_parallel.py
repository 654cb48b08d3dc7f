"""Several people's mail at once, through the real SDK."""

import json
import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from draftd.daemon.config.schema import Model
from draftd.daemon.core.meetings import times_in
from draftd.errors import Outage
from draftd.providers.overlap import in_background, map_together
from tests.daemon.pipeline.research.test_calendar import offering, set_calendar, wants_a_call
from tests.support import owner
from tests.support.mails import ago, mail, plain_text
from tests.support.messages_api import as_scripted, fails


class Calls:
    """Answers calls, and keeps when each came and how many were under way."""

    def __init__(self):
        self.arrivals, self.under_way, self.most = [], 0, 0
        self.before = lambda number: None
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            self.arrivals.append((time.monotonic(), json.loads(request["messages"][0]["content"])))
            self.under_way, number = self.under_way + 1, len(self.arrivals)
            self.most = max(self.most, self.under_way)
        try:
            return self.before(number) or as_scripted(request)
        finally:
            with self._lock:
                self.under_way -= 1


@pytest.fixture
def calls(office, api):
    office.set("model", engine="claude", base_url=api.url, parallel=4)
    office.engine, api.respond = None, Calls()
    return api.respond


def backlog(phone, people):
    for number in range(people):
        phone.receive(mail(From=f"p{number}@shop.example"))


def all_four_at_once():
    barrier = threading.Barrier(4, timeout=60)
    return lambda number: number <= 4 and barrier.wait() and None


def test_the_default_is_four_and_one_for_a_model_on_this_machine():
    models = [
        Model(),
        Model(base_url="http://127.0.0.1:1"),
        Model(engine="local"),
        Model(parallel=2),
    ]
    assert [each.lanes for each in models] == [4, 1, 1, 2]


def test_four_calls_overlap_and_each_receipt_has_its_own(office, phone, calls):
    backlog(phone, 6)
    calls.before = all_four_at_once()
    receipts = office.run()
    assert (calls.most, len(phone.drafts())) == (4, 6)
    assert {tuple(call.task for call in each.calls) for each in receipts} == {
        ("triage", "write", "check")
    }


def test_one_persons_mail_stays_in_order_and_gets_one_draft(office, phone, calls):
    for minutes in (30, 20, 10):
        phone.receive(mail(f"Mail {minutes}?", when=ago(minutes=minutes)))
    office.run()
    assert (calls.most, len(phone.drafts())) == (1, 1)


def test_the_budget_is_passed_by_one_call_at_most(office, phone, calls):
    office.set("model", daily_budget=0.01)
    backlog(phone, 8)
    office.run()
    assert (len(calls.arrivals), calls.most) == (3, 1)


def test_a_429_holds_up_every_lane(office, phone, calls):
    backlog(phone, 4)
    together, refused_at = all_four_at_once(), []

    def before(number):
        together(number)
        if number == 1:
            refused_at.append(time.monotonic())
            return fails(429, retry_after="3")
        return time.sleep(1) if number <= 4 else None

    calls.before = before
    office.run()
    assert min(at for at, _ in calls.arrivals[4:]) >= refused_at[0] + 3
    assert len(phone.drafts()) == 4


def test_an_outage_starts_no_more_mail_and_fails_none(office, phone, calls):
    backlog(phone, 8)
    together = all_four_at_once()
    calls.before = lambda number: (
        together(number) or (fails(402) if number == 1 else time.sleep(0.3))
    )
    with pytest.raises(Outage):
        office.run()
    assert len(phone.drafts()) == 3
    office.run()
    assert len(phone.drafts()) == 8


def test_a_key_without_a_workspace_stops_with_the_true_remedy_and_fails_no_mail(
    office, phone, api, calls
):
    api.workspace = "wrkspc_1"
    backlog(phone, 2)
    stopped = office.command("run", "--once")
    assert (stopped.returncode, "set model.workspace" in stopped.stderr, office.log()) == (
        78,
        True,
        [],
    )
    office.set("model", workspace="wrkspc_1")
    assert [each.action for each in office.run()] == ["drafted"] * 2


def test_a_mail_that_failed_before_runs_alone_and_slows_no_other(office, phone, calls):
    phone.receive(mail(From="again@shop.example"))
    calls.before = lambda number: fails(400)
    office.run()
    office.ahead += timedelta(minutes=2)
    backlog(phone, 4)
    beside_it = []

    def before(number):
        time.sleep(0.3)
        beside_it.append(calls.under_way)

    calls.before = before
    assert [each.action for each in office.run()] == ["drafted"] * 5
    assert (max(beside_it), beside_it.count(1) >= 3) == (4, True)


def test_four_who_want_a_call_get_different_times_in_one_pass(office, phone):
    office.set("model", parallel=4)
    office.set("owner", calendar="work.ics", meeting_hours="10-16")
    set_calendar(office)
    wants_a_call(office)
    office.engine.replies, office.engine.waits = [offering], lambda: time.sleep(0.05)
    backlog(phone, 4)
    times = [at for each in office.run() for at in times_in(each.citations)]
    assert (len(phone.drafts()), len(times)) == (4, len(set(times)))


def test_drafts_follow_a_change_of_the_docs_during_a_long_pass(office, phone):
    office.set("model", parallel=4)
    owner.quoting_the_docs(office)
    owner.set_price(office, 29)
    backlog(phone, 6)

    def change_once(_):
        office.engine.while_writing = lambda _: None
        owner.set_price(office, 35)
        office.ahead += timedelta(seconds=61)

    office.engine.while_writing, office.engine.waits = change_once, lambda: time.sleep(0.05)
    office.run()
    office.run()
    assert ["35 EUR" in plain_text(each) for each in phone.drafts()] == [True] * 6


def test_the_engine_is_loaded_once_although_that_waits_for_a_model(office):
    loads = []

    def load():
        loads.append(in_background(object))
        return loads[-1]

    with office.context() as context:
        slow, engines = replace(context, load_engine=load), {}
        map_together(lambda _: slow.engine, range(4), 4, engines)
    assert list(engines.values()) == loads * 4
