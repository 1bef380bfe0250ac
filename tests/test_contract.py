"""What a `Database` promises, whether its store is a folder or a server. Every test runs on both."""

import ast
import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import RESOURCES, make_folder, uris
from PIL import Image
from scripted import says
from serving import serve

import knarr
from knarr import errors
from knarr.remote import methods

NOTE = f"{RESOURCES}/notes/plan.md"
PLAN = "# Plan\n\nRetry the charge with an idempotency key.\n"
SKILL = "---\nname: check-tenant\ndescription: Check the tenant config. Use when a charge fails.\n---\nRead it first.\n"
KEY = "-----BEGIN PRIVATE KEY-----\nabc\n"


@pytest.fixture(params=["local", "remote"])
def connect(request, store):
    """Gives the store as an admin sees it and as the root does. It takes the options of `knarr.open`."""
    opened = []

    def connect(embedder=None):
        if request.param == "local":
            opened.append(db := knarr.open(store, embedder=embedder))
            return db, db
        opened.append(serving := serve(store, embedder=embedder))
        served = serving.__enter__()
        keys = served.db.add_user("default", "admin"), served.db.new_root_key()
        opened.extend(both := [knarr.open(served.url, api_key=key) for key in keys])
        return both

    yield connect
    for each in reversed(opened):
        each.__exit__(None, None, None)


@pytest.fixture
def db(connect):
    return connect()[0]


def test_every_public_method_is_in_this_suite():
    attributes = [node for node in ast.walk(ast.parse(Path(__file__).read_text())) if isinstance(node, ast.Attribute)]
    for owner, variables in ((knarr.Database, ("db", "root")), (knarr.Session, ("chat",))):
        used = {node.attr for node in attributes if getattr(node.value, "id", "") in variables}
        public = {name for name in dir(owner) if not name.startswith("_")}
        assert public - used == set()
        assert public - {method.name for method in methods.of(owner)} <= {"close"}


def test_text_and_bytes_keep_their_types(db):
    assert isinstance(db, knarr.Database)
    assert db.write(NOTE, PLAN) == knarr.Written(NOTE, 1, len(PLAN))
    db.write(NOTE, "Grüße\u2028!\n", "append", if_version=1)
    assert (db.read(NOTE, version=1), db.read(NOTE, lines=(1, 1)).strip()) == (PLAN, "# Plan")
    assert db.download(NOTE) == f"{PLAN}Grüße\u2028!\n".encode()
    db.write(f"{RESOURCES}/raw.bin", bytes(range(256)))
    assert db.download(f"{RESOURCES}/raw.bin") == bytes(range(256))
    stat = db.stat(NOTE)
    assert (type(stat), stat.version, stat.updated_at.utcoffset()) == (knarr.Stat, 2, timedelta(0))
    assert [(type(each), each.version) for each in db.history(NOTE)] == [(knarr.Revision, 2), (knarr.Revision, 1)]
    assert db.sections(NOTE)[0].lines == (1, 4)
    db.wait()
    assert "Plan" in db.abstract(NOTE) and "plan.md" in db.overview(f"{RESOURCES}/notes")
    assert db.freshness(NOTE) == knarr.Freshness(0, 0, 0, "rules")


def test_the_tree_is_changed_and_listed(db):
    db.write(NOTE, PLAN)
    db.mkdir(f"{RESOURCES}/empty")
    db.cp(NOTE, f"{RESOURCES}/a.md")
    db.mv(f"{RESOURCES}/a.md", f"{RESOURCES}/b.md")
    cut = db.ls(RESOURCES, limit=2)
    assert (type(cut), type(cut[0]), len(cut), cut.has_more) == (knarr.Listing, knarr.Entry, 2, True)
    assert NOTE in uris(db.tree(RESOURCES, since=date(2020, 1, 1)))
    assert not db.tree(RESOURCES, until=datetime(2020, 1, 1, tzinfo=UTC))
    assert uris(db.glob("*.md", RESOURCES)) == [f"{RESOURCES}/b.md"]
    db.rm(f"{RESOURCES}/b.md")
    assert db.grep(r"idempot\w+") == [knarr.Match(NOTE, 3, PLAN.splitlines()[2])]


