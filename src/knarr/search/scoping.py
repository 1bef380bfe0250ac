"""Turns who is asking, and where, into the scope that an index applies."""

from knarr.index.scope import Condition, Scope, one_of
from knarr.store import Transaction, nodes
from knarr.tree.transcripts import FILE_NAME
from knarr.uri import ROOT, Uri


def scope_of(tx: Transaction, under: Uri, peer: str | None) -> Scope:
    """With a peer, what is about other peers is left out. Without one, nothing is."""
    conditions = [one_of("owner", *tx.who.owners)]
    if peer:
        conditions.append(one_of("peer", "", peer))
    if under != ROOT:
        conditions.append(_inside(tx, under))
    return tuple(conditions)


def _inside(tx: Transaction, under: Uri) -> Condition:
    node = nodes.get(tx, under)
    if under.session and under.name == FILE_NAME:
        return Condition("node", (node.parent,))
    if not node.is_dir:
        return Condition("node", (node.id,))
    return Condition("folder", (node.id, *tx.column("nodes.directories_below", **nodes.span(under))))
