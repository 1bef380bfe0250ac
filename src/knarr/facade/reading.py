"""Reading one node."""

from typing import TYPE_CHECKING

from knarr.facade.base import Facade
from knarr.results import Revision, Stat
from knarr.tree import reading
from knarr.uri import with_lines

if TYPE_CHECKING:
    from knarr.answers import Section


class Reading(Facade):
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

    def sections(self, uri: str) -> list["Section"]:
        """A file's parts of about 512 to 1,024 tokens, cut at its headings. Subsections follow their section."""
        from knarr.answers import Section
        from knarr.tree import sections

        with self._store.read(self._who) as tx:
            node, _ = reading.locate(tx, self._uri(uri))
            ranges = [(each, (each.first_line, each.last_line)) for each in sections.of(tx, node)]
        return [Section(with_lines(node.uri, lines), s.title, s.depth, lines, s.tokens) for s, lines in ranges]

    def stat(self, uri: str) -> Stat:
        with self._store.read(self._who) as tx:
            return reading.stat(tx, self._uri(uri))

    def history(self, uri: str) -> list[Revision]:
        """Every version, newest first, also of what has been moved or removed."""
        with self._store.read(self._who) as tx:
            return reading.history(tx, self._uri(uri))
