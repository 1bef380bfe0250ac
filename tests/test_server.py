"""What the server does for every route: guards, limits, errors, metrics and the reference."""

import http.client
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import PATIENCE, eventually
from serving import serve

from knarr.server import app, limits
from knarr.server.routing import ROUTES, Parameters, Route, Upload

ROOT_KEY = "a-made-up-root-key-that-is-long-enough"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}


class Words(Parameters):
    text: str


class Form(Parameters):
    file: Upload


@pytest.fixture
def add_route(monkeypatch):
    """Routes for this test alone, to be added before its server starts. Three are there already."""
    routes = [*ROUTES]
    monkeypatch.setattr(app, "ROUTES", routes)

    def add(method, path, handler, parameters=None, waits=False):
        routes.append(Route(method, path, handler, parameters, "member", waits))

    add("POST", "/echo", lambda call, words: words.text, Words)
    add("POST", "/size", lambda call, form: len(form.file.file.read()), Form)
    add("GET", "/named/{name}", lambda call: [call.path["name"], call.who.user])
    return add


@pytest.fixture
def echoing(add_route, store):
    with serve(store) as running:
        yield running


def refusal(reply):
    return reply.status_code, reply.json()["error"]["code"]


def test_health_and_readiness(served):
    assert served.call("GET", "/health").json()["auth_mode"] == "dev"
    assert served.call("HEAD", "/health").status_code == 200
    assert served.call("GET", "/ready").json()["checks"]["embedding"] == "not_configured"


def test_every_reply_has_an_id_and_a_time(served):
    for path in ("/health", "/nowhere", "/mcp"):
        headers = served.call("PUT", path, headers={"X-Request-ID": "trace-7"}).headers
        assert headers["x-request-id"] == "trace-7" and float(headers["x-process-time"]) >= 0
    made = {served.call("GET", "/health", headers={"X-Request-ID": "x" * 999}).headers["x-request-id"] for _ in "ab"}
    assert [len(each) for each in made] == [32, 32]


def test_unknown_routes_and_methods_get_envelopes(served):
    assert refusal(served.call("GET", "nowhere")) == (404, "NOT_FOUND")
    wrong = served.call("DELETE", "/health")
    assert (refusal(wrong), wrong.headers["allow"]) == ((405, "UNKNOWN"), "GET")


def test_names_in_paths_and_headers_arrive_whole(echoing):
    headers = {"X-OpenViking-User": "José".encode()}
    assert echoing.result("GET", "/named/a%2Fb%20%C3%A9", headers=headers) == ["a/b é", "José"]


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"text": 1}', b'{"text": "", "x": 1}', b'{"text": "\xff"}'])
def test_a_bad_body_is_a_400(echoing, body):
    assert refusal(echoing.call("POST", "/echo", content=body)) == (400, "INVALID_ARGUMENT")


def test_a_body_may_start_with_a_byte_order_mark(echoing):
    assert echoing.result("POST", "/echo", content='{"text": "é"}'.encode("utf-8-sig")) == "é"


def test_a_broken_form_is_a_400(echoing):
    for media in ("multipart/form-data", "multipart/form-data; boundary=x", "application/json"):
        reply = echoing.call("POST", "/size", content=b"no form", headers={"Content-Type": media})
        assert refusal(reply) == (400, "INVALID_ARGUMENT")


def test_an_unexpected_error_is_a_500_that_quotes_nothing(add_route, store):
    add_route("GET", "/broken", lambda call: {}["puffin"])
    with serve(store) as served:
        reply = served.call("GET", "/broken")
        assert refusal(reply) == (500, "INTERNAL")
        assert reply.headers["x-request-id"] in reply.text and "puffin" not in reply.text
        assert served.call("GET", "/health").is_success


