"""What each MCP tool does, through the SDK's client and a real server."""

import random
import re

import mcp_clients
import pytest
import sample_files
from helpers import RESOURCES

import knarr
from knarr.mcp import editing, wording

NOTE = f"{RESOURCES}/notes/plan.md"
MISSING = f"{RESOURCES}/nowhere"
SKILL = "---\nname: tar-hull\ndescription: Tar the hull of a boat before winter.\n---\nBrush it on warm.\n"


@pytest.fixture
def host(served):
    with mcp_clients.connect(mcp_clients.http(served.url)) as connected:
        yield connected


def test_every_address_that_a_tool_gives_can_be_read(host, served):
    odd = f"{RESOURCES}/notes/two  spaces #1.md"
    host("write", uri=odd, content="# Oars\n\nThe oars are kept in the boathouse.\n", wait=True)
    results = [
        host("find", query="oars boathouse"),
        host("find", query="oars boathouse", read_content=True, context_type=["resource"]),
        host("search", query="where are the oars kept"),
        host("grep", pattern=["BOATHOUSE", "kept"], case_insensitive=True).partition(": ")[0],
        host("glob", pattern="**/*.md", uri=RESOURCES),
        host("list", uri=f"{RESOURCES}/notes"),
        host("tree", uri=f"{RESOURCES}/notes"),
    ]
    for result in results:
        assert "boathouse" in host("read", uris=[re.search("viking://.*", result)[0]]), result
    assert "boathouse" in host("recall", query="where are the oars kept")
    directory = re.search("viking://.*", host("find", query="oars", level=[0], min_score=0))[0]
    assert served.db.stat(directory)


def test_a_bad_address_is_an_error_on_every_tool_that_takes_one(host, served):
    served.db.write(NOTE, "oars")
    others = {
        "find": {"query": "oars"},
        "search": {"query": "oars"},
        "recall": {"query": "oars"},
        "grep": {"pattern": ["oars"]},
        "glob": {"pattern": "*"},
        "write": {"content": "oars"},
        "edit": {"old_string": "a", "new_string": "b"},
        "add_resource": {"path": f"{served.url}/health"},
        "add_skill": {"data": SKILL},
    }
    checked = []
    for tool in host.tools():
        for name in {"uri", "uris", "target_uri", "to"} & tool.input_schema["properties"].keys():
            cases = {"nowhere": "INVALID_URI", "viking://user/other/memories/a.md": "PERMISSION_DENIED"}
            cases |= {} if tool.name in ("write", "add_resource") else {MISSING: "NOT_FOUND"}
            for uri, code in cases.items():
                arguments = others.get(tool.name, {}) | {name: [uri] if name == "uris" else uri}
                assert host.refuses(tool.name, **arguments).startswith(f"{code}: "), (tool.name, uri)
            checked.append(tool.name)
    assert len(checked) == len(host.tools()) - 1  # remember takes none


def test_only_an_absent_word_gives_no_matches(host, served):
    served.db.write(NOTE, "oars")
    with pytest.raises(knarr.Invalid) as raised:
        served.db.grep("[oar")
    assert host.refuses("grep", pattern=["oars", "[oar"]) == f"INVALID_ARGUMENT: {raised.value}"
    assert host("grep", pattern=["rudder"]) == "No matches."


def test_arguments_are_refused_and_never_ignored(host, served):
    for tool in host.tools():
        assert host.refuses(tool.name, acl={}).startswith(f"UNIMPLEMENTED: {tool.name} does not support 'acl'")
    assert host.refuses("health").startswith("NOT_FOUND: ")
    for tool, arguments in [
        ("find", {}),
        ("find", {"query": "oars", "limit": "ten"}),
        ("read", {"uris": []}),
        ("remember", {"messages": []}),
        ("remember", {"messages": [{"role": "user", "content": " "}]}),
        ("remember", {"messages": [{"role": "user", "content": "Oars.", "peer_id": "ferry"}]}),
        ("add_resource", {}),
        ("add_resource", {"temp_file_id": "upload", "watch_interval": 5}),
        ("add_skill", {"data": SKILL, "target_uri": RESOURCES}),
    ]:
        assert host.refuses(tool, **arguments).startswith("INVALID_ARGUMENT: "), (tool, arguments)
    assert served.db.sessions() == []
    assert RESOURCES in host("list", uri=None, limit=None)


def test_following_the_cuts_reads_a_file_exactly(host, served):
    chance = random.Random(6)
    text = "".join("".join(chance.choices("ab 船\f\u2028", k=chance.randrange(300))) + "\n" for _ in range(500))
    served.db.write(f"{RESOURCES}/long.log", text)
    pieces, offset = [], 0
    while offset is not None:
        result = host("read", uris=[f"{RESOURCES}/long.log"], offset=offset, limit=chance.choice([-1, -1, 40]))
        assert len(result.encode()) <= wording.MAX_BYTES
        piece, _, note = result.partition("\n")[2].partition("[Cut")
        pieces.append(piece)
        offset = int(re.search(r"offset=(\d+)", note)[1]) if note else None
    assert len(pieces) > 2 and "".join(pieces) == text
    assert "500 lines" in host.refuses("read", uris=[f"{RESOURCES}/long.log"], offset=500)


