"""The server's socket and processes."""

import json
import socket
import sys
from collections.abc import Callable
from typing import Any

import uvicorn

from knarr.database import Database
from knarr.server import app


def serve(open_store: Callable[[], Database], host: str, port: int, workers: int) -> None:
    with open_store() as db, listen(host, port) as listener:
        print(json.dumps({"event": "listening", "url": url_of(listener)}), file=sys.stderr, flush=True)
        uvicorn.Server(configure(app.create(db._engine))).run([listener])


def listen(host: str, port: int) -> socket.socket:
    return socket.create_server((host, port))


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def configure(application: Any) -> uvicorn.Config:
    return uvicorn.Config(application, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=10)
