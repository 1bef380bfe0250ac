"""The store's format and its migrations."""

import sqlite3
from contextlib import closing

import pytest
from helpers import RESOURCES

import knarr
from knarr.store import queries

NOTE = f"{RESOURCES}/note.md"


def sql(store, statement):
    with closing(sqlite3.connect(store / "knarr.db")) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def add_step(open_store, tmp_path, monkeypatch):
    """Gives a store that holds a note one more migration to run."""
    with open_store(embedder=None) as db:
        db.write(NOTE, "kept")
    steps = [*queries.migrations(), tmp_path / "step.sql"]
    monkeypatch.setattr(queries, "migrations", lambda: steps)
    return steps[-1].write_text


def test_a_store_from_a_newer_release_is_refused(open_store, store, cli):
    open_store(embedder=None).close()
    sql(store, "PRAGMA user_version = 999")
    with pytest.raises(knarr.Invalid, match="Upgrade knarr"):
        open_store()
    assert "Upgrade knarr" in cli.refuses("ls")


def test_a_migration_runs_once_and_keeps_the_content(open_store, add_step):
    add_step("CREATE TABLE later (id INTEGER); -- a closing comment")
    for _ in range(2):
        with open_store(embedder=None) as db:
            assert (db.read(NOTE), db.status().format) == ("kept", len(queries.migrations()))


def test_a_failed_migration_leaves_the_format_before_it(open_store, store, add_step):
    add_step("CREATE TABLE later (id INTEGER); SELECT * FROM missing;")
    with pytest.raises(knarr.Unavailable):
        open_store(embedder=None)
    assert sql(store, "PRAGMA user_version") == [(len(queries.migrations()) - 1,)]
    assert sql(store, "SELECT name FROM sqlite_master WHERE name = 'later'") == []


def test_a_file_that_is_no_database_is_reported_and_left_alone(open_store, store):
    store.mkdir()
    (store / "knarr.db").write_text("something else " * 100)
    with pytest.raises(knarr.Unavailable, match="not a database"):
        open_store()
    assert (store / "knarr.db").read_text() == "something else " * 100
