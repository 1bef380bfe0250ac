"""What operators and their tools ask: health, readiness, metrics, and the reference."""

from functools import cache

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import HTMLResponse, Response

from knarr import __version__
from knarr.server import envelope, metrics, openapi, reference
from knarr.server.routing import ROUTES, Call, route
from knarr.store.access import NOBODY


@route("GET", "/health", access="open")
def health(call: Call) -> Response:
    """Whether the server answers. With a valid key, also whose key it is."""
    mode = "api_key" if call.is_keyed else "dev"
    body = {"status": "ok", "healthy": True, "version": __version__, "auth_mode": mode}
    if call.who and call.is_keyed:
        body |= {"account_id": call.who.account, "user_id": call.who.user, "role": call.who.role}
    return envelope.as_json(body)


@route("GET", "/ready", access="open")
def ready(call: Call) -> Response:
    """200 when the store can be read, and 503 otherwise. Without its model the server still searches by words."""
    with call.engine.store.read(NOBODY) as tx:
        tx.row("log.head")
    embedding = "unavailable" if call.engine.why_no_embedding() else "ok"
    checks = {
        "agfs": {"status": "ok", "checks": {"filesystem": "ok"}},
        "vectordb": "ok",
        "api_key_manager": "ok" if call.is_keyed else "not_configured",
        "embedding": embedding if call.engine.model else "not_configured",
        "ollama": "not_configured",
    }
    return envelope.as_json({"status": "ready", "checks": checks})


@route("GET", "/metrics", access="any key")
def prometheus(call: Call) -> Response:
    """Counts and times of requests by route, for all workers, in Prometheus's text format."""
    return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)


@route("GET", "/openapi.json", access="open")
def schema(call: Call) -> Response:
    """Every route and its parameters, as OpenAPI 3.1."""
    return envelope.as_json(_document())


@route("GET", "/docs", access="open")
def docs(call: Call) -> Response:
    """Every route and its parameters, as a page."""
    return HTMLResponse(reference.page(_document()), headers={"Content-Security-Policy": reference.POLICY})


@cache
def _document() -> openapi.Json:
    return openapi.document(ROUTES)
