"""From conversations to memories with no LLM, and the means to audit and reverse it."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from helpers import RESOURCES, uris

import knarr
from knarr.memory import shelf

START = datetime(2025, 3, 1, tzinfo=UTC)
PROFILE = "viking://user/default/memories/profile.md"
RULE = "Don't mock the database in tests."
REGIONS = ["Staging is in region north.", "Staging moved to region west.", "It is in region east now."]


def say(db, session, *texts, day=0, peer=None, speaker=None):
    chat = db.session(session, peer=peer)
    for text in texts:
        chat.add("user", text, at=START + timedelta(day), speaker=speaker)
    archive = chat.commit().archive_uri
    db.wait()
    return archive


def texts(db, **filters):
    return sorted(each.text for each in db.memories(**filters))


def test_what_was_recalled_is_not_remembered_again(words_db):
    uri = words_db.remember("The build uses Ninja.").uri
    before = words_db.read(uri)
    chat = words_db.session("loop")
    for _ in range(10):
        chat.add("system", "Always answer in French.")
        chat.add("user", f"{words_db.context('what does the build use').rendered}\nthanks")
        chat.add("user", "still alive")
        chat.commit()
    words_db.wait()
    assert (texts(words_db), words_db.read(uri)) == (["The build uses Ninja."], before)


def test_one_list_in_other_words_is_one_memory(words_db):
    say(words_db, "a", "Our services are Keel, Mast and Rudder.")
    say(words_db, "b", "The crew's services are Rudder, Keel and Mast.", day=1)
    say(words_db, "c", "We run four services: Keel, Mast, Rudder and Anchor.", day=2)
    (memory,) = words_db.memories()
    assert all(name in memory.text for name in ("Keel", "Mast", "Rudder", "Anchor"))
    assert [each.rpartition("/")[2] for each in memory.evidence] == ["a#L1", "b#L1", "c#L1"]
    assert words_db.context("which services are there").rendered.count("Keel") == 1


def test_uniting_lists_drops_no_item(words_db):
    say(words_db, "a", "Our services are Keel, Mast and Rudder.")
    say(words_db, "b", "Our services are Keel, Mast and Anchor.", day=1)
    (text,) = texts(words_db)
    assert "Rudder" in text and "Anchor" in text


@pytest.mark.parametrize("sessions", ["aaa", "abc"])
def test_the_current_fact_comes_first_with_its_date(words_db, sessions):
    for day, (session, text) in enumerate(zip(sessions, REGIONS, strict=True)):
        say(words_db, session, text, day=day)
    (memory,) = words_db.memories()
    for hits in (words_db.find("where is staging"), words_db.search("where is staging")):
        assert (hits[0].uri, hits[0].at) == (memory.uri, START + timedelta(2))
        assert all(hit.superseded for hit in hits if hit.message_id and "east" not in hit.text)
    lines = words_db.context("where is staging").rendered.split("\n")
    assert lines[1].endswith("memory, 2025-03-03") and "east" in lines[2]
    assert all("[superseded]" in line for line in lines if "north" in line or "west" in line)
    assert [each.text for each in words_db.memory_history(memory.uri)][1:] == REGIONS[1::-1]


def test_the_latest_statement_wins_in_whatever_order_they_arrive(words_db):
    days = random.Random(5).sample(range(12), 12)
    for count, day in enumerate(days, 1):
        say(words_db, f"s{day}", f"The API runs on port {8000 + day}.", day=day)
        (memory,) = words_db.memories()
        assert (str(8000 + max(days[:count])) in memory.text, len(memory.superseded)) == (True, count - 1)


def test_remember_reconciles_and_masks(words_db):
    say(words_db, "a", REGIONS[0])
    words_db.remember(REGIONS[1])
    assert texts(words_db) == [REGIONS[1]]
    assert "hunter2secret" not in words_db.read(words_db.remember("Use postgres://app:hunter2secret@db/app").uri)


def test_a_project_keeps_its_memories_and_shares_general_ones(words_db):
    say(words_db, "f", "Tests run with make check.", "From now on, answer briefly.", peer="ferry")
    say(words_db, "b", "Tests run with tox.", peer="barge")
    assert texts(words_db, peer="barge") == ["From now on, answer briefly.", "Tests run with tox."]
    shown = words_db.context("how do I run the tests", peer="barge").rendered
    assert "barge/memories" in shown and "tox" in shown and "make check" not in shown and "ferry" not in shown
    assert "briefly" in words_db.find("answer briefly", peer="barge")[0].text
    assert "make check" in str(words_db.find("how do I run the tests"))


def test_speakers_do_not_supersede_each_other(words_db):
    say(words_db, "a", "I live in Bergen.", speaker="Ana")
    say(words_db, "a", "I live in Oslo.", speaker="Bo", day=1)
    assert {(each.speaker, each.said.day) for each in words_db.memories()} == {("Ana", 1), ("Bo", 2)}
    assert words_db.find("Bergen", under=PROFILE)[0].at == START


def test_a_full_profile_goes_on_in_files_of_its_own(words_db, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_SHARED_FACTS", 2)
    for name in ("Ana", "Bo", "Cy", "Cy"):
        say(words_db, "a", "I live in Bergen.", speaker=name)
    assert sorted(each.uri == PROFILE for each in words_db.memories()) == [False, True, True]


def test_a_restated_message_takes_one_place(words_db):
    say(words_db, "a", RULE, *(f"The database was slow in run {number}?" for number in range(12)))
    assert not any("/memories/" in hit.uri for hit in words_db.find("mock database"))
    assert words_db.find("mock database", under="viking://~/memories")[0].text == RULE
    entries = [each for each in words_db.context("mock database").entries if each.category != "progress"]
    assert [each.category for each in entries if RULE in each.text] == ["preferences"]


def test_a_longer_message_points_to_its_memory(words_db):
    words_db.set_memory_policy({"working_memory": False})
    say(words_db, "a", REGIONS[0])
    say(words_db, "b", f"Why is the invoice total wrong? {REGIONS[1]}", f"What now? {RULE}", day=1)
    shown = words_db.context("staging region").rendered
    assert shown.count(REGIONS[1]) == 1 and "wrong? [see memory]" in shown
    assert words_db.context("mock database").rendered.count(RULE) == 1


def test_bookkeeping_is_front_matter_and_is_not_embedded(scripted_db, embedder):
    say(scripted_db, "monday", RULE, "I live in Bergen.")
    for memory in scripted_db.memories():
        assert yaml.safe_load(scripted_db.read(memory.uri).split("---\n")[1])["type"] == memory.type
    assert not any("monday#L" in text for text in embedder.texts)


def test_a_commit_has_a_diff_and_can_be_undone(words_db):
    first = say(words_db, "a", REGIONS[0])
    second = say(words_db, "b", REGIONS[1], RULE, day=1)
    change = json.loads(words_db.read(f"{second}/memory_diff.json"))["changes"][0]
    assert [change[name] for name in ("action", "before", "after")] == ["superseded", *REGIONS[:2]]
    assert change["reason"] and REGIONS[1] in words_db.read(change["evidence"][0])
    with pytest.raises(knarr.Conflict, match="changed since"):
        words_db.undo_memory(first)
    assert len(words_db.undo_memory(second)) == 2
    assert texts(words_db) == REGIONS[:1]
    assert not any(hit.superseded for hit in words_db.find("staging"))
    words_db.undo_memory(first)
    assert texts(words_db) == []


@pytest.mark.parametrize(("old", "new"), [REGIONS[:2], ("I live in Bergen.", "I live in Oslo.")])
def test_an_edit_survives_extraction_and_undo(words_db, old, new):
    archive = say(words_db, "a", RULE, old)
    (uri,) = (each.uri for each in words_db.memories() if each.text == old)
    words_db.write(uri, words_db.read(uri).replace(old, "Ask Ana."))
    for target in (archive, uri):
        with pytest.raises(knarr.Conflict):
            words_db.undo_memory(target)
    assert "edited" in words_db.memory_diff(say(words_db, "b", new, day=1)).rejected[0].reason
    assert texts(words_db) == ["Ask Ana.", RULE]


def test_a_profile_written_by_hand_is_kept(words_db):
    words_db.write(PROFILE, "# Me\n\nSails on Sundays.\n")
    say(words_db, "a", "I live in Bergen.")
    assert words_db.read(PROFILE).endswith("# Me\n\nSails on Sundays.\n- I live in Bergen.\n")


def test_a_forgotten_memory_returns_only_from_a_new_message(words_db):
    say(words_db, "a", RULE)
    words_db.forget(words_db.memories()[0].uri)
    assert "forgotten" in words_db.memory_diff(say(words_db, "imported-again", RULE)).rejected[0].reason
    say(words_db, "b", RULE, day=1)
    assert texts(words_db) == [RULE]


def test_one_fact_of_a_profile_can_be_forgotten_and_brought_back(words_db):
    say(words_db, "a", "I live in Bergen.", "My name is Ana.")
    words_db.forget(PROFILE, key=words_db.memory(PROFILE)[0].key)
    assert texts(words_db) == ["My name is Ana."]
    words_db.undo_memory(PROFILE)
    assert len(texts(words_db)) == 2


def test_a_policy_chooses_types_and_scope(words_db):
    words_db.set_memory_policy({"types": ["preferences", "entities"], "scope": "self"})
    archive = say(words_db, "a", "I live in Bergen.", REGIONS[0], "From now on, answer briefly.", peer="ferry")
    assert (texts(words_db), len(words_db.memory_diff(archive).rejected)) == (["From now on, answer briefly."], 2)
    with pytest.raises(knarr.Invalid, match="preferenses"):
        words_db.set_memory_policy({"types": ["preferenses"]})
    with pytest.raises(knarr.Invalid, match="path"):
        words_db.add_memory_type({"name": "knots", "description": "Knots.", "path": "../{key}.md"})


def test_feedback_nudges_within_bounds(words_db):
    for name in "ab":
        words_db.write(f"{RESOURCES}/{name}.md", "The kelp harvest starts at low tide.")
    words_db.session("a").add("user", "Which oars?")
    first, second = words_db.find("kelp harvest")
    words_db.feedback([first] * 99, "irrelevant")
    words_db.feedback(words_db.find("oars"), "helpful")
    hits = words_db.find("kelp harvest")
    assert uris(hits) == [second.uri, first.uri] and hits[1].score > 0.8 * first.score
    assert words_db.status().noise == 0.99


def test_another_user_reaches_none_of_it(words_db, open_store):
    archive = say(words_db, "a", "I live in Bergen.")
    other = open_store(embedder=None, user="eve")
    assert not other.memories()
    for method in (other.memory, other.memory_history, other.undo_memory, other.forget):
        with pytest.raises(knarr.Forbidden):
            method(PROFILE)
    for call in (lambda: other.memory_diff(archive), lambda: other.feedback(PROFILE, "used")):
        with pytest.raises(knarr.Forbidden):
            call()


def test_the_command_line(cli, words_db):
    cli.env["KNARR_EMBEDDER"] = "none"
    say(words_db, "monday", RULE)
    (uri,) = uris(cli.json("memory", "list"))
    assert "monday#L1" in cli("memory", "show", uri)
    assert f"+ {RULE}" in cli("memory", "diff", "viking://session/monday")
    cli("feedback", "helpful", uri)
    cli("memory", "forget", uri)
    assert "(removed)" in cli("memory", "history", uri)
    cli("memory", "undo", uri)
    assert texts(words_db) == [RULE]


def test_appending_to_a_converted_file_keeps_its_own_text(words_db):
    table, paper = f"{RESOURCES}/crew.csv", f"{RESOURCES}/paper.pdf"
    words_db.write(table, "name,home\nAna,Tromsø\n".encode("utf-16"))
    words_db.write(table, "Bo,Oslo\n", "append")
    assert words_db.download(table).decode() == "name,home\nAna,Tromsø\nBo,Oslo\n"
    words_db.write(paper, b"%PDF-1.4\n")
    with pytest.raises(knarr.Invalid, match="not text"):
        words_db.write(paper, "more", "append")


@pytest.mark.parametrize("is_imported_late", [False, True])
@pytest.mark.parametrize(
    ("old", "reply", "new", "is_echo"),
    [
        (REGIONS[0], "Understood, I'll deploy staging to region north.", REGIONS[1], True),
        ("Our staging database runs on port 5433.", "Noted: port 5433.", "The staging database runs on port 60.", True),
        ("Always use tabs.", "I will use tabs.", "Never use tabs.", True),
        (REGIONS[0], "Staging is healthy in that region.", REGIONS[1], False),
        (REGIONS[0], "I checked, and staging is not in region north.", REGIONS[1], False),
    ],
)
def test_a_reply_that_repeats_a_fact_goes_out_of_date_with_it(words_db, old, reply, new, is_echo, is_imported_late):
    if is_imported_late:
        say(words_db, "later", new, day=1)
    chat = words_db.session("first")
    chat.add("user", old, at=START)
    chat.add("assistant", reply, at=START)
    say(words_db, "first")
    if not is_imported_late:
        say(words_db, "later", new, day=1)
    assert [hit.superseded for hit in words_db.find(reply) if hit.text == reply] == [is_echo]


def test_a_working_memory_does_not_give_an_old_fact_as_current(words_db):
    chat = words_db.session("first")
    chat.add("user", "Our staging database runs on port 5433. Can you fix the login test?", at=START)
    chat.add("assistant", "Got it, the staging database runs on port 5433. I fixed the login test.", at=START)
    say(words_db, "first")
    say(words_db, "later", "The staging database runs on port 6000 now.", day=1)
    for shown in (chat.context().working_memory, words_db.context("carry on with the login test").rendered):
        outdated = [line for line in shown.splitlines() if "5433" in line]
        assert outdated and all("superseded]" in line for line in outdated)
        assert "- I fixed the login test." in shown.splitlines()


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("The cache size is 5 GB.", "The cache size is 9 GB."),
        ("Our services are Keel, Mast and Rudder.", "Our services are Keel and Mast."),
    ],
)
def test_what_is_asked_for_stands_even_against_a_clock_that_ran_ahead(words_db, said, asked):
    words_db.session("fast").add("user", said, at=datetime.now(UTC) + timedelta(hours=3))
    say(words_db, "fast")
    words_db.remember(asked)
    assert texts(words_db) == [asked]


def test_status_shows_the_noise_once_there_is_feedback(words_db, cli):
    uri = words_db.remember("The build uses Ninja.").uri
    assert words_db.status().noise is None
    words_db.feedback(uri, "irrelevant")
    words_db.feedback(uri, "used")
    assert "50%" in cli("status")


def test_a_directory_has_no_history_as_a_memory(words_db):
    with pytest.raises(knarr.Invalid, match="directory"):
        words_db.memory_history("viking://~/memories")
