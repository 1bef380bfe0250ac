"""knarr and OpenViking on loopback, each in a temporary home."""

import argparse
import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SKILL = "---\nname: tides\ndescription: Read tide tables for a harbour.\n---\nLook up the harbour first.\n"


def environment_option(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--environment", type=Path, required=True, help="a virtual environment with openviking in it")
    return parser.parse_args().environment.resolve()


def variables(home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


@contextmanager
def knarr(home: Path) -> Iterator[str]:
    port = _free_port()
    own = {"KNARR_STORE": str(home / "store"), "KNARR_EMBEDDER": "none"}
    with _running([sys.executable, "-m", "knarr", "serve", "--port", str(port)], port, home, own) as url:
        yield url


@contextmanager
def openviking(environment: Path, home: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Models) as models:
        threading.Thread(target=models.serve_forever, daemon=True).start()
        model = {"provider": "openai", "api_base": f"http://127.0.0.1:{models.server_port}/v1", "api_key": "unused"}
        port = _free_port()
        settings = {
            "storage": {"workspace": str(home / "openviking")},
            "embedding": {"dense": model | {"model": "minilm", "dimension": 384, "input": "text"}},
            "vlm": model | {"model": "scripted"},
            "server": {"host": "127.0.0.1", "port": port},
        }
        (home / "ov.conf").write_text(json.dumps(settings))
        command = [str(environment / "bin/openviking-server"), "--config", str(home / "ov.conf")]
        with _running(command, port, home, {}) as url:
            yield url
        models.shutdown()


class _Models(BaseHTTPRequestHandler):
    """Vectors made of a text's hash, and the one reply that OpenViking takes for both a summary and no memories."""

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {"model": "stub", "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
        if "input" in asked:
            texts = asked["input"] if isinstance(asked["input"], list) else [asked["input"]]
            vectors = [[byte / 255 for byte in hashlib.shake_128(str(text).encode()).digest(384)] for text in texts]
            reply["data"] = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        else:
            message = {"role": "assistant", "content": "sdk.commit()"}
            reply["choices"] = [{"index": 0, "finish_reason": "stop", "message": message}]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def _running(command: list[str], port: int, home: Path, own: dict[str, str]) -> Iterator[str]:
    url, log = f"http://127.0.0.1:{port}", home / f"{port}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=variables(home) | own, cwd=home, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _is_up(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield url
    finally:
        process.kill()
        process.wait()


def _is_up(url: str) -> bool:
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/health"):
        return True
    return False


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
