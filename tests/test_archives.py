"""Archives are synced like folders."""

import io
import random
import shutil
import tarfile

import pytest
from helpers import RESOURCES, make_folder
from sites import files_in, zipped

import knarr
from knarr.ingest import archives, limits
from knarr.ingest.fetching import as_folder

BOATS = f"{RESOURCES}/boats"
NOTES = {"a.md": "Ash oars.", "deep/b.md": "Woollen sails."}


def saved(folder, name, content):
    return make_folder(folder, {name: content}) / name


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_is_a_folder_that_syncs(words_db, tmp_path, kind):
    source = make_folder(tmp_path / "boats", NOTES)
    assert words_db.add(shutil.make_archive(str(source), kind, source)).uri == BOATS
    (source / "a.md").unlink()
    added = words_db.add(shutil.make_archive(str(source), kind, tmp_path, "boats"))  # now with its top folder
    assert (added.unchanged, added.removed, files_in(words_db, BOATS)) == (1, 1, {"deep/b.md"})


def test_archives_nest_up_to_the_limit(words_db, tmp_path):
    content = zipped(NOTES)
    for _ in range(limits.MAX_NESTING):
        content = zipped({"in.zip": content, "note.md": "note"})
    added = words_db.add(make_folder(tmp_path / "boats", {"in.zip": content}))
    assert added.new == limits.MAX_NESTING + 1
    assert [(each.path.count("in.zip"), "nested" in each.reason) for each in added.unread] == [(5, True)]


def test_a_damaged_or_encrypted_archive_is_kept_and_named(words_db, cli, tmp_path):
    locked = bytearray(zipped(NOTES))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    source = make_folder(tmp_path / "boats", {"cut.zip": zipped(NOTES)[:60], "locked.zip": bytes(locked), "a.md": "a"})
    output = cli("add", source, "--no-wait")
    assert "Kept but not read, because the archive is encrypted: locked.zip" in output and "cut.zip" in output
    assert words_db.download(f"{BOATS}/locked.zip") == locked
    assert "damaged" in words_db.add(source / "cut.zip").unread[0].reason


def test_an_archive_that_becomes_damaged_keeps_what_it_held(words_db, tmp_path):
    words_db.add(make_folder(tmp_path / "boats", {"notes.zip": zipped(NOTES)}))
    added = words_db.add(make_folder(tmp_path / "boats", {"notes.zip": b"half a download"}))
    assert (added.removed, added.skipped[0].path, len(files_in(words_db, BOATS))) == (0, "notes.zip", 2)


def test_entries_stay_in_their_folder(tmp_path):
    chance = random.Random(1)
    steps = ["..", ".", "", "a", "b", "link", "n" * 300]
    with tarfile.open(tmp_path / "odd.tar", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for _ in range(300):
            archive.addfile(tarfile.TarInfo("/".join(chance.choices(steps, k=3)) + "/f"), io.BytesIO())
    folder = tmp_path / "x/y/z"
    skipped = archives.unpack(tmp_path / "odd.tar", folder, archives.Budget.of_source(), lambda: None)
    written = list(tmp_path.rglob("f"))
    assert written and all(path.resolve().is_relative_to(folder) for path in written)
    assert skipped[0].path == "link" and any("leads out" in each.reason for each in skipped)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["航海日志.md", "船帆和缆绳.md"]),
        ("shift_jis", ["会議の予定表.md", "ソフトの説明.md"]),
        ("cp866", ["Судовой журнал.md", "Отчёт за год.md"]),
        ("cp850", ["Übersicht für März.md", "Größe.md"]),
        ("utf-8", ["café.md"]),
    ],
)
def test_names_in_legacy_encodings(words_db, tmp_path, encoding, names):
    spellings = {chr(65 + n) * len(name.encode(encoding)): name.encode(encoding) for n, name in enumerate(names)}
    content = zipped(dict.fromkeys(spellings, "x"))
    for placeholder, spelling in spellings.items():
        content = content.replace(placeholder.encode(), spelling)
    words_db.add(saved(tmp_path, "boats.zip", content))
    assert files_in(words_db, BOATS) == set(names)


def test_limits_on_expansion_and_files(words_db, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1000)
    assert "limit" in words_db.add(saved(tmp_path, "zeros.zip", zipped({"z": bytes(10**6)}))).unread[0].reason
    monkeypatch.setattr(limits, "MAX_FILES", 1)
    assert "entries" in words_db.add(saved(tmp_path, "many.zip", zipped(NOTES))).unread[0].reason
    with pytest.raises(knarr.Invalid, match="more than 1 files"):
        words_db.add(make_folder(tmp_path / "boats", NOTES))


def test_patterns_reach_into_archives(words_db, tmp_path):
    source = make_folder(tmp_path / "boats", {"x.zip": zipped(NOTES | {"c.txt": "c"}), "d.md": "d", "e.py": "e"})
    words_db.add(source, include="*.md", exclude=["deep/"])
    assert files_in(words_db, BOATS) == {"x.zip/a.md", "d.md"}


def test_any_source_can_be_had_as_a_folder(tmp_path):
    for source in (saved(tmp_path, "boats.zip", zipped(NOTES)), saved(tmp_path, "a.md", NOTES["a.md"])):
        with as_folder(source) as folder:
            assert (folder / "a.md").read_text() == NOTES["a.md"]
        assert not folder.exists()
