"""What only a server's client meets: keys, uploads, broken connections, and the asynchronous form."""

import asyncio
import io
import random
import socket
import threading
import zipfile
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
import pytest
from helpers import RESOURCES, make_folder, uris

import knarr
from knarr import errors
from knarr.asynchronous import open_async
from knarr.remote import client, values

NOTE = f"{RESOURCES}/plan.md"
SKILL = "---\nname: check\ndescription: Check the config. Use when a charge fails.\n---\nRead it.\n"


@pytest.fixture
def remote(served):
    with knarr.open(served.url) as db:
        yield db


@contextmanager
def answering(reply: bytes):
    """A server that is not knarr: it answers one request with these bytes, and hangs up."""

    def answer():
        connection, _ = listener.accept()
        with connection:
            received = b""
            while not received.endswith(b"}"):
                received += connection.recv(65536)
            connection.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_values_come_back_as_they_were():
    chance = random.Random(1)
    moment = datetime(2026, 10, 25, 2, 30, tzinfo=ZoneInfo("Europe/Oslo"), fold=1)
    plain = [None, True, 2**70, 1.0, float("inf"), "$", "\udc80", b"\xff", moment, date.min, timedelta(seconds=1.5)]

    def made(depth):
        inner = [made(depth - 1) for _ in range(chance.randrange(4))] if depth else []
        keyed = dict(zip(chance.sample(["$", "value", "a", 1], 3), inner, strict=False))
        return chance.choice([chance.choice(plain), inner, tuple(inner), keyed, knarr.ToolPart(input=inner)])

    for value in [plain, *(made(3) for _ in range(300))]:
        sent = msgspec.json.decode(msgspec.json.encode(values.encode(value)))
        assert repr(values.decode(sent, {"ToolPart": knarr.ToolPart})) == repr(value)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"", "was lost"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", "was lost"),
        (b"HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\n\r\n[1,2]\n", "was lost"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>", "did not answer as knarr"),
        (b"HTTP/1.1 302 Found\r\nLocation: /login\r\n\r\n", "HTTP 302"),
        (b'HTTP/1.1 200 OK\r\n\r\n{"status": "ok", "result": {"$": "Popen"}}', "unknown kind of result"),
    ],
)
def test_a_broken_or_foreign_server_is_unavailable(reply, words):
    with answering(reply) as url, knarr.open(url, api_key="sesame") as db:
        with pytest.raises(knarr.Unavailable, match=words) as raised:
            db.wait(progress=lambda done, total: None)
        assert "sesame" not in f"{raised.value!r} {db!r}"


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with knarr.open(url) as db, pytest.raises(knarr.Unavailable, match=f"Cannot reach {url}"):
            db.ls()


def test_a_misplaced_key_is_refused_and_not_repeated(served):
    with_login = served.url.replace("//", "//ann:sesame@")
    for url, key in [
        (with_login, None),
        (f"{served.url}?key=sesame", None),
        ("http://", None),
        (served.url, "sesame\0"),
    ]:
        with pytest.raises(knarr.Invalid) as raised:
            knarr.open(url, api_key=key)
        assert "sesame" not in str(raised.value)


def test_the_caller_is_the_name_given_until_there_are_keys_and_then_the_key(served, monkeypatch):
    with knarr.open(served.url, user="zoë") as db:
        assert db.write("viking://~/resources/a.md", "Mine.").uri == "viking://user/zoë/resources/a.md"
        monkeypatch.setenv("KNARR_API_KEY", served.db.add_user("kim"))
        with pytest.raises(errors.Unauthenticated):
            db.ls()
    with knarr.open(served.url) as db:
        assert db.stat("viking://~").uri == "viking://user/kim"
        with pytest.raises(knarr.Forbidden):
            db.add_user("lee")
    with knarr.open(served.url, user="zoë") as db, pytest.raises(knarr.Forbidden, match="acts as nobody else"):
        db.ls()
    with knarr.open(served.url, account="default", api_key=served.db.new_root_key()) as root:
        assert "kim" in [user.name for user in root.users()]
        with pytest.raises(knarr.Forbidden, match="root key"):
            root.ls()


@pytest.mark.parametrize("method", ["add", "watch", "preview", "add_skill", "validate_skill"])
def test_no_caller_names_a_path_on_the_server(served, tmp_path, method):
    folder = make_folder(tmp_path / "check", {"SKILL.md": SKILL})
    for source in (str(folder), folder.as_uri()):
        assert served.call("POST", f"knarr/{method}", json={"source": source}).status_code == 403
    chosen = {"source": str(folder), "remote_caller": False}
    assert served.call("POST", f"knarr/{method}", json=chosen).status_code == 400
    assert served.call("POST", f"knarr/{method}", json={"source": "upload://../.."}).status_code in (400, 403)


