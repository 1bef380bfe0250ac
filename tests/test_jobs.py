"""Background work: retries, failures and outages."""

import threading

import pytest
from helpers import PATIENCE, RESOURCES, eventually

import knarr
from knarr.store import jobs

NOTE = f"{RESOURCES}/note.md"


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(jobs, "RETRY_PAUSES", (0.01, 0.02))


@pytest.fixture
def db(scripted_db):
    return scripted_db


def refusing(error):
    def script(texts):
        if any("poison" in text for text in texts):
            raise error

    return script


@pytest.mark.parametrize("error", [ValueError("bad text"), ValueError("bad text \ud800"), SystemExit("bad text")])
def test_a_failure_is_raised_listed_and_can_be_retried(db, embedder, error):
    embedder.script = refusing(error)
    db.write(NOTE, "poison")
    with pytest.raises(knarr.JobsFailed, match="bad text"):
        db.wait(PATIENCE)
    assert [(job.uri, job.state, job.attempts) for job in db.jobs()] == [(NOTE, "failed", 3)]
    assert not db.stat(NOTE).embedded

    embedder.script = lambda texts: None
    assert db.retry() == 1
    db.wait()
    assert db.jobs() == [] and db.stat(NOTE).embedded


def test_a_failure_that_was_reported_does_not_fail_later_work(db, embedder):
    embedder.script = refusing(ValueError())
    db.write(NOTE, "poison")
    with pytest.raises(knarr.JobsFailed):
        db.wait()
    db.write(f"{RESOURCES}/other.md", "wholesome")
    db.wait()
    assert db.status().jobs == {"pending": 0, "running": 0, "failed": 1}


def test_a_bad_message_does_not_cost_its_neighbours_their_vectors(db, embedder):
    embedder.script = refusing(ValueError())
    for text in ("before", "poison", "after"):
        db.session("monday").add("user", text)
    with pytest.raises(knarr.JobsFailed):
        db.wait()
    embedder.script, embedder.texts = lambda texts: None, []
    db.retry()
    db.wait()
    assert embedder.texts == ["poison"]


def test_cutting_out_the_bad_text_clears_its_failure(db, embedder):
    good = f"# Good\n\n{'Wholesome words. ' * 40}\n"
    embedder.script = refusing(ValueError())
    db.write(NOTE, f"{good}\n# Bad\n\n{'poison ' * 100}\n")
    with pytest.raises(knarr.JobsFailed):
        db.wait()
    db.write(NOTE, good)
    db.wait()
    assert db.jobs() == []


def test_a_rewrite_during_the_last_attempt_is_still_embedded(db, embedder):
    def fail_and_finally_rewrite(texts):
        if texts == ["poison"]:
            if embedder.texts.count("poison") == 3:
                db.write(NOTE, "wholesome")
            raise ValueError

    embedder.script = fail_and_finally_rewrite
    db.write(NOTE, "poison")
    db.wait()
    db.wait()
    assert "wholesome" in embedder.texts and db.jobs() == []


def test_jobs_wait_while_the_model_is_down_and_words_still_work(db, embedder):
    embedder.script = refusing(knarr.Unavailable("no route"))
    db.write(NOTE, "poison ivy")
    db.wait()
    hits = db.find("ivy")
    assert hits[0].uri == NOTE and "no route" in hits.notes[0]
    assert [(job.state, job.attempts) for job in db.jobs()] == [("pending", 0)]


def test_stat_shows_the_stages_and_wait_can_time_out(db, embedder):
    with embedder.held():
        db.write(NOTE, "slow")
        with pytest.raises(knarr.Timeout):
            db.wait(0.05)
        assert (db.stat(NOTE).saved, db.stat(NOTE).embedded, db.stat(RESOURCES).embedded) == (True, False, False)
    db.wait()
    assert db.stat(RESOURCES).embedded and db.stat(RESOURCES).summarised


def test_jobs_run_without_anyone_waiting(db):
    db.write(NOTE, "unattended")
    eventually(lambda: not db.jobs())
    assert db.stat(NOTE).embedded


def test_work_left_at_closing_is_done_by_the_next_to_open(open_store, embedder):
    with open_store(embedder=None) as db:
        db.write(NOTE, "left over")
    open_store(embedder=embedder).wait()
    assert embedder.texts == ["left over"]


def test_later_writes_cannot_keep_a_caller_waiting(open_store, embedder, monkeypatch):
    monkeypatch.setenv("KNARR_WORKERS", "1")
    db = open_store(embedder=embedder)
    db.write(f"{RESOURCES}/deep/down/note.md", "first")
    done = threading.Event()

    def chatter():
        chat = db.session("busy")
        while not done.is_set():
            chat.add("user", f"Message after {chat.add('assistant', 'Go on.').number}.")

    writer = threading.Thread(target=chatter)
    writer.start()
    try:
        db.wait(PATIENCE)
    finally:
        done.set()
        writer.join()
    assert db.stat(RESOURCES).summarised and db.stat(RESOURCES).embedded
