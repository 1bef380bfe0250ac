"""Replies, and knarr's errors as the protocol's codes."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from starlette.responses import Response

from knarr import errors

# The first that fits decides.
CODES: list[tuple[type[errors.Error], int, str]] = [
    (errors.InvalidUri, 400, "INVALID_URI"),
    (errors.Unsupported, 501, "UNIMPLEMENTED"),
    (errors.Invalid, 400, "INVALID_ARGUMENT"),
    (errors.Unauthenticated, 401, "UNAUTHENTICATED"),
    (errors.Forbidden, 403, "PERMISSION_DENIED"),
    (errors.NotFound, 404, "NOT_FOUND"),
    (errors.Exists, 409, "ALREADY_EXISTS"),
    (errors.Conflict, 409, "CONFLICT"),
    (errors.Exhausted, 429, "RESOURCE_EXHAUSTED"),
    (errors.Unavailable, 503, "UNAVAILABLE"),
    (errors.Timeout, 504, "DEADLINE_EXCEEDED"),
    (errors.Error, 500, "PROCESSING_ERROR"),
]


def as_json(body: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, media_type="application/json")


def success(result: Any, beside: Mapping[str, Any], status: int = 200) -> Response:
    return as_json({"status": "ok", "result": result, **beside}, status)


def code_of(error: errors.Error) -> tuple[int, str]:
    return next((status, code) for kind, status, code in CODES if isinstance(error, kind))


def failure(error: errors.Error) -> Response:
    """`details.error` is the class's name, from which knarr's own client raises the same error again."""
    status, code = code_of(error)
    details = {"error": type(error).__name__, **error.details}
    # Clients send a request again after a 429, which cannot help one that is too large.
    reply = refusal(413 if status == 429 and "max_bytes" in details else status, code, str(error), details)
    if "retry_after" in details:
        reply.headers["Retry-After"] = str(details["retry_after"])
    if status == 401:
        reply.headers["WWW-Authenticate"] = "Bearer"
    return reply


def no_route(method: str, path: str, allowed: Sequence[str]) -> Response:
    if not allowed:
        return refusal(404, "NOT_FOUND", f"There is no route {path}. /docs lists the routes.")
    reply = refusal(405, "UNKNOWN", f"{path} takes {' or '.join(allowed)}, not {method}.")
    reply.headers["Allow"] = ", ".join(allowed)
    return reply


def refusal(status: int, code: str, message: str, details: Mapping[str, Any] | None = None) -> Response:
    printable = message.encode(errors="backslashreplace").decode()
    return as_json({"status": "error", "error": {"code": code, "message": printable, "details": details or {}}}, status)
