"""Watches keep sources fresh, and never lose content by accident."""

import shutil

import pytest
from helpers import RESOURCES, eventually, make_folder
from scripted import SILENCE, Reply
from sites import commit, files_in, serving

import knarr
from knarr.store import jobs

BOATS = f"{RESOURCES}/boats"


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(jobs, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def source(tmp_path):
    return make_folder(tmp_path / "boats", {"a.md": "Ash oars."})


def refresh(db, uri):
    db.trigger_watch(uri)
    db.wait()


def test_a_watch_survives_a_restart_and_a_move_and_keeps_its_options(open_store, source, embedder):
    with open_store(embedder=embedder) as db:
        db.watch(source, every="1d", exclude="*.txt")
        db.mv(BOATS, "viking://~/resources/mine")
    db = open_store(embedder=embedder)
    make_folder(source, {"b.md": "Woollen sails.", "c.txt": "c"})
    db.wait()
    (watch,) = db.watches()
    assert files_in(db, watch.uri) == {"a.md"}
    refresh(db, watch.uri)
    assert (files_in(db, watch.uri), db.ls(RESOURCES), db.jobs()) == ({"a.md", "b.md"}, [], [])


def test_a_watch_refreshes_by_itself_unless_paused(words_db, source):
    words_db.watch(source, every=1)
    words_db.watch(source, f"{RESOURCES}/paused", every=1)
    assert words_db.pause_watch(f"{RESOURCES}/paused").next_at is None
    make_folder(source, {"b.md": "b"})
    eventually(lambda: "b.md" in files_in(words_db, BOATS))
    assert files_in(words_db, f"{RESOURCES}/paused") == {"a.md"}
    words_db.resume_watch(f"{RESOURCES}/paused")
    eventually(lambda: "b.md" in files_in(words_db, f"{RESOURCES}/paused"))


@pytest.mark.parametrize("is_emptied", [False, True])
def test_a_missing_source_keeps_the_old_content_and_says_so(words_db, source, is_emptied):
    words_db.watch(source)
    shutil.rmtree(source)
    if is_emptied:
        source.mkdir()
    with pytest.raises(knarr.JobsFailed, match="boats"):
        refresh(words_db, BOATS)
    assert "kept" in words_db.watches()[0].problem and files_in(words_db, BOATS) == {"a.md"}
    make_folder(source, {"b.md": "b"})
    refresh(words_db, BOATS)
    assert (words_db.watches()[0].problem, files_in(words_db, BOATS), words_db.jobs("failed")) == (None, {"b.md"}, [])


def test_a_watched_page_follows_a_move_but_spares_an_edit(words_db):
    moved = f"{BOATS}/page.html"
    with serving() as site:
        site.pages["/a"] = "<p>first</p>"
        words_db.mv(words_db.watch(f"{site.url}/a").uri, moved)
        site.pages["/a"] = "<p>second</p>"
        refresh(words_db, moved)
        assert "second" in words_db.read(moved)
        words_db.write(moved, "mine")
        with pytest.raises(knarr.JobsFailed, match="other means"):
            refresh(words_db, moved)


def test_a_page_that_fails_in_a_crawl_is_the_watchs_problem(words_db):
    with serving() as site:
        site.pages |= {"/": '<a href="a">a</a>', "/a": "a"}
        watch = words_db.watch(site.url, crawl=True)
        site.pages["/a"] = Reply(b"", 500)
        refresh(words_db, watch.uri)
    assert "a.html" in words_db.watches()[0].problem and "a.html" in files_in(words_db, watch.uri)


def test_a_watched_repository(words_db, source):
    commit(source, {})
    words_db.watch(source, ref="main")
    refresh(words_db, BOATS)
    commit(source, {"b.md": "b"})
    refresh(words_db, BOATS)
    assert files_in(words_db, BOATS) == {"a.md", "b.md"}


def test_closing_puts_back_a_refresh_that_hangs(open_store):
    with serving() as site:
        site.pages["/a"] = "<p>first</p>"
        with open_store(embedder=None) as db:
            uri = db.watch(f"{site.url}/a").uri
            site.pages["/a"] = SILENCE
            db.trigger_watch(uri)
            eventually(lambda: len(site.requests) == 2)
        site.pages["/a"] = "<p>second</p>"
        db = open_store(embedder=None)
        db.wait()
        assert "second" in db.read(uri)


def test_a_private_watch_is_private(open_store, source):
    uri = open_store(embedder=None, user="ada").watch(source, "viking://~/resources/boats").uri
    for other in (open_store(embedder=None, user="bob"), open_store(embedder=None, user="ada", account="other")):
        assert other.watches() == []
        for action in (other.pause_watch, other.resume_watch, other.trigger_watch, other.remove_watch):
            with pytest.raises((knarr.Forbidden, knarr.NotFound)):
                action(uri)


@pytest.mark.parametrize("every", [0, "soon", float("nan"), True])
def test_a_bad_interval_adds_nothing(words_db, source, every):
    with pytest.raises(knarr.Invalid, match="every"):
        words_db.watch(source, every=every)
    assert words_db.ls(RESOURCES) == []


def test_the_commands(cli, words_db, source):
    cli.env["KNARR_EMBEDDER"] = "none"
    assert cli.json("watch", "add", source, "--every", "15m", "--vectors-only")["every"] == 900
    make_folder(source, {"b.md": "b"})
    assert "every 900 s" in cli("watch", "trigger", BOATS)
    cli("watch", "rm", BOATS)
    assert (words_db.watches(), files_in(words_db, BOATS)) == ([], {"a.md", "b.md"})
