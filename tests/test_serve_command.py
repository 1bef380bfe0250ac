"""`knarr serve` as a process: its start, its log, its workers and its stop."""

import json
import logging
import socket
import subprocess
import sys

import httpx2
import psutil
import pytest
from helpers import PATIENCE, RESOURCES, eventually
from serving import serve_process

from knarr.server import logs, running

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


def events(served, name):
    lines = map(json.loads, served.log.read_text().split("\n")[:-1])
    return [line for line in lines if line["event"] == name]


def test_an_address_beyond_loopback_needs_a_key(cli):
    assert "knarr admin root-key" in cli.refuses("serve", "--host", "0.0.0.0", "--port", 0)


def test_a_port_in_use_is_one_clear_line(cli):
    with running.listen("127.0.0.1", 0) as taken:
        assert "--port" in cli.refuses("serve", "--port", taken.getsockname()[1])


def test_the_server_starts_without_the_slow_libraries():
    program = "import sys, knarr.server.running; print({'mcp', 'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@posix_only
def test_sigterm_finishes_the_request_in_hand_and_the_log_holds_no_content(store, open_store):
    body = json.dumps({"uri": f"{RESOURCES}/puffin.md", "content": "puffin"}).encode()
    head = f"POST /api/v1/content/write HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    with serve_process(store) as served:
        served.call("GET", "sessions/puffin", headers={"X-OpenViking-User": "puffin", "X-Request-ID": "trace-7"})
        served.call("GET", "content/read", params={"uri": f"{RESOURCES}/puffin"})
        with socket.create_connection(("127.0.0.1", served.http.base_url.port), PATIENCE) as client:
            client.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b" 100 " in client.recv(1000)
            served.process.terminate()
            eventually(lambda: not _answers(served))
            client.sendall(body)
            assert b" 200 " in client.recv(1000)
        assert served.process.wait(PATIENCE) == 0
        assert events(served, "request")[0]["request_id"] == "trace-7" and events(served, "stopped")
        assert "puffin" not in served.log.read_text()
    assert open_store(embedder=None).read(f"{RESOURCES}/puffin.md") == "puffin"


def test_an_error_is_logged_by_its_kind_and_place_and_not_its_words():
    word = "puffin"
    with pytest.raises(ValueError) as caught:
        int(word)
    details = (ValueError, caught.value, caught.tb)
    for name, message, values in [("knarr", "No %s", (word,)), ("library", f"No {word}", ())]:
        line = logs.JsonLines().format(logging.LogRecord(name, logging.ERROR, "", 1, message, values, details))
        assert word not in line and json.loads(line)["error"] == "ValueError" and json.loads(line)["stack"]


@posix_only
def test_workers_share_the_store_and_the_metrics_and_end_with_their_parent(store, tmp_path):
    with serve_process(store, "--workers", 2, TMPDIR=str(tmp_path)) as served:
        served.result("POST", "content/write", json={"uri": f"{RESOURCES}/a.md", "content": "shared"})
        anew, reads = {"Connection": "close"}, 0
        while len({line["pid"] for line in events(served, "request")}) < 2:
            assert served.result("GET", "content/read", params={"uri": f"{RESOURCES}/a.md"}, headers=anew) == "shared"
            reads += 1
            assert reads < 20_000
        total = f'knarr_requests_total{{route="GET /api/v1/content/read",status="200"}} {reads}.0'
        eventually(lambda: total in served.call("GET", "/metrics").text)

        workers = [psutil.Process(pid) for pid in {line["pid"] for line in events(served, "request")}]
        served.process.kill()
        eventually(lambda: not any(map(_is_alive, workers)))


def _answers(served):
    try:
        return served.call("GET", "/health", headers={"Connection": "close"}).is_success
    except httpx2.TransportError:
        return False


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
