"""The OpenAPI document as one page, which has no script and loads nothing."""

import json
from collections import defaultdict
from collections.abc import Iterator
from html import escape

from knarr.server.openapi import Json, name_of

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h3, td { font: 14px ui-monospace, monospace } h3 { font-weight: bold; margin: 1.5rem 0 0 } p { margin: .4rem 0 }
table { border-collapse: collapse; width: 100% } th { text-align: left } td:first-child { width: 30% }
td, th { border-top: 1px solid #8884; padding: .15rem .8rem .15rem 0; vertical-align: top }
"""


def page(document: Json) -> str:
    schemas, info = document["components"]["schemas"], document["info"]
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            parts[operation["tags"][0]] += _operation(f"{method.upper()} {path}", operation, schemas)
    within_others = json.dumps(schemas)
    for name, schema in schemas.items():
        if f'/{name}"' in within_others and "properties" in schema:
            parts["objects"] += [f'<h3 id="type-{escape(name)}">{escape(name)}</h3>', _fields("Field", schema, schemas)]
    contents = " · ".join(f'<a href="#{part}">{part}</a>' for part in parts)
    sections = "".join(f'<h2 id="{part}">{part}</h2>{"".join(pieces)}' for part, pieces in parts.items())
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>knarr's routes</title><style>{_STYLE}</style><h1>knarr {info['version']}</h1>"
        f'<p>{escape(info["description"])} For programs, this page is <a href="openapi.json">openapi.json</a>.</p>'
        f"<nav>{contents}</nav>{sections}</html>"
    )


def _operation(title: str, operation: Json, schemas: Json) -> Iterator[str]:
    yield f"<h3>{escape(title)}</h3><p>{escape(operation['description'])}</p>"
    query = [each for each in operation["parameters"] if each["in"] == "query"]
    required = [each["name"] for each in query if each["required"]]
    properties = {each["name"]: each["schema"] for each in query}
    yield _fields("Query", {"properties": properties, "required": required}, schemas)
    for media, body in operation.get("requestBody", {}).get("content", {}).items():
        yield _fields(f"Body ({media})", schemas[name_of(body["schema"])], schemas)


def _fields(heading: str, shape: Json, schemas: Json) -> str:
    rows = []
    for name, schema in shape["properties"].items():
        default = json.dumps(schema["default"]) if "default" in schema else ""
        note = "required" if name in shape.get("required", ()) else default
        rows.append(f"<tr><td>{escape(name)}<td>{_type(schema, schemas)}<td>{escape(note)}")
    return f"<table><tr><th>{heading}<th>Type<th>Default{''.join(rows)}</table>" if rows else ""


def _type(schema: Json, schemas: Json) -> str:
    if "$ref" in schema:
        name = name_of(schema)
        is_object = "properties" in schemas[name]
        return f'<a href="#type-{escape(name)}">{escape(name)}</a>' if is_object else _type(schemas[name], schemas)
    if "anyOf" in schema:
        return " | ".join(_type(each, schemas) for each in schema["anyOf"])
    if "enum" in schema:
        return escape(" | ".join(map(json.dumps, schema["enum"])))
    if schema.get("items"):
        return f"[{_type(schema['items'], schemas)}]"
    return escape(str(schema.get("format") or schema.get("type", "any")))
