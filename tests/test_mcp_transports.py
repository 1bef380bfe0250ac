"""MCP on both transports and both protocol versions, with several users and several processes."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product

import psutil
import pytest
from helpers import RESOURCES, eventually, make_folder
from mcp import MCPError
from mcp_clients import connect, http, stdio

from knarr.store import Identity
from knarr.tenants import accounts

READERS = {"find", "search", "recall", "read", "list", "tree", "grep", "glob"}
CHANGERS = {"remember", "write", "edit", "add_resource", "add_skill", "forget"}
SKILL = "---\nname: locker\ndescription: Open the locker.\n---\nTurn the dial.\n"
CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
HANDSHAKE = [
    {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": CLIENT},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
]


@pytest.mark.parametrize(("mode", "year"), [("legacy", "2025"), ("auto", "2026")])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_real_client_works(transport, mode, year, served, store, tmp_path):
    folder = make_folder(tmp_path / "boat", {"oars.md": "The oars are in the 船庫.", "locker/SKILL.md": SKILL})
    with connect(stdio(store) if transport == "stdio" else http(served.url), mode) as host:
        assert host.client.protocol_version.startswith(year)
        hints = {tool.name: bool(tool.annotations.read_only_hint) for tool in host.tools()}
        assert hints == dict.fromkeys(READERS, True) | dict.fromkeys(CHANGERS, False)
        host("write", uri=f"{RESOURCES}/mast.md", content="The mast is 松.")
        assert "The mast is 松." in host("find", query="mast")
        assert host.refuses("read", uris=[f"{RESOURCES}/keel.md"]).startswith("NOT_FOUND: ")

        for tool, arguments in [
            ("add_skill", {"path": str(folder), "list_only": True}),
            ("add_skill", {"path": str(folder)}),
            ("add_resource", {"path": str(folder)}),
            ("add_resource", {"path": folder.as_uri(), "watch_interval": 5}),
        ]:
            failed, text = host.attempt(tool, **arguments)
            assert failed == text.startswith("PERMISSION_DENIED: ") == (transport == "http"), text
        assert ("船庫" in host("grep", pattern=["oars"])) == (transport == "stdio")


def test_stdio_serves_a_remote_store(served, tmp_path):
    folder = make_folder(tmp_path / "boat", {"oars.md": "The oars are in the boathouse."})
    with connect(stdio(served.url)) as host:
        host("add_resource", path=str(folder))
        host("edit", uri=f"{RESOURCES}/boat/oars.md", old_string="boathouse", new_string="shed")
        host("remember", messages=[{"role": "user", "content": "The mast is pine."}])
        assert "pine" in host("recall", query="the mast")
        assert "shed" in host("find", query="oars")
    assert served.db.read(f"{RESOURCES}/boat/oars.md") == "The oars are in the shed."


def test_the_handshake_loads_no_model_and_the_definitions_are_small(cli, tmp_path):
    cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with (tmp_path / "imports").open("wb") as log, cli.start("mcp", stderr=log) as process:
        process.stdin.write("".join(json.dumps(each) + "\n" for each in HANDSHAKE).encode())
        process.stdin.flush()
        greeting, definitions = process.stdout.readline(), process.stdout.readline()
        imported = (tmp_path / "imports").read_text()
        rest, _ = process.communicate()
    assert json.loads(greeting)["result"]["serverInfo"]["name"] == "knarr"
    assert len(json.loads(definitions)["result"]["tools"]) == 14 and len(definitions) <= 8000
    assert "knarr.mcp" in imported and "onnxruntime" not in imported
    assert (rest, process.returncode) == (b"", 0)


def test_no_tool_shows_another_user_anything(served):
    store, root = served.engine.store, Identity("", "", "root")
    root_key = accounts.new_root_key(store, root)
    admin, stranger = (accounts.add_account(store, root, account, "ann") for account in ("ferry", "barge"))
    owner, colleague = (accounts.add_user(store, root, "ferry", name, "user") for name in ("ada", "bo"))
    home, secret = "viking://user/ada", "viking://user/ada/memories/hidden.md"
    upload = served.result("POST", "resources/temp_upload", key=owner, files={"file": ("a.md", b"puffin")})

    def everything(host):
        """Each tool with each address, so that a new tool is covered without being named."""
        values = {"query": "the locker word", "old_string": "locker", "new_string": "x", "content": "x"}
        answers = []
        for tool in host.tools():
            takes = tool.input_schema["properties"]
            for uri in ["viking://", "viking://user", home, secret] if tool.name in READERS else [secret]:
                given = values | upload | dict.fromkeys(["uri", "target_uri"], uri) | {"uris": [uri], "data": SKILL}
                given |= {"pattern": "**" if tool.name == "glob" else ["locker"], "min_score": 0, "recursive": True}
                answers.append(host.attempt(tool.name, **{name: given[name] for name in takes if name in given}))
        return answers

    with ExitStack() as stack:
        ada, *others = (
            stack.enter_context(connect(http(served.url, key))) for key in (owner, colleague, admin, stranger)
        )
        before = [everything(host) for host in others]
        ada("remember", messages=[{"role": "user", "content": "The locker word is puffin."}])
        ada("write", uri=secret, content="The locker word is puffin.", wait=True)
        assert [everything(host) for host in others] == before
        assert "puffin" not in str(before) and "INTERNAL" not in str(before)
        assert "puffin" in ada("read", uris=[secret]) and "puffin" in ada("recall", query="the locker word")
        assert f"{RESOURCES}/bird.md" in ada("add_resource", source_name="bird.md", **upload)

    for key, status in [(None, 401), (root_key, 403)]:
        assert served.call("POST", "/mcp", key=key, json=HANDSHAKE[0]).status_code == status


def test_three_servers_and_a_command_share_a_store_though_one_is_killed(store, cli, tmp_path):
    cli.env["KNARR_EMBEDDER"] = "none"
    acknowledged = []

    def write_notes(host, name, count=20):
        for number in range(count):
            host("write", uri=f"{RESOURCES}/{name}/{number}.md", content=f"{name}note{number}")
            acknowledged.append((name, number))

    def add_notes():
        cli("add", make_folder(tmp_path / "command", {f"{n}.md": f"commandnote{n}" for n in range(20)}))
        acknowledged.extend(("command", number) for number in range(20))

    with ExitStack() as stack, ThreadPoolExecutor(4) as threads:
        earlier = set(psutil.Process().children())
        doomed = stack.enter_context(connect(stdio(store)))
        [its_process] = set(psutil.Process().children()) - earlier
        hosts = list(threads.map(lambda _: stack.enter_context(connect(stdio(store))), range(2)))
        writers = [threads.submit(write_notes, *pair) for pair in zip(hosts, ["first", "second"], strict=True)]
        writers.append(threads.submit(add_notes))
        cut_short = threads.submit(write_notes, doomed, "doomed", 100_000)
        eventually(lambda: ("doomed", 19) in acknowledged or cut_short.done())
        its_process.kill()
        assert isinstance(cut_short.exception(), MCPError)

        hosts.append(stack.enter_context(connect(stdio(store))))
        write_notes(hosts[-1], "successor")
        for writer in writers:
            writer.result()
        hosts[-1]("write", uri=f"{RESOURCES}/last.md", content="No job is stuck.", wait=True)
        assert len(acknowledged) >= 100
        for host, start in product(hosts, range(0, len(acknowledged), 20)):
            notes = {f"{RESOURCES}/{name}/{n}.md": f"{name}note{n}" for name, n in acknowledged[start : start + 20]}
            assert host("read", uris=list(notes)).splitlines()[1::2] == list(notes.values())
            found = host("find", query=" ".join(notes.values()), limit=100, min_score=0)
            assert all(f"{uri}#" in found for uri in notes)
    assert len(cli.json("grep", r"note\d", "--limit", 10_000)) >= len(acknowledged)
