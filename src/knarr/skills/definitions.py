"""Turns a skill that is given as data, or an MCP tool's definition, into the text of a SKILL.md."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from knarr import checks
from knarr.errors import Invalid


def as_text(data: object) -> str:
    if not isinstance(data, Mapping):
        return checks.text("The skill", data, blank=True)
    try:
        fields = json.loads(json.dumps(dict(data)))
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid(f"A skill's definition must be plain JSON data: {error}") from None
    if "inputSchema" in fields:
        fields = _from_tool(fields)
    if "allowed_tools" in fields:
        fields["allowed-tools"] = fields.pop("allowed_tools")
    body = checks.text("The skill's content", fields.pop("content", None) or "", blank=True)
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=2**20)}---\n\n{body}"


def _from_tool(tool: dict[str, Any]) -> dict[str, Any]:
    name, schema = checks.text("The tool's name", tool.get("name")), tool["inputSchema"]
    properties = schema.get("properties") or {} if isinstance(schema, dict) else None
    if not isinstance(properties, dict):
        raise Invalid(f"The inputSchema of the tool {name!r} must be a JSON Schema for an object.")
    lines = [f"# {name}", "", f"Call the MCP tool `{name}`.", ""]
    for parameter, details in properties.items():
        need = "required" if parameter in checks.one_or_many(schema.get("required")) else "optional"
        about = details.get("description", "") if isinstance(details, dict) else ""
        lines.append(f"- `{parameter}` ({need}): {' '.join(str(about).split())}".removesuffix(": "))
    lines += ["", "## Input schema", "", "```json", json.dumps(schema, indent=2, ensure_ascii=False), "```", ""]

    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name).lower())
    description = tool.get("description") or tool.get("title")
    return {"name": "-".join(words), "description": description, "content": "\n".join(lines)}
