"""What a URL gave the last time, so that the next request can be conditional."""

from typing import NamedTuple

from knarr.store import blobs
from knarr.store.access import Identity
from knarr.store.store import Store


class Download(NamedTuple):
    url: str  # after redirects, and without credentials
    name: str
    content: str  # a blob's hash
    etag: str
    modified: str


class Downloads:
    """One user's. A URL is kept as its hash, because it may hold a credential."""

    def __init__(self, store: Store, who: Identity) -> None:
        self._store, self._who = store, who

    def find(self, url: str) -> Download | None:
        with self._store.read(self._who) as tx:
            row = tx.row("downloads.find", request=blobs.hash_of(url.encode()))
        return Download._make(row) if row else None

    def content(self, download: Download) -> bytes:
        with self._store.read(self._who) as tx:
            return blobs.get(tx, download.content)

    def record(self, url: str, download: Download) -> None:
        with self._store.update(self._who) as tx:
            tx.run("downloads.record", request=blobs.hash_of(url.encode()), **download._asdict())
