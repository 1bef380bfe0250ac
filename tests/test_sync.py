"""Adding files and folders, and adding them again."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from helpers import RESOURCES, make_folder, uris

import knarr

BOATS = f"{RESOURCES}/boats"
LONG = "".join(f"## Part {n}\n\n{'Scrape the barnacles from the hull. ' * 20}\n\n" for n in range(12))


@pytest.fixture
def db(words_db):
    return words_db


@pytest.fixture
def source(tmp_path):
    return tmp_path / "boats"


def stored(db):
    return {entry.uri.removeprefix(f"{BOATS}/") for entry in db.tree(BOATS) if not entry.is_dir}


def counts(added):
    return added.new, added.changed, added.unchanged, added.removed


@pytest.mark.parametrize("to", [BOATS, f"{BOATS}/", f"{BOATS}/sails.md"])
def test_adding_a_file_keeps_its_neighbours(db, source, to):
    db.write(f"{BOATS}/oars.md", "Ash oars.")
    db.add(make_folder(source, {"sails.md": "Woollen sails."}) / "sails.md", to)
    db.wait()
    assert [db.read(uri) for uri in uris(db.ls(BOATS))] == ["Ash oars.", "Woollen sails."]
    assert uris([*db.find("ash"), *db.find("woollen")]) == [f"{BOATS}/oars.md", f"{BOATS}/sails.md"]


def test_the_command_removes_neighbours_only_on_request_and_names_them(db, cli, source):
    db.write(f"{BOATS}/oars.md", "Ash oars.")
    make_folder(source, {"sails.md": "Woollen sails."})
    cli("add", source / "sails.md", "--to", BOATS)
    assert stored(db) == {"oars.md", "sails.md"}
    assert cli.json("add", source, "--to", BOATS, "--replace")["removed_uris"] == [f"{BOATS}/oars.md"]
    assert stored(db) == {"sails.md"}


@pytest.mark.parametrize("through", ["python", "command"])
def test_a_refresh_drops_deleted_files_and_cut_text(db, cli, source, through):
    db.add(make_folder(source, {"keep.md": "Keep the keel.", "drop.md": "Walrus rope.", "trim.md": LONG}))
    assert db.find("walrus") and db.find("barnacles")
    (source / "drop.md").unlink()
    (source / "trim.md").write_text("One line.")
    if through == "python":
        assert counts(db.add(source)) == (0, 1, 1, 1)
    else:
        assert "0 new, 1 changed, 1 unchanged, 1 removed" in cli("add", source)
    assert [*db.find("walrus barnacles"), *db.grep("Walrus|barnacles")] == []
    assert (uris(db.ls(RESOURCES)), stored(db)) == ([BOATS], {"keep.md", "trim.md"})


def test_what_the_user_wrote_survives_a_sync(db, source):
    db.add(make_folder(source, {"edited.md": "theirs", "old/gone.md": "gone", "moved.md": "moved"}))
    db.write(f"{BOATS}/edited.md", "mine")
    db.write(f"{BOATS}/old/note.md", "mine")
    db.mv(f"{BOATS}/moved.md", f"{BOATS}/renamed.md")
    shutil.rmtree(source / "old")
    added = db.add(source)
    assert stored(db) == {"edited.md", "old/note.md", "moved.md", "renamed.md"}
    assert (db.read(f"{BOATS}/edited.md"), [each.path for each in added.skipped]) == ("mine", ["edited.md"])


def test_two_sources_share_a_directory(db, source, tmp_path):
    db.add(make_folder(source, {"a.md": "a"}))
    db.add(make_folder(tmp_path / "other", {"b.md": "b"}), BOATS)
    assert (counts(db.add(source)), stored(db)) == ((0, 0, 1, 0), {"a.md", "b.md"})


def test_a_moved_directory_still_follows_its_source(db, source):
    db.add(make_folder(source, {"a.md": "a", "b.md": "b"}), f"{RESOURCES}/first")
    db.mv(f"{RESOURCES}/first", BOATS)
    (source / "b.md").unlink()
    assert counts(db.add(source)) == (0, 0, 1, 1)


def test_files_and_folders_can_swap_places(db, source):
    db.add(make_folder(source, {"a": "file", "b/deep/inner.md": "inner"}))
    shutil.rmtree(source)
    added = db.add(make_folder(source, {"a/inner.md": "inner", "b": "file"}))
    assert (stored(db), counts(added), added.skipped) == ({"a/inner.md", "b"}, (2, 0, 0, 2), ())


def test_an_edit_that_keeps_size_and_time_is_noticed(db, source):
    db.add(make_folder(source, {"a.md": "north"}))
    before = (source / "a.md").stat()
    (source / "a.md").write_text("south")
    os.utime(source / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (db.add(source).changed, db.read(f"{BOATS}/a.md")) == (1, "south")


def test_gitignore_is_read_as_git_reads_it(db, source):
    kept = {".gitignore": "*.log\n!keep.log\n/top.md\nbuild/\n", "sub/.gitignore": "!own.log\r\nlocal.md\r\n"}
    kept |= dict.fromkeys(["keep.log", "sub/own.log", "sub/top.md", "sub/build", "local.md"], "x")
    ignored = dict.fromkeys(["a.log", "top.md", "build/keep.log", "sub/b.log", "sub/local.md"], "x")
    added = db.add(make_folder(source, kept | ignored))
    assert stored(db) == set(kept)
    assert {each.path for each in added.skipped} == {"a.log", "top.md", "build", "sub/b.log", "sub/local.md"}


def test_the_rules_of_the_enclosing_repository_apply(db, source):
    make_folder(source.parent, {".git/HEAD": "", ".gitignore": "*.tmp", "boats/a.tmp": "x", "boats/a.md": "x"})
    db.add(source)
    assert stored(db) == {"a.md"}


def test_secrets_are_left_out_and_reported(db, source):
    secrets = dict.fromkeys([".env", ".env.local", "tls/server.KEY", "id_ed25519"], "made up")
    secrets["innocent.txt"] = "-----BEGIN RSA PRIVATE KEY-----\nmade up"
    added = db.add(make_folder(source, secrets | {".env.example": "PORT=", ".git/config": "x"}))
    assert (stored(db), {each.path for each in added.skipped}) == ({".env.example"}, {*secrets, ".git"})
    with pytest.raises(knarr.Invalid, match="secret"):
        db.add(source / ".env")


def test_links_and_pipes_are_not_followed(db, source, tmp_path):
    outside = make_folder(tmp_path / "outside", {"private.md": "private"})
    make_folder(source, {"a.md": "a"})
    links = {"file": outside / "private.md", "folder": outside, "loop": source, "self": "self", "broken": "nowhere"}
    for name, target in links.items():
        (source / name).symlink_to(target)
    os.mkfifo(source / "pipe")
    added = db.add(source)
    assert (stored(db), {each.path for each in added.skipped}) == ({"a.md"}, {*links, "pipe"})


def test_other_encodings_read_and_search_as_their_text(db, source):
    chinese, english = "明天上午检查船帆和缆绳，下午在港口修理甲板。", "Grease the café's windlass."
    files = {"航海日志.md": "log", "gb.md": chinese.encode("gb18030"), "wide.md": english.encode("utf-16")}
    db.add(make_folder(source, files))
    assert stored(db) == set(files)
    assert [db.read(hit.uri) for word in ("缆绳", "windlass") for hit in db.find(word)] == [chinese, english]
    assert db.download(f"{BOATS}/gb.md") == files["gb.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_escaped_or_reported(db, source):
    odd, clashing, long = map(os.fsdecode, (b"caf\xe9.md", b"\xff", b"\xfe" * 100))
    added = db.add(make_folder(source, {odd: "odd", clashing: "second", r"\xff": "first", long: "long"}))
    assert {name: db.read(f"{BOATS}/{name}") for name in stored(db)} == {r"caf\xe9.md": "odd", r"\xff": "first"}
    assert {each.path for each in added.skipped} == {r"\xff", r"\xfe" * 100}
    assert counts(db.add(source)) == (0, 0, 2, 0)


@pytest.mark.parametrize("unreadable", [".gitignore", "sub/.gitignore", "sub/b.md"])
def test_what_cannot_be_read_is_not_taken_for_deleted(db, source, monkeypatch, unreadable):
    files = {".gitignore": "", "a.md": "a", "sub/.gitignore": "", "sub/b.md": "b"}
    db.add(make_folder(source, files))
    read_bytes = Path.read_bytes

    def refuse(path):
        if path == source / unreadable:
            raise PermissionError(13, "Permission denied")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", refuse)
    if unreadable == ".gitignore":
        with pytest.raises(knarr.Unavailable):
            db.add(source)
    else:
        assert "cannot be read" in db.add(source).skipped[0].reason
    assert stored(db) == set(files)


@pytest.mark.parametrize("to", ["viking://", "viking://user", "viking://~/sessions/monday"])
def test_a_folder_cannot_be_added_where_it_could_not_be_read(db, source, to):
    before = uris(db.tree())
    with pytest.raises(knarr.Invalid):
        db.add(make_folder(source, {"a.md": "a"}), to, replace=True)
    assert uris(db.tree()) == before


def test_a_store_is_not_added_to_itself(db, store):
    assert [each.path for each in db.add(store.parent, BOATS).skipped] == [store.name]
    with pytest.raises(knarr.Invalid, match="store"):
        db.add(store)
