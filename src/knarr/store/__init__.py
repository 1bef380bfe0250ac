"""The truth: nodes, content, history, the change log and jobs, in one transactional database."""

from knarr.store.access import Identity
from knarr.store.store import Store
from knarr.store.transaction import Transaction

__all__ = ["Identity", "Store", "Transaction"]
