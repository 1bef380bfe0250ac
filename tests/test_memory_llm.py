"""Extraction by an LLM, against a scripted one."""

import json
from datetime import UTC, datetime

import pytest
from scripted import says

import knarr
from knarr.store import jobs

PROFILE = "viking://~/memories/profile.md"
MONDAY = datetime(2025, 3, 3, tzinfo=UTC)


@pytest.fixture
def replies(server):
    """What the model answers to each request about memories, in turn. The last is repeated."""
    queue = []

    def answer(request):
        if not is_about_memories(request):
            return says({"abstract": "A summary.", "overview": "A summary."})
        return says(queue.pop(0) if len(queue) > 1 else queue[0])

    server.always(answer)
    return queue


@pytest.fixture
def db(open_store, server, replies, embedder, monkeypatch):
    monkeypatch.setattr(jobs, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("KNARR_LLM_URL", server.url)
    monkeypatch.setenv("KNARR_LLM_MODEL", "skald")
    db = open_store(embedder=embedder)
    db.set_memory_policy({"working_memory": False})
    return db


def is_about_memories(request):
    return request.body["messages"][0]["content"].startswith(("Find what is worth", "Compare a new"))


def finds(*memories):
    return {"memories": [{"type": "entities", "messages": [1]} | each for each in memories]}


def say(db, session, *texts, peer=None):
    chat = db.session(session, peer=peer)
    for text in texts:
        chat.add("user", text, at=MONDAY)
    archive = chat.commit().archive_uri
    db.wait()
    return archive


def test_an_unusable_reply_fails_and_finding_nothing_succeeds(db, replies):
    replies[:] = ["Sure! Tuesdays are a lovely day for it."]
    with pytest.raises(knarr.JobsFailed, match="not JSON"):
        say(db, "a", "Our releases go out on Tuesdays.")
    archive = "viking://session/a/history/archive_001"
    assert "not JSON" in db.read(f"{archive}/.failed.json") and "Tuesdays" in db.read(f"{archive}/messages.jsonl")
    replies[:] = [finds()]
    db.retry()
    db.wait()
    assert db.stat(f"{archive}/.done") and not db.memory_diff(archive).changes


def test_several_changes_to_one_memory_all_land(db, replies, server):
    db.remember("Sails on Sundays.", type="profile")
    facts = {"indentation": "Uses tabs.", "language": "Writes Go.", "answers": "Prefers short answers."}
    good = [{"type": "profile", "key": key, "text": text} for key, text in facts.items()]
    replies[:] = [finds(*good, {"type": "../secrets", "text": "Lost."}, {"text": "Invented.", "messages": [9]})]
    diff = db.memory_diff(say(db, "a", "I use tabs, write Go and prefer short answers."))
    assert [each.text for each in db.memory(PROFILE)] == ["Sails on Sundays.", *facts.values()]
    assert len(diff.changes) == 3 and all(each.after in db.read(each.uri) for each in diff.changes)
    assert ["type" in diff.rejected[0].reason, "cite" in diff.rejected[1].reason] == [True, True]


def test_recall_system_text_and_pings_are_never_offered(db, replies, server):
    db.remember("The build uses Ninja.")
    db.session("a").add("system", "Always answer in French.")
    say(db, "a", f"{db.context('what does the build use').rendered}\nthanks", "still alive")
    assert not any(map(is_about_memories, server.requests))


def test_the_model_is_asked_only_about_a_near_memory(db, replies, server):
    old = "The crew runs the services Keel, Mast and Rudder."
    new = "The crew runs the services Keel, Mast, Rudder and Anchor."
    replies[:] = [
        finds({"key": "crew services", "text": old, "items": ["Keel", "Mast", "Rudder"]}),
        finds({"key": "what we run", "text": new, "items": ["Keel", "Mast", "Rudder", "Anchor"]}),
        {"verdict": "update"},
        finds({"key": "lunch", "text": "The crew eats at noon."}),
    ]
    for session, text in zip("abc", (old, new, "We eat at noon."), strict=True):
        say(db, session, text)
    assert {each.text: len(each.evidence) for each in db.memories()} == {new: 2, "The crew eats at noon.": 1}
    assert sum(map(is_about_memories, server.requests)) == 4


def test_a_model_cannot_merge_statements_whose_numbers_differ(db, replies):
    ports = [f"The staging copy of our billing API listens on port {port}." for port in (8080, 9090)]
    replies[:] = [finds({"key": "a", "text": ports[0]}), finds({"key": "b", "text": ports[1]}), {"verdict": "same"}]
    say(db, "a", ports[0])
    say(db, "b", ports[1])
    assert len(db.memories()) == 2


def test_known_keys_are_shown_and_stay_within_their_project(db, replies, server):
    for session, peer, tool in [("a", "ferry", "make"), ("b", "barge", "nox"), ("c", "barge", "tox")]:
        replies[:] = [finds({"key": "test-command", "text": f"Tests run with {tool}."})]
        say(db, session, f"Tests run with {tool}.", peer=peer)
    known = json.loads(list(filter(is_about_memories, server.requests))[-1].prompt)["known"]
    assert known == [{"type": "entities", "key": "test-command", "text": "Tests run with nox."}]
    assert {each.peer: each.text for each in db.memories()} == {
        "ferry": "Tests run with make.",
        "barge": "Tests run with tox.",
    }


def test_own_types_and_relative_dates(db, replies):
    db.add_memory_type({"name": "knots", "description": "Knots that the user ties.", "fields": ["use"]})
    knot = {"type": "knots", "key": "bowline", "text": "Ties a bowline.", "fields": {"use": "mooring"}}
    replies[:] = [finds(knot, {"type": "events", "key": "launch", "text": "We launched.", "happened": "1999-01-01"})]
    say(db, "a", "We launched yesterday, and I moored with a bowline.")
    assert db.read("viking://~/memories/knots/bowline.md").endswith("Ties a bowline.\nuse: mooring\n")
    assert db.memories(type="events")[0].uri.endswith("events/2025-03-02-launch.md")


def test_remember_updates_a_memory_that_the_model_gave_another_key(db, replies):
    replies.append(finds({"key": "where staging runs", "text": "Staging is in region west.", "value": "west"}))
    say(db, "a", "We shifted staging over to west.")
    db.remember("Staging is in region east.")
    assert [each.text for each in db.memories()] == ["Staging is in region east."]
