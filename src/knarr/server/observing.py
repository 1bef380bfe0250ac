"""What every request gets, whatever becomes of it: an id, a time, a reply, a line in the log and a count."""

import asyncio
import os
import re
import time

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knarr.errors import Error, Unavailable
from knarr.server import envelope, logs, metrics

# The key in the scope under which the application names the route that it chose.
ROUTE = "knarr.route"
_USABLE_ID = re.compile(r"[!-~]{1,128}")
_CLIENT_LEFT = 499


async def observe(application: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    began, status = time.perf_counter(), 0
    given = Headers(scope=scope).get("x-request-id", "")
    request_id = given if _USABLE_ID.fullmatch(given) else os.urandom(16).hex()
    logs.request_id.set(request_id)

    async def send_stamped(message: Message) -> None:
        nonlocal status
        if message["type"] == "http.response.start":
            status = message["status"]
            message["headers"] = [
                *message.get("headers", ()),
                (b"x-request-id", request_id.encode()),
                (b"x-process-time", b"%.6f" % (time.perf_counter() - began)),
                (b"x-content-type-options", b"nosniff"),
            ]
        await send(message)

    try:
        await application(scope, receive, send_stamped)
    except BaseException as error:  # a panic in a native library is no Exception
        reply = _reply_to(error, request_id)
        if not status:
            await reply(scope, receive, send_stamped)
    finally:
        route, seconds = scope.get(ROUTE, "unknown"), time.perf_counter() - began
        metrics.record(route, status, seconds)
        logs.event("request", route=route, status=status, ms=round(seconds * 1000, 2))


def _reply_to(error: BaseException, request_id: str) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_CLIENT_LEFT)
    if isinstance(error, asyncio.CancelledError):
        return envelope.failure(Unavailable("The server stopped before this request was done. Send it again."))
    if isinstance(error, Error):
        if isinstance(error, Unavailable):
            logs.log.warning("unavailable", exc_info=error)
        return envelope.failure(error)
    logs.log.error("unexpected error", exc_info=error)
    message = f"knarr met an unexpected {type(error).__name__}. The server's log has it under the id {request_id}."
    return envelope.refusal(500, "INTERNAL", message, {"request_id": request_id})
