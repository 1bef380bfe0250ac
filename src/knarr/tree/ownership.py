"""What has to follow when part of the tree gets another owner, by a move or by a restriction."""

from collections import defaultdict

from knarr.relations import captions, paths
from knarr.store import Transaction, clearance, nodes, passages
from knarr.store.nodes import Node
from knarr.tree import directories
from knarr.uri import Uri

_FOLLOWING = ("nodes", "overviews", "sources", "jobs", "vectors_only", "links", "tags", "mentions")


def settle(tx: Transaction, root: Uri) -> None:
    """Give all at and below an address the owner that its place calls for."""
    changed: defaultdict[str, list[Node]] = defaultdict(list)
    for node in map(Node._make, tx.rows("nodes.subtree_of_any_owner", uri=str(root), **nodes.span(root))):
        if (owner := tx.clearance.owner_of(node.address)) != node.owner:
            changed[owner].append(node)

    images = []
    for owner, group in changed.items():
        ids = [node.id for node in group]
        for table in _FOLLOWING:
            tx.run(f"nodes.hand_over_{table}", ids=ids, owner=owner)
        if clearance.is_folder(owner):
            tx.run("nodes.hand_over_open_history", ids=ids, owner=owner)
        for node in group:
            passages.hand_over(tx, node.id, owner, node.updated_at)
        images += tx.column("relations.images_shown_by", ids=ids)
        images += [node.id for node in group if paths.is_image(node.name)]
    captions.renew(tx, images)  # only files of an image's own owner describe it


def withdraw_summaries(tx: Transaction, directory: Uri) -> None:
    """At and above a directory that has lost something to another owner. They cannot wait for their jobs."""
    for depth in range(len(directory.parts) + 1):
        node = nodes.get(tx, Uri(directory.parts[:depth]))
        tx.run("nodes.set_abstract", id=node.id, abstract=directories.purpose(node.address) or "")
        tx.run("layers.forget_overview", id=node.id)
        directories.mark_stale(tx, node)
