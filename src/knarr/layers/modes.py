"""Parts of the tree that are searched but not summarised."""

from knarr.store import Transaction, jobs, nodes
from knarr.store.clearance import WRITE
from knarr.store.nodes import Node
from knarr.uri import Uri


def set_vectors_only(tx: Transaction, root_node: Node, flag: bool) -> None:
    """Skip the summaries at and below a node, or take them up again. Call it in `Store.change()`."""
    tx.clearance.check(root_node.address, WRITE)
    statement = "layers.set_vectors_only" if flag else "layers.unset_vectors_only"
    if tx.rows(statement, id=root_node.id, owner=root_node.owner):
        for node in [root_node, *nodes.below(tx, root_node)]:
            if node.is_dir and not node.address.session:
                jobs.queue(tx, "summarise", node.id, node.owner, priority=jobs.SUMMARISE - node.depth)


def is_vectors_only(tx: Transaction, node: Node) -> bool:
    parts = node.address.parts
    lineage = [str(Uri(parts[:depth])) for depth in range(1, len(parts) + 1)]
    return bool(tx.row("layers.is_vectors_only", uris=lineage))
