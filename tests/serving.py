"""Real servers on free loopback ports: in a thread, which is quick, or as `knarr serve` in a process."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import psutil
import uvicorn
from helpers import PATIENCE, eventually

import knarr
from knarr.engine import Engine
from knarr.server import app, running


@dataclass
class Reachable:
    url: str
    http: httpx2.Client  # its base is `url`

    def call(self, method: str, path: str, *, key: str | None = None, **options: Any) -> httpx2.Response:
        """A path that does not start with "/" is under /api/v1."""
        headers = ({"X-API-Key": key} if key else {}) | options.pop("headers", {})
        return self.http.request(method, path if path[0] == "/" else f"/api/v1/{path}", headers=headers, **options)

    def result(self, method: str, path: str, **options: Any) -> Any:
        """The result of a call that must succeed."""
        reply = self.call(method, path, **options)
        assert reply.is_success, reply.text
        return reply.json()["result"]


@dataclass
class Served(Reachable):
    db: knarr.Database  # the same store, opened locally as the default user
    engine: Engine


@dataclass
class ServedProcess(Reachable):
    process: subprocess.Popen[bytes]
    log: Path


@contextmanager
def serve(store: Path, *, embedder: Any = None, **options: Any) -> Iterator[Served]:
    """`embedder` is that of `knarr.open`, but no model is the default. The options go to `app.create`."""
    with knarr.open(store, embedder=embedder) as db, running.listen("127.0.0.1", 0) as listener:
        url = running.url_of(listener)
        server = uvicorn.Server(running.configure(app.create(db._engine, **options)))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with _client(url) as http:
                yield Served(url, http, db, db._engine)
        finally:
            eventually(lambda: server.started or not thread.is_alive())
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def serve_process(store: Path, *arguments: object, **variables: str) -> Iterator[ServedProcess]:
    """`knarr serve` with these arguments and environment variables. It has no model unless KNARR_EMBEDDER names one."""
    command = [sys.executable, "-m", "knarr", "serve", "--port", "0", *map(str, arguments)]
    env = os.environ | {"KNARR_STORE": str(store), "KNARR_EMBEDDER": "none"} | variables
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with log.open("wb") as output:
            process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            eventually(lambda: _announced(log) or process.poll() is not None)
            url = _announced(log)
            assert url, log.read_text()
            with _client(url) as http:
                yield ServedProcess(url, http, process, log)
        finally:
            if process.poll() is None:
                for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
            process.wait()


def _announced(log: Path) -> str | None:
    whole_lines = log.read_text().split("\n")[:-1]
    return next((json.loads(line)["url"] for line in whole_lines if '"listening"' in line), None)


def _client(url: str) -> httpx2.Client:
    return httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False)
