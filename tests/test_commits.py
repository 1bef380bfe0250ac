"""The second phase of a commit: with a model, through failures and kills, and when nobody calls it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from helpers import PATIENCE, eventually, python_process
from scripted import SILENCE, says

import knarr
from knarr.conversations import ToolPart
from knarr.memory import extraction
from knarr.models import breaker, retries
from knarr.sessions import model_notes
from knarr.store import jobs

RULES = ["Never mock the database.", "Always run the linter.", "Never push on Fridays."]
NOTES = {"task": "Mend the sail.", "findings": [], "constraints": [], "files": [], "done": [], "next_steps": ["Sew."]}


def names_in(db, commit):
    candidates = (".done", ".failed.json", "memory_diff.json")
    return {name for name in candidates if exists(db, f"{commit.archive_uri}/{name}")}


def exists(db, uri):
    try:
        return bool(db.stat(uri))
    except knarr.NotFound:
        return False


def versions_of_memories(db):
    return [len(db.history(entry.uri)) for entry in db.glob("**/*.md", "viking://~/memories")]


def commit_of(db, text, session="monday"):
    db.session(session).add("user", text)
    return db.session(session).commit()


@pytest.fixture
def offered(monkeypatch):
    """The texts that extraction is given. It runs by its rules, so the model is asked only for working memory."""
    texts, propose = [], extraction.propose

    class WithoutChat:
        def __init__(self, engine):
            self.__dict__ = engine.__dict__ | {"chat": None}
            self.engine = engine

        def __getattr__(self, name):
            return getattr(self.engine, name)

    def record(engine, *arguments):
        texts.extend(message.text for message in arguments[-1])
        return propose(WithoutChat(engine), *arguments)

    monkeypatch.setattr(extraction, "propose", record)
    return texts


@pytest.fixture
def open_with_model(open_store, server, monkeypatch, offered):
    server.always(says(NOTES))
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(breaker, "PAUSE_SECONDS", 0.3)
    monkeypatch.setattr(jobs, "RETRY_PAUSES", (0, 0))

    def opened(embedder=None, **settings):
        for name, value in {"llm_url": server.url, "llm_model": "skald", **settings}.items():
            monkeypatch.setenv(f"KNARR_{name.upper()}", str(value))
        return open_store(embedder=embedder)

    return opened


def test_a_model_writes_the_working_memory_and_is_named_and_metered(open_with_model, server):
    db = open_with_model()
    db.session("monday").add("system", "Be a pirate.")
    db.session("monday").add_many({"role": "assistant", "text": "Hauling rope. " * 500} for _ in range(12))
    commit = commit_of(db, "Fix it. password = hunter2")
    db.wait()
    written = db.read(db.task(commit.task_id).result.working_memory_uri)
    assert "Mend the sail." in written and "model skald" in written
    assert "Mend the sail." in db.find("mend the sail")[0].text
    assert db.spend().by_purpose[model_notes.PURPOSE].calls > 1
    assert "hunter2" not in str(server.bodies) and "pirate" not in str(server.bodies)


@pytest.mark.parametrize(("reply", "cause"), [(SILENCE, "did not answer"), ("Sure, happy to!", "not JSON")])
def test_a_failed_commit_says_why_lets_the_next_go_on_and_can_be_retried(
    open_with_model, server, offered, reply, cause
):
    db = open_with_model(llm_timeout=0.5)
    server.always(reply)
    first = commit_of(db, RULES[0])
    with pytest.raises(knarr.JobsFailed, match=cause):
        db.wait()
    task = db.task(first.task_id)
    assert task.state == "failed" and cause in task.cause and cause in db.read(f"{first.archive_uri}/.failed.json")
    assert names_in(db, first) == {".failed.json", "memory_diff.json"}
    assert "mock the database" in db.overview(first.archive_uri)

    server.always(says(NOTES))
    second = commit_of(db, RULES[1])
    db.wait()
    assert db.task(second.task_id).state == "done" and db.session("monday").info().consolidated == 0
    db.retry(task.job)
    db.wait()
    assert names_in(db, first) == {".done", "memory_diff.json"} and db.session("monday").info().consolidated == 2
    assert offered == RULES[:2] and versions_of_memories(db) == [1, 1]


def test_a_slow_model_holds_up_nothing_and_archives_take_turns(open_with_model, server, offered, embedder):
    released = threading.Event()
    server.always(lambda request: released.wait(PATIENCE) and says(NOTES))
    db, other = open_with_model(embedder), open_with_model(embedder)
    chat = db.session("monday")
    chat.add_many({"role": "user", "text": text} for text in RULES[:2])
    try:
        with ThreadPoolExecutor(2) as pool:
            (first,) = filter(None, pool.map(lambda _: chat.commit().task_id, range(2)))
        second = commit_of(other, RULES[2]).task_id
        eventually(lambda: server.requests)
        db.write("viking://resources/notes/a.md", "Kelp.")
        eventually(lambda: (state := db.stat("viking://resources/notes")).embedded and state.summarised)
        assert [db.task(id).state for id in (first, second)] == ["running", "pending"]
    finally:
        released.set()
    db.wait()
    assert offered == RULES and versions_of_memories(db) == [1, 1, 1]
    assert json.loads(server.requests[-1].prompt)["working_memory"]["task"] == NOTES["task"]


def test_the_monthly_limit_holds_a_commit_and_does_not_fail_it(open_with_model):
    with open_with_model(monthly_tokens=10) as db:
        commits = []
        for rule in RULES[:2]:
            commits.append(commit_of(db, rule))
            db.wait()
        assert db.task(commits[0].task_id).state == "pending" and "limit" in " ".join(db.status().notes)
    db = open_with_model(monthly_tokens=10**6)
    db.wait()
    assert [db.task(each.task_id).state for each in commits] == ["done", "done"]


KILLED_AT_A_STEP = """
import os, sys, knarr
from contextlib import contextmanager
from knarr.store import Store

