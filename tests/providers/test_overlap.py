import threading
import time
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.providers.overlap import in_background, run_together, wait_while


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), max_size=20), st.integers(1, 5))
def test_each_lane_keeps_its_order_on_the_one_thread_within_the_limit(plan, at_most):
    done, busy, threads = [], [], set()

    def task(number, lane, calls):
        assert lane not in busy
        busy.append(lane)
        for call in range(calls):
            assert len(busy) <= at_most
            assert in_background(partial(int, call)) == call
            threads.add(threading.get_ident())
        busy.remove(lane)
        done.append((lane, number))

    run_together(
        ((lane, partial(task, n, lane, calls)) for n, (lane, calls) in enumerate(plan)), at_most
    )
    assert sorted(done, key=lambda each: each[0]) == sorted(
        (lane, n) for n, (lane, _) in enumerate(plan)
    )
    assert threads <= {threading.get_ident()}


def test_an_interrupt_reaches_every_task_without_waiting_for_its_call():
    interrupted = []

    def waits(lane):
        try:
            in_background(partial(time.sleep, 600))
        except KeyboardInterrupt:
            interrupted.append(lane)
            raise

    def is_interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_together([(1, partial(waits, 1)), (2, partial(waits, 2)), (3, is_interrupted)], 4)
    assert interrupted == [1, 2]


def test_a_task_wakes_when_the_one_that_it_waits_for_ends_without_a_call():
    done = []

    def after(earlier, name):
        wait_while(lambda: earlier not in done)
        done.append(name)

    def first():
        done.append(in_background(lambda: "a"))

    run_together([(1, partial(after, "b", "c")), (2, partial(after, "a", "b")), (3, first)], 4)
    assert done == ["a", "b", "c"]
