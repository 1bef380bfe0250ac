"""Adding from outside the store, and watching what was added."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, TypedDict, Unpack

from knarr.errors import Invalid
from knarr.facade.base import Facade, Progress
from knarr.results import Added, Watch

if TYPE_CHECKING:
    from knarr.ingest.locations import Location
    from knarr.ingest.options import Options
    from knarr.ingest.sync import Manner

Interval = float | str | timedelta


class AddOptions(TypedDict, total=False):
    include: str | Sequence[str] | None  # patterns as in a .gitignore
    exclude: str | Sequence[str] | None
    ref: str | None  # a repository's branch, tag or commit
    crawl: bool  # take a sitemap's pages, or follow a page's links
    max_pages: int | None
    vectors_only: bool | None  # make no summaries; None leaves the target as it is
    replace: bool  # also overwrite and remove what was written there by other means
    progress: Progress | None  # gets (done, total)
    remote_caller: bool  # set by a server: no local paths, and no private addresses


class Sources(Facade):
    def add(self, source: str | os.PathLike[str], to: str | None = None, **options: Unpack[AddOptions]) -> Added:
        """Add a file, folder, archive, URL or git URL, by default under `viking://resources`. Adding it again syncs."""
        from knarr.ingest import adding

        location, asked, manner = understood(source, options)
        return adding.add(self._engine, self._who, location, to, asked, manner)

    def watch(
        self,
        source: str | os.PathLike[str],
        to: str | None = None,
        *,
        every: Interval = "1h",
        **options: Unpack[AddOptions],
    ) -> Watch:
        """Add a source now, and again at intervals while the store is open. `every` is seconds, or such as "15m"."""
        from knarr.ingest import watching

        location, asked, manner = understood(source, options)
        return watching.watch(self._engine, self._who, location, to, every, asked, manner)

    def watches(self) -> list[Watch]:
        """The watches on everything that you can see."""
        from knarr.ingest import watching

        return watching.listed(self._store, self._who)

    def pause_watch(self, uri: str) -> Watch:
        """Stop refreshing `uri` until `resume_watch`."""
        from knarr.ingest import watching

        return watching.set_paused(self._store, self._who, self._uri(uri), True)

    def resume_watch(self, uri: str, *, every: Interval | None = None) -> Watch:
        """Go on refreshing `uri`, at a new interval if one is given."""
        from knarr.ingest import watching

        return watching.set_paused(self._store, self._who, self._uri(uri), False, every)

    def trigger_watch(self, uri: str) -> None:
        """Refresh `uri` now, even if it is paused. `wait` waits for it, and raises if it fails."""
        from knarr.ingest import watching

        watching.trigger(self._engine, self._who, self._uri(uri))

    def remove_watch(self, uri: str) -> None:
        """End the watch on `uri`. The content stays."""
        from knarr.ingest import watching

        watching.remove(self._store, self._who, self._uri(uri))


def understood(source: object, given: AddOptions) -> "tuple[Location, Options, Manner]":
    from dataclasses import replace

    from knarr.ingest import locations, options, sync

    if unknown := sorted(given.keys() - AddOptions.__optional_keys__):
        raise Invalid(f"{unknown[0]} is not an option. They are {', '.join(AddOptions.__annotations__)}.")
    asked = options.checked(
        given.get("include"), given.get("exclude"), given.get("ref"), given.get("crawl", False), given.get("max_pages")
    )
    asked = replace(asked, remote_caller=bool(given.get("remote_caller")))
    progress = given.get("progress") or (lambda done, total: None)
    manner = sync.Manner(bool(given.get("replace")), progress, given.get("vectors_only"))
    return locations.locate(source, is_git=asked.ref is not None), asked, manner
