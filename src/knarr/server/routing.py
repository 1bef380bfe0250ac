"""The table of routes. A route is a plain function of the call and, if it takes any, its typed parameters."""

import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from starlette.datastructures import Headers

from knarr.database import Database
from knarr.engine import Engine
from knarr.errors import Forbidden
from knarr.store import Identity

API = "/api/v1/"

# "member" is a user or an admin of an account. "any key" admits the root key too, and "open" needs none.
Access = Literal["member", "any key", "open"]
Handler = TypeVar("Handler", bound=Callable[..., Any])


class Parameters(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """From the query for GET and DELETE, and otherwise from the body. What is not declared is refused."""


class Upload(NamedTuple):
    """The type of a multipart field that holds a file."""

    name: str
    file: Any  # a binary file, open until the reply is sent


@dataclass(frozen=True)
class Call:
    engine: Engine
    who: Identity | None  # None only on an open route
    is_keyed: bool  # whether the server asks for keys
    path: Mapping[str, str]
    headers: Headers
    query: Mapping[str, str]

    @cached_property
    def db(self) -> Database:
        if self.who is None or not self.who.account:
            raise Forbidden("The root key only manages accounts. Use the key of a user for data.")
        return Database(self.engine, self.who)


@dataclass(frozen=True, slots=True)
class Reply:
    """For a result that needs more than the usual envelope. A handler can also return a Starlette `Response`."""

    result: Any
    beside: Mapping[str, Any] = field(default_factory=dict)
    status: int = 200


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Any]
    parameters: type[Parameters] | None
    access: Access
    waits: bool  # it may block for long, so it must not take the threads of quick requests


ROUTES: list[Route] = []


def route(method: str, path: str, *, access: Access = "member", waits: bool = False) -> Callable[[Handler], Handler]:
    """A path that does not start with "/" is under /api/v1. The docstring is the route's description."""

    def register(handler: Handler) -> Handler:
        hints = typing.get_type_hints(handler).values()
        parameters = next((hint for hint in hints if isinstance(hint, type) and issubclass(hint, Parameters)), None)
        ROUTES.append(Route(method, path if path.startswith("/") else API + path, handler, parameters, access, waits))
        return handler

    return register
