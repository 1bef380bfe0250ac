"""The table of tools. A tool is a plain function: its signature gives the schema, and its docstring the description."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from knarr.database import Database
from knarr.errors import Invalid, Unsupported
from knarr.results import Added

Handler = TypeVar("Handler", bound=Callable[..., str])

# Where a hint is left out, a host assumes the worst: destructive, not idempotent, and reaching outside.
READS = {"read_only_hint": True, "open_world_hint": False}
ADDS = {"destructive_hint": False, "open_world_hint": False}
OVERWRITES = {"destructive_hint": True, "open_world_hint": False}
FETCHES = {"destructive_hint": True, "open_world_hint": True}


@dataclass(frozen=True, slots=True)
class Caller:
    db: Database
    is_remote: bool = False  # so they may not name a path on this machine
    add_upload: Callable[..., Added] | None = None  # takes the id, the name, the target, and the options of `add`


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    handler: Callable[..., str]
    arguments: type[msgspec.Struct]
    hints: Mapping[str, bool]

    @property
    def description(self) -> str:
        return " ".join((self.handler.__doc__ or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        whole = msgspec.json.schema(self.arguments)
        schema: dict[str, Any] = _compact(whole, whole["$defs"])
        return schema

    def run(self, caller: Caller, given: Mapping[str, Any]) -> str:
        known = self.arguments.__struct_fields__
        if unknown := [name for name in given if name not in known]:
            raise Unsupported(f"{self.name} does not support {unknown[0]!r}. It takes {', '.join(known)}.")
        try:
            # Some hosts send null for every argument that the model left out.
            checked = msgspec.convert({name: each for name, each in given.items() if each is not None}, self.arguments)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise Invalid(f"The arguments of {self.name} are not valid: {error}.") from None
        return self.handler(caller, **msgspec.structs.asdict(checked))


TOOLS: dict[str, Tool] = {}


def tool(hints: Mapping[str, bool], name: str = "") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _, *parameters = inspect.signature(handler).parameters.values()
        fields = [(p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default) for p in parameters]
        arguments = msgspec.defstruct("Arguments", fields, forbid_unknown_fields=True)
        TOOLS[name or handler.__name__] = Tool(name or handler.__name__, handler, arguments, hints)
        return handler

    return register


def _compact(schema: Any, definitions: Mapping[str, Any]) -> Any:
    """Every prompt pays for a schema, so titles and empty values go. Some hosts cannot follow `$ref`."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _compact(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    kept = {key: value for key, value in schema.items() if key != "title" and (value or key == "additionalProperties")}
    if "enum" in kept:
        kept["type"] = "string"  # Gemini refuses a choice that has no type
    return {key: _compact(value, definitions) for key, value in kept.items()}