def test_results_are_bounded_and_say_so(host, served):
    files = [served.db.write(f"{RESOURCES}/{number}.log", "oar " * 12_000 + "\noar\n").uri for number in range(3)]
    for tool, arguments in [
        ("read", {"uris": files}),
        ("find", {"query": "oar", "read_content": True, "min_score": 0}),
        ("list", {"uri": RESOURCES, "limit": 2}),
        ("tree", {"uri": RESOURCES, "node_limit": 2}),
        ("glob", {"pattern": "**/*.log", "node_limit": 2}),
        ("grep", {"pattern": ["oar"], "node_limit": 2}),
    ]:
        result = host(tool, **arguments)
        assert len(result.encode()) <= wording.MAX_BYTES and "[Cut" in result, tool
    assert all(file in host("read", uris=files) for file in files)
    assert "[Cut" not in host("list", uri=RESOURCES, limit=2, offset=2)


def test_edit_needs_one_match_and_the_version_that_was_read(host, served):
    served.db.write(NOTE, "oar, oar\n")
    version = int(re.search(r"version (\d+)", host("read", uris=[NOTE]))[1])
    assert "2 times" in host.refuses("edit", uri=NOTE, old_string="oar", new_string="sail")
    assert "is not in" in host.refuses("edit", uri=NOTE, old_string="o.r", new_string="sail")
    assert "whole file" in host.refuses("edit", uri=f"{NOTE}#L1", old_string=",", new_string=";")
    host("edit", uri=NOTE, old_string="oar", new_string=r"\1", replace_all=True, if_version=version)
    assert host.refuses("edit", uri=NOTE, old_string=",", new_string=";", if_version=version).startswith("CONFLICT: ")
    assert served.db.read(NOTE) == "\\1, \\1\n"


def test_edit_does_not_undo_a_write_that_overtakes_it(words_db, monkeypatch):
    write = words_db.write
    write(NOTE, "oar")

    def overtaken(*arguments, **options):
        write(NOTE, "oar and rudder")
        return write(*arguments, **options)

    monkeypatch.setattr(words_db, "write", overtaken)
    with pytest.raises(knarr.Conflict):
        editing.replace(words_db, NOTE, "oar", "sail", everywhere=False, if_version=None)
    assert words_db.read(NOTE) == "oar and rudder"


def test_edit_keeps_line_ends_and_never_overwrites_a_converted_document(host, served):
    served.db.write(NOTE, "\ufeffoar\r\nmast\r\nkeel\r\n".encode())
    host("edit", uri=NOTE, old_string="oar\nmast", new_string="oar\nsail")
    assert served.db.download(NOTE) == "\ufeffoar\r\nsail\r\nkeel\r\n".encode()
    for name, data in {
        "a.csv": b"part,count\noar,2\n",
        "a.html": b"<html><body><p>One <b>oar</b> is left.</p></body></html>",
        "a.docx": sample_files.docx("<w:p><w:r><w:t>One oar is left.</w:t></w:r></w:p>"),
    }.items():
        uri = served.db.write(f"{RESOURCES}/{name}", data).uri
        assert "oar" in host("read", uris=[uri])
        assert "converted" in host.refuses("edit", uri=uri, old_string="oar", new_string="sail")
        assert served.db.download(uri) == data


def test_what_is_remembered_is_recalled_until_it_is_forgotten(host, served):
    said = [
        {"role": "user", "content": "Never mock the database in tests."},
        {"role": "assistant", "content": "The duplicate charge came from the idempotency key."},
    ]
    session = host("remember", messages=said).split()[-1]
    assert "idempotency key" in host("recall", query="what caused the duplicate charge")
    assert "Never mock" in host("recall", query="mock the database in tests")
    served.db.wait()
    for memory in served.db.memories():
        host("forget", uri=memory.uri)
    assert "recursive" in host.refuses("forget", uri=session)
    host("forget", uri=session, recursive=True)
    assert host("grep", pattern=["mock", "idempotency"]) == "No matches."


def test_a_peer_keeps_projects_apart(host):
    for peer, runner in {"ferry": "make check", "barge": "tox"}.items():
        host("remember", messages=[{"role": "user", "content": f"Tests run with {runner}."}], peer=peer)
    recalled = host("recall", query="how do tests run", peer="barge")
    assert "tox" in recalled and "make check" not in recalled


def test_skills_are_listed_and_installed(host, served):
    assert host("add_skill", data=SKILL, list_only=True).startswith("tar-hull: Tar the hull")
    assert served.db.skills() == []
    assert host("add_skill", data=SKILL, target_uri="viking://agent/skills/").endswith("viking://agent/skills/tar-hull")
    assert host("add_skill", data=SKILL).endswith("viking://user/default/skills/tar-hull")
