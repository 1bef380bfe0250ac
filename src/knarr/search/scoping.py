"""Turns who is asking, and where, into the scope that an index applies."""

from knarr.index.scope import Condition, Said, Scope, one_of
from knarr.relations.filters import Tagged
from knarr.search.query import Query
from knarr.store import Transaction, nodes
from knarr.store.nodes import Node
from knarr.uri import ROOT, Uri, split_lines


def scope_of(tx: Transaction, query: Query) -> Scope:
    """With a peer, what is about other peers is left out. Without one, nothing is."""
    conditions: list[Condition | Said] = [one_of("owner", *tx.owners)]
    if query.peer:
        conditions.append(one_of("peer", "", query.peer))
    if query.kinds:
        conditions.append(one_of("kind", *query.kinds))
    if query.under != ROOT:
        conditions.append(_under(tx, query.under))
    if query.only.tags:
        folders, exceptions = Tagged(tx, dict(query.only.tags)).folders_and_exceptions()
        conditions += [Condition("folder", tuple(folders)), Condition("node", tuple(exceptions), negated=True)]
    if query.only.is_timed:
        # An edit leaves a file's other passages as old as they were, so the store has to say when the file changed.
        changed = tx.column("relations.changed_between", since=query.only.since, until=query.only.until)
        conditions += [Condition("node", tuple(changed)), Said(query.only.since, query.only.until)]
    return tuple(conditions)


def _under(tx: Transaction, uri: Uri) -> Condition:
    """A directory, a file, or a section of one."""
    file, lines = split_lines(uri)
    if lines is None or nodes.find(tx, uri):
        return inside(tx, nodes.get(tx, uri))
    first, last = lines
    return Condition("id", tuple(tx.column("passages.in_lines", node=nodes.get(tx, file).id, first=first, last=last)))


def inside(tx: Transaction, node: Node) -> Condition:
    """Messages belong to their session as a whole, so any of its transcripts or archives stands for all of them."""
    uri = node.address
    if uri.session and (node.is_dir or node.form == nodes.TRANSCRIPT):
        return Condition("folder", (nodes.get(tx, uri.session_uri).id,))
    if not node.is_dir:
        return Condition("node", (node.id,))
    return Condition("folder", (node.id, *tx.column("nodes.directories_below", **nodes.span(uri))))
