from hypothesis import given
from hypothesis import strategies as st

from draftd.providers.mail.gmail.api import Quota


@given(st.lists(st.tuples(st.integers(1, 2_000), st.integers(0, 40))))
def test_no_minute_ever_exceeds_the_quota(calls):
    passed, spent = [], []
    quota = Quota(lambda: sum(passed), passed.append)
    for units, idle in calls:
        passed.append(idle)
        quota.spend(units)
        spent.append((now := sum(passed), units))
        assert sum(each for at, each in spent if now - at < 60) <= 5_000


def test_within_the_quota_nothing_waits():
    quota = Quota(lambda: 0, (waits := []).append)
    for _ in range(250):
        quota.spend(20)
    assert waits == []
