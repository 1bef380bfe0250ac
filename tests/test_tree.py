"""Writing, reading, listing and arranging the tree."""

import pytest
from helpers import RESOURCES, uris

import knarr

NOTE = f"{RESOURCES}/notes/plan.md"


@pytest.fixture
def db(words_db):
    return words_db


@pytest.mark.parametrize("content", ["", "one\r\ntwo", "\ufeff船\0", b"\x89PNG\0\0\xff\xfe\x01", b"a\r\nb\r\n"])
def test_a_file_keeps_its_bytes(db, content):
    db.write(NOTE, content)
    assert db.download(NOTE) == (content.encode() if isinstance(content, str) else content)


def test_append_creates_and_then_extends(db):
    db.write(NOTE, "one\n", "append")
    db.write(NOTE, b"two\n", "append")
    assert db.read(NOTE) == "one\ntwo\n"


def test_append_keeps_the_line_ends_that_were_there(db):
    db.write(NOTE, b"one\r\n")
    db.write(NOTE, "two\r\n", "append")
    assert db.download(NOTE) == b"one\r\ntwo\r\n"


def test_text_appended_to_another_encoding_reads_as_one_text(db):
    db.write(NOTE, "café\n".encode("utf-16"))
    db.write(NOTE, "thé\n", "append")
    assert db.read(NOTE) == "café\nthé\n"


def test_create_leaves_an_existing_file_alone(db):
    db.write(NOTE, "first", "create")
    with pytest.raises(knarr.Conflict):
        db.write(NOTE, "second", "create")
    assert db.read(NOTE) == "first"


def test_a_stale_version_cannot_overwrite(db):
    seen = db.write(NOTE, "first", if_version=0).version
    db.write(NOTE, "second", if_version=seen)
    with pytest.raises(knarr.Conflict):
        db.write(NOTE, "third", if_version=seen)
    assert db.read(NOTE) == "second"


@pytest.mark.parametrize("by_moving", [False, True])
def test_a_stale_version_does_not_match_another_file_at_the_same_address(db, by_moving):
    seen = db.write(NOTE, "first").version
    db.rm(NOTE)
    db.write(f"{NOTE}.new" if by_moving else NOTE, "other")
    if by_moving:
        db.mv(f"{NOTE}.new", NOTE)
    with pytest.raises(knarr.Conflict):
        db.write(NOTE, "late", if_version=seen)


def test_the_same_content_again_is_no_new_version(db):
    assert db.write(NOTE, "same") == db.write(NOTE, "same")
    assert len(db.history(NOTE)) == 1


def test_history_follows_a_file_through_moves_and_removal(db):
    moved = f"{RESOURCES}/old/plan.md"
    db.write(NOTE, "first")
    db.write(NOTE, "second")
    db.mv(f"{RESOURCES}/notes", f"{RESOURCES}/old")
    db.rm(moved)
    steps = [(each.action, each.uri, each.removed) for each in db.history(NOTE)]
    assert steps == [("rm", moved, True), ("mv", moved, False), ("replace", NOTE, False), ("replace", NOTE, False)]
    assert [db.read(moved, version=version) for version in (1, 2)] == ["first", "second"]


def test_lines_are_read_by_argument_or_by_address(db):
    db.write(NOTE, "a\nb\nc\nd")
    assert db.read(NOTE, lines=(2, 3)) == db.read(f"{NOTE}#L2-L3") == "b\nc\n"
    assert db.read(f"{NOTE}#L4-L99") == "d"
    with pytest.raises(knarr.Invalid, match="ends at line 4"):
        db.read(f"{NOTE}#L5")


def test_the_longest_name_can_still_be_read_by_lines(db):
    uri = db.write(f"{RESOURCES}/{'n' * 255}", "a\nb\n").uri
    assert db.read(f"{uri}#L2") == "b\n"
    with pytest.raises(knarr.Invalid):
        db.write(f"{uri}n", "too long")


def test_a_listing_says_when_it_is_cut_short(db):
    for name in "abc":
        db.write(f"{RESOURCES}/{name}", "rope")
    for listing in (db.ls, db.tree, lambda *a, **k: db.glob("*", *a, **k), lambda *a, **k: db.grep("rope", *a, **k)):
        assert [listing(RESOURCES, limit=limit).has_more for limit in (2, 3, None)] == [True, False, False]
    assert uris(db.ls(RESOURCES, offset=2)) == [f"{RESOURCES}/c"]


