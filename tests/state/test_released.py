"""What an earlier release stored opens, whole."""

import ast
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from draftd.daemon.apply import journal
from draftd.state.jobs import JobKind
from draftd.state.receipts import Reason
from draftd.state.store import DATABASE_NAME, open_store
from tests.support.mails import CUSTOMER
from tests.support.scripted import PRICE

RELEASED = Path(__file__).parent / "released"
MOVED = {"health", "desk", "upkeep", "reports", "rounds", "queue", "journal", "own_answers"}
"""The tables whose rows a migration has moved or rewritten. The last tests follow those."""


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


def restore(name, folder):
    """Return the rows of a dump, once it is the folder's database."""
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as db:
        db.executescript((RELEASED / f"{name}.sql").read_text())
    return rows(folder / DATABASE_NAME)


@pytest.mark.parametrize("number", range(1, 6))
def test_every_row_survives_and_an_interrupted_plan_is_finished(office, number):
    before = restore(f"format_{number}", state := office.folder / "var")
    with office.applier() as applier:
        store = applier.context.store
        assert rows(state / DATABASE_NAME) >= {each for each in before if each[0] not in MOVED}
        assert store.status.get().fault is store.status.get().desk_polled_at is None
        assert len(store.drafts.to(CUSTOMER)) == len(store.handled.written_by(CUSTOMER)) == 1
        assert [job.attempts for job in store.queue.all()] == [1]
        applier.resume()
        assert store.queue.all() == []
        receipts = list(store.receipts.latest())
        assert [draft.receipt for draft in store.drafts.open()] == [each.id for each in receipts]
    assert [each.person for each in receipts] == [CUSTOMER, "ada@shop.example"]
    assert all(PRICE in each.draft for each in receipts)
    assert office.people_waiting() == [CUSTOMER, "ada@shop.example"]


def test_each_kind_of_job_and_status_keeps_its_values(tmp_path):
    before = restore("format_5_busy", tmp_path)
    with open_store(tmp_path) as store:
        jobs, receipts = store.queue.all(), list(store.receipts.latest())
    after = rows(tmp_path / DATABASE_NAME)

    def values(found, *tables):
        return {value for table, _, name, value in found if table in tables and name != "_row"}

    assert values(before, "health", "desk", "upkeep") <= values(after, "status")
    assert values(before, "reports", "rounds") <= values(after, "daily_runs")
    assert {job.kind for job in jobs} == {
        "mail",
        "chat",
        "note",
        "reclassified",
        "refresh",
        "reopen",
    }
    refs = [
        ast.literal_eval(v) for table, _, name, v in before if (table, name) == ("queue", "ref")
    ]
    assert all(any(ref.endswith(job.target) for job in jobs) for ref in refs)
    assert [job.target for job in jobs if job.kind is JobKind.CHAT] == ["7"]
    assert [each.person for each in receipts if each.reason_code is Reason.SCREENED] == [
        "news@shop.example"
    ]


def test_each_kind_of_interrupted_plan_keeps_its_effects(office):
    restore("format_5_busy", office.folder / "var")
    with office.applier() as applier:
        store = applier.context.store
        plans = list(map(journal.load, store.journal.unfinished().values()))
        applier.resume()
        kinds, stopped = (
            {job.kind for job in store.queue.all()},
            store.leads.stopped("ada@shop.example"),
        )
        due = {lead.email for lead in store.leads.all() if lead.follow_up}
    assert [" ".join(type(each).__name__ for each in plan.effects) for plan in plans] == [
        "SaveDraft CompleteFollowUp",
        "SaveDraft ChangeLabels ArchiveMail MarkHandled FinishJob UpdateLeadFromMail OptOut",
        "RemoveDrafts FinishJob ReopenFollowUp",
        "SaveDraft RemoveDrafts ChangeLabels ArchiveMail ChangeLabels MarkHandled FinishJob"
        " UpdateLeadFromMail UseKey",
    ]
    # This mailbox lacks the draft that was to be removed, so that is to be looked at again.
    assert kinds == {JobKind.CHAT, JobKind.REOPEN, JobKind.RECLASSIFIED, JobKind.REFRESH}
    assert (stopped, due) == ("they asked you to stop", {"lou@shop.example"})


def test_an_answer_that_was_worth_saving_becomes_a_proposal(tmp_path):
    restore("format_5", tmp_path)
    answer = {
        "key": "k",
        "person": CUSTOMER,
        "questions": ["Refunds?", "When?"],
        "text": "Yes, 14 days.",
    }
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as db, db:
        db.execute("DELETE FROM own_answers")
        row = ["k", CUSTOMER, "2026-12-01T09:00:00.000000+00:00", json.dumps(answer)]
        db.execute("INSERT INTO own_answers VALUES (?, ?, ?, ?)", row)
    with open_store(tmp_path) as store:
        (proposal,) = store.proposals.pending()
    assert (proposal.question, proposal.answer, proposal.person) == (
        "Refunds? When?",
        "Yes, 14 days.",
        CUSTOMER,
    )
