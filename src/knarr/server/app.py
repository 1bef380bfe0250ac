"""The ASGI application: every route of the table, each run on a thread."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from knarr.engine import Engine
from knarr.errors import Error, Unauthenticated
from knarr.server import callers, decoding, envelope, routes  # noqa: F401 (importing the routes registers them)
from knarr.server.routing import ROUTES, Call, Parameters, Reply, Route

QUICK_THREADS = 32
WAITING_THREADS = 64
_CODES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND"}


def create(engine: Engine) -> Starlette:
    threads = {False: ThreadPoolExecutor(QUICK_THREADS), True: ThreadPoolExecutor(WAITING_THREADS)}
    # A fixed path goes before a pattern that would match it too.
    in_order = sorted(ROUTES, key=lambda each: each.path.count("{"))
    table = [routing.Route(r.path, _endpoint(engine, r, threads[r.waits]), methods=[r.method]) for r in in_order]
    return Starlette(routes=table, exception_handlers={HTTPException: _no_such_route})


def _endpoint(engine: Engine, route: Route, threads: ThreadPoolExecutor) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            call = _call(engine, route, request)  # before the body is read, so that a stranger cannot send one
            arguments = [await decoding.parameters(request, route.parameters)] if route.parameters else []
            return await asyncio.get_running_loop().run_in_executor(threads, _answer, route, call, arguments)
        except Error as error:
            return envelope.failure(error)
        finally:
            await request.close()

    return endpoint


def _call(engine: Engine, route: Route, request: Request) -> Call:
    who, is_keyed = None, True
    with suppress(*[Unauthenticated] if route.access == "open" else []):
        who, is_keyed = callers.identify(engine, request.headers)
    return Call(engine, who, is_keyed, request.path_params, request.headers)


def _answer(route: Route, call: Call, arguments: list[Parameters]) -> Response:
    if route.access == "member":
        call.db  # noqa: B018 (it refuses the root key)
    result = route.handler(call, *arguments)
    if isinstance(result, Response):
        return result
    reply = result if isinstance(result, Reply) else Reply(result)
    return envelope.success(reply.result, reply.beside, reply.status)


def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = f"{request.method} {request.url.path}: {error.detail}. /docs lists the routes."
    return envelope.refusal(error.status_code, _CODES.get(error.status_code, "UNKNOWN"), message)
