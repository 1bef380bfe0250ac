"""The ASGI application: it admits a request, and runs its route on a thread or hands it to MCP."""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from functools import lru_cache, partial
from importlib import import_module

from starlette.datastructures import Headers, QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from knarr.engine import Engine
from knarr.server import callers, decoding, envelope, limits, observing, routes  # noqa: F401 (they register)
from knarr.server.matching import Table
from knarr.server.routing import ROUTES, Call, Parameters, Reply, Route

MCP_PATH = "/mcp"
REMEMBERED_CALLERS = 10_000


def create(
    engine: Engine,
    *,
    is_exposed: bool = False,
    rate: int = limits.REQUESTS_PER_SECOND,
    lifetime: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> ASGIApp:
    """One that `is_exposed` listens beyond loopback. `lifetime` is entered for as long as it serves."""
    dispatcher = _Dispatcher(engine, is_exposed, rate)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        with lifetime():
            yield
        for pool in dispatcher.threads.values():
            pool.shutdown(wait=False, cancel_futures=True)

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=lifespan)(scope, receive, send)
        else:
            await observing.observe(dispatcher, scope, receive, send)

    return application


class _Dispatcher:
    def __init__(self, engine: Engine, is_exposed: bool, rate: int) -> None:
        self.threads = {waits: ThreadPoolExecutor(count, "knarr-request") for waits, count in limits.THREADS.items()}
        self._engine, self._is_exposed = engine, is_exposed
        self._table = Table(ROUTES)
        self._allowance = lru_cache(REMEMBERED_CALLERS)(lambda who: limits.Allowance(rate))
        self._mcp: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["raw_path"].decode("latin-1").removesuffix("/") or "/"
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        if path == MCP_PATH:
            scope[observing.ROUTE] = MCP_PATH
            await self._hand_to_mcp(scope, receive, send)
        elif found := self._table.find(method, path):
            route, scope["path_params"] = found
            scope[observing.ROUTE] = f"{route.method} {route.path}"
            await self._run(route, scope, receive, send)
        else:
            self._admit(scope, is_open=True)
            await envelope.no_route(method, path, self._table.methods_of(path))(scope, receive, send)

    def _admit(self, scope: Scope, *, is_open: bool) -> Call:
        """It comes before the body is read, so that a stranger cannot send one."""
        headers = Headers(scope=scope)
        who, is_keyed = callers.identify(self._engine, headers, is_open=is_open, is_exposed=self._is_exposed)
        if not is_open:  # so that nobody can make a probe of health fail
            self._allowance(who).spend()
        return Call(
            self._engine, who, is_keyed, scope.get("path_params", {}), headers, QueryParams(scope["query_string"])
        )

    async def _run(self, route: Route, scope: Scope, receive: Receive, send: Send) -> None:
        call = self._admit(scope, is_open=route.access == "open")
        is_upload = route.parameters and decoding.takes_upload(route.parameters)
        most = limits.MAX_UPLOAD_BYTES if is_upload else limits.MAX_BODY_BYTES
        request = Request(scope, limits.bounded(receive, call.headers, most))
        try:
            arguments = [await decoding.parameters(request, route.parameters)] if route.parameters else []
            async with self._allowance(None if route.access == "open" else call.who).threads[route.waits]:
                work = partial(contextvars.copy_context().run, _answer, route, call, arguments)
                reply = await asyncio.get_running_loop().run_in_executor(self.threads[route.waits], work)
            await reply(scope, receive, send)
        finally:
            await request.close()

    async def _hand_to_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        call = self._admit(scope, is_open=False)
        receive = limits.bounded(receive, call.headers, limits.MAX_BODY_BYTES)
        if self._mcp is None:
            # The SDK takes longer to import than the rest of the server.
            module = await asyncio.to_thread(import_module, "knarr.mcp.http")
            self._mcp = self._mcp or module.endpoint(self._engine)
        await self._mcp({**scope, "knarr.who": call.who}, receive, send)


def _answer(route: Route, call: Call, arguments: list[Parameters]) -> Response:
    if route.access == "member":
        call.db  # noqa: B018 (it refuses the root key)
    result = route.handler(call, *arguments)
    if isinstance(result, Response):
        return result
    reply = result if isinstance(result, Reply) else Reply(result)
    return envelope.success(reply.result, reply.beside, reply.status)
