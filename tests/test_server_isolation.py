"""Every route and every MCP tool, with requests made from its schema, so that a new one is covered without a name.

No request holds the word "puffin", and all of Ada's private data does: in its text, and in some of its names.
"""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import quote

import msgspec
import pytest
from helpers import RESOURCES, make_folder
from serving import serve

import knarr
import knarr.mcp.server
from knarr.mcp.table import TOOLS
from knarr.server import decoding, routes  # noqa: F401 (they register)
from knarr.server.routing import ROUTES
from knarr.store import Identity

HOME = "viking://user/ada"
SECRET = f"{HOME}/memories/locker.md"
VAULT = f"{RESOURCES}/vault"
ABOVE = [None, "viking://user", RESOURCES]
INSIDE = [HOME, SECRET, f"{HOME}/sessions/monday", f"{HOME}/resources/watched", VAULT]
MISSING = f"{RESOURCES}/missing"

ADDRESS = re.compile(r"(?!exclude)(.*_)?uris?|under|old")
ALWAYS_GIVEN = ("query", "session", "session_id", "recursive", "temp_file_id")
BY_NAME = {
    "new|to|to_uri|parent": f"{RESOURCES}/taken",
    "query|pattern|text|content|name|skill_name": "locker",
    "session|session_id": "monday",
    "account|account_id": "acme",
    "principal": "user:*",
    "archive_id": "archive_001",
    "every": "1h",
    "recursive": True,
}


@dataclass
class Operation:
    """A route or a tool. `fields` has the schema of each parameter."""

    name: str
    fields: dict
    required: list
    route: object = None

    @property
    def addresses(self):
        return [name for name in self.fields if ADDRESS.fullmatch(name)]

    def arguments(self, place, known):
        values = {name: self._example(name, self.fields[name], known) for name in self.required}
        values |= {name: _named(name, known) for name in ALWAYS_GIVEN if name in self.fields}
        for name in self.addresses[:1] if place else ():
            values[name] = [place] if self.fields[name].get("type") == "array" else place
        return values

    def send(self, served, key, values, known):
        if self.route is None:
            call = {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"name": self.name, "arguments": values},
            }
            return served.call(
                "POST", "/mcp", key=key, json=call, headers={"Accept": "application/json, text/event-stream"}
            )
        if "watches" in self.name:  # where the protocol calls a watch's id a task_id
            known = {"task_id": 1}
        path = re.sub(r"{(\w+)[^}]*}", lambda found: quote(str(_named(found[1], known) or "1")), self.route.path)
        if self.route.parameters and decoding.takes_upload(self.route.parameters):
            return served.call("POST", path, key=key, files=dict.fromkeys(self.required, ("a.md", b"a")))
        where = "params" if self.route.method in ("GET", "DELETE") else "json"
        return served.call(self.route.method, path, key=key, **{where: values})

    def _example(self, name, schema, known):
        schema = next(iter(schema.get("anyOf", ())), schema)
        kind = schema.get("type")
        if "enum" in schema:
            return schema["enum"][-1]
        if kind == "array":
            return [self._example(name, schema.get("items", {}), known)]
        if kind == "object":
            return {each: self._example(each, schema["properties"][each], known) for each in schema.get("required", ())}
        if kind in ("integer", "number", "boolean"):
            return kind == "boolean" or 1
        return _named(name, known) or (SECRET if ADDRESS.fullmatch(name) else "locker")


def _named(name, known):
    return next((value for names, value in (BY_NAME | known).items() if re.fullmatch(names, name)), None)


def _inlined(schema, definitions):
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _inlined(value, definitions) for key, value in schema.items()}


def operations():
    for route in ROUTES:
        schema = msgspec.json.schema(route.parameters) if route.parameters else {}
        schema = _inlined(schema, schema.get("$defs"))
        yield Operation(f"{route.method} {route.path}", schema.get("properties", {}), schema.get("required", []), route)
    for tool in TOOLS.values():
        yield Operation(tool.name, tool.schema.get("properties", {}), tool.schema.get("required", []))


