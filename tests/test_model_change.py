"""Changing the embedding model, and doing without one."""

import socket

import pytest
from helpers import RESOURCES, ScriptedEmbedder, uris

import knarr

TEXTS = ["Ash oars.", "Woollen sails.", "Pine tar.", "Iron rivets.", "Oak planks."]
NOTE = f"{RESOURCES}/note.md"


def fill(db):
    notes = [db.write(f"{RESOURCES}/{n}.md", text).uri for n, text in enumerate(TEXTS)]
    db.wait()
    return notes


def test_each_new_model_is_announced_and_embeds_everything_again(open_store, caplog):
    with open_store(embedder=ScriptedEmbedder("A")) as db:
        notes = fill(db)
    for before, model in [("A", ScriptedEmbedder("B")), ("B", ScriptedEmbedder("C", size=48))]:
        open_store(embedder=model).close()  # an interrupted rebuild
        assert f"from {before} to {model.name}" in caplog.text
        with open_store(embedder=model) as db:
            assert db.find("tar")[0].uri == notes[2] and db.read(notes[2]) == TEXTS[2]
            db.wait()
            assert set(TEXTS) <= set(model.texts)
            assert db.find("tar")[0].uri == notes[2] and db.stat(RESOURCES).embedded


def test_going_back_to_a_model_embeds_nothing(open_store):
    for model in (ScriptedEmbedder("A"), ScriptedEmbedder("B"), ScriptedEmbedder("A")):
        with open_store(embedder=model) as db:
            fill(db)
    assert model.texts == []


def test_a_process_with_the_old_model_leaves_the_jobs_to_the_new(open_store):
    old, new = ScriptedEmbedder("A"), ScriptedEmbedder("B")
    stale, current = open_store(embedder=old), open_store(embedder=new)
    fill(stale)
    current.wait()
    assert (old.texts, sorted(new.texts)) == ([], sorted(TEXTS))
    assert "switched" in stale.status().notes[0]


def test_another_size_under_the_same_name_fails_its_jobs_and_spoils_nothing(open_store, monkeypatch):
    monkeypatch.setattr("knarr.store.jobs.RETRY_PAUSES", ())
    with open_store(embedder=ScriptedEmbedder("A")) as db:
        notes = fill(db)
    with open_store(embedder=ScriptedEmbedder("A", size=48)) as db:
        db.write(NOTE, "Hemp rope.")
        with pytest.raises(knarr.JobsFailed, match="another name"):
            db.wait()
    assert open_store(embedder=ScriptedEmbedder("A")).find("tar")[0].uri == notes[2]


def test_the_command_announces_a_change_and_then_finds_by_meaning(open_store, cli):
    with open_store(embedder=ScriptedEmbedder("A")) as db:
        notes = fill(db)
    assert "changed from A" in cli.run("wait").stderr
    assert cli.json("find", "metal fasteners")[0]["uri"] == notes[3]


@pytest.fixture
def refusing_hub():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # and never listens
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.parametrize("offline", ["1", "0"])
def test_with_no_model_and_no_network_words_are_found_and_the_reason_is_given(cli, tmp_path, refusing_hub, offline):
    empty = str(tmp_path / "empty")
    cli.env |= {"HF_HOME": empty, "HF_HUB_CACHE": empty, "HF_HUB_OFFLINE": offline, "HF_ENDPOINT": refusing_hub}
    cli.env |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    written, found = cli.run("write", NOTE, "Pine tar."), cli.run("find", "tar")
    assert NOTE in found.stdout
    for done in (written, found):
        assert done.returncode == 0
        (line,) = done.stderr.splitlines()  # so there were no retries, which the hub's client announces
        assert "words alone" in line


def test_a_missing_model_is_a_note_on_the_hits(open_store, tmp_path):
    db = open_store(embedder=str(tmp_path))
    db.write(NOTE, "Pine tar.")
    db.wait()
    hits = db.find("tar")
    assert uris(hits) == [NOTE] and "words alone" in hits.notes[0]
