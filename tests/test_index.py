"""The index follows the tree, and can always be built again."""

import shutil

import pytest
from helpers import RESOURCES, uris

from knarr.index import embedded

DOCK, PIER = f"{RESOURCES}/dock", f"{RESOURCES}/pier"
TAR = "".join(f"## Coat {n}\n\nPine tar layer{n}. {'Brush it along the seams. ' * 25}\n\n" for n in range(8))


def test_moving_and_removing_leave_no_ghosts_even_with_work_in_flight(scripted_db, embedder):
    db = scripted_db
    with embedder.held() as began:
        db.write(f"{DOCK}/deep/tar.md", TAR)
        began.wait()
        db.mv(DOCK, PIER)
        for n in range(8):
            (hit,) = db.find(f"layer{n}")
            assert hit.uri == f"{PIER}/deep/tar.md" and f"layer{n}" in db.read(hit.uri, lines=hit.lines)
        db.rm(PIER, recursive=True)
        assert db.find("pine tar") == []
    db.wait()
    assert db.find("pine tar") == [] and db.jobs() == []
    assert not any(word in db.overview(RESOURCES).lower() for word in ("tar", "pier", "dock"))


def test_commands_that_move_and_remove_leave_no_ghosts(cli):
    cli("write", f"{DOCK}/deep/tar.md", "--no-wait", stdin=TAR)
    cli("mv", DOCK, PIER, "--no-wait")
    assert uris(cli.json("find", "pine tar")) == [f"{PIER}/deep/tar.md"]
    cli("rm", PIER, "--recursive")
    assert cli.json("find", "pine tar") == []
    assert "pier" not in cli("overview", RESOURCES)


@pytest.mark.parametrize("folder", [RESOURCES, "viking://user/default/memories"])
def test_the_end_of_a_long_file_is_found_without_overfeeding_the_embedder(scripted_db, embedder, folder):
    text = "".join(f"Day {n}. {'The wind held and the crew rowed on. ' * 27}\n\n" for n in range(200))
    text += "We spliced a walrus-hide rope.\n"
    uri = scripted_db.write(f"{folder}/voyage.md", text).uri
    scripted_db.wait()
    hit = scripted_db.find("walrus-hide rope")[0]
    assert hit.uri == uri and "walrus-hide" in hit.text and "walrus-hide" in scripted_db.read(uri, lines=hit.lines)
    assert scripted_db.read(uri) == text
    assert max(map(len, embedder.texts)) <= 512 * 4
    assert any("spliced a walrus-hide" in each for each in embedder.texts)


def test_the_command_finds_the_end_of_a_long_file(cli):
    text = f"{'The wind held and the crew rowed on. ' * 27}\n\n" * 200 + "We spliced a walrus-hide rope.\n"
    cli("write", f"{RESOURCES}/voyage.md", stdin=text)
    assert "walrus-hide" in cli.json("find", "walrus-hide rope")[0]["text"]
    assert cli("read", f"{RESOURCES}/voyage.md") == text


@pytest.mark.parametrize(("query", "name"), [("船帆", "zh"), ("修理", "ja"), ("船帆价格", "zh")])
def test_words_are_found_in_text_without_spaces(words_db, cli, query, name):
    words_db.write(f"{RESOURCES}/zh", "明天上午检查船帆和缆绳")
    words_db.write(f"{RESOURCES}/ja", "来週は港で帆を修理します")
    cli.env["KNARR_EMBEDDER"] = "none"
    assert words_db.find(query)[0].uri == cli.json("find", query)[0]["uri"] == f"{RESOURCES}/{name}"


INDEX_FILES = ["state.json", "rows", "*.scales", "*.int8", "vectors-*.json", "meta.json", "*.idx", "*.term", "*.fast"]
DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "halved": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_heals_without_the_model(open_store, store, embedder, damage):
    def answers():
        with open_store(embedder=embedder) as db:
            db.wait()
            return [(hit.uri, hit.score) for hit in db.find("pine tar")]

    with open_store(embedder=embedder) as db:
        for n, text in enumerate(["Pine tar.", "Tar and wool.", "Oak planks."]):
            db.write(f"{RESOURCES}/{n}.md", text)
    healthy = answers()
    embedder.texts.clear()
    for pattern in INDEX_FILES:
        files = list((store / "index").rglob(pattern))
        for file in files:
            DAMAGE[damage](file)
        assert files and answers() == healthy, pattern
    assert set(embedder.texts) == {"pine tar"}


def test_an_index_that_is_deleted_while_in_use_comes_back(words_db, store):
    first = words_db.write(f"{RESOURCES}/a.md", "tar").uri
    assert uris(words_db.find("tar")) == [first]
    shutil.rmtree(store / "index")
    second = words_db.write(f"{RESOURCES}/b.md", "tar").uri
    assert sorted(uris(words_db.find("tar"))) == [first, second]


def test_a_database_restored_from_a_backup_does_not_use_the_newer_index(open_store, store):
    def write_and_find(name):
        with open_store(embedder=None) as db:
            db.write(f"{RESOURCES}/{name}", name)
            return sorted(hit.text for hit in db.find("keel mast oar")), uris(db.find("mast"))

    write_and_find("keel")
    backup = (store / "knarr.db").read_bytes()
    write_and_find("mast")
    (store / "knarr.db").write_bytes(backup)
    assert write_and_find("oar") == (["keel", "oar"], [])


def test_an_index_worn_by_rewrites_is_replaced_under_its_other_readers(open_store, store, monkeypatch):
    monkeypatch.setattr(embedded, "MOST_DROPPED", 2)
    one, other = open_store(embedder=None), open_store(embedder=None)
    generations = set()
    for n in range(8):
        one.write(f"{RESOURCES}/a.md", f"tar {n}")
        assert [hit.text for db in (one, other) for hit in db.find("tar")] == [f"tar {n}"] * 2
        (current,) = store.glob("index/*/*/words")
        generations.add(current)
    assert len(generations) > 1
