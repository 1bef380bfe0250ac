"""The OpenAPI document, made from the table of routes."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

import msgspec
from starlette.routing import compile_path

from knarr import __version__
from knarr.server import decoding
from knarr.server.routing import Route

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_ABOUT = (
    'A reply is {"status": "ok", "result": …} or {"status": "error", "error": {"code", "message", "details"}}. '
    "When the server has keys, send one as X-API-Key or as Authorization: Bearer. MCP is at /mcp."
)
_KEYS = {"key": {"type": "apiKey", "in": "header", "name": "X-API-Key"}, "bearer": {"type": "http", "scheme": "bearer"}}


class Problem(msgspec.Struct):
    code: str
    message: str
    details: Json


class Failure(msgspec.Struct, tag_field="status", tag="error"):
    error: Problem


class Success(msgspec.Struct, tag_field="status", tag="ok"):
    result: Any


def document(routes: Sequence[Route]) -> Json:
    shapes = list(dict.fromkeys([Success, Failure, *(route.parameters for route in routes if route.parameters)]))
    references, schemas = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)
    if "Upload" in schemas:
        schemas["Upload"] = {"type": "string", "format": "binary"}
    reference_of: dict[object, Json] = dict(zip(shapes, references, strict=True))
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(compile_path(route.path)[1], {})[route.method.lower()] = _operation(
            route, reference_of, schemas
        )
    return {
        "openapi": "3.1.0",
        "info": {"title": "knarr", "version": __version__, "description": _ABOUT},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": _KEYS},
    }


def name_of(reference: Json) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _operation(route: Route, reference_of: dict[object, Json], schemas: Json) -> Json:
    parameters = [_parameter(name, "path", {"type": "string", "minLength": 1}) for name in compile_path(route.path)[2]]
    success = {"schema": reference_of[Success]} if route.path.startswith("/api/") else {}
    operation: Json = {
        "operationId": re.sub(r"\W+", "_", f"{route.method} {route.path}").strip("_").lower(),
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "description": inspect.getdoc(route.handler) or "",
        "parameters": parameters,
        "security": [] if route.access == "open" else [{name: []} for name in _KEYS],
        "responses": {
            "200": {"description": "Done.", "content": {"application/json": success}},
            "default": {"description": "Refused.", "content": {"application/json": {"schema": reference_of[Failure]}}},
        },
    }
    if route.parameters is None:
        return operation
    reference = reference_of[route.parameters]
    shape = schemas[name_of(reference)]
    required = shape.get("required", ())
    if route.method in decoding.BY_QUERY:
        parameters += [_parameter(name, "query", each, name in required) for name, each in shape["properties"].items()]
    else:
        media = "multipart/form-data" if decoding.takes_upload(route.parameters) else "application/json"
        operation["requestBody"] = {"required": bool(required), "content": {media: {"schema": reference}}}
    return operation


def _parameter(name: str, place: str, schema: Json, required: bool = True) -> Json:
    return {"name": name, "in": place, "required": required, "schema": schema}
