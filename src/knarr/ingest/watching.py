"""Watches: sources that are added again at intervals."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from knarr.engine import Engine
from knarr.errors import Error, Invalid, NotFound
from knarr.results import Watch
from knarr.store import Identity, Store, Transaction, clearance, nodes, watches
from knarr.store.jobs import Claim
from knarr.uri import Uri
from knarr.workers import Interrupted

if TYPE_CHECKING:
    from knarr.ingest.locations import Location
    from knarr.ingest.options import Options
    from knarr.ingest.sync import Manner

UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
SHORTEST_SECONDS = 1
LONGEST_SECONDS = 366 * UNITS["d"]
_GRACE_SECONDS = 0.5


def watch(
    engine: Engine,
    who: Identity,
    location: "Location",
    to: str | None,
    every: object,
    asked: "Options",
    manner: "Manner",
) -> Watch:
    import msgspec

    from knarr.ingest import adding

    seconds = _seconds(every)
    if location.has_credentials:
        raise Invalid(
            "A watch would have to store the credentials in that URL, which knarr does not do. "
            "For a repository, use an ssh URL or a git credential helper."
        )
    added = adding.add(engine, who, location, to, asked, manner)
    with engine.store.update(who) as tx:
        node = nodes.get(tx, Uri.stored(added.uri))
        source = {"kind": location.kind, "source": location.address, "options": msgspec.json.encode(asked).decode()}
        tx.run("watches.save", node=node.id, every=seconds, revision=node.content or "", **source)
        tx.run("watches.drop_job", node=node.id)
        return _shown(_get(tx, node.address))


def listed(store: Store, who: Identity) -> list[Watch]:
    with store.read(who) as tx:
        return list(map(_shown, watches.visible(tx)))


def set_paused(store: Store, who: Identity, uri: Uri, paused: bool, every: object = None) -> Watch:
    with store.update(who) as tx:
        row = _get(tx, uri)
        tx.run("watches.set_paused", id=row.id, paused=paused, every=row.every if every is None else _seconds(every))
        if paused:
            tx.run("watches.drop_job", node=row.node)
        return _shown(_get(tx, uri))


def trigger(engine: Engine, who: Identity, uri: Uri) -> None:
    with engine.store.update(who) as tx:
        watches.queue_refresh(tx, _get(tx, uri).node, tx.clearance.owner_of(uri), awaited=True)
    engine.workers.hurry()


def remove(store: Store, who: Identity, uri: Uri) -> None:
    with store.update(who) as tx:
        row = _get(tx, uri)
        tx.run("watches.delete", id=row.id)
        tx.run("watches.drop_job", node=row.node)


def refresh(engine: Engine, job: Claim) -> None:
    from knarr.ingest.refreshing import follow_source

    def check() -> None:
        if engine.workers.are_stopping:
            raise Interrupted("the store was closed")

    with engine.store.read(job.who) as tx:
        row = watches.on_node(tx, job.node)
    if row is None:
        return
    if clearance.is_folder(job.owner):
        job = job._replace(owner=row.owner)  # so that it writes there only while whoever set it up still may
    try:
        _abandonably(lambda: follow_source(engine, job, row, check), check)
    except Error as error:
        with engine.store.update(job.who) as tx:
            tx.run("watches.failed", id=row.id, problem=f"The old content is kept. {error}")
        raise


def _abandonably(work: Callable[[], None], check: Callable[[], None]) -> None:
    """A read from a silent server or drive cannot be interrupted, and closing the store must not wait for it."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work()
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="knarr-refresh", daemon=True).start()
    while not wait([outcome], _GRACE_SECONDS).done:
        try:
            check()
        except Interrupted:
            wait([outcome], _GRACE_SECONDS)  # usually enough for it to notice, and tidy up
            raise
    outcome.result()


def _get(tx: Transaction, uri: Uri) -> watches.Row:
    if row := watches.on_node(tx, nodes.get_to_change(tx, uri).id):
        return row
    raise NotFound(f"There is no watch on {uri}. List them with `watches`.")


def _seconds(every: object) -> float:
    seconds = every.total_seconds() if isinstance(every, timedelta) else every
    if isinstance(every, str) and (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw]?)", every)):
        seconds = float(found[1]) * UNITS[found[2] or "s"]
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise Invalid(f'every must be seconds, a timedelta, or text such as "15m", "6h" or "1d", not {every!r}.')
    if not SHORTEST_SECONDS <= seconds <= LONGEST_SECONDS:
        raise Invalid(f"every must lie between a second and a year, not {every!r}.")
    return seconds


def _shown(row: watches.Row) -> Watch:
    created, refreshed, due = (
        datetime.fromtimestamp(at, UTC) for at in (row.created_at, row.refreshed_at, row.next_at)
    )
    paused = bool(row.paused)
    return Watch(
        row.id, row.uri, row.source, row.every, paused, created, refreshed, None if paused else due, row.problem
    )
