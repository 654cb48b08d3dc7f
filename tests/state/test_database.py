import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from draftd.errors import SetupError
from draftd.state.database import open_database
from draftd.state.store import DATABASE_NAME, open_store


def test_the_state_is_readable_by_its_owner_alone(tmp_path):
    with open_store(folder := tmp_path / "var") as store, store.transaction():
        store.journal.begin("{}")
        modes = {path.name: path.stat().st_mode & 0o777 for path in [folder, *folder.iterdir()]}
    assert modes == {"var": 0o700, DATABASE_NAME: 0o600, f"{DATABASE_NAME}-journal": 0o600}


def test_a_restored_database_is_made_private_again(tmp_path):
    (path := tmp_path / DATABASE_NAME).touch()
    path.chmod(0o644)
    with open_store(tmp_path):
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("scratch", [False, True])
def test_a_database_from_a_newer_release_is_refused_untouched(tmp_path, scratch):
    path = tmp_path / DATABASE_NAME
    with closing(open_database(path, "state")) as db:
        db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(SetupError, match="newer release"), open_store(tmp_path, scratch=scratch):
        pass
    assert path.read_bytes() == before


def test_a_damaged_database_is_named_and_kept(tmp_path):
    (path := tmp_path / DATABASE_NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(SetupError, match="is damaged"), open_store(tmp_path):
        pass
    assert path.read_bytes() == b"not a database" * 100


def test_a_migration_that_fails_half_way_leaves_nothing_behind(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / DATABASE_NAME)) as db:
        db.execute("CREATE TABLE receipts (x)")
    before = path.read_bytes()
    with pytest.raises(Exception, match="already exists"):
        open_database(path, "state")
    assert path.read_bytes() == before


def test_openings_that_race_migrate_once(tmp_path):
    def use(_):
        with open_store(tmp_path) as store:
            return store.journal.begin("{}")

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(use, range(4))) == [1, 2, 3, 4]


def test_a_scratch_copy_sees_the_state_and_changes_none_of_it(tmp_path):
    with open_store(tmp_path) as store:
        entry = store.journal.begin("plan")
    with open_store(tmp_path, scratch=True) as copy:
        assert copy.journal.unfinished() == {entry: "plan"}
        copy.journal.end(entry)
    with open_store(tmp_path) as store:
        assert store.journal.unfinished() == {entry: "plan"}
