"""Servers as processes, and a client light enough not to be what is measured."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psutil

PATIENCE = 600
UNREACHABLE = (OSError, http.client.HTTPException)


class Refused(Exception):
    """The server answered, and not with success."""


class Client:
    """One connection, kept alive, and opened again after a failure."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)

    def get(self, path: str, **query: object) -> Any:
        return self._send("GET", f"{path}?{urlencode(query)}", None)

    def post(self, path: str, **body: object) -> Any:
        return self._send("POST", path, json.dumps(body).encode())

    def _send(self, method: str, path: str, body: bytes | None) -> Any:
        path = path if path.startswith("/") else f"/api/v1/{path}"
        try:
            self._connection.request(method, path, body, {"Content-Type": "application/json"})
            reply = self._connection.getresponse()
            content = reply.read()
        except UNREACHABLE:
            self._connection.close()
            raise
        if reply.status != 200:
            raise Refused(f"{method} {path}: {reply.status} {content[:300]!r}")
        return json.loads(content).get("result")


class Server:
    """It is ready when the constructor returns."""

    def __init__(self, command: Sequence[object], port: int, log: Path, env: Mapping[str, str]) -> None:
        self.port = port
        began = time.perf_counter()
        with log.open("ab") as output:
            self._process = psutil.Popen(
                [*map(str, command)], env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        while not self._is_ready():
            if self._process.poll() is not None or time.perf_counter() > began + PATIENCE:
                self.kill()
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.01)
        self.seconds_to_ready = time.perf_counter() - began

    def megabytes(self) -> float:
        """Resident, in all its processes."""
        return sum(each.memory_info().rss for each in self._family()) / 2**20

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for each in self._family():
                each.kill()
        self._process.wait()

    def _family(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]

    def _is_ready(self) -> bool:
        with suppress(Refused, *UNREACHABLE):
            Client(self.port).get("/ready")
            return True
        return False


def start_knarr(folder: Path, port: int, workers: int) -> Server:
    """With the default settings, whatever the user's are."""
    (folder / "empty.toml").touch()
    env = {name: value for name, value in os.environ.items() if not name.startswith("KNARR_")}
    env |= {"KNARR_CONFIG": str(folder / "empty.toml"), "KNARR_STORE": str(folder / "store")}
    command = [sys.executable, "-m", "knarr", "serve", "--port", port, "--workers", workers]
    return Server(command, port, folder / "knarr.log", env)


@contextmanager
def killing(server: Server) -> Iterator[Server]:
    try:
        yield server
    finally:
        server.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
