"""Listings: `ls`, `tree` and `glob`."""

from collections.abc import Sequence

from knarr import checks
from knarr.errors import Invalid
from knarr.relations.filters import Filter
from knarr.results import Entry, Listing
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node
from knarr.tree import reading
from knarr.uri import MAX_DEPTH, SCHEME, Uri, home


def ls(tx: Transaction, uri: Uri, hidden: bool, only: Filter, limit: int | None, offset: int) -> Listing[Entry]:
    directory = _directory(tx, uri)
    found = nodes.children(tx, directory)
    if hidden:
        taken = {node.name for node in found}
        found += [reading.layer_file(tx, directory, name) for name in reading.LAYER_FILES if name not in taken]
    return _page(sorted(only.apply(tx, found), key=lambda node: (not node.is_dir, node.uri)), limit, offset)


def tree(tx: Transaction, uri: Uri, depth: int | None, only: Filter, limit: int | None, offset: int) -> Listing[Entry]:
    levels = MAX_DEPTH if depth is None else checks.number("depth", depth, 1)
    found = only.apply(tx, nodes.below(tx, _directory(tx, uri), levels))
    return _page(sorted(found, key=_depth_first), limit, offset)


def glob(tx: Transaction, pattern: str, under: Uri, limit: int | None, offset: int) -> Listing[Entry]:
    """`*` stays within a name and `**` crosses directories. The pattern is relative to `under`, or a whole URI."""
    from knarr.tree.patterns import Glob

    checks.text("The pattern", pattern, longest=1024)
    base = "" if pattern.startswith(SCHEME) else under.prefix
    if pattern.startswith(f"{SCHEME}~/"):
        base, pattern = home(tx.who.user).prefix, pattern.removeprefix(f"{SCHEME}~/")
    matches = Glob(pattern)
    inside = (node for node in nodes.below(tx, _directory(tx, under)) if node.uri.startswith(base))
    return _page([node for node in inside if matches(node.uri[len(base) :], node.is_dir)], limit, offset)


def _directory(tx: Transaction, uri: Uri) -> Node:
    node = nodes.get(tx, uri)
    if not node.is_dir:
        raise Invalid(f"{uri} is a file, not a directory. Use read or stat.")
    return node


def _depth_first(node: Node) -> list[tuple[bool, str]]:
    *folders, name = node.uri.split("/")
    return [*((False, folder) for folder in folders), (not node.is_dir, name)]


def _page(found: Sequence[Node], limit: int | None, offset: int) -> Listing[Entry]:
    checks.number("offset", offset, 0)
    end = len(found) if limit is None else offset + checks.number("limit", limit, 1)
    entries = (Entry(n.uri, n.name, n.is_dir, n.size, n.abstract, reading.utc(n.updated_at)) for n in found[offset:end])
    return Listing(tuple(entries), has_more=end < len(found))
