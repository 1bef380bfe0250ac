"""The rows of watches."""

from knarr.store.store import Store


def queue_due(store: Store) -> None:
    return None
