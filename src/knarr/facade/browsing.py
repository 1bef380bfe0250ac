"""Listing the tree, and matching names and lines."""

from knarr.facade.base import Facade
from knarr.relations.filters import Filter, Kinds, Tags, When
from knarr.results import Entry, Listing, Match
from knarr.tree import listing


class Browsing(Facade):
    def ls(
        self,
        uri: str | None = None,
        *,
        hidden: bool = False,
        limit: int | None = None,
        offset: int = 0,
        kind: Kinds = None,
        tags: Tags = None,
        since: When = None,
        until: When = None,
    ) -> Listing[Entry]:
        """Directories first, then files. `hidden` adds the views, such as `.abstract.md`. Filters are as in `find`."""
        with self._store.read(self._who) as tx:
            return listing.ls(tx, self._under(uri), hidden, Filter.checked(kind, tags, since, until), limit, offset)

    def tree(
        self,
        uri: str | None = None,
        *,
        depth: int | None = None,
        limit: int | None = None,
        offset: int = 0,
        kind: Kinds = None,
        tags: Tags = None,
        since: When = None,
        until: When = None,
    ) -> Listing[Entry]:
        """Everything below a directory, depth first."""
        with self._store.read(self._who) as tx:
            return listing.tree(tx, self._under(uri), depth, Filter.checked(kind, tags, since, until), limit, offset)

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
