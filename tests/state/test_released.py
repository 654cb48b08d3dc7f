"""What an earlier release stored opens, whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from draftd.daemon.cli.leads import resume
from draftd.daemon.config.load import load_config
from draftd.daemon.core.context import Context
from draftd.state.store import DATABASE_NAME, open_store
from tests.support.mails import CUSTOMER
from tests.support.scripted import PRICE


def rows(path):
    """Each value by its place. A record may gain fields, so it is taken apart."""
    found = set()
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'"):
            for row in map(dict, db.execute(f"SELECT rowid AS _row, * FROM {table}")):
                row |= json.loads(row.pop("record", "{}"))
                found |= {(table, row["_row"], name, repr(value)) for name, value in row.items()}
    return found


@pytest.mark.parametrize("dump", sorted(Path(__file__).parent.glob("released/*.sql")), ids=str)
def test_every_row_survives_and_an_interrupted_plan_is_finished(office, phone, tmp_path, dump):
    with closing(sqlite3.connect(path := tmp_path / DATABASE_NAME)) as db:
        db.executescript(dump.read_text())
    before = rows(path)
    with open_store(tmp_path) as store, closing(phone.mailbox()) as mailbox:
        assert rows(path) >= before
        assert store.health.fault() is store.desk.status().polled_at is None
        assert len(store.drafts.to(CUSTOMER)) == len(store.handled.written_by(CUSTOMER)) == 1
        resume(Context(load_config(office.config), mailbox, store, load_engine=None))
        receipts = list(store.receipts.latest())
        assert [draft.receipt for draft in store.drafts.open()] == [each.id for each in receipts]
    assert [each.person for each in receipts] == [CUSTOMER, "ada@shop.example"]
    assert all(PRICE in each.draft for each in receipts)
