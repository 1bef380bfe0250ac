"""The facade. Every interface calls this, and it only checks arguments and hands on.

Modules that are slow to import load inside the methods that need them, so that `knarr ls` does not pay for search.
"""

import atexit
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Literal, Self

from knarr import checks, upkeep
from knarr.engine import Engine
from knarr.results import Added, Entry, Job, Kind, Listing, Match, Revision, Stat, Status, Written
from knarr.search.query import MAX_HITS, RELEVANT, Query
from knarr.store import Identity
from knarr.tree import directories, listing, reading
from knarr.uri import ROOT, Uri

if TYPE_CHECKING:
    from knarr.answers import Context, Hits
    from knarr.session import Session

Progress = Callable[[int, int], None]


class Database:
    """A store as one user sees it. Get one from `knarr.open`; threads can share it."""

    def __init__(self, engine: Engine, who: Identity) -> None:
        self._engine, self._store, self._who = engine, engine.store, who
        directories.provision(self._store, who)
        atexit.register(self.close)

    def close(self) -> None:
        """Stop the background work. What is left of it carries on when the store is next open."""
        atexit.unregister(self.close)
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Putting things in

    def add(
        self,
        source: str | os.PathLike[str],
        to: str | None = None,
        *,
        replace: bool = False,
        progress: Progress | None = None,
    ) -> Added:
        """Add a file or a folder, by default under `viking://resources`. Adding it again syncs.

        What was written there by other means stays, unless `replace` is set. `progress` gets (done, total).
        """
        from knarr.ingest import sync

        return sync.add(self._store, self._who, source, to, replace, progress or (lambda done, total: None))

    def write(
        self,
        uri: str,
        content: str | bytes,
        mode: Literal["replace", "append", "create"] = "replace",
        *,
        if_version: int | None = None,
    ) -> Written:
        """Write a file and make its parents. With `if_version`, only if it still has that version."""
        from knarr.tree import files

        return files.write(self._store, self._who, self._uri(uri), content, mode, if_version)

    def remember(self, text: str, *, peer: str | None = None) -> Written:
        """Save a memory in these words, about everything or about one peer."""
        from knarr.memory import memories

        return memories.remember(self._store, self._who, text, peer)

    def session(self, id: str | None = None, *, peer: str | None = None, create: bool = True) -> "Session":
        """Open or create a conversation. `peer` names the project or party that it is about."""
        from knarr.session import Session

        generated = f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(8).hex()}"
        return Session(self._store, self._who, generated if id is None else id, peer, create)

    # Arranging

    def mkdir(self, uri: str) -> None:
        """Make a directory and its parents, unless it exists."""
        directories.mkdir(self._store, self._who, self._uri(uri))

    def mv(self, old: str, new: str, *, overwrite: bool = False) -> None:
        """Give a file or a directory the address `new`."""
        from knarr.tree import moving

        moving.mv(self._store, self._who, self._uri(old), self._uri(new), overwrite)

    def cp(self, old: str, new: str, *, recursive: bool = False, overwrite: bool = False) -> None:
        from knarr.tree import moving

        moving.cp(self._store, self._who, self._uri(old), self._uri(new), recursive, overwrite)

    def rm(self, uri: str, *, recursive: bool = False) -> None:
        """Remove a file or a directory. Its versions stay in the history."""
        from knarr.tree import moving

        moving.rm(self._store, self._who, self._uri(uri), recursive)

    # Reading

    def read(self, uri: str, *, lines: tuple[int, int] | None = None, version: int | None = None) -> str:
        """L2, the text. `lines=(10, 40)`, like `#L10-L40` in the address, counts from 1 and includes both ends."""
        with self._store.read(self._who) as tx:
            return reading.read(tx, self._uri(uri), lines, version)

    def download(self, uri: str) -> bytes:
        """The bytes, exactly as they were given."""
        with self._store.read(self._who) as tx:
            return reading.download(tx, self._uri(uri))

    def abstract(self, uri: str) -> str:
        """L0: what this is, in at most 256 characters."""
        with self._store.read(self._who) as tx:
            return reading.abstract(tx, self._uri(uri))

    def overview(self, uri: str) -> str:
        """L1: what is inside and where to go next, in at most 4,000 characters."""
        with self._store.read(self._who) as tx:
            return reading.overview(tx, self._uri(uri))

    def stat(self, uri: str) -> Stat:
        with self._store.read(self._who) as tx:
            return reading.stat(tx, self._uri(uri))

    def history(self, uri: str) -> list[Revision]:
        """Every version, newest first, also of what has been moved or removed."""
        with self._store.read(self._who) as tx:
            return reading.history(tx, self._uri(uri))

    # Browsing

    def ls(
        self, uri: str | None = None, *, hidden: bool = False, limit: int | None = None, offset: int = 0
    ) -> Listing[Entry]:
        """Directories first, then files. `hidden` adds `.abstract.md` and `.overview.md`."""
        with self._store.read(self._who) as tx:
            return listing.ls(tx, self._under(uri), hidden, limit, offset)

    def tree(
        self, uri: str | None = None, *, depth: int | None = None, limit: int | None = None, offset: int = 0
    ) -> Listing[Entry]:
        """Everything below a directory, depth first."""
        with self._store.read(self._who) as tx:
            return listing.tree(tx, self._under(uri), depth, limit, offset)

    def glob(
        self, pattern: str, under: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> Listing[Entry]:
        """Entries whose path below `under` matches: `*` stays within a name, and `**` crosses directories."""
        with self._store.read(self._who) as tx:
            return listing.glob(tx, pattern, self._under(under), limit, offset)

    def grep(
        self, pattern: str, under: str | None = None, *, ignore_case: bool = False, limit: int | None = None
    ) -> Listing[Match]:
        """Lines that match a regular expression."""
        from knarr.tree.grep import grep

        with self._store.read(self._who) as tx:
            return grep(tx, pattern, self._under(under), ignore_case, limit)

    # Searching

    def find(
        self,
        query: str,
        under: str | None = None,
        limit: int = 10,
        now: datetime | None = None,
        *,
        peer: str | None = None,
        kind: Kind | Iterable[Kind] | None = None,
        level: int | Iterable[int] = 2,
        min_score: float = 0.0,
    ) -> "Hits":
        """The best files and messages for a question in plain words, each with its best passage.

        `now` anchors "last week". Levels 0 and 1 give directories, by their abstracts and their overviews.
        """
        from knarr.search import finding

        asked = Query.checked(query, self._under(under), now=now, peer=peer, kind=kind, min_score=min_score)
        levels = [checks.number("level", each, 0, 2) for each in checks.one_or_many(level)]
        return finding.find(self._engine, self._who, asked, checks.number("limit", limit, 1, MAX_HITS), levels)

    def search(
        self,
        query: str,
        under: str | None = None,
        limit: int = 10,
        now: datetime | None = None,
        *,
        session: str | None = None,
        peer: str | None = None,
        kind: Kind | Iterable[Kind] | None = None,
        min_score: float = 0.0,
        parent_share: float = 0.3,
        rerank: bool = True,
    ) -> "Hits":
        """Like `find`, but it works out from the session what is meant, drills down the tree, and gives a `trace`.

        `parent_share` is how much of a directory's score goes to its children. `rerank` uses the reranker, if set.
        """
        from knarr.search import searching

        place = self._under(under)
        asked = Query.checked(query, place, now=now, peer=peer, session=session, kind=kind, min_score=min_score)
        checks.number("limit", limit, 1, MAX_HITS)
        return searching.search(
            self._engine, self._who, asked, limit, checks.share("parent_share", parent_share), rerank
        )

    def context(
        self,
        query: str,
        max_tokens: int = 1600,
        *,
        session: str | None = None,
        peer: str | None = None,
        now: datetime | None = None,
        under: str | None = None,
        kind: Kind | Iterable[Kind] | None = None,
        min_score: float = RELEVANT,
        purpose: Literal["chat", "coding"] | None = None,
        quotas: Mapping[str, int] | None = None,
        detail: str | Mapping[str, str] = "auto",
        exclude_uris: Iterable[str] = (),
        dedup_turns: int = 0,
        rewrite: bool | int = False,
    ) -> "Context":
        """What a prompt about `query` needs, with its addresses, in at most `max_tokens`. It may be nothing.

        `dedup_turns` leaves out what the session's last calls got. `rewrite` adds a `digest` of so many bullets.
        """
        from knarr.context import gathering
        from knarr.context.options import Options

        place = self._under(under)
        asked = Query.checked(query, place, now=now, peer=peer, session=session, kind=kind, min_score=min_score)
        options = Options.checked(
            max_tokens,
            purpose=purpose,
            quotas=quotas,
            detail=detail,
            excluded=map(self._uri, checks.one_or_many(exclude_uris)),
            dedup_turns=dedup_turns,
            rewrite=rewrite,
        )
        return gathering.gather(self._engine, self._who, asked, options)

    # Background work

    def wait(self, timeout: float | None = None, *, progress: Progress | None = None) -> None:
        """Return when the summaries, vectors and commits of all changes so far are done. Raises `JobsFailed`."""
        upkeep.wait(self._engine, self._who, timeout, progress)

    def jobs(self, state: Literal["pending", "running", "failed"] | None = None) -> list[Job]:
        """The jobs that are not done."""
        return upkeep.jobs(self._engine, self._who, state)

    def retry(self, job: int | None = None) -> int:
        """Queue one failed job again, or all of them. Returns how many."""
        return upkeep.retry(self._engine, self._who, job)

    def status(self) -> Status:
        return upkeep.status(self._engine, self._who)

    def _uri(self, text: str) -> Uri:
        return Uri.parse(text, self._who.user)

    def _under(self, text: str | None) -> Uri:
        return ROOT if text is None else self._uri(text)
