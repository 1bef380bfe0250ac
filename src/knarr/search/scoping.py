"""Turns who is asking, and where, into the scope that an index applies."""

from knarr.index.scope import Condition, Scope, one_of
from knarr.search.query import Query
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node
from knarr.uri import ROOT


def scope_of(tx: Transaction, query: Query) -> Scope:
    """With a peer, what is about other peers is left out. Without one, nothing is."""
    conditions = [one_of("owner", *tx.who.owners)]
    if query.peer:
        conditions.append(one_of("peer", "", query.peer))
    if query.kinds:
        conditions.append(one_of("kind", *query.kinds))
    if query.under != ROOT:
        conditions.append(inside(tx, nodes.get(tx, query.under)))
    return tuple(conditions)


def inside(tx: Transaction, node: Node) -> Condition:
    """Messages belong to their session as a whole, so any of its transcripts or archives stands for all of them."""
    uri = node.address
    if uri.session and (node.is_dir or node.form == nodes.TRANSCRIPT):
        return Condition("folder", (nodes.get(tx, uri.session_uri).id,))
    if not node.is_dir:
        return Condition("node", (node.id,))
    return Condition("folder", (node.id, *tx.column("nodes.directories_below", **nodes.span(uri))))
