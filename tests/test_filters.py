"""Tags, and narrowing listings and searches by tags, kind and time."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from helpers import RESOURCES, uris

import knarr

P = f"{RESOURCES}/p"


def test_tags_are_set_inherited_and_carried_along(words_db):
    db = words_db
    file = db.write(f"{P}/a.md", "rope").uri
    db.tag(P, {"team": "deck", "year": "1"})
    assert db.tag(file, ["team=galley", "url=a=b"]) == ["team=galley", "url=a=b"]
    assert db.tags(file) == ["team=galley", "url=a=b", "year=1"]
    assert db.tag(file, "team", "clear") == ["url=a=b"]
    assert db.tag(file, "x=1", "replace") == ["x=1"]
    db.cp(P, f"{P}2", recursive=True)
    db.mv(f"{P}2", "viking://~/resources/p")
    assert db.tags("viking://~/resources/p/a.md") == ["team=deck", "x=1", "year=1"]
    assert db.tag(file, mode="clear") == []


def test_a_tag_moved_into_a_home_is_private(open_store):
    ann, bob = (open_store(user=name, embedder=None) for name in ("ann", "bob"))
    ann.tag(ann.write(f"{P}/a.md", "rope").uri, "x=1")
    ann.mv(P, "viking://~/resources/p")
    assert len(ann.find("rope", tags="x=1")) == 1
    assert bob.find("rope", tags="x=1") == bob.tree(tags="x=1") == []


@pytest.mark.parametrize("seed", range(3))
def test_every_filter_agrees_with_the_tags_of_each_file(scripted_db, seed):
    db, chance = scripted_db, random.Random(seed)
    folders = [P, f"{P}/a", f"{P}/a/b", f"{P}/a/b/c", f"{P}/d"]
    files = [db.write(f"{folder}/{n}.md", f"rope {folder} {n}").uri for folder in folders for n in range(3)]
    for _ in range(14):
        db.tag(chance.choice(3 * folders + files), f"{chance.choice('kq')}={chance.choice('12')}")
    db.wait()
    for wanted in (["k=1"], ["k=2"], ["k=1", "q=2"], ["k=2", "q=1"], ["k=3"]):
        expected = {file for file in files if set(wanted) <= set(db.tags(file))}
        assert set(uris(db.find("rope", limit=50, tags=wanted))) == expected
        assert set(uris(db.search("rope", limit=50, tags=wanted))) == expected
        assert set(uris(db.context("rope", tags=wanted, min_score=0).entries)) <= expected
        assert {entry.uri for entry in db.tree(P, tags=wanted) if not entry.is_dir} == expected


def test_time_goes_by_a_files_last_change_and_by_when_a_message_was_said(words_db):
    db, chat = words_db, words_db.session("s")
    old = db.write(f"{P}/old.md", "rope").uri
    edited = db.write(f"{P}/edited.md", "# One\n\n" + "rope " * 150).uri
    between = db.stat(edited).updated_at + timedelta(microseconds=2)
    db.write(edited, "\n\n# Two\n\n" + "sail " * 150, "append")
    for day in range(1, 29):
        for _ in range(4):  # more than a pool holds, so the filter has to come first
            chat.add("user", "rope", at=datetime(2020, 2, day, 12, tzinfo=UTC))

    assert uris(db.find("rope", since=between)) == uris(db.ls(P, since=between)) == [edited]
    assert uris(db.find("rope", since="1h", until=between)) == uris(db.ls(P, until=between)) == [old]
    assert [hit.at.day for hit in db.find("rope", since="2020-02-27", until="2020-02-27")] == [27] * 4
    assert [entry.name for entry in db.ls("viking://~", kind="skill")] == ["skills"]


@pytest.mark.parametrize(
    "bad", [{"tags": "team"}, {"tags": ["a=1", "a=2"]}, {"since": "soon"}, {"until": 5}, {"since": "1h", "until": "2h"}]
)
def test_a_bad_filter_is_refused(words_db, bad):
    with pytest.raises(knarr.Invalid):
        words_db.find("rope", **bad)
