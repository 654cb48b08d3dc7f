import random

from draftd.daemon.core.waiting import waiting_list
from draftd.state.handled import Message
from draftd.state.obligations import Obligation
from draftd.state.receipts import Receipt
from draftd.state.store import blank_store
from tests.support.mails import ago


def test_the_first_entries_are_those_of_the_whole_list():
    chance = random.Random(1)
    times = [ago(hours=hours) for hours in range(20)]
    with blank_store() as store:
        for key in map(str, range(60)):
            at, names = chance.choice(times), {"key": key, "person": f"p{chance.randrange(15)}"}
            store.handled.put(Message(ref=key, arrived=at, **names), needs_owner=True)
            store.receipts.add(Receipt(at=at, subject="", reason="", **names))
            store.obligations.put(Obligation(since=at, is_pressing=chance.random() < 0.2, **names))
        whole = waiting_list(store)
        assert len(whole) == 60
        assert whole == sorted(whole, key=lambda entry: (not entry.is_pressing, entry.since))
        assert all(waiting_list(store, limit) == whole[:limit] for limit in range(1, 62))
