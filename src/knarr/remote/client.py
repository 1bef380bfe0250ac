"""A `Database` and a `Session` whose methods run on a server."""

import functools
import io
import os
from collections.abc import Callable
from typing import Any

from knarr.database import Database
from knarr.errors import Invalid
from knarr.remote import methods, values
from knarr.remote.connection import Connection
from knarr.remote.methods import Method
from knarr.session import Session

# A longer text or content goes as an upload, since a server takes larger files than it takes requests.
LONGEST_INLINE = 8 * 2**20


class RemoteDatabase(Database):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def close(self) -> None:
        """Close the connections. The server carries on with the background work."""
        self._connection.close()

    def __repr__(self) -> str:
        return f"<knarr.Database {self._connection.url}>"


class RemoteSession(Session):
    def __init__(self, connection: Connection, id: str, peer: str | None, uri: str) -> None:
        self._connection = connection
        self.id, self.peer, self.uri = id, peer, uri


def _forwarding(method: Method) -> Callable[..., Any] | property:
    @functools.wraps(method.function)
    def forward(self: RemoteDatabase | RemoteSession, /, *arguments: Any, **keywords: Any) -> Any:
        given = method.named(*arguments, **keywords)
        if isinstance(self, RemoteSession):
            given["session_id"] = self.id
        return _call(self._connection, method, given)

    return property(forward) if method.is_property else forward


def _call(connection: Connection, method: Method, given: dict[str, Any]) -> Any:
    may_read_disk = not given.pop("remote_caller", False)
    progress = given.pop("progress", None) if "progress" in method.parameters else None
    if progress:
        given["progress"] = True
    if method.reads_source and may_read_disk:
        from knarr.remote import packing

        given = packing.with_upload(connection, method, given)
    elif isinstance(given.get("source"), os.PathLike):
        given["source"] = os.fspath(given["source"])  # for the server to refuse
    try:
        body = {name: _sent(connection, value) for name, value in given.items()}
    except RecursionError:
        raise Invalid("An argument is nested too deeply.") from None
    result = connection.call(method.path, body, waits=method.waits, progress=progress)
    try:
        return values.decode(result, {**method.result_classes, "Session": functools.partial(RemoteSession, connection)})
    except values.MALFORMED:
        raise connection.foreign(f"an unknown kind of result for {method.name}") from None


def _sent(connection: Connection, argument: object) -> Any:
    if not isinstance(argument, str | bytes) or len(argument) <= LONGEST_INLINE:
        return values.encode(argument)
    content = argument.encode(errors="surrogatepass") if isinstance(argument, str) else argument
    upload = connection.upload("argument", io.BytesIO(content))
    return {values.TAG: "upload", "id": upload, "is_text": isinstance(argument, str)}


for _remote, _local in ((RemoteDatabase, Database), (RemoteSession, Session)):
    for _method in methods.of(_local):
        setattr(_remote, _method.name, _forwarding(_method))
