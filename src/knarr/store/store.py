"""The store: hands out transactions, whatever database is behind them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knarr.store.access import Identity
from knarr.store.courtesy import Courtesy
from knarr.store.sqlite import Sqlite
from knarr.store.transaction import Transaction
from knarr.uri import Uri


class Store:
    def __init__(self, driver: Sqlite) -> None:
        self.driver = driver
        self.courtesy = Courtesy()
        self.on_change: Callable[[], None] = lambda: None

    @contextmanager
    def read(self, who: Identity) -> Iterator[Transaction]:
        """A consistent view. It never waits for a writer."""
        with self.driver.reading() as connection:
            yield Transaction(connection, who)

    @contextmanager
    def change(self, who: Identity, action: str, uri: Uri, cause: int | None = None) -> Iterator[Transaction]:
        """A change of content, which commits together with its history, its entry in the log and its jobs."""
        with self.driver.writing() as connection:
            yield Transaction(connection, who, action, uri, cause)
        self.courtesy = Courtesy()
        self.on_change()

    @contextmanager
    def update(self, who: Identity, cause: int | None = None) -> Iterator[Transaction]:
        """A write of what derives from content, such as summaries, vectors and the state of jobs."""
        with self.driver.writing() as connection:
            yield Transaction(connection, who, cause=cause)