def test_a_watch_cannot_be_made_of_an_upload(served, remote, tmp_path):
    with pytest.raises(errors.Unsupported, match="only this machine can read"):
        remote.watch(make_folder(tmp_path / "ship", {"a.md": "One."}))
    assert served.db.watches() == []


def test_an_uploaded_skill_is_updated_from_its_source(remote, tmp_path):
    remote.add_skill(make_folder(tmp_path / "check", {"SKILL.md": SKILL}))
    with pytest.raises(knarr.Invalid, match="Give its new source"):
        remote.update_skill("check")


def test_secrets_never_leave_the_machine(remote, store, tmp_path):
    secrets = {".env": "sesame", "k.txt": "-----BEGIN PRIVATE KEY-----\nsesame", ".git/config": "sesame"}
    folder = make_folder(tmp_path / "check", {"SKILL.md": SKILL, **secrets})
    remote.add(folder), remote.preview(folder), remote.add_skill(folder)
    sent = list(store.glob("uploads/*/*/*"))
    assert len(sent) == 3
    for path in sent:
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"sesame" not in content and str(tmp_path).encode() not in content


@pytest.mark.parametrize("name", ["../out.md", "/out.md", ""])
def test_a_name_in_an_upload_stays_below_its_target(served, name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        part = {"name": "ship", "origin": "o", "files": [{"name": name}], "left_out": []}
        archive.writestr("contents.json", msgspec.json.encode([part]))
        archive.writestr("0", "Out.")
    upload = served.result("POST", "resources/temp_upload", files={"file": ("a.zip", packed.getvalue())})
    assert served.call("POST", "knarr/add", json={"source": f"upload://{upload['temp_file_id']}"}).status_code == 400
    assert not served.db.tree(RESOURCES)


def test_long_content_is_uploaded(remote, store, monkeypatch):
    monkeypatch.setattr(client, "LONGEST_INLINE", 100)
    for content in ("å" * 101, b"\xff\x00" * 101):
        remote.write(NOTE, content)
        assert remote.download(NOTE) == (content.encode() if isinstance(content, str) else content)
    assert len(list(store.glob("uploads/*/*/*"))) == 2


def test_results_equal_those_of_the_same_store_opened_locally(served, remote):
    remote.write(NOTE, "# Plan\n\nA walrus.")
    remote.session("monday").add("user", "I prefer a walrus.")
    remote.wait()
    now = datetime(2030, 1, 1)
    for ask in (
        lambda db: (db.tree(), db.stat(NOTE), db.history(NOTE), db.sessions(), db.memory_types(), db.spend()),
        lambda db: (hits := db.search("walrus", now=now), hits.has_more, hits.notes, hits.trace),
        lambda db: db.context("walrus", now=now, min_score=0),
    ):
        assert ask(remote) == ask(served.db)


def test_an_error_keeps_its_details(served, remote):
    with pytest.raises(knarr.NotFound) as near:
        served.db.read(NOTE)
    with pytest.raises(knarr.NotFound) as far:
        remote.read(NOTE)
    assert (str(far.value), far.value.details) == (str(near.value), near.value.details)


def test_the_command_line_works_on_a_server(served, cli, tmp_path):
    key = served.db.add_user("kim")
    assert "Unauthenticated" in cli.refuses("--store", served.url, "ls")
    cli.env = {"KNARR_STORE": served.url, "KNARR_API_KEY": key}
    assert ".env" in cli("add", make_folder(tmp_path / "ship", {"a.md": "A walrus.", ".env": "A=1"}))
    assert uris(cli.json("find", "walrus")) == [f"{RESOURCES}/ship/a.md"]
    assert "NotFound" in cli.refuses("read", NOTE)


@pytest.mark.parametrize("is_remote", [False, True])
def test_every_call_can_be_awaited(served, store, is_remote):
    opening = open_async(served.url) if is_remote else open_async(store, embedder=None)

    async def program():
        async with opening as db:
            await asyncio.gather(*(db.write(f"{RESOURCES}/{number}.md", "A walrus.") for number in range(8)))
            assert len(await db.find("walrus")) == 8
            chat = await db.session("monday")
            message = await chat.add("user", "Hello.")
            assert (chat.id, await chat.messages(), await chat.policy) == ("monday", [message], None)
            with pytest.raises(knarr.NotFound):
                await db.read(NOTE)
        with pytest.raises(knarr.Invalid, match="closed"):
            await db.ls()

    asyncio.run(program())
