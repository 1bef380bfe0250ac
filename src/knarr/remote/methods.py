"""The public methods of the facade, as the client, the server and the asynchronous form all see them."""

import ast
import dataclasses
import inspect
import sys
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from knarr.database import Database
from knarr.session import Session

PREFIX = "/api/v1/knarr/"
# Before the id of an upload that stands for a `source`, and before an origin that only the client can read.
UPLOAD = "upload://"


@dataclass(frozen=True)
class Method:
    owner: type
    name: str
    function: Callable[..., Any]
    is_property: bool

    @property
    def path(self) -> str:
        return PREFIX + (f"session.{self.name}" if self.owner is Session else self.name)

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def hints(self) -> dict[str, Any]:
        return _hints(self.function)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """The type of each, with those that `**options` stands for."""
        found: dict[str, Any] = {}
        for name, parameter in list(self.signature.parameters.items())[1:]:
            if parameter.kind is parameter.VAR_KEYWORD:
                [options] = typing.get_args(self.hints[name])
                found |= _hints(options)
            else:
                found[name] = self.hints[name]
        return found

    @property
    def reads_source(self) -> bool:
        """Whether its `source` can be a path."""
        return "source" in self.parameters and "remote_caller" in self.parameters

    @property
    def takes_upload(self) -> bool:
        """A source that is read again at intervals cannot be sent once."""
        return self.reads_source and "every" not in self.parameters

    @property
    def waits(self) -> bool:
        return self.reads_source or "progress" in self.parameters

    @cached_property
    def result_classes(self) -> dict[str, type]:
        return classes_in([self.hints["return"]])

    def requires(self, name: str) -> bool:
        parameter = self.signature.parameters.get(name)
        return parameter is not None and parameter.default is parameter.empty

    def named(self, *arguments: Any, **keywords: Any) -> dict[str, Any]:
        """A call's arguments by name. A call that Python would refuse is a `TypeError` here too."""
        try:
            self.signature.bind(None, *arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{self.owner.__name__}.{self.name}() {error}") from None
        return dict(zip(list(self.signature.parameters)[1:], arguments, strict=False)) | keywords


@cache
def of(owner: type[Database] | type[Session]) -> tuple[Method, ...]:
    """All but `close`, which concerns only the process that calls it."""
    return tuple(
        Method(owner, name, getattr(member, "fget", member), isinstance(member, property))
        for name, member in inspect.getmembers(owner, lambda each: inspect.isfunction(each) or type(each) is property)
        if not name.startswith("_") and name != "close"
    )


def classes_in(hints: Iterable[Any]) -> dict[str, type]:
    """The dataclasses that such values can hold, by name. No others are ever built from what a peer sends."""
    seen: set[type] = set()
    return {each.__name__: each for hint in hints for each in _dataclasses_in(hint, seen)}


def _dataclasses_in(hint: Any, seen: set[type]) -> Iterator[type]:
    for argument in typing.get_args(hint):
        yield from _dataclasses_in(argument, seen)
    kind = typing.get_origin(hint) or hint
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and kind not in seen:
        seen.add(kind)
        yield kind
        for inner in (*_hints(kind).values(), *getattr(kind, "__orig_bases__", ())):
            yield from _dataclasses_in(inner, seen)


def _hints(annotated: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(annotated)
    except NameError:
        return typing.get_type_hints(annotated, localns=_postponed_imports(annotated.__module__))


@cache
def _postponed_imports(module: str) -> dict[str, Any]:
    """What a module imports only `if TYPE_CHECKING`, as the facade does so that commands start quickly."""
    names: dict[str, Any] = {}
    for statement in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            exec(compile(ast.Module(statement.body, []), module, "exec"), names)
    return names
