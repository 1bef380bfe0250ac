import yaml
from helpers import RESOURCES

from knarr.layers.freshness import Freshness
from knarr.layers.modes import set_vectors_only
from knarr.store import nodes

NOTES = f"{RESOURCES}/notes"


def test_a_layer_read_as_a_file_says_how_fresh_it_is(words_db):
    for name in "abc":
        words_db.write(f"{NOTES}/{name}.md", f"Note {name}.")
    words_db.wait()
    assert words_db.freshness(NOTES) == Freshness(3, 3, 0, "rules")
    for name, bare in ((".abstract.md", words_db.abstract(NOTES)), (".overview.md", words_db.overview(NOTES))):
        _, header, text = words_db.read(f"{NOTES}/{name}").split("---\n", 2)
        assert yaml.safe_load(header) == {"children": 3, "sampled": 3, "pending_changes": 0, "written_by": "rules"}
        assert text == bare


def test_changes_are_counted_until_they_are_reflected(open_store):
    db = open_store(embedder=None)
    db.write(f"{NOTES}/a.md", "Tar.")
    db.wait()
    db._engine.workers.stop()
    db.write(f"{NOTES}/b.md", "Rope.")
    db.write(f"{NOTES}/c.md", "Wool.")
    assert db.freshness(NOTES) == Freshness(1, 1, 2, "rules")
    assert db.freshness(RESOURCES).pending_changes == 2
    open_store(embedder=None).wait()
    assert db.freshness(NOTES) == Freshness(3, 3, 0, "rules")


def test_the_order_of_writing_does_not_change_a_large_directory(words_db):
    for folder, numbers in (("one", range(230)), ("two", reversed(range(230)))):
        for number in numbers:
            words_db.write(f"{RESOURCES}/{folder}/notes/{number}.md", f"Plank {number}.")
    words_db.wait()
    one, two = (words_db.read(f"{RESOURCES}/{folder}/notes/.overview.md") for folder in ("one", "two"))
    assert one == two
    assert "children: 230\nsampled: 200\n" in one


def test_a_skills_folder_is_its_description_and_instructions(words_db):
    skill = "viking://agent/skills/caulk"
    for steps in ("Use tar.", "Use wool and tar."):
        words_db.write(f"{skill}/SKILL.md", f"---\nname: caulk\ndescription: Seal a hull.\n---\n{steps}\n")
        words_db.wait()
        assert (words_db.abstract(skill), words_db.overview(skill)) == ("Seal a hull.", steps)


def test_a_directory_shows_its_links_as_a_hidden_file(words_db):
    words_db.write(f"{NOTES}/a.md", "Tar.")
    [entry] = [entry for entry in words_db.ls(NOTES, hidden=True) if entry.name == ".relations.json"]
    assert entry.size == len(words_db.download(entry.uri)) > 0


def test_vectors_only_keeps_no_summaries_until_it_is_turned_off(words_db):
    words_db.write(f"{NOTES}/deep/a.md", "Walrus rope.")
    for flag in (True, False):
        with words_db._store.change(words_db._who, "sync", words_db._uri(NOTES)) as tx:
            set_vectors_only(tx, nodes.get(tx, words_db._uri(NOTES)), flag)
        words_db.wait()
        assert (words_db.ls(NOTES)[0].abstract == "") == flag
        assert "a.md" in words_db.overview(f"{NOTES}/deep")
        assert words_db.find("walrus")
