"""One route for each public method of `Database` and `Session`, made from its signature. knarr's client calls these."""

import asyncio
import functools
import inspect
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
from starlette.responses import Response, StreamingResponse

from knarr.database import Database
from knarr.errors import Error, Forbidden, Invalid, JobsFailed, Unavailable
from knarr.facade.administering import Administering
from knarr.remote import methods, values
from knarr.remote.methods import UPLOAD, Method
from knarr.server import callers, envelope, uploads
from knarr.server.routing import ROUTES, Access, Call, Parameters, Route
from knarr.session import Session
from knarr.tree.files import MAX_FILE_BYTES

METHODS = (*methods.of(Database), *methods.of(Session))
_CLASSES = methods.classes_in(hint for method in METHODS for hint in method.parameters.values())
_REPORTING_THREADS = ThreadPoolExecutor(64)


def _parameters(method: Method) -> type[Parameters]:
    """The types describe, and the facade checks, so that a mistake gets the error that it gets locally."""
    hints: dict[str, Any] = {"session_id": str} if method.owner is Session else {}
    hints |= {name: bool if name == "progress" else hint for name, hint in method.parameters.items()}
    hints.pop("remote_caller", None)
    fields = []
    for name, hint in hints.items():
        described = Annotated[Any, msgspec.Meta(extra_json_schema=values.schema(hint))]
        is_required = name == "session_id" or method.requires(name)
        fields.append((name, described, msgspec.NODEFAULT if is_required else msgspec.UNSET))
    title = f"{method.owner.__name__}_{method.name}"
    return msgspec.defstruct(title, fields, bases=(Parameters,), kw_only=True)  # type: ignore[return-value]


def _handler(method: Method) -> Callable[[Call, Parameters], Any]:
    def handler(call: Call, parameters: Parameters) -> Any:
        given = msgspec.structs.asdict(parameters)
        arguments = {name: _received(call, value) for name, value in given.items() if value is not msgspec.UNSET}
        _heed_names(call, method, arguments)
        run = functools.partial(_run, call, method, arguments)
        if arguments.pop("progress", None):
            return StreamingResponse(_with_progress(run), media_type=values.EVENTS)
        return run()

    handler.__doc__ = inspect.getdoc(method.function) or f"`{method.owner.__name__}.{method.name}`."
    return handler


def _received(call: Call, value: Any) -> Any:
    assert call.who
    try:
        match value:
            case {values.TAG: "upload", "id": str(id), "is_text": bool(is_text)}:
                with uploads.opened(call.engine, call.who, id, None) as path, path.open("rb") as file:
                    content = file.read(MAX_FILE_BYTES + 1)
                if len(content) > MAX_FILE_BYTES:
                    raise Invalid(f"The content is over {MAX_FILE_BYTES // 2**20} MB, the limit for a file.")
                return content.decode(errors="surrogatepass") if is_text else content
        return values.decode(value, _CLASSES)
    except values.MALFORMED as error:
        raise Invalid(f'A value with a "{values.TAG}" is not valid ({type(error).__name__}).') from None


def _heed_names(call: Call, method: Method, arguments: dict[str, Any]) -> None:
    """A key decides who calls, so a caller who asks to be someone else must not be served as the key's owner."""
    assert call.who
    account, user = (callers.header_text(call.headers, f"x-openviking-{name}") for name in ("account", "user"))
    if not call.who.account:
        if account and "account" in method.parameters and arguments.get("account") is None:
            arguments["account"] = account
    elif account not in ("", call.who.account) or user not in ("", call.who.user):
        raise Forbidden(f"That key is {call.who.user}'s in the account {call.who.account}, and acts as nobody else.")


def _run(call: Call, method: Method, arguments: dict[str, Any], **extra: Any) -> Any:
    if "remote_caller" in method.parameters:
        extra["remote_caller"] = True
    try:
        with _target(call, method, arguments) as target:
            member = getattr(target, method.name)
            result = member if method.is_property else member(**arguments, **extra)
    except Error as error:
        error.details = values.encode(error.details | ({"jobs": error.jobs} if isinstance(error, JobsFailed) else {}))
        raise
    if isinstance(result, Session):
        return {values.TAG: "Session", "id": result.id, "peer": result.peer, "uri": result.uri}
    return values.encode(result)


@contextmanager
def _target(call: Call, method: Method, arguments: dict[str, Any]) -> Iterator[Administering | Session]:
    assert call.who
    source = arguments.get("source") if method.reads_source else None
    if method.owner is Session:
        yield Session(call.engine, call.who, arguments.pop("session_id"), "")
    elif isinstance(source, str) and source.startswith(UPLOAD) and method.takes_upload:
        from knarr.remote.unpacking import WithUpload

        with uploads.opened(call.engine, call.who, source.removeprefix(UPLOAD), "upload") as root:
            yield WithUpload(call.engine, call.who, root)
    elif _access(method) == "any key" and not call.who.account:
        yield Administering(call.engine, call.who)
    else:
        yield call.db


async def _with_progress(run: Callable[..., Any]) -> AsyncIterator[bytes]:
    """A line `[done, total]` for each report, and then the usual reply. A caller that leaves stops the call."""
    loop, has_left = asyncio.get_running_loop(), threading.Event()
    lines: asyncio.Queue[bytes | None] = asyncio.Queue()

    def report(done: int, total: int) -> None:
        if has_left.is_set():
            raise Unavailable("The caller has left.")
        loop.call_soon_threadsafe(lines.put_nowait, b"[%d,%d]\n" % (done, total))

    def answer() -> Response:
        try:
            return envelope.success(run(progress=report), {})
        except Error as error:
            return envelope.failure(error)

    reply = loop.run_in_executor(_REPORTING_THREADS, answer)
    reply.add_done_callback(lambda _: lines.put_nowait(None))
    try:
        while line := await lines.get():
            yield line
        yield bytes(reply.result().body) + b"\n"
    finally:
        has_left.set()


def _access(method: Method) -> Access:
    """The root key has no data, and so gets only what administers."""
    return "any key" if hasattr(Administering, method.name) and "uri" not in method.parameters else "member"


ROUTES.extend(
    Route("POST", each.path, _handler(each), _parameters(each), _access(each), each.waits) for each in METHODS
)
