"""MCP over HTTP. The server that mounts it checks the Host, the Origin and the key, and sets `scope["knarr.who"]`."""

from functools import partial

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from knarr.database import Database
from knarr.engine import Engine
from knarr.errors import Forbidden
from knarr.mcp import server
from knarr.mcp.table import Caller
from knarr.server import envelope, uploads


def endpoint(engine: Engine) -> ASGIApp:
    """It keeps nothing between requests, so any worker process can answer any of them, and it needs no lifespan."""

    def caller_of(context: server.Context) -> Caller:
        assert context.request is not None
        who = context.request.scope["knarr.who"]
        db = Database(engine, who)
        return Caller(db, is_remote=True, add_upload=partial(uploads.add_upload, engine, who))

    tools = server.create(caller_of)

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["knarr.who"].account:
            refusal = Forbidden("The root key only manages accounts. Give the MCP host the key of a user.")
            await envelope.failure(refusal)(scope, receive, send)
            return
        manager = StreamableHTTPSessionManager(tools, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return answer
