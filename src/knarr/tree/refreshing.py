"""The job that renews directories' summaries, from the bottom up."""

from collections.abc import Sequence

from knarr.layers import sampling
from knarr.store import Store, nodes
from knarr.store.jobs import Claim
from knarr.tree import directories


def refresh_summaries(store: Store, batch: Sequence[Claim]) -> None:
    who = batch[0].who
    with store.read(who) as tx:
        found = [(job, nodes.by_id(tx, job.node)) for job in batch]
        fresh = [(job, sampling.summarise(tx, node, directories.purpose(node.address))) for job, node in found if node]

    with store.update(who, cause=min(job.change for job in batch)) as tx:
        for job, summary in fresh:
            directory = nodes.by_id(tx, job.node)
            if directory is None:
                continue
            abstract = directories.purpose(directory.address) or summary.abstract
            nodes.set_summary(tx, directory, abstract, summary.overview)
            # The refresh stops rising where it no longer changes anything.
            if abstract != directory.abstract and (parent := nodes.by_id(tx, directory.parent)):
                directories.mark_stale(tx, parent)
