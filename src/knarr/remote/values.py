"""Python values as JSON and back, with their types.

The facade tells bytes from text and a date from a time, and checks its arguments itself, so it has to get what the
caller gave. What JSON has no form for is an object whose "$" names its type: `{"$": "date", "value": "2026-03-01"}`.
"""

import dataclasses
import math
import os
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from knarr.errors import Invalid

TAG = "$"
EVENTS = "application/x-ndjson"  # a reply that reports its progress first
MALFORMED = (LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError, msgspec.MsgspecError)


def encode(value: Any) -> Any:
    match value:
        case None | bool():
            return value
        case str():
            return str.__str__(value) if _is_unicode(value) else _tagged("str", value.encode(errors="surrogatepass"))
        case int():
            return int(value)
        case float():
            return float(value) if math.isfinite(value) else _tagged("float", str(value))
        case bytes() | bytearray() | memoryview():
            return _tagged("bytes", bytes(value))
        case datetime():
            zone = {"zone": value.tzinfo.key} if isinstance(value.tzinfo, ZoneInfo) else {}
            return _tagged("datetime", value.isoformat()) | zone
        case date():
            return _tagged("date", value.isoformat())
        case timedelta():
            return _tagged("timedelta", value.total_seconds())
        case _ if dataclasses.is_dataclass(type(value)):
            fields = {field.name: encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
            return {TAG: type(value).__name__, **fields}
        case Mapping() if all(type(key) is str and key != TAG and _is_unicode(key) for key in value):
            return {key: encode(each) for key, each in value.items()}
        case Mapping():
            return _tagged("dict", [[encode(key), encode(each)] for key, each in value.items()])
        case tuple():
            return _tagged("tuple", [encode(each) for each in value])
        case Iterable():
            return [encode(each) for each in value]
    raise Invalid(f"No argument can be a {type(value).__name__}.")


def decode(value: Any, classes: Mapping[str, Callable[..., Any]]) -> Any:
    """Raises one of `MALFORMED` for what `encode` did not make."""
    if isinstance(value, list):
        return [decode(each, classes) for each in value]
    if not isinstance(value, dict):
        return value
    fields = {name: decode(each, classes) for name, each in value.items()}
    if TAG not in fields:
        return fields
    kind = fields.pop(TAG)
    return (_BUILT_IN.get(kind) or classes[kind])(**fields)


def schema(hint: Any) -> dict[str, Any]:
    """The JSON schema of an argument, as `encode` writes it."""
    kind, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (typing.Union, types.UnionType):
        return {"anyOf": [schema(each) for each in inner]}
    if kind in (str, int, float, bool, types.NoneType, typing.Literal, Any):
        return msgspec.json.schema(hint)
    if kind is os.PathLike:
        return schema(str)
    if kind in (Mapping, dict):
        return {"type": "object", "additionalProperties": schema(inner[1])}
    if kind in (Iterable, Sequence, Collection, list):
        return {"type": "array", "items": schema(inner[0])}
    if kind is object:
        return {}
    return {"type": "object", "properties": {TAG: {"const": kind.__name__}}, "required": [TAG]}


def _tagged(kind: str, value: object) -> dict[str, Any]:
    return {TAG: kind, "value": value}


def _is_unicode(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def _datetime(value: str, zone: str | None = None) -> datetime:
    moment = datetime.fromisoformat(value)
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


_BUILT_IN: dict[str, Callable[..., Any]] = {
    "str": lambda value: msgspec.convert(value, bytes).decode(errors="surrogatepass"),
    "float": lambda value: float(value),
    "bytes": lambda value: msgspec.convert(value, bytes),
    "datetime": _datetime,
    "date": lambda value: date.fromisoformat(value),
    "timedelta": lambda value: timedelta(seconds=value),
    "dict": lambda value: dict(value),
    "tuple": lambda value: tuple(value),
}
