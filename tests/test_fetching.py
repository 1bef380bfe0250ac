"""URLs, sites and repositories, and what a server's caller may fetch."""

import logging

import pytest
from helpers import RESOURCES
from scripted import Reply
from sites import commit, files_in, git, redirect, serving, zipped

import knarr
from knarr.ingest import network, web

SITE = f"{RESOURCES}/127.0.0.1"
BOATS = f"{RESOURCES}/boats"


@pytest.fixture
def db(words_db):
    return words_db


@pytest.fixture
def site():
    with serving() as running:
        yield running


@pytest.fixture
def public(site, monkeypatch):
    """The site under a name that the mock resolver passes for public. Under any other it stays private."""
    looked_up = []

    def resolve(host):
        looked_up.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr(network, "resolve", resolve)
    monkeypatch.setattr(network, "is_public", lambda address: looked_up[-1] == "public.localhost")
    return f"http://public.localhost:{site.port}"


def linking(*paths):
    return "<p>Boats.</p>" + "".join(f'<a href="{path}">link</a>' for path in paths)


@pytest.mark.parametrize(
    ("path", "headers", "name"),
    [
        ("/", {"Content-Type": "text/html"}, "index.html"),
        ("/blob/README.md", {"Content-Type": "text/html"}, "blob/README.md.html"),
        ("/raw/caf%C3%A9.py", {"Content-Type": "text/plain"}, "raw/café.py"),
        ("/1706.03762", {"Content-Type": "application/json"}, "1706.03762.json"),
        ("/get?id=1", {"Content-Disposition": 'attachment; filename="../../log.csv"'}, "log.csv"),
    ],
)
def test_a_download_is_named_for_what_it_holds(db, site, path, headers, name):
    site.pages[path] = Reply(b"{}", 200, headers)
    assert db.add(site.url + path).uri == f"{SITE}/{name}"


def test_the_charset_is_honoured_and_an_archive_unpacked(db, site):
    site.pages["/a"] = Reply("Да".encode("koi8-r"), 200, {"Content-Type": "text/plain; charset=koi8-r"})
    site.pages["/b"] = Reply(zipped({"b.md": "b"}), 200, {"Content-Type": "application/zip"})
    assert db.read(db.add(f"{site.url}/a").uri) == "Да"
    assert files_in(db, db.add(f"{site.url}/b").uri) == {"b.md"}


def test_requests_are_conditional(db, site):
    site.pages["/a"] = "<p>Ash oars.</p>"
    assert [db.add(f"{site.url}/a", to).new for to in (None, None, BOATS)] == [1, 0, 1]
    assert site.statuses == [200, 304, 304] and "Ash oars." in db.read(f"{BOATS}/a.html")


def test_a_crawl_is_bounded_and_keeps_what_fails(db, site):
    site.pages |= {
        "/robots.txt": Reply(b"User-agent: *\nDisallow: /docs/hidden"),
        "/docs/": linking("a#top", "b", "hidden", "/outside", "mailto:x@example.com"),
        "/docs/a": linking("behind"),
        **dict.fromkeys(["/docs/b", "/docs/behind", "/docs/hidden", "/outside"], linking("/docs/")),
    }
    db.add(f"{site.url}/docs/", crawl=True)
    assert files_in(db, f"{SITE}/docs") == {"index.html", "a.html", "b.html", "behind.html"}
    stopped = db.add(f"{site.url}/docs/", crawl=True, max_pages=2)
    assert (stopped.unchanged, stopped.removed) == (2, 0) and "max_pages" in stopped.skipped[-1].reason
    site.pages |= {"/docs/": linking("a"), "/docs/a": Reply(b"", 503)}
    added = db.add(f"{site.url}/docs/", crawl=True)
    assert added.removed_uris == (f"{SITE}/docs/b.html",) and "503" in added.skipped[0].reason


def test_a_sitemap_gives_its_own_sites_pages(db, site):
    with serving() as other:
        site.pages |= {
            "/map.xml": Reply(f"<sitemapindex><loc>{site.url}/part.xml</loc></sitemapindex>".encode()),
            "/part.xml": Reply(f"<urlset><loc> {site.url}/a </loc><loc>{other.url}/b</loc></urlset>".encode()),
            "/a": linking("/unlisted"),
        }
        assert files_in(db, db.add(f"{site.url}/map.xml", crawl=True).uri) == {"a.html"}
        assert other.requests == []


def test_failures_name_their_cause(db, site, monkeypatch):
    monkeypatch.setattr(web, "MAX_FILE_BYTES", 10)
    site.pages |= {"/loop": redirect("/loop"), "/large": "x" * 11}
    for path, cause in {"/none": "404", "/loop": "redirects", "/large": "limit"}.items():
        with pytest.raises(knarr.Error, match=cause):
            db.add(site.url + path)
    assert db.ls(RESOURCES) == []


