"""The server's socket and processes, from start to stop."""

import ipaddress
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from knarr.database import Database
from knarr.errors import Error, Invalid, Unavailable
from knarr.server import app, logs, loopback, metrics
from knarr.tenants import keys

GRACE_SECONDS = 10
# Longer than clients and proxies keep an idle connection, so that none is closed just as they use it again.
KEEP_ALIVE_SECONDS = 95
# A request gives up the interpreter's lock at every query, and waits this long for it while another computes.
SWITCH_SECONDS = 0.0005


def serve(open_store: Callable[[], Database], host: str, port: int, workers: int, rate: int) -> None:
    with open_store() as db:
        is_exposed = not ipaddress.ip_address(_resolve(host, port)[1][0]).is_loopback
        if is_exposed and not keys.are_required(db._engine):
            raise Invalid(f"Other machines can reach {host}, so the server needs a key. {loopback.MAKE_A_KEY}")
        with listen(host, port) as listener:
            logs.start()
            logs.event("listening", url=url_of(listener), workers=workers, keys=keys.are_required(db._engine))
            if workers == 1:
                _run_here(_application(db, is_exposed, rate), listener)
            else:
                db.close()
                _supervise(partial(_worker, open_store, is_exposed, rate), listener, workers)
    logs.event("stopped")


def listen(host: str, port: int) -> socket.socket:
    family, address = _resolve(host, port)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise Unavailable(f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def configure(application: Any, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        application,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
        timeout_worker_healthcheck=60,  # a worker that is only busy must not be killed
        **options,
    )


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """IPv4 goes first, because every client can reach localhost by it."""
    try:
        return min((each[0], each[4]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise Invalid(f"{host!r} is no address of this machine. Try 127.0.0.1, or 0.0.0.0 for all.") from None


def _run_here(application: ASGIApp, listener: socket.socket) -> None:
    server = uvicorn.Server(configure(application))
    # uvicorn raises the signal again when it has stopped, which by default would make a clean stop look like a kill.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    server.run([listener])


def _supervise(worker: Callable[[], ASGIApp], listener: socket.socket, count: int) -> None:
    with tempfile.TemporaryDirectory(prefix="knarr-metrics-") as folder:
        os.environ[metrics.SHARED_FOLDER] = folder
        supervisor = Multiprocess(configure(worker, factory=True, workers=count), [listener])
        supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise Unavailable("A worker could not open the store. Run with --workers 1 to see why.")


def _worker(open_store: Callable[[], Database], is_exposed: bool, rate: int) -> ASGIApp:
    logs.start()
    threading.Thread(target=_stop_with, args=(multiprocessing.parent_process(),), daemon=True).start()
    try:
        return _application(open_store(), is_exposed, rate)
    except Error:
        logs.log.exception("cannot open the store")
        sys.exit(STARTUP_FAILURE)


def _stop_with(parent: BaseProcess) -> None:
    """A worker that outlived a killed server would keep the port from the next one."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)


def _application(db: Database, is_exposed: bool, rate: int) -> ASGIApp:
    sys.setswitchinterval(SWITCH_SECONDS)
    return app.create(db._engine, is_exposed=is_exposed, rate=rate, lifetime=partial(_lifetime, db))


@contextmanager
def _lifetime(db: Database) -> Iterator[None]:
    warming = threading.Thread(target=_warm, args=(db,), name="knarr-warming", daemon=True)
    warming.start()
    with db:
        yield
        warming.join(GRACE_SECONDS)


def _warm(db: Database) -> None:
    """Load the model and the search libraries, so that the first caller does not wait for them."""
    with suppress(Error):  # /ready and each search say what is wrong with a model
        if db._engine.model:
            db._engine.model.embed_query("ready")
        db.find("ready", limit=1)
    logs.event("warm")