def test_links_and_tags(db):
    db.write(NOTE, PLAN)
    db.write(other := f"{RESOURCES}/other.md", "Other.")
    db.link(NOTE, (each for each in [other]), "see also")
    assert [(each.uri, each.direction, each.reason) for each in db.relations(NOTE)] == [(other, "out", "see also")]
    db.unlink(NOTE, other)
    assert db.relations(NOTE) == []
    assert db.tag(NOTE, {"team": "billing"}) == db.tags(NOTE) == ["team=billing"]
    assert uris(db.find("charge", tags={"team=billing"})) == [NOTE]


def test_answers_keep_their_notes_and_traces(db):
    db.write(NOTE, PLAN)
    db.write(f"{RESOURCES}/more.md", "Another charge.")
    db.wait()
    hits = db.find("idempotency charge", limit=1)
    assert (type(hits), uris(hits), type(hits[0].lines), type(hits.notes)) == (knarr.Hits, [NOTE], tuple, tuple)
    assert hits.trace is None
    trace = db.search("idempotency key").trace
    assert (trace.planner, type(trace.plan[0]), trace.hits[0].uri) == ("rules", knarr.PlannedQuery, NOTE)
    context = db.context("idempotency key", 500, min_score=0)
    assert "idempotency" in context.rendered and context.stats.max_tokens == 500
    db.feedback([hits[0], context.entries[0], NOTE], "helpful")


def test_a_conversation(db):
    rule, policy = knarr.AutoCommit(50, 0, 0), knarr.Policy(("preferences",))
    chat = db.session("monday", peer="billing", policy=policy, auto_commit=rule)
    assert isinstance(chat, knarr.Session) and repr(chat) == f"<knarr.Session {chat.uri}>"
    assert (chat.id, chat.peer, chat.policy, chat.auto_commit) == ("monday", "billing", policy, rule)
    at = datetime(2026, 3, 1, 23, 30, 0, 250_000, timezone(timedelta(hours=5, minutes=30)))
    first = chat.add("user", "Never mock the database.", at=at, id="m1")
    assert (first.at, first.at.utcoffset()) == (at, at.utcoffset())
    tool = knarr.ToolPart("run", {"$": "date", "flags": [1, None]}, "ok")
    [second] = chat.add_many([{"role": "assistant", "parts": [{"type": "text", "text": "Done."}, tool]}])
    assert second.parts == (knarr.TextPart("Done."), tool)
    assert chat.messages() == [first, second] == list(chat.context().messages)
    commit = chat.commit()
    db.wait()
    assert chat.tasks() == [db.task(commit.task_id)] and db.task(commit.task_id).result.archived == 2
    assert db.sessions() == [chat.info()]
    assert [change.action for change in db.memory_diff(commit.archive_uri).changes] == ["created"]
    assert db.undo_memory(commit.archive_uri) and not db.memories()


def test_memories(db):
    db.add_memory_type(knarr.MemoryType("recipes", "How to cook something."))
    assert db.memory_types()[-1].name == "recipes"
    db.set_memory_policy({"types": ["recipes"], "scope": "self"})
    assert db.memory_policy() == knarr.Policy(("recipes",), scope="self")
    uri = db.remember("Deploys go out on Thursdays.").uri
    assert db.memories() == db.memory(uri) and db.memory(uri)[0].text == "Deploys go out on Thursdays."
    assert type(db.memory_history(uri)[0]) is knarr.MemoryVersion
    db.forget(uri)
    assert not db.memories()


