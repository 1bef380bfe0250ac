"""The passages of files and messages, and the jobs that embed them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from knarr.store import jobs
from knarr.store.transaction import Transaction

PER_JOB = 16


class Place(NamedTuple):
    """What an index knows of where a passage is. It leaves out the path, so moving a folder touches no passage."""

    owner: str
    peer: str
    kind: str
    form: str
    folder: int
    title: str


class Cut(NamedTuple):
    text: str
    heading: str
    defines: str
    first_line: int
    last_line: int


def digest(text: str) -> int:
    """A 63-bit fingerprint, which is 0 only for no text."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1 if text else 0


def embedded_text(heading: str, text: str) -> str:
    return f"{heading}\n{text}" if heading and text else text


def append(tx: Transaction, node: int, place: Place, cuts: Iterable[Cut], at: float, message: int = 0) -> None:
    after = tx.value("passages.newest", node=node)
    shared = {**place._asdict(), "node": node, "message": message, "at": at}
    rows = ({**shared, **cut._asdict(), "digest": digest(embedded_text(cut.heading, cut.text))} for cut in cuts)
    tx.run_many("passages.insert", rows)
    queue_embedding(tx, node, place.owner, place.kind, after=after)


def replace(tx: Transaction, node: int, place: Place, cuts: Sequence[Cut], at: float) -> None:
    """Make `cuts` the node's passages. Those that are there already stay, so an edit costs what it changed."""
    stored: defaultdict[tuple[object, ...], list[tuple[int, int, int]]] = defaultdict(list)
    for id, *identity, first_line, last_line in reversed(tx.rows("passages.of_node", node=node)):
        stored[tuple(identity)].append((id, first_line, last_line))

    new, shifted = [], []
    for cut in cuts:
        if same := stored.get((*place, cut.text, cut.heading, cut.defines)):
            id, *lines = same.pop()
            if lines != [cut.first_line, cut.last_line]:
                shifted.append({"id": id, "first_line": cut.first_line, "last_line": cut.last_line})
        else:
            new.append(cut)

    tx.run_many("passages.set_lines", shifted)
    if gone := [id for unmatched in stored.values() for id, _, _ in unmatched]:
        _drop(tx, gone)
        tx.run("passages.forget_emptied_jobs", node=node, per_job=PER_JOB)
        tx.run("jobs.revive", node=node, kind="embed", change=tx.cause)  # what made one fail may be gone now
    if new:
        append(tx, node, place, new, at)


def hand_over(tx: Transaction, node: int, owner: str, at: float) -> None:
    """An index never changes a passage, so they are stored anew. Their vectors are found again by their text."""
    if row := tx.row("passages.of_node", node=node):
        place = Place._make(row[1 : 1 + len(Place._fields)])
        replace(tx, node, place._replace(owner=owner), cuts_of(tx, node), at)


def cuts_of(tx: Transaction, node: int) -> list[Cut]:
    return [Cut._make(row[-len(Cut._fields) :]) for row in tx.rows("passages.of_node", node=node)]


def drop_all(tx: Transaction, nodes: Sequence[int]) -> None:
    _drop(tx, tx.column("passages.ids_of_nodes", nodes=nodes))


def queue_embedding(tx: Transaction, node: int, owner: str, kind: str, *, after: int = 0) -> None:
    priority = jobs.EMBED_RESOURCES if kind == "resource" else jobs.EMBED_MEMORIES
    for part, characters in tx.rows("passages.queue_embedding", node=node, after=after, per_job=PER_JOB):
        jobs.queue(tx, "embed", node, owner, priority=priority, part=part, cost=characters)


def _drop(tx: Transaction, ids: Sequence[int]) -> None:
    tx.run("passages.log_drop", ids=ids, change=tx.change)
    tx.run("passages.delete", ids=ids)
