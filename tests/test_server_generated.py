"""Requests that are generated from the OpenAPI document never give a 500.

KNARR_TEST_EXAMPLES sets how many go to each route.
"""

import os
from contextlib import suppress
from urllib.parse import quote

import pytest
from helpers import RESOURCES
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from serving import serve

from knarr.errors import Exists, Forbidden
from knarr.ingest import fetching
from knarr.server import openapi
from knarr.server.routing import ROUTES

EXAMPLES = int(os.environ.get("KNARR_TEST_EXAMPLES", "6"))
DOCUMENT = openapi.document(ROUTES)
OPERATIONS = [(method, path) for path, methods in DOCUMENT["paths"].items() for method in methods]

# Random text is refused at the door. These get further in.
ADDRESSES = [f"{RESOURCES}/notes", f"{RESOURCES}/notes/a.md", f"{RESOURCES}/new/b.md", "viking://", "viking://~"]
AWKWARD = ["", " ", "\0", "..", "(", "k=v", "user", "default", "monday", "2h", "9999-12-31T23:59:59-23:00", "x" * 300]
EXTREMES = {
    "string": AWKWARD,
    "integer": [-1, 0, 1, 5, 2**63 - 1, 2**63, -(2**64)],
    "number": [-1.0, 0.0, 0.5, 1e308],
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    def refuse(*_):
        raise Forbidden("Nothing is fetched in this test.")

    with pytest.MonkeyPatch.context() as patch:
        # Every use of the network goes through one of these.
        for way_out in ("_download", "_check_out", "_repository"):
            patch.setattr(fetching.Fetcher, way_out, refuse)
        with serve(tmp_path_factory.mktemp("store")) as running:
            yield running


def values(schema, name=""):
    """What the schema allows, with much weight on real addresses and on the edges of each type."""
    if "$ref" in schema:
        return st.deferred(lambda: values(DOCUMENT["components"]["schemas"][openapi.name_of(schema)], name))
    if "anyOf" in schema:
        return st.one_of([values(each, name) for each in schema["anyOf"]])
    if "properties" in schema:
        return objects(schema["properties"], schema.get("required", ()))
    if schema.get("items"):
        return st.lists(values(schema["items"], name), max_size=3)
    if isinstance(schema.get("additionalProperties"), dict):
        return st.dictionaries(st.sampled_from(AWKWARD), values(schema["additionalProperties"]), max_size=2)
    if schema.get("type") == "string" and (name.endswith(("uri", "uris")) or name in ("to", "parent", "under")):
        return st.sampled_from(ADDRESSES * 3 + AWKWARD[:3])
    edges = EXTREMES.get(schema.get("type"))
    return st.sampled_from(edges) | from_schema(schema) if edges else from_schema(schema)


@st.composite
def objects(draw, properties, required):
    """Few optional fields at a time, since one bad field hides what the others would do."""
    chosen = draw(st.lists(st.sampled_from(sorted(properties)), max_size=3)) if properties else []
    return {name: draw(values(properties[name], name)) for name in dict.fromkeys([*required, *chosen])}


@st.composite
def requests(draw, path, operation):
    for each in operation["parameters"]:
        if each["in"] == "path":
            text = draw(st.sampled_from(["monday", "default", "1"]) | values(each["schema"]).filter(bool))
            path = path.replace(f"{{{each['name']}}}", quote(text, safe="").replace(".", "%2E"))
    query = [each for each in operation["parameters"] if each["in"] == "query"]
    required = [each["name"] for each in query if each["required"]]
    options = {"params": draw(objects({each["name"]: each["schema"] for each in query}, required))}
    for media, content in operation.get("requestBody", {}).get("content", {}).items():
        body = draw(values(content["schema"]))
        if media == "application/json":
            options["json"] = body
        else:
            options["files"] = {"file": (body.pop("file"), draw(st.binary()))} if "file" in body else {}
            options["data"] = {name: str(value) for name, value in body.items()}
    return path, options


def new_key(served, path):
    """For each request, since the one before may have revoked the last, or removed its account."""
    if "/admin/" in path:
        return served.db.new_root_key()
    with suppress(Exists):
        return served.db.add_user("default", "admin")
    return served.db.rotate_key("default")


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_generated_request_gives_a_500(served, method, path):
    served.db.write(f"{RESOURCES}/notes/a.md", "# Monday\n\nThe user asked for x.\n")
    served.db.session("monday").add("user", "Carry on.")

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(requests(path, DOCUMENT["paths"][path][method]))
    def check(request):
        reply = served.call(method.upper(), request[0], key=new_key(served, path), **request[1])
        assert reply.status_code not in (401, 500), reply.text  # a 401 would mean that the rest tests nothing

    check()
