"""The job that embeds passages, and the switch from one model to another."""

from collections.abc import Sequence

from knarr.errors import Invalid, Unavailable
from knarr.models.embedder import Model
from knarr.store import Identity, Store, Transaction, passages
from knarr.store.access import NOBODY
from knarr.store.jobs import Claim


def embed_passages(store: Store, model: Model, batch: Sequence[Claim]) -> None:
    """Vectors are kept by (model, text), so a text that was embedded before, anywhere, costs nothing."""
    who = batch[0].who
    with store.read(who) as tx:
        if recorded_model(tx) != model.name:
            raise Unavailable("the store has been switched to another model")
        texts = _without_vector(tx, model, batch)
    if not batch[0].attempts:
        _embed(store, who, model, texts)
        return

    # After a failure the texts go one by one, so that a bad one does not keep its neighbours from their vectors.
    failure = None
    for digest, text in texts.items():
        try:
            _embed(store, who, model, {digest: text})
        except Unavailable:
            raise
        except Exception as error:
            failure = error
    if failure:
        raise failure


def _without_vector(tx: Transaction, model: Model, batch: Sequence[Claim]) -> dict[int, str]:
    texts: dict[int, str] = {}
    for job in batch:
        first = job.part * passages.PER_JOB
        last = first + passages.PER_JOB - 1
        rows = tx.rows("passages.without_vector", node=job.node, first=first, last=last, model=model.key)
        texts |= {digest: passages.embedded_text(heading, text) for digest, heading, text in rows}
    return texts


def _embed(store: Store, who: Identity, model: Model, texts: dict[int, str]) -> None:
    if not texts:
        return
    vectors = model.embed(list(texts.values()))
    with store.update(who) as tx:
        if (size := tx.value("passages.vector_size", model=model.key)) not in (None, vectors.shape[1]):
            raise Invalid(
                f"the embedder {model.name} gave {vectors.shape[1]} dimensions, and {size} before; "
                "another model needs another name"
            )
        pairs = zip(texts, vectors, strict=True)
        rows = ({"model": model.key, "digest": digest, "vector": vector.tobytes()} for digest, vector in pairs)
        tx.run_many("passages.put_vector", rows)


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