def test_without_a_key_no_route_answers_a_web_page(served):
    port = served.url.rpartition(":")[2]
    foreign = [
        {"Host": "pages.example"},
        {"Host": f"localhost.pages.example:{port}"},
        {"Host": "127.0.0.1.pages.example"},
        {"Origin": "https://pages.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
        {"X-Forwarded-For": "192.0.2.1"},
    ]
    for method, path in [*((route.method, route.path) for route in ROUTES), ("POST", "/mcp")]:
        for headers in foreign:
            assert refusal(served.call(method, path, headers=headers)) == (403, "PERMISSION_DENIED"), (path, headers)


def test_without_a_key_its_own_page_passes_and_others_can_only_link_to_the_docs(echoing):
    host = echoing.url.replace("http://127.0.0.1", "localhost")
    own = {"Host": host, "Origin": f"http://{host}", "Referer": f"http://{host}/docs", "Sec-Fetch-Site": "same-origin"}
    assert echoing.result("POST", "/echo", json={"text": "hello"}, headers=own) == "hello"
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Referer": "https://pages.example/form"}):
        assert echoing.call("POST", "/size", files={"file": b"x"}, headers=headers).status_code == 403
        assert echoing.call("GET", "/docs", headers=headers).is_success


def test_a_server_beyond_loopback_never_goes_without_keys(store):
    with serve(store, is_exposed=True) as served:
        for method, path in [*((route.method, route.path) for route in ROUTES), ("POST", "/mcp")]:
            reply = served.call(method, path)
            assert reply.status_code == 503 and "knarr admin root-key" in reply.text


def test_with_a_key_only_health_and_the_reference_are_open(store, monkeypatch):
    monkeypatch.setenv("KNARR_ROOT_KEY", ROOT_KEY)
    with serve(store) as served:
        answered = {route.path for route in ROUTES if served.call(route.method, route.path).status_code != 401}
        assert answered == {"/health", "/ready", "/docs", "/openapi.json"}
        assert "role" not in served.call("GET", "/health", key="wrong").json()
        assert served.call("GET", "/health", key=ROOT_KEY).json()["role"] == "root"
        as_a_scraper = {"Authorization": f"Bearer {ROOT_KEY}", "Host": "knarr.example"}
        assert served.call("GET", "/metrics", headers=as_a_scraper).is_success
        assert served.call("POST", "/mcp", json=PING).status_code == 401
        assert served.call("POST", "/mcp", json=PING, key=ROOT_KEY).status_code == 403


def test_mcp_is_mounted(served):
    for path in ("/mcp", "/mcp/"):
        assert '"result":{}' in served.call("POST", path, json=PING, headers=MCP_HEADERS).text


@pytest.mark.parametrize("path", ["/echo", "/size", "/mcp"])
def test_a_body_that_declares_too_much_is_refused_before_it_is_sent(echoing, path):
    connection = http.client.HTTPConnection(echoing.url.removeprefix("http://"), timeout=PATIENCE)
    connection.request("POST", path, headers={"Content-Length": str(limits.MAX_UPLOAD_BYTES + 1)})
    reply = connection.getresponse()
    assert (reply.status, json.load(reply)["error"]["code"]) == (413, "RESOURCE_EXHAUSTED")
    connection.close()


def test_a_body_of_no_declared_length_is_counted_and_an_upload_may_be_larger(echoing, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 1000)
    assert echoing.call("POST", "/echo", content=iter([b" " * 600] * 2)).status_code == 413
    assert echoing.result("POST", "/size", files={"file": b"x" * 5000}) == 5000


def test_the_rate_is_limited_for_each_caller(add_route, store):
    with serve(store, rate=2) as served:
        eventually(lambda: served.call("GET", "/named/x").status_code == 429)
        assert served.call("GET", "/health").is_success
        assert served.call("GET", "/named/x", headers={"X-OpenViking-User": "other"}).is_success
        eventually(lambda: served.call("GET", "/named/x").is_success)


def test_one_callers_slow_requests_hold_up_nobody(add_route, store, monkeypatch):
    monkeypatch.setattr(limits, "THREADS", {False: 4, True: 4})
    released, begun = threading.Event(), []
    add_route("GET", "/slow", lambda call: begun.append(call) or released.wait(PATIENCE), waits=True)
    add_route("GET", "/also-waits", lambda call: "done", waits=True)
    with serve(store) as served, ThreadPoolExecutor(8) as clients:
        slow = [clients.submit(served.result, "GET", "/slow") for _ in range(8)]
        eventually(lambda: len(begun) >= 2)
        assert served.result("POST", "/echo", json={"text": "quick"}) == "quick"
        assert served.result("GET", "/also-waits", headers={"X-OpenViking-User": "other"}) == "done"
        released.set()
        assert all(each.result() for each in slow)


def test_metrics_name_routes_and_nothing_that_a_caller_sent(echoing):
    echoing.call("GET", "/named/puffin?puffin", headers={"X-OpenViking-User": "puffin"})
    echoing.call("GET", "/puffin")
    text = echoing.call("GET", "/metrics").text
    assert 'knarr_requests_total{route="GET /named/{name}",status="200"}' in text and "puffin" not in text


def test_the_reference_has_every_route_and_loads_nothing(served):
    document, page = served.call("GET", "/openapi.json").json(), served.call("GET", "/docs").text
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in operations}) == len(ROUTES)
    assert set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(document))) <= {
        *document["components"]["schemas"]
    }
    assert all(path in page for path in document["paths"])
    assert not re.search(r"<script|<link|src=|href=\"\w*:?//", page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
