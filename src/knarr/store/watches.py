"""The rows of watches, and the jobs that refresh them."""

from typing import NamedTuple

from knarr.store.access import NOBODY, Identity
from knarr.store.store import Store
from knarr.store.transaction import Transaction

# Refreshes have a thread of their own, so they compete with no other kind of job.
_PRIORITY = 0


class Row(NamedTuple):
    id: int
    owner: str
    node: int
    uri: str
    kind: str
    source: str
    options: str
    every: float
    paused: bool
    revision: str
    created_at: float
    refreshed_at: float
    next_at: float
    problem: str | None


def visible(tx: Transaction) -> list[Row]:
    return list(map(Row._make, tx.rows("watches.list", node=None)))


def on_node(tx: Transaction, node: int) -> Row | None:
    row = tx.row("watches.list", node=node)
    return Row._make(row) if row else None


def queue_refresh(tx: Transaction, node: int, owner: str, *, awaited: bool) -> None:
    """`wait` covers the jobs of the changes so far, so one that nobody asked for counts as part of the next change."""
    change = tx.row("log.head")[0] + (0 if awaited else 1)
    tx.run("jobs.queue", kind="refresh", node=node, owner=owner, part=0, priority=_PRIORITY, cost=0, change=change)
    tx.run("watches.put_off", node=node)


def queue_due(store: Store) -> None:
    with store.read(NOBODY) as tx:
        if not tx.row("watches.due"):
            return
    with store.update(NOBODY) as tx:
        for account, owner, node in tx.rows("watches.due"):
            queue_refresh(tx.acting_as(Identity(account, owner)), node, owner, awaited=False)
