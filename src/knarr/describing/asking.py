"""The one way to a model from here: by the cache, and within the limit."""

from collections.abc import Callable

from knarr.engine import Engine
from knarr.errors import Unavailable
from knarr.layers import model_texts
from knarr.layers.model_texts import ModelText
from knarr.models import ledger
from knarr.models.failures import ABOUT_THE_SETUP, Refused
from knarr.models.ledger import Cost
from knarr.store import Identity
from knarr.workers import Interrupted


def ask(engine: Engine, who: Identity, kind: str, key: str, estimate: Cost, call: Callable[[], str]) -> ModelText:
    """What the model for `kind` of job says. `call` runs only if nothing is kept under `key`."""
    with engine.store.read(who) as tx:
        if written := model_texts.get(tx, key):
            return written
    if engine.workers.are_stopping:
        raise Interrupted("the store was closed")
    describer = engine.describers[kind]
    try:
        with ledger.metered(engine.store, who, describer.endpoint, kind, estimate, engine.settings.monthly_tokens):
            written = ModelText(describer.model, call().replace("\0", ""))
    except Refused as refusal:
        if refusal.status not in ABOUT_THE_SETUP:
            raise
        # A wrong key or URL is no fault of this content, and would fail every job in turn.
        describer.endpoint.pause(str(refusal).rstrip("."))
        raise Unavailable(str(refusal)) from None
    with engine.store.update(who) as tx:
        model_texts.put(tx, key, written)
    return written
