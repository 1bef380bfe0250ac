"""The HTTP client for models: retries, the circuit breaker, limits and the secrecy of keys."""

import logging
import time
import traceback
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from scripted import HANG_UP, SILENCE, Reply, ScriptedServer, failure

import knarr
from knarr.models import breaker, endpoint
from knarr.models.endpoint import Endpoint, Usage
from knarr.models.failures import TooLarge, UnusableReply

KEY = "sk-test-0123456789abcdef"
FINE = Reply({"fine": True})


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """What the client would have slept."""
    asked = []
    monkeypatch.setattr(endpoint, "sleep", asked.append)
    return asked


@pytest.fixture
def client(server):
    return Endpoint(server.url, KEY)


def ask(client, **options):
    return client.post("chat/completions", {}, dict, **options)


def let_pass(monkeypatch, seconds):
    monkeypatch.setattr(breaker, "monotonic", lambda: time.monotonic() + seconds)


def test_the_url_is_taken_whole(server):
    server.always(FINE)
    ask(Endpoint(server.url.replace("/v1", "/api/v3/?api-version=2024")))
    assert server.requests[0].path == "/api/v3/chat/completions?api-version=2024"
    assert "authorization" not in server.requests[0].headers


def test_a_local_server_is_not_reached_through_a_proxy(server, monkeypatch):
    with ScriptedServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.script(FINE)
        assert ask(Endpoint(server.url)) == FINE.body
        assert proxy.requests == []


@pytest.mark.parametrize("setback", [*map(failure, (408, 409, 429, 500, 502)), Reply(b"", 503), HANG_UP])
def test_a_passing_failure_is_retried_with_growing_waits(server, client, waits, setback):
    server.script(setback, setback, FINE)
    assert ask(client) == FINE.body
    assert 0 < waits[0] < waits[1]
    assert client.outage == ""


@pytest.mark.parametrize(
    ("headers", "wait"), [({"retry-after-ms": "1500", "Retry-After": "9"}, 1.5), ({"Retry-After": "9"}, 9)]
)
def test_the_server_chooses_the_wait(server, client, waits, headers, wait):
    server.script(failure(429, headers=headers), FINE)
    ask(client)
    assert waits == [wait]


def test_the_wait_may_be_a_date(server, client, waits, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_700_000_000)
    server.script(failure(429, headers={"Retry-After": formatdate(1_700_000_012, usegmt=True)}), FINE)
    ask(client)
    assert waits == [12]


@pytest.mark.parametrize("nonsense", ["soon", "-3", "nan", "inf"])
def test_a_senseless_wait_is_ignored(server, client, waits, nonsense):
    server.script(failure(429, headers={"Retry-After": nonsense}), FINE)
    ask(client)
    assert 0 < waits[0] < 1


def test_a_long_wait_opens_the_breaker_and_holds_no_thread(server, client, waits, monkeypatch):
    server.script(failure(429, headers={"Retry-After": "600"}))
    with pytest.raises(knarr.Unavailable):
        ask(client)
    let_pass(monkeypatch, 300)
    assert "429" in client.outage
    assert waits == []


def test_a_server_that_is_down_is_left_alone_and_then_tried_again(server, client, monkeypatch):
    server.always(failure(503, "loading the model"))
    for urgent in (False, False, True):
        with pytest.raises(knarr.Unavailable, match="loading the model"):
            ask(client, urgent=urgent)
    assert len(server.requests) == 3
    assert "loading the model" in client.outage

    server.always(FINE)
    let_pass(monkeypatch, breaker.PAUSE_SECONDS)
    assert client.outage == ""
    assert ask(client) == FINE.body


def test_an_urgent_call_gives_up_at_once_and_does_not_stop_background_work(server, client, monkeypatch):
    monkeypatch.setattr(endpoint, "URGENT_TIMEOUT_SECONDS", 0.05)
    server.always(SILENCE)
    for _ in range(2):
        with pytest.raises(knarr.Unavailable):
            ask(client, urgent=True)
    assert client.usage.requests == 1
    server.always(FINE)
    assert ask(client) == FINE.body


@pytest.mark.parametrize("status", [400, 401, 404, 501])
@pytest.mark.parametrize(
    "body", [{"error": {"message": "No way"}}, {"message": "No way"}, {"error": "No way"}, b"No way"]
)
def test_a_refusal_is_final_and_gives_the_servers_words(server, client, status, body):
    server.script(Reply(body, status))
    with pytest.raises(knarr.Invalid, match=rf"{status}\): No way$"):
        ask(client)
    assert (len(server.requests), client.outage) == (1, "")


def test_a_500_for_too_large_an_input_is_not_retried(server, client):
    server.script(failure(500, "input (700 tokens) is too large to process"))
    with pytest.raises(TooLarge):
        ask(client)
    assert (len(server.requests), client.outage) == (1, "")


def test_a_redirect_is_not_followed(server, client):
    with ScriptedServer() as other:
        server.script(Reply(status=307, headers={"Location": other.url}))
        with pytest.raises(knarr.Invalid, match="redirects"):
            ask(client)
        assert other.requests == []


def test_a_reply_has_a_size_limit(server, client, monkeypatch):
    monkeypatch.setattr(endpoint, "MOST_REPLY_BYTES", 1000)
    server.script(Reply({"text": "x" * 1000}))
    with pytest.raises(UnusableReply, match="over 1,000 bytes"):
        ask(client)


def test_usage_adds_up_across_threads(server, client):
    server.always("Hello.")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(ask, [client] * 20))
    assert client.usage == Usage(requests=20, input_tokens=140, output_tokens=60)


@pytest.mark.parametrize("status", [200, 401, 503])
@pytest.mark.parametrize("place", ["key", "password", "query"])
def test_credentials_are_sent_and_never_shown_even_when_echoed(server, caplog, place, status):
    basic = b64encode(f"ada:{KEY}".encode()).decode()
    client, sent = {
        "key": (Endpoint(server.url, KEY), f"Bearer {KEY}"),
        "password": (Endpoint(server.url.replace("//", f"//ada:{KEY}@")), f"Basic {basic}"),
        "query": (Endpoint(f"{server.url}?key={KEY}"), f"?key={KEY}"),
    }[place]
    server.always(Reply(f"{'.' * 470} {sent} {KEY}".encode(), status, {"X-Echo": sent}))
    with caplog.at_level(logging.DEBUG), pytest.raises(knarr.Error) as raised:
        ask(client)

    assert server.requests[0].headers.get("authorization", server.requests[0].path).endswith(sent)
    shown = "".join([*traceback.format_exception(raised.value), caplog.text, repr(client), client.outage])
    assert "***" in shown
    assert KEY[:10] not in shown
    assert basic[:10] not in shown


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (f"localhost/{KEY}", ""),
        (f"http://ada:{KEY}/x@localhost", ""),
        (f"http://ada:12/{KEY}@localhost", ""),
        (f"http://ada:{KEY}@localhost", KEY),
        ("http://localhost", f"{KEY}\n{KEY}"),
    ],
)
def test_a_malformed_url_or_key_is_refused_without_being_quoted(url, key):
    with pytest.raises(knarr.Invalid) as raised:
        Endpoint(url, key)
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_placeholder_key_does_not_garble_messages(server):
    server.script(failure(400, "max_tokens is not supported"))
    with pytest.raises(knarr.Invalid, match="max_tokens"):
        ask(Endpoint(server.url, "x"))
