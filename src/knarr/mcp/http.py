"""MCP over HTTP. The server that mounts it checks the Host, the Origin and the key, and sets `scope["knarr.who"]`."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING, Any

from starlette.types import ASGIApp, Receive, Scope, Send

from knarr.database import Database
from knarr.engine import Engine
from knarr.errors import Forbidden
from knarr.server import envelope

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from knarr.mcp.server import Context
    from knarr.mcp.table import Caller


def endpoint(engine: Engine) -> ASGIApp:
    """It keeps nothing between requests, so any worker process can answer any of them, and it needs no lifespan."""
    return _Endpoint(engine)


class _Endpoint:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["knarr.who"].account:
            refusal = Forbidden("The root key only manages accounts. Give the MCP host the key of a user.")
            await envelope.failure(refusal)(scope, receive, send)
            return
        # The SDK is slow to import, so it loads on first use, and on a thread, where it holds up no other request.
        server = await asyncio.to_thread(lambda: self._server)
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        manager = StreamableHTTPSessionManager(server, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    @cached_property
    def _server(self) -> "Server[Any]":
        from knarr.mcp import server

        return server.create(self._caller)

    def _caller(self, context: "Context") -> "Caller":
        from knarr.mcp.table import Caller

        assert context.request is not None
        return Caller(Database(self._engine, context.request.scope["knarr.who"]), is_remote=True)