def test_a_folder_is_added_by_the_same_rules_and_synced(db, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("inner.md", "Inside.")
    kept = {"a.md": "One.", "sub/b\\c.md": "Two.", ".gitignore": "*.log", "docs.zip": packed.getvalue(), "bad.zip": "x"}
    folder = make_folder(tmp_path / "ship", kept | {".env": "A=1", "x.log": "", "k.txt": KEY, "c.tmp": ""})
    assert db.preview(folder, exclude=["*.tmp", "k.txt"]).files == 5
    reports = []
    added = db.add(folder, exclude="*.tmp", progress=lambda *report: reports.append(report))
    assert (added.uri, added.new, reports[-1][0]) == (f"{RESOURCES}/ship", 5, reports[-1][1])
    assert [(each.path, each.reason) for each in added.skipped] == [
        (".env", "it may hold a secret"),
        ("c.tmp", "exclude matches it"),
        ("x.log", "a .gitignore lists it"),
        ("k.txt", "it may hold a secret"),
    ]
    assert [each.path for each in added.unread] == ["bad.zip"]
    assert (db.read(f"{added.uri}/docs.zip/inner.md"), db.read(f"{added.uri}/sub/b\\c.md")) == ("Inside.", "Two.")

    namesake = make_folder(tmp_path / "elsewhere" / "ship", {"d.md": "Four."})
    assert db.add(namesake).removed == 0
    (folder / "a.md").unlink()
    with (folder / "sub/b\\c.md").open("wb") as file:
        file.truncate(2**29)  # too large now, so its earlier copy stays
    again = db.add(str(folder), exclude="*.tmp")
    assert (again.removed_uris, again.unchanged) == ((f"{added.uri}/a.md",), 3)


def test_a_lone_file_is_added_unless_it_is_a_secret(db, tmp_path):
    folder = make_folder(tmp_path / "ship", {"a.md": "One.", ".env": "A=1", "k.txt": KEY})
    assert db.add(folder / "a.md").uri == f"{RESOURCES}/a.md"
    assert db.add(folder / "a.md", f"{RESOURCES}/docs/").uri == f"{RESOURCES}/docs/a.md"
    for name in (".env", "k.txt"):
        with pytest.raises(knarr.Invalid, match=f"{name} was not added: it may hold a secret"):
            db.add(folder / name)
    with pytest.raises(knarr.NotFound, match="no file or folder"):
        db.add(folder / "missing")
    with pytest.raises(knarr.Invalid, match="Nothing can be added straight to"):
        db.add(folder, "viking://")
    with pytest.raises(knarr.Forbidden):
        db.add(folder, remote_caller=True)


def test_watches(connect, site, monkeypatch):
    monkeypatch.setenv("KNARR_PRIVATE_ADDRESSES", "allow")
    db, _ = connect()
    watch = db.watch(f"{site}/a.md", NOTE, every=timedelta(hours=2))
    assert (watch.uri, watch.every, db.watches(), db.read(NOTE)) == (NOTE, 7200, [watch], PLAN)
    assert db.pause_watch(NOTE).paused and db.resume_watch(NOTE, every="3h").every == 10800
    db.trigger_watch(NOTE)
    db.wait()
    db.remove_watch(NOTE)
    assert db.watches() == []


@pytest.fixture
def site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=make_folder(tmp_path / "site", {"a.md": PLAN}))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_skills(db, tmp_path):
    files = {"SKILL.md": SKILL, "run.sh": "true", "kit.zip": "x", ".env": "A=1", "k.txt": KEY}
    folder = make_folder(tmp_path / "check-tenant", files)
    assert [each.valid for each in db.validate_skill(folder) + db.validate_skill(data="nonsense")] == [True, False]
    added = db.add_skill(folder)
    assert {"run.sh", "kit.zip"} <= set(added.skills[0].files)
    assert [each.path for each in added.skipped] == [".env", "k.txt"]
    (folder / "run.sh").unlink()
    [skill] = db.add_skill(folder).skills
    assert "run.sh" not in skill.files and db.skills() == [skill] == [db.skill("check-tenant")]
    assert db.find_skills("tenant config")[0].skill == skill
    (folder / "SKILL.md").write_text(SKILL.replace("first", "twice"))
    [renewed] = db.update_skill("check-tenant", folder / "SKILL.md").skills
    assert renewed == replace(skill, instructions=skill.instructions.replace("first", "twice"))
    assert db.remove_skill("check-tenant") == renewed
    assert db.add_skill(SKILL, shared=True).skills[0].shared