def test_credentials_reach_their_site_and_nothing_else(db, site, store, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    url = site.url.replace("//", "//ada:hunter2@")
    with serving() as other:
        other.pages["/b"], site.pages["/a?token=hunter2"] = "b", redirect(f"{other.url}/b")
        shown = [db.add(f"{url}/a?token=hunter2")]
        assert "authorization" not in other.requests[0].headers
    for attempt in (db.add, db.watch):
        for path in ("/none?token=hunter2", "/none.git"):
            with pytest.raises(knarr.Error) as raised:
                attempt(url + path)
            shown.append(raised.value)
    commit(tmp_path / "boats", {"a.md": "a"})
    site.repositories = tmp_path
    shown.append(db.add(f"{url}/boats.git"))
    assert all("authorization" in request.headers for request in site.requests)
    assert "hunter2" not in f"{shown} {caplog.text}"
    assert not any(b"hunter2" in file.read_bytes() for file in store.glob("knarr.db*"))


def test_a_repository_at_a_branch_or_commit(db, tmp_path):
    repository = tmp_path / "boats"
    first = commit(repository, {"a.md": "first", ".gitignore": "*.md"})
    git(repository, "branch", "old")
    (repository / "link").symlink_to("a.md")
    commit(repository, {"a.md": "second"})
    url = f"git+{repository.as_uri()}"
    assert [each.path for each in db.add(url).skipped] == ["link"]
    for ref, text in {"old": "first", "main": "second", first: "first", None: "second", first[:8]: "first"}.items():
        db.add(url, ref=ref)
        assert db.read(f"{BOATS}/a.md") == text
    with pytest.raises(knarr.Unavailable, match="nowhere"):
        db.add(url, ref="nowhere")


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (".", {"ref": "--all"}),
        (".", {"ref": "a:b"}),
        ("ssh://-v/x", {}),
        ("git+ext://x/y", {}),
        (".", {"crawl": True}),
        (".", {"include": 3}),
        (".", {"exlude": "x"}),
    ],
)
def test_bad_arguments_are_refused(db, source, options):
    with pytest.raises(knarr.Invalid):
        db.add(source, **options)


def test_which_addresses_are_public():
    private = "127.0.0.1 10.0.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 ::ffff:10.0.0.1"
    assert not any(map(network.is_public, [*private.split(), "64:ff9b::a00:1", "2002:a00:1::"]))
    assert all(map(network.is_public, ["11.0.0.1", "2600::1", "::ffff:11.0.0.1"]))


def test_a_servers_caller_is_kept_from_private_addresses_and_paths(db, site, tmp_path):
    for source in (f"{site.url}/a", f"{site.url}/a.git", tmp_path, tmp_path.as_uri(), f"git+{tmp_path.as_uri()}"):
        with pytest.raises(knarr.Forbidden):
            db.add(source, remote_caller=True)
    assert site.requests == []


def test_every_redirect_is_checked(db, site, public, tmp_path):
    commit(tmp_path / "boats", {"a.md": "a"})
    service = "/info/refs?service=git-upload-pack"
    site.repositories = tmp_path
    site.pages |= {"/a": "a", "/away": redirect(f"{site.url}/a")}
    site.pages[f"/moved.git{service}"] = redirect(f"/boats.git{service}")
    site.pages[f"/away.git{service}"] = redirect(f"{site.url}/boats.git{service}")
    assert [db.add(public + path, remote_caller=True).new for path in ("/a", "/moved.git")] == [1, 1]
    for path in ("/away", "/away.git"):
        with pytest.raises(knarr.Forbidden):
            db.add(public + path, remote_caller=True)
    assert {request.headers["host"] for request in site.requests} == {public.removeprefix("http://")}


def test_a_watch_remembers_that_it_is_a_servers_callers(db, site, public):
    site.pages |= {"/a": "a", "/inner": "inner"}
    watch = db.watch(f"{public}/a", remote_caller=True)
    site.pages["/a"] = redirect(f"{site.url}/inner")
    db.trigger_watch(watch.uri)
    with pytest.raises(knarr.JobsFailed, match="private address"):
        db.wait()


def test_the_operator_can_allow_private_addresses(open_store, site, tmp_path, monkeypatch):
    monkeypatch.setenv("KNARR_PRIVATE_ADDRESSES", "allow")
    db = open_store(embedder=None)
    site.pages["/a"] = "a"
    assert db.add(f"{site.url}/a", remote_caller=True).new == 1
    with pytest.raises(knarr.Forbidden):
        db.add(tmp_path, remote_caller=True)
