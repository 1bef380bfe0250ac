"""The job that renews directories' summaries, from the bottom up."""

from collections.abc import Sequence

from knarr.layers import model_texts, modes, sampling
from knarr.layers.sampling import Layers
from knarr.store import Store, Transaction, nodes
from knarr.store.jobs import Claim
from knarr.store.nodes import Node
from knarr.tree import directories


def refresh_summaries(store: Store, batch: Sequence[Claim]) -> None:
    who = batch[0].who
    with store.read(who) as tx:
        found = [(job, nodes.by_id(tx, job.node)) for job in batch]
        fresh = [(job, layers_of(tx, node)) for job, node in found if node]
        stamp = tx.clearance.stamp

    with store.update(who, cause=min(job.change for job in batch)) as tx:
        for job, layers in fresh:
            if directory := nodes.by_id(tx, job.node):
                # What was read may have been restricted since.
                renew(tx, directory, layers if tx.clearance.stamp == stamp else layers_of(tx, directory))
                tx.run("layers.reflect", id=job.id, cost=job.cost)


def layers_of(tx: Transaction, directory: Node) -> Layers | None:
    """None where summaries are skipped."""
    if modes.is_vectors_only(tx, directory):
        return None
    return sampling.summarise(tx, directory, directories.purpose(directory.address))


def renew(tx: Transaction, directory: Node, layers: Layers | None) -> None:
    abstract = directories.purpose(directory.address) or (layers.abstract if layers else "")
    if layers is None:
        tx.run("nodes.set_abstract", id=directory.id, abstract=abstract)
        tx.run("layers.forget_overview", id=directory.id)
    else:
        nodes.set_summary(tx, directory, abstract, layers.overview, layers.provenance)
        if layers.unread:
            model_texts.request(tx, directory, "describe")
    # The refresh stops rising where it no longer changes anything.
    if abstract != directory.abstract and (parent := nodes.by_id(tx, directory.parent)):
        directories.mark_stale(tx, parent)