def test_models_and_their_cost(connect, server, monkeypatch):
    monkeypatch.setenv("KNARR_VISION_URL", server.url)
    monkeypatch.setenv("KNARR_VISION_MODEL", "eye")
    db, _ = connect()
    server.always(says({"description": "An idempotency key.", "text": ""}))
    db.write(NOTE, PLAN)
    Image.new("RGB", (64, 64), "red").save(image := io.BytesIO(), "PNG")
    assert uris(db.find_by_image(image.getvalue())) == [NOTE]
    assert db.spend().total.calls == 1
    assert isinstance(db.describe(), int)


def test_failed_jobs_come_with_the_error_and_waiting_reports_progress(connect, embedder):
    db, _ = connect(embedder)
    db.wait()
    with embedder.held():
        db.write(NOTE, PLAN)
        reports = []
        with pytest.raises(knarr.Timeout):
            db.wait(0.05, progress=lambda *report: reports.append(report))
        assert reports[0][1] > 0
    db.wait()

    def refuse(texts):
        raise knarr.Invalid("The model is broken.")

    embedder.script = refuse
    db.write(NOTE, "Something else.")
    with pytest.raises(knarr.JobsFailed, match="The model is broken") as raised:
        db.wait()
    assert raised.value.jobs and set(raised.value.jobs) <= set(db.jobs("failed"))
    embedder.script = lambda texts: None
    assert db.retry() >= 1
    db.wait()
    assert db.status().jobs["failed"] == 0


def test_administration(connect):
    db, root = connect()
    assert root.add_account("acme", "ann").startswith("knarr_")
    assert "acme" in [account.name for account in root.accounts()]
    assert [(user.name, user.role) for user in root.users(account="acme")] == [("ann", "admin")]
    root.remove_account("acme")
    assert db.add_user("kim") != db.rotate_key("kim")
    db.set_role("kim", "admin")
    db.add_group("crew")
    db.add_member("crew", "kim")
    assert [(group.name, group.members) for group in db.groups()] == [("crew", ("kim",))]
    db.mkdir(folder := f"{RESOURCES}/hold")
    assert db.grant(folder, "group:crew", "read").grants == {"group:crew": "read"}
    assert db.revoke(folder, "group:crew").grants == {}
    assert db.set_acl(folder, {"user:kim": "write"}, restricted=True) == db.acl(folder)
    db.remove_member("crew", "kim")
    db.remove_group("crew")
    db.remove_user("kim")
    assert "kim" not in [user.name for user in db.users()]
    assert root.new_root_key().startswith("knarr_")


def test_mistakes_raise_the_same_errors(db):
    db.write(NOTE, PLAN)
    for kind, words, call in [
        (knarr.NotFound, "missing", lambda: db.read(f"{RESOURCES}/missing")),
        (errors.InvalidUri, "viking://", lambda: db.read("ftp://x")),
        (knarr.Conflict, "plan.md", lambda: db.write(NOTE, "", "create")),
        (knarr.Invalid, "not 'sideways'", lambda: db.write(NOTE, "", "sideways")),
        (knarr.Invalid, "Unicode", lambda: db.find("\ud800")),
        (knarr.Invalid, "not '3'", lambda: db.find("a", limit="3")),
        (knarr.Invalid, "not nan", lambda: db.find("a", min_score=float("nan"))),
        (knarr.Invalid, "must be a datetime, not str", lambda: db.find("a", now="2026-01-01T00:00:00Z")),
        (knarr.Invalid, "must be bytes, not str", lambda: db.find_by_image("AAAA")),
        (knarr.Invalid, "object", lambda: db.write(NOTE, object())),
        (knarr.Invalid, "colour", lambda: db.add(Path(__file__), colour="red")),
        (knarr.NotFound, "never", lambda: db.session("never", create=False)),
        (TypeError, "uri", lambda: db.read()),
        (TypeError, "colour", lambda: db.ls(colour="red")),
    ]:
        with pytest.raises(kind, match=words) as raised:
            call()
        assert type(raised.value) is kind
    assert db.read(NOTE) == PLAN


def test_threads_share_it_until_it_is_closed(db):
    chat = db.session("busy")
    with ThreadPoolExecutor(8) as threads:
        numbers = list(threads.map(lambda number: chat.add("user", f"Message {number}").number, range(64)))
    assert sorted(numbers) == list(range(1, 65))
    db.close()
    with pytest.raises(knarr.Invalid, match="has been closed"):
        db.ls()
