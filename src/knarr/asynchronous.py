"""The facade for `asyncio`: the same methods, each run on a thread, over a folder or a server."""

import functools
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, ParamSpec

from knarr import opening
from knarr.database import Database
from knarr.remote import methods
from knarr.remote.methods import Method
from knarr.session import Session

# Not the loop's own few threads: some calls of `wait` would take them all.
THREADS = 64
Options = ParamSpec("Options")


class _Awaiting:
    def __init__(self, target: Any, threads: ThreadPoolExecutor) -> None:
        self._target, self._threads = target, threads

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class AsyncSession(_Awaiting):
    """A `Session` whose methods, and whose `policy` and `auto_commit`, are awaited."""

    def __init__(self, session: Session, threads: ThreadPoolExecutor) -> None:
        super().__init__(session, threads)
        self.id, self.peer, self.uri = session.id, session.peer, session.uri

    def __repr__(self) -> str:
        return f"<knarr.AsyncSession {self.uri}>"


class AsyncDatabase(_Awaiting):
    """A `Database` whose methods are awaited. A call that is cancelled still runs to its end."""

    def __init__(self, db: Database) -> None:
        super().__init__(db, ThreadPoolExecutor(THREADS, "knarr-call"))

    async def close(self) -> None:
        """As `Database.close`. The threads end once nothing refers to this object."""
        await _on_thread(self._target.close)


class Opening:
    """Await it, or use it in `async with`, which also closes the database."""

    def __init__(self, open: Callable[[], Database]) -> None:
        self._open = open

    def __await__(self) -> Generator[Any, None, AsyncDatabase]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncDatabase:
        self._db = AsyncDatabase(await _on_thread(self._open))
        return self._db

    async def __aexit__(self, *exception: object) -> None:
        await self._db.close()


async def _on_thread(call: Callable[[], Any], threads: ThreadPoolExecutor | None = None) -> Any:
    import asyncio  # here, so that other programs do not wait for it

    return await asyncio.get_running_loop().run_in_executor(threads, call)


def _deferred(open: Callable[Options, Database]) -> Callable[Options, Opening]:
    def open_async(*arguments: Options.args, **keywords: Options.kwargs) -> Opening:
        """As `knarr.open`, for asynchronous programs: `async with knarr.open_async(...) as db`."""
        return Opening(functools.partial(open, *arguments, **keywords))

    return open_async


def _awaitable(method: Method) -> Callable[..., Awaitable[Any]] | property:
    @functools.wraps(method.function)
    async def awaited(self: _Awaiting, /, *arguments: Any, **keywords: Any) -> Any:
        def call() -> Any:
            member = getattr(self._target, method.name)
            return member if method.is_property else member(*arguments, **keywords)

        result = await _on_thread(call, self._threads)
        return AsyncSession(result, self._threads) if isinstance(result, Session) else result

    return property(awaited) if method.is_property else awaited


open_async = _deferred(opening.open)

for _asynchronous, _plain in ((AsyncDatabase, Database), (AsyncSession, Session)):
    for _method in methods.of(_plain):
        setattr(_asynchronous, _method.name, _awaitable(_method))
