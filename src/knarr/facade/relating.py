"""Links between nodes, and tags."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from knarr import checks
from knarr.facade.base import Facade
from knarr.relations import tags as tagging
from knarr.relations.filters import Tags
from knarr.store import nodes

if TYPE_CHECKING:
    from knarr.relations.links import Relation


class Relating(Facade):
    def link(self, uri: str, to: str | Iterable[str], reason: str = "") -> None:
        """Link a file or a directory to one or more others. Linking again changes the reason."""
        from knarr.relations import links

        with self._store.update(self._who) as tx:
            links.link(tx, self._uri(uri), [self._uri(each) for each in checks.one_or_many(to)], reason)

    def unlink(self, uri: str, to: str) -> None:
        """Remove a link that `link` made."""
        from knarr.relations import links

        with self._store.update(self._who) as tx:
            links.unlink(tx, self._uri(uri), self._uri(to))

    def relations(self, uri: str, direction: Literal["both", "out", "in"] = "both") -> "list[Relation]":
        """What a node links to or imports, and then what links to it or imports it."""
        from knarr.relations import links

        with self._store.read(self._who) as tx:
            return links.relations(tx, nodes.get(tx, self._uri(uri)), direction)

    def tag(self, uri: str, tags: Tags = None, mode: Literal["replace", "append", "clear"] = "append") -> list[str]:
        """Set `key=value` tags, and return the node's own. "clear" removes the keys given, or with none, all."""
        with self._store.update(self._who) as tx:
            node = nodes.get(tx, self._uri(uri))
            tagging.change(tx, node, tags, mode)
            return tagging.of(tx, node, inherited=False)

    def tags(self, uri: str, *, inherited: bool = True) -> list[str]:
        """A node's tags, with those that it has from the directories above it."""
        with self._store.read(self._who) as tx:
            return tagging.of(tx, nodes.get(tx, self._uri(uri)), inherited)