class Team:
    """Ada and Bob are users of Acme, and Cy is its admin. Another Ada is the admin of another account."""

    def __init__(self, served, folder):
        self.served, self.folder = served, make_folder(folder, {"puffin.md": "A locker for a puffin."})
        self.keys = {"admin": served.db.add_account("acme", "cy"), "namesake": served.db.add_account("other", "ada")}
        self.keys |= {
            role: served.db.add_user(name, account="acme") for role, name in [("owner", "ada"), ("user", "bob")]
        }
        served.db.add_user("dee", account="acme")  # whom the admin may delete
        self.ada = knarr.Database(served.engine, Identity("acme", "ada"))
        self.known = {"user|user_id": "dee"}

    def store_secrets(self, suffix="", *, in_vault):
        ada, key = self.ada, self.keys["owner"]
        ada.write(SECRET + suffix, "The locker word is puffin.")
        ada.write(f"{HOME}/resources/locker/puffin{suffix}.md", "The locker word is puffin.")
        ada.tag(SECRET, f"word{suffix}=puffin")
        ada.link(RESOURCES, SECRET + suffix, "puffin")
        ada.watch(self.folder, f"{HOME}/resources/watched{suffix}")
        ada.add_skill(data={"name": f"locker{suffix}", "description": "A puffin's locker.", "content": "Say puffin."})
        ada.session(f"puffin{suffix}").add("user", "Where is the locker, puffin?")
        ada.session("monday").add("user", f"Never say the locker word{suffix}, puffin.")
        self.known["task|task_id"] = ada.session("monday").commit().task_id
        upload = self.served.result("POST", "resources/temp_upload", key=key, files={"file": ("a.md", b"puffin")})
        self.known |= upload
        if in_vault:
            admin = knarr.Database(self.served.engine, Identity("acme", "cy", "admin"))
            admin.mkdir(VAULT)
            admin.set_acl(VAULT, {"user:ada": "write"}, restricted=True)
            ada.write(f"{VAULT}/puffin{suffix}.md", "The locker word is puffin.")
        ada.wait()

    def requests(self, places):
        for operation in operations():
            for place in places if operation.addresses else [None]:
                yield operation, operation.arguments(place, self.known)

    def send(self, who, operation, values):
        return operation.send(self.served, self.keys[who], values, self.known)

    def own_data(self):
        files = [each.uri for each in self.ada.tree(HOME) if not each.is_dir]
        return {uri: (self.ada.read(uri), self.ada.tags(uri)) for uri in files}, len(self.ada.watches())


@pytest.fixture
def team(store, tmp_path):
    with serve(store, rate=10**6) as served:
        yield Team(served, tmp_path / "folder")


def without_noise(reply):
    """Times, and fractions: a score depends on how rare a word is in the account's whole index."""
    return re.sub(r'"\w*(_ms|seconds)": ?\d+|\d{4}-\d\d-\d\dT[\d:.]+|\d+\.\d+(e-\d+)?', "", reply.text)


@pytest.mark.parametrize("stranger", ["user", "admin", "namesake"])
def test_no_operation_shows_or_changes_what_is_private_to_another(team, store, stranger):
    team.store_secrets(in_vault=stranger != "admin")
    before, harmless, understood = team.own_data(), [], set()
    with closing(sqlite3.connect(store / "knarr.db")) as raw:
        for operation, values in team.requests([*ABOVE, *INSIDE]):
            version = raw.execute("PRAGMA data_version").fetchone()
            reply = team.send(stranger, operation, values)
            assert "puffin" not in reply.text.lower(), (operation.name, values, reply.text)
            if not re.search('validation_errors|are not valid|"INTERNAL"', reply.text):
                understood.add(operation.name)
            if raw.execute("PRAGMA data_version").fetchone() != version:
                team.served.call("POST", "knarr/wait", key=team.keys[stranger])
            elif reply.is_success and not any(place in str(values) for place in INSIDE):
                harmless.append((operation, values))
    assert team.own_data() == before

    # What can be asked twice with one answer must keep that answer, counts included, while Ada stores more.
    def answers():
        return [without_noise(team.send(stranger, *each)) for each in harmless]

    first, second = answers(), answers()
    known = dict(team.known)
    team.store_secrets("2", in_vault=stranger != "admin")
    team.known = known
    asked = zip(harmless, first, second, answers(), strict=True)
    changed = [(operation.name, values) for (operation, values), one, two, after in asked if one == two != after]
    assert not changed, str(changed)
    assert {each.name for each in operations()} - understood == set(), "they fail, or BY_NAME lacks a parameter"


def test_the_same_requests_do_show_ada_her_own(team):
    """Or the test above could pass with requests that reach nothing."""
    team.store_secrets(in_vault=True)
    looking = (
        each
        for each in team.requests([SECRET, HOME])
        if not re.search("DELETE|rm|mv|forget|remove|write|undo", each[0].name)
    )
    showing = {
        operation.name for operation, values in looking if "puffin" in team.send("owner", operation, values).text
    }
    assert len(showing) >= 30 and showing & TOOLS.keys(), showing


def test_a_bad_pattern_and_a_missing_address_are_errors_everywhere(team):
    team.ada.write(f"{RESOURCES}/notes.md", "Herring.")

    def error_of(operation, values):
        reply = team.send("owner", operation, values)
        if operation.route:
            return None if reply.is_success else reply.json()["error"]["code"]
        result = json.loads(re.search(r"{.*}", reply.text)[0])["result"]
        return result["content"][0]["text"].partition(":")[0] if result.get("isError") else None

    # These make what is missing or, as the protocol has it, remove it again without complaint.
    making = re.compile("write|mkdir|add|resources$|skills|knarr/watch$|remember|DELETE /api/v1/fs")
    silent = []
    for operation in operations():
        if "grep" in operation.name:
            for pattern, expected in [("[oar", "INVALID_ARGUMENT"), ("absent", None)]:
                values = operation.arguments(RESOURCES, team.known)
                values["pattern"] = [pattern] if isinstance(values["pattern"], list) else pattern
                assert error_of(operation, values) == expected, (operation.name, pattern)
        if operation.addresses and not making.search(operation.name):
            values = operation.arguments(MISSING, team.known)
            values = {
                name: value for name, value in values.items() if name in operation.required or "session" not in name
            }
            error = error_of(operation, values)
            if not error or (error != "NOT_FOUND" and re.search(r"\b(grep|find|read)$", operation.name)):
                silent.append((operation.name, error))
    assert silent == []
