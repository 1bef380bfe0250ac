"""Threads that share one database."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import PATIENCE, RESOURCES, uris

import knarr

NOTE = f"{RESOURCES}/note.md"


def test_appends_and_messages_from_many_threads_are_all_kept(scripted_db):
    def work(n):
        scripted_db.write(NOTE, f"{n}\n", "append")
        scripted_db.session("shared").add("user", str(n))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(60)))
    assert sorted(map(int, scripted_db.read(NOTE).split())) == list(range(60))
    assert sorted(int(message.text) for message in scripted_db.session("shared").messages()) == list(range(60))


def test_only_one_of_many_writers_wins_a_version(words_db):
    version = words_db.write(NOTE, "start").version
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(words_db.write, NOTE, str(n), if_version=version) for n in range(6)]
    assert sorted(type(call.exception()).__name__ for call in calls) == ["Conflict"] * 5 + ["NoneType"]


def test_a_file_is_found_throughout_its_rewrites(scripted_db):
    scripted_db.write(NOTE, "herring 0")
    done = threading.Event()

    def rewrite():
        while not done.wait(0.005):
            scripted_db.write(NOTE, f"herring {scripted_db.stat(NOTE).version}")

    with ThreadPoolExecutor(1) as pool:
        rewriting = pool.submit(rewrite)
        try:
            answers = [uris(scripted_db.find("herring")) for _ in range(15)]
        finally:
            done.set()
    rewriting.result()
    assert answers == [[NOTE]] * 15


def test_closing_during_use_and_twice_ends_every_caller_with_a_clear_error(open_store, embedder):
    db = open_store(embedder=embedder)
    calls = [lambda: db.write(NOTE, "tar\n", "append"), lambda: db.find("tar"), db.tree, db.wait]
    running = threading.Barrier(len(calls) + 1, timeout=PATIENCE)

    def repeat(call):
        call()
        running.wait()
        with pytest.raises(knarr.Invalid, match="closed"):
            while True:
                call()

    with ThreadPoolExecutor(len(calls) + 2) as pool:
        users = [pool.submit(repeat, call) for call in calls]
        running.wait()
        for each in [pool.submit(db.close), pool.submit(db.close), *users]:
            each.result(PATIENCE)
    assert open_store(embedder=None).read(NOTE).startswith("tar\n")
