"""Messages, commits and the memories that follow."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from unittest.mock import Mock

import pytest
from helpers import uris

import knarr
from knarr.memory import extraction
from knarr.store import jobs

RULE = "Never mock the database."
MEMORIES = "viking://~/memories"


@pytest.fixture
def db(words_db):
    return words_db


def archived(db, session):
    transcripts = db.glob("history/*/messages.jsonl", session.uri)
    return [json.loads(line)["text"] for entry in transcripts for line in db.read(entry.uri).splitlines()]


def test_a_message_is_found_at_once_and_its_address_reads_before_and_after_a_commit(db):
    chat = db.session("monday")
    chat.add("assistant", "Good morning.")
    said = chat.add("tool", "herring\nand cod")
    for _ in range(2):
        hit = next(hit for hit in db.find("herring") if hit.message_id)
        assert (hit.kind, hit.session_id, hit.message_id) == ("memory", "monday", said.id)
        assert json.loads(db.read(hit.uri, lines=hit.lines))["text"] == said.text
        chat.commit()


def test_a_message_keeps_its_time_and_is_stored_once(db):
    at = datetime(2024, 3, 1, 9, 30, 0, 123456, timezone(timedelta(hours=9)))
    chat = db.session("monday")
    first = chat.add("user", "Hello.", speaker="Ada", at=at, id="m1")
    assert chat.add("user", "Hello.", id="m1") == first
    assert chat.messages() == [first] and chat.messages()[0].at.isoformat() == at.isoformat()


def test_overlapping_commits_archive_each_message_once_and_in_order(open_store, embedder):
    texts = [RULE, "Always run the linter.", "Never push on Fridays."]
    with open_store(embedder=embedder) as db, embedder.held(), ThreadPoolExecutor(3) as pool:
        chat = db.session("monday")
        chat.add("user", texts[0])
        chat.add("user", texts[1])
        for call in [pool.submit(chat.commit), pool.submit(chat.commit), pool.submit(chat.add, "user", texts[2])]:
            call.result()
        chat.commit()
    db = open_store(embedder=embedder)
    db.wait()
    assert archived(db, chat) == texts
    assert [len(db.history(entry.uri)) for entry in db.glob("**/*.md", MEMORIES)] == [1, 1, 1]


def test_overlapping_commit_commands_archive_each_message_once(db, cli):
    cli.env["KNARR_EMBEDDER"] = "none"
    chat = db.session("monday")
    chat.add("user", "m1")
    chat.add("user", "m2")
    racing = [cli.start("session", "commit", "monday") for _ in range(2)]
    cli("session", "add", "monday", "user", "m3")
    assert [(process.communicate()[1], process.returncode) for process in racing] == [(b"", 0)] * 2
    cli("session", "commit", "monday")
    assert archived(db, chat) == ["m1", "m2", "m3"]


def test_a_failed_commit_neither_jams_nor_is_forgotten_by_the_next(db, monkeypatch):
    chat = db.session("monday")
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "RETRY_PAUSES", ())
        patch.setattr(extraction, "propose", Mock(side_effect=TimeoutError))
        chat.add("user", RULE)
        chat.commit()
        with pytest.raises(knarr.JobsFailed):
            db.wait()
    chat.add("user", "Fix the duplicate charge in billing.")
    second = chat.commit()
    db.wait()
    assert "mock the database" in db.overview(second.archive_uri)

    db.retry()
    db.wait()
    assert len(db.glob("**/*.md", MEMORIES)) == 1
    working_memories = [uri for uri in uris(db.find("mock database")) if uri.endswith(".overview.md")]
    assert working_memories == [f"{second.archive_uri}/.overview.md"]


def test_a_rule_said_twice_is_one_memory_with_both_as_evidence(db):
    for day in ("monday", "tuesday"):
        db.session(day).add("user", RULE)
        db.session(day).commit()
    db.wait()
    (memory,) = db.glob("**/*.md", MEMORIES)
    assert "monday#L1" in db.read(memory.uri) and "tuesday#L1" in db.read(memory.uri)


def test_remembering_again_keeps_an_edit_and_does_not_pile_up(db):
    uri = db.remember(RULE).uri
    db.write(uri, db.read(uri).replace(RULE, "Use the real one."))
    db.remember(RULE)
    db.remember(RULE)
    assert (db.read(uri).count("Use the real one."), db.read(uri).count(RULE)) == (1, 1)


def test_a_removed_session_is_gone_and_its_name_starts_afresh(db):
    chat = db.session("monday")
    chat.add("user", "Count the herring.")
    chat.commit()
    db.rm(chat.uri, recursive=True)
    db.wait()
    assert db.find("herring") == [] and db.session("monday").messages() == []


def test_a_session_cannot_change_its_peer(db):
    db.session("monday", peer="ferry").add("user", "Hello.")
    with pytest.raises(knarr.Conflict):
        db.session("monday", peer="barge")