step, change = iter(range(int(sys.argv[2]), -99, -1)), Store.change

@contextmanager
def dying(store, who, action, *more, **options):
    counts = action in ("commit", "consolidate")
    with change(store, who, action, *more, **options) as tx:
        yield tx
        counts and next(step) == 0 and os._exit(9)
    counts and next(step) == 0 and os._exit(9)

Store.change = dying
db = knarr.open(sys.argv[1], embedder=None)
db.session("monday").add_many({"role": "user", "text": text} for text in sys.argv[3:])
db.session("monday").commit()
db.wait()
"""


@pytest.mark.parametrize("step", range(8))  # before and after each of four transactions
def test_a_kill_at_any_step_ends_with_each_memory_stored_once(open_store, store, step):
    with python_process(KILLED_AT_A_STEP, store, step, *RULES) as process:
        assert process.wait(PATIENCE) == 9
    db = open_store(embedder=None)
    db.session("monday").commit()
    db.wait()
    (task,) = db.session("monday").tasks()
    assert versions_of_memories(db) == [1, 1, 1]
    assert all(rule in db.read(task.result.memory_diff_uri) for rule in RULES)
    assert [len(db.history(f"{task.archive_uri}/{name}")) for name in (".overview.md", ".done")] == [1, 1]


def test_enough_pending_commits_by_itself_but_not_between_a_call_and_its_result(words_db):
    chat = words_db.session("monday", auto_commit={"messages": 3})
    chat.add_many({"role": "user", "text": text} for text in RULES[:2])
    assert chat.info().archived == 0
    chat.add("assistant", [ToolPart("sh", id="c1")])
    assert chat.info().archived == 2

    wordy = words_db.session("tuesday", auto_commit={"tokens": 50})
    wordy.add("user", "word " * 60)
    assert (wordy.info().archived, wordy.info().pending_tokens) == (1, 0)


def test_idle_time_counts_from_when_a_message_was_stored(words_db):
    old, never = words_db.session("imported"), words_db.session("never", auto_commit=False)
    for chat in (old, never):
        chat.add("user", RULES[0], at=datetime(2020, 1, 1, tzinfo=UTC))
    brief = words_db.session("brief", auto_commit={"idle_seconds": 0.01})
    brief.add("user", RULES[1])
    eventually(lambda: brief.info().consolidated)
    assert (old.info().archived, never.info().archived) == (0, 0)


def test_the_next_process_commits_what_a_dead_one_left(open_store, store):
    program = (
        "import os, sys, knarr; db = knarr.open(sys.argv[1], embedder=None); db._engine.workers.stop();"
        "db.session('monday', auto_commit={'idle_seconds': 1e-6}).add('user', sys.argv[2]); os._exit(9)"
    )
    with python_process(program, store, RULES[0]) as process:
        assert process.wait(PATIENCE) == 9
    db = open_store(embedder=None)
    assert db.sessions()[0].archived == 1
    db.wait()
    assert versions_of_memories(db) == [1]


def test_a_session_keeps_its_own_policy(words_db):
    words_db.session("monday", policy={"types": [], "working_memory": False})
    commit = commit_of(words_db, RULES[0])
    words_db.wait()
    assert words_db.task(commit.task_id).result.working_memory_uri is None and versions_of_memories(words_db) == []
    for bad in ({"policy": {"types": ["prefs"]}}, {"auto_commit": {"idle": 1}}, {"auto_commit": {"tokens": -1}}):
        with pytest.raises(knarr.Invalid):
            words_db.session("tuesday", **bad)
    assert [each.id for each in words_db.sessions()] == ["monday"]


def test_sessions_and_tasks_are_their_users_alone(words_db, open_store):
    commit = commit_of(words_db, RULES[0])
    for other in (open_store(embedder=None, user="eve"), open_store(embedder=None, account="rivals")):
        assert other.sessions() == []
        with pytest.raises(knarr.NotFound):
            other.task(commit.task_id)
