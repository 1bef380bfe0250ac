"""Work is proportional to the change."""

import pytest
from helpers import RESOURCES, make_folder

from knarr import workers
from knarr.layers import sampling

NOTES = f"{RESOURCES}/notes"


@pytest.fixture
def summarised(monkeypatch):
    """The address of each directory as it is summarised."""
    seen, summarise = [], sampling.summarise

    def counting(tx, directory, *more, **options):
        seen.append(directory.uri)
        return summarise(tx, directory, *more, **options)

    monkeypatch.setattr(sampling, "summarise", counting)
    return seen


@pytest.fixture
def db(scripted_db, embedder, summarised, tmp_path):
    """200 notes, fully processed, with the counts back at nothing."""
    scripted_db.add(make_folder(tmp_path / "notes", {f"{n % 10}/{n}.md": f"Note number {n}." for n in range(200)}))
    scripted_db.wait()
    assert len(embedder.texts) == 200
    embedder.texts.clear()
    summarised.clear()
    return scripted_db


def test_adding_and_removing_a_note_touch_only_it_and_its_ancestors(db, embedder, summarised):
    for change in (lambda uri: db.write(uri, "A new note."), db.rm):
        change(f"{NOTES}/3/new.md")
        db.wait()
        assert summarised and summarised == [f"{NOTES}/3", NOTES, RESOURCES][: len(summarised)]
        summarised.clear()
    assert embedder.texts == ["A new note."]


def test_an_unchanged_source_costs_nothing(db, embedder, summarised, tmp_path):
    assert db.add(tmp_path / "notes").unchanged == 200
    assert db.jobs() == []
    db.wait()
    assert (embedder.texts, summarised) == ([], [])


def test_moves_and_copies_embed_nothing(db, embedder):
    db.mv(f"{NOTES}/3/3.md", f"{NOTES}/4/renamed.md")
    db.mv(NOTES, f"{RESOURCES}/archive/notes")
    db.cp(f"{RESOURCES}/archive", f"{RESOURCES}/copy", recursive=True)
    db.mv(f"{RESOURCES}/archive", "viking://~/memories/archive")
    db.wait()
    assert embedder.texts == []


def test_one_edited_paragraph_embeds_one_passage(scripted_db, embedder):
    text = "".join(f"## Part {n}\n\nPlank {n} is sound. {'It was checked for rot. ' * 25}\n\n" for n in range(30))
    for version in (text, text.replace("Plank 7 is sound.", "Plank 7 is\ncracked.")):
        embedder.texts.clear()
        scripted_db.write(f"{NOTES}/hull.md", version)
        scripted_db.wait()
    assert len(embedder.texts) == 1
    hit = scripted_db.find("plank 29")[0]
    assert "Plank 29" in scripted_db.read(hit.uri, lines=hit.lines)


def test_a_burst_refreshes_each_summary_once(open_store, embedder, summarised, monkeypatch):
    for name in ("QUIET_SECONDS", "MOST_DELAY_SECONDS"):
        monkeypatch.setattr(workers, name, 60)  # so that it is one burst on the slowest machine too
    db = open_store(embedder=embedder)
    for n in range(60):
        db.write(f"{NOTES}/{n % 2}/{n}.md", f"Note number {n}.")
    db.wait()
    assert sorted(summarised) == [RESOURCES, NOTES, f"{NOTES}/0", f"{NOTES}/1"]