def test_a_directory_shows_its_summaries_as_hidden_files(db):
    db.write(NOTE, "Caulk the hull before spring.")
    db.wait()
    folder = f"{RESOURCES}/notes"
    names = [entry.name for entry in db.ls(folder, hidden=True)]
    assert names == [".abstract.md", ".overview.md", ".relations.json", "plan.md"]
    assert db.read(f"{folder}/.abstract.md").rstrip().endswith(db.abstract(folder))
    assert "plan.md" in db.read(f"{folder}/.overview.md")


def test_glob_matches_whole_names_and_crosses_directories_only_with_two_stars(db):
    for name in ("a.py", "a.py\n", "deep/b.py"):
        db.write(f"{RESOURCES}/{name}", "pass")
    private = db.write("viking://~/resources/c.py", "pass").uri
    assert uris(db.glob("*.py", RESOURCES)) == [f"{RESOURCES}/a.py"]
    assert uris(db.glob("**/*.py", RESOURCES)) == [f"{RESOURCES}/a.py", f"{RESOURCES}/deep/b.py"]
    assert uris(db.glob(f"{RESOURCES}/*/*.py")) == [f"{RESOURCES}/deep/b.py"]
    assert uris(db.glob("viking://~/**/*.py")) == [private]


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [("^oar$", [1, 4]), (r"\Aoar", [1, 4]), (r"oar(?!\s)", [1, 3, 4]), (r"r\s+b", []), ("^$", [2])],
)
def test_grep_judges_each_line_on_its_own(db, pattern, lines):
    db.write(NOTE, "oar\n\nboard\noar\n")
    assert [match.line for match in db.grep(pattern)] == lines


def test_a_copy_is_independent_of_its_original(db):
    db.write(NOTE, "tar")
    db.cp(f"{RESOURCES}/notes", f"{RESOURCES}/copy", recursive=True)
    db.rm(f"{RESOURCES}/notes", recursive=True)
    assert uris(db.find("tar")) == [f"{RESOURCES}/copy/plan.md"]


def test_a_file_takes_the_kind_of_the_place_that_it_moves_to(db):
    db.write(f"{RESOURCES}/tarring/SKILL.md", "Warm the tar.")
    db.mv(f"{RESOURCES}/tarring", "viking://agent/skills/tarring")
    assert [hit.kind for hit in db.find("tar")] == ["skill"]


REFUSED = {
    "write over a directory": (knarr.Conflict, lambda db: db.write(f"{RESOURCES}/notes", "x")),
    "write inside a file": (knarr.Conflict, lambda db: db.write(f"{NOTE}/a/b", "x")),
    "write outside the tree": (knarr.Invalid, lambda db: db.write("viking://elsewhere/a", "x")),
    "write through dots": (knarr.Invalid, lambda db: db.write(f"{RESOURCES}/../a", "x")),
    "write in a session": (knarr.Invalid, lambda db: db.write("viking://~/sessions/a/b", "x")),
    "write too deep": (knarr.Invalid, lambda db: db.write(RESOURCES + "/a" * 200, "x")),
    "write half a character": (knarr.Invalid, lambda db: db.write(NOTE, "\ud800")),
    "write with a version in words": (knarr.Invalid, lambda db: db.write(NOTE, "x", if_version="1")),
    "move into itself": (knarr.Invalid, lambda db: db.mv(f"{RESOURCES}/notes", f"{RESOURCES}/notes/inner")),
    "move onto a directory": (knarr.Conflict, lambda db: db.mv(NOTE, RESOURCES, overwrite=True)),
    "move too deep": (knarr.Invalid, lambda db: db.mv(f"{RESOURCES}/notes", RESOURCES + "/a" * 127)),
    "move a fixed directory": (knarr.Invalid, lambda db: db.mv(RESOURCES, "viking://~/all")),
    "copy a directory unasked": (knarr.Invalid, lambda db: db.cp(f"{RESOURCES}/notes", f"{RESOURCES}/copy")),
    "remove a directory unasked": (knarr.Invalid, lambda db: db.rm(f"{RESOURCES}/notes")),
    "remove the root": (knarr.Invalid, lambda db: db.rm("viking://", recursive=True)),
}


@pytest.mark.parametrize("mistake", REFUSED)
def test_a_refused_change_leaves_the_tree_as_it_was(db, mistake):
    error, attempt = REFUSED[mistake]
    db.write(NOTE, "kept")
    before = uris(db.tree())
    with pytest.raises(error):
        attempt(db)
    assert (uris(db.tree()), db.read(NOTE)) == (before, "kept")
