"""The rows of the tree. Every function that changes one also writes its history."""

from collections.abc import Sequence
from typing import NamedTuple

from knarr.errors import Invalid, NotFound
from knarr.store import access, passages
from knarr.store.clearance import READ, WRITE
from knarr.store.transaction import Transaction
from knarr.uri import MAX_DEPTH, MAX_LENGTH, Uri

DIRECTORY = "directory"
TRANSCRIPT = "transcript"


class Node(NamedTuple):
    id: int
    account: str
    owner: str
    parent: int
    uri: str
    depth: int
    form: str
    version: int
    size: int
    content: str | None
    text: str | None
    abstract: str
    source: int | None
    stamp: str | None
    created_at: float
    updated_at: float

    @property
    def is_dir(self) -> bool:
        return self.form == DIRECTORY

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    @property
    def address(self) -> Uri:
        return Uri.stored(self.uri)

    @property
    def body(self) -> "Body":
        return Body(self.form, self.size, self.content, self.text, self.abstract)


class Body(NamedTuple):
    """The columns of a node that a write sets."""

    form: str
    size: int = 0
    content: str | None = None
    text: str | None = None
    abstract: str = ""
    source: int | None = None
    stamp: str | None = None


class Provenance(NamedTuple):
    """Who wrote a summary (a model, or "" for knarr's rules) and, for a directory, from how many children."""

    writer: str = ""
    children: int | None = None
    sampled: int | None = None


def find(tx: Transaction, uri: Uri) -> Node | None:
    access.check(tx.who, uri)
    tx.clearance.check(uri, READ)
    row = tx.row("nodes.at", uri=str(uri))
    return Node._make(row) if row else None


def get(tx: Transaction, uri: Uri) -> Node:
    if node := find(tx, uri):
        return node
    nearest = uri.parent
    while nearest.parts and not find(tx, nearest):
        nearest = nearest.parent
    raise NotFound(f"There is nothing at {uri}. List {nearest} to see what is there.")


def get_to_change(tx: Transaction, uri: Uri) -> Node:
    tx.clearance.check(uri, WRITE)
    return get(tx, uri)


def by_id(tx: Transaction, id: int) -> Node | None:
    row = tx.row("nodes.by_id", id=id)
    return Node._make(row) if row else None


def children(tx: Transaction, directory: Node) -> list[Node]:
    return list(map(Node._make, tx.rows("nodes.children", id=directory.id)))


def below(tx: Transaction, directory: Node, levels: int = MAX_DEPTH) -> list[Node]:
    """Everything under a directory, parents before their children."""
    return list(map(Node._make, tx.rows("nodes.below", **span(directory.address), deepest=directory.depth + levels)))


def span(uri: Uri) -> dict[str, str]:
    # "0" is the character after "/".
    return {"prefix": uri.prefix, "beyond": uri.prefix[:-1] + "0"}


def subtree_ids(tx: Transaction, node: Node) -> list[int]:
    return [node.id, *tx.column("nodes.ids_below", **span(node.address))]


def create(tx: Transaction, uri: Uri, parent: int, body: Body) -> Node:
    access.check(tx.who, uri)
    tx.clearance.check(uri, WRITE)
    check_extent(len(uri.parts), len(str(uri)))
    owner = tx.clearance.owner_of(uri)
    row = tx.row("nodes.insert", uri=str(uri), owner=owner, parent=parent, depth=len(uri.parts), **body._asdict())
    record(tx, [row[0]])
    return Node._make(row)


def update(tx: Transaction, node: Node, body: Body) -> Node:
    tx.clearance.check(node.address, WRITE)
    row = tx.row("nodes.update", id=node.id, **body._asdict())
    record(tx, [node.id])
    return Node._make(row)


def move(tx: Transaction, node: Node, new: Uri, parent: int) -> list[int]:
    """Returns what moved, for the caller to `record` once its owners are settled."""
    access.check(tx.who, new)
    tx.clearance.check(new, WRITE)
    deeper, longer = len(new.parts) - node.depth, len(str(new)) - len(node.uri)
    depth, length = tx.row("nodes.extent_below", **span(node.address))
    check_extent((depth or node.depth) + deeper, (length or len(node.uri)) + longer)
    ids = subtree_ids(tx, node)
    tx.run("nodes.move", ids=ids, id=node.id, parent=parent, new=str(new), old_length=len(node.uri), deeper=deeper)
    tx.run("nodes.leave_source", ids=ids)
    if tx.clearance.stamp:
        tx.note_new_access()
    return ids


def remove(tx: Transaction, ids: Sequence[int]) -> None:
    record(tx, ids, removed=True)
    passages.drop_all(tx, ids)
    tx.run("nodes.delete", ids=ids)


def overview(tx: Transaction, node: Node) -> str | None:
    text: str | None = tx.value("nodes.overview", id=node.id)
    return text


def set_summary(tx: Transaction, node: Node, abstract: str, overview: str, made: Provenance | None = None) -> None:
    if abstract != node.abstract:
        tx.run("nodes.set_abstract", id=node.id, abstract=abstract)
    tx.run("nodes.set_overview", id=node.id, owner=node.owner, text=overview, **(made or Provenance())._asdict())


def check_extent(depth: int, length: int) -> None:
    if depth > MAX_DEPTH or length > MAX_LENGTH:
        raise Invalid(f"An address can have at most {MAX_DEPTH} levels and {MAX_LENGTH:,} characters.")


def record(tx: Transaction, ids: Sequence[int], *, removed: bool = False) -> None:
    tx.run("nodes.record", ids=ids, change=tx.change, removed=removed)
