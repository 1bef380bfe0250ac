"""A search does not wait for an import that is still running, and sees all of one that has returned."""

from helpers import RESOURCES, make_folder, uris


def test_an_import_is_seen_whole_when_it_returns_and_never_hides_another_write(open_store, tmp_path, monkeypatch):
    monkeypatch.setattr("knarr.ingest.sync.BATCH_FILES", 2)
    importer, reader = open_store(embedder=None), open_store(embedder=None)
    folder = make_folder(tmp_path / "notes", {f"{number}.md": f"kelp {number}" for number in range(6)})
    assert not reader.find("kelp")

    def meanwhile(done, total):
        if done == 3:
            written = reader.write(f"{RESOURCES}/aside.md", "walrus")
            assert uris(reader.find("walrus")) == [written.uri]
        assert all(reader.read(hit.uri) for hit in reader.find("kelp"))

    importer.add(folder, progress=meanwhile)
    assert len(reader.find("kelp")) == 6
