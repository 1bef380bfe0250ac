"""The job that embeds passages, and the switch from one model to another."""

from collections.abc import Sequence

from knarr.models.embedder import Model
from knarr.store import Identity, Store, Transaction, passages
from knarr.store.access import NOBODY
from knarr.store.jobs import Claim


def embed_passages(store: Store, model: Model, batch: Sequence[Claim]) -> None:
    """Vectors are kept by (model, text), so a text that was embedded before, anywhere, costs nothing."""
    texts: dict[int, str] = {}
    with store.read(batch[0].who) as tx:
        for job in batch:
            first = job.part * passages.PER_JOB
            last = first + passages.PER_JOB - 1
            rows = tx.rows("passages.without_vector", node=job.node, first=first, last=last, model=model.key)
            texts |= {digest: passages.embedded_text(heading, text) for digest, heading, text in rows}
    if not texts:
        return
    vectors = zip(texts, model.embed(list(texts.values())), strict=True)
    with store.update(batch[0].who) as tx:
        rows_to_store = ({"model": model.key, "digest": digest, "vector": v.tobytes()} for digest, v in vectors)
        tx.run_many("passages.put_vector", rows_to_store)


def recorded_model(tx: Transaction) -> str | None:
    name: str | None = tx.value("log.fact", name="embedder")
    return name


def adopt(store: Store, model: Model) -> str | None:
    """Make `model` the store's. If that replaces another, queue every passage again and return the other's name."""
    with store.read(NOBODY) as tx:
        if recorded_model(tx) == model.name:
            return None
    with store.update(NOBODY, cause=0) as tx:
        before = recorded_model(tx)
        if before == model.name:
            return None
        tx.run("log.set_fact", name="embedder", value=model.name)
        if before is not None:
            for account, owner, node, kind in tx.rows("passages.nodes_of_every_account"):
                passages.queue_embedding(tx.acting_as(Identity(account, owner)), node, owner, kind)
    return before
