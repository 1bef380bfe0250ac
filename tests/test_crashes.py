"""Processes that share a store, and are killed."""

import random
import time
from contextlib import ExitStack

import pytest
from helpers import PATIENCE, RESOURCES, python_process, uris

import knarr

STUCK_WORKER = """
import sys, threading, knarr
from helpers import ScriptedEmbedder

def hang(texts):
    sys.stdout.write("working\\n")
    threading.Event().wait()

embedder = ScriptedEmbedder()
embedder.script = hang
knarr.open(sys.argv[1], embedder=embedder).wait()
"""

WRITER = """
import itertools, sys, knarr
from helpers import ScriptedEmbedder

store, name = sys.argv[1:]
db = knarr.open(store, embedder=ScriptedEmbedder())
chat = db.session("shared")
for number in itertools.count():
    word = f"{name}x{number}"
    db.write(f"viking://resources/{name}/{number}.md", word)
    sys.stdout.write(f"file {word}\\n")
    chat.add("assistant", word, id=word)
    sys.stdout.write(f"message {word}\\n")
    if number % 7 == 0:
        chat.commit()
    if number % 5 == 0:
        assert any(hit.text == word for hit in db.find(word))
"""


def test_killed_workers_leave_nothing_stuck_and_only_the_bad_note_fails(store, open_store, embedder, cli, monkeypatch):
    monkeypatch.setenv("KNARR_WORKERS", "2")
    with open_store(embedder=None) as db:
        notes = [db.write(f"{RESOURCES}/{n}.md", f"Note {n}." if n else "poison").uri for n in range(20)]
    for _ in range(3):
        with python_process(STUCK_WORKER, store) as process:
            assert process.stdout.readline() == "working\n"

    def refuse(texts):
        if "poison" in texts:
            raise ValueError("cannot embed this")

    embedder.script = refuse
    db = open_store(embedder=embedder)
    with pytest.raises(knarr.JobsFailed, match="cannot embed this"):
        db.wait(PATIENCE)
    assert [uri for uri in notes if not db.stat(uri).embedded] == notes[:1]
    assert embedder.texts.count("poison") == 3
    cli.env["KNARR_EMBEDDER"] = "none"
    assert [(job["uri"], job["state"]) for job in cli.json("jobs")] == [(notes[0], "failed")]


def test_every_acknowledged_write_survives_kills_at_random_moments(store, open_store, embedder):
    chance, acknowledged = random.Random(2027), []
    for round in range(3):
        with ExitStack() as stack:
            writers = [stack.enter_context(python_process(WRITER, store, f"w{round}{n}")) for n in range(3)]
            for writer in writers:
                acknowledged += [writer.stdout.readline() for _ in range(chance.randint(3, 20))]
            for writer in writers:
                time.sleep(chance.uniform(0, 0.15))
                assert writer.poll() is None
                writer.kill()
                acknowledged += writer.stdout.readlines()

    db = open_store(embedder=embedder)
    db.wait(PATIENCE)
    said = db.session("shared").messages()
    assert [message.number for message in said] == list(range(1, len(said) + 1))
    for what, word in map(str.split, acknowledged):
        hits = [hit for hit in db.find(word) if hit.text == word]
        if what == "file":
            uri = f"{RESOURCES}/{word.replace('x', '/')}.md"
            assert db.read(uri) == word and uri in uris(hits)
        else:
            assert word in [message.id for message in said] and word in [hit.message_id for hit in hits]
    assert db.jobs() == []


def test_commands_and_a_library_see_each_others_notes(cli, open_store):
    cli.env["KNARR_EMBEDDER"] = "none"
    notes = [f"{RESOURCES}/{n}.md" for n in range(5)]
    racing = [cli.start("write", uri, "A herring.") for uri in notes[1:]]  # on a store that none has made yet
    db = open_store(embedder=None)
    db.write(notes[0], "A herring.")
    assert [(process.communicate()[1], process.returncode) for process in racing] == [(b"", 0)] * 4
    assert sorted(uris(db.find("herring"))) == sorted(uris(cli.json("find", "herring"))) == notes
