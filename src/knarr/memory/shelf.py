"""The memory files that one transaction reads and writes."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from knarr.memory.keys import key_of
from knarr.memory.types import MemoryType
from knarr.store import Identity, Transaction, nodes
from knarr.tree import directories, files, reading
from knarr.tree.memory_files import Fact, MemoryFile
from knarr.uri import Uri, home

# A shared file is rewritten for each new line. Past these limits a fact gets a file of its own, at a constant cost.
MOST_SHARED_FACTS = 32
LONGEST_SHARED_FACT = 500
MOST_NAMESAKES = 20


class Held(NamedTuple):
    """A fact, and the file that it is in."""

    uri: Uri
    file: MemoryFile
    fact: Fact


def folder(who: Identity, peer: str) -> Uri:
    return home(who.user) / (f"peers/{peer}/memories" if peer else "memories")


class Shelf:
    """A shared file is written once, by `close`, however many of its lines change."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self._shared: dict[Uri, MemoryFile] = {}
        self._unsaved: dict[Uri, MemoryFile] = {}

    def open(self, uri: Uri) -> MemoryFile | None:
        if uri in self._shared:
            return self._shared[uri]
        node = nodes.find(self.tx, uri)
        if node is None or node.text is None:
            return None
        file = MemoryFile.parse(reading.text_of(self.tx, node))
        if file.is_shared:
            self._shared[uri] = file
        return file

    def held(self, uri: str, key: str) -> Held | None:
        file = self.open(Uri.stored(uri))
        return Held(Uri.stored(uri), file, file.facts[key]) if file and key in file.facts else None

    def named(self, peer: str, type: MemoryType, name: str) -> Iterator[Held]:
        """The facts of any type that go by one of `Fact.names`."""
        if type.is_shared:  # the rows know neither of unsaved lines nor of edited ones
            self.open(folder(self.tx.who, peer) / type.path)
        for uri, file in list(self._shared.items()):
            if uri.peer == peer:
                yield from (Held(uri, file, fact) for fact in file.facts.values() if name in fact.names)
        for address, key in self.tx.rows("memory.named", peer=peer, name=name, limit=MOST_NAMESAKES):
            if (held := self.held(address, key)) and name in held.fact.names:
                yield held

    def place_for(self, peer: str, type: MemoryType, fact: Fact, text: str) -> Held:
        """Where a new fact goes. What someone else has put there stays."""
        memories = folder(self.tx.who, peer)
        if type.is_shared and len(text) <= LONGEST_SHARED_FACT and "\n" not in text:
            uri = memories / type.path
            file = self.open(uri)
            if file is None and not nodes.find(self.tx, uri):
                file = MemoryFile(type.name, is_shared=True)
            if file and len(file.facts) < MOST_SHARED_FACTS and (file.is_shared or not file.facts):
                file.type, file.is_shared = type.name, True
                return Held(uri, file, fact)
        is_safe = fact.key.replace("-", "").isalnum() and len(fact.key.encode()) <= 200
        name = fact.key if is_safe else key_of(fact.key)[:200]
        day = fact.happened or fact.said.date().isoformat()
        places = (memories / type.file_for(f"{name}-{n}" if n > 1 else name, day) for n in count(1))
        free = next(place for place in places if not nodes.find(self.tx, place))
        return Held(free, MemoryFile(type.name, is_shared=False), fact)

    def save(self, uri: Uri, file: MemoryFile) -> None:
        if file.is_shared:
            directories.ensure(self.tx, uri.parent)
            self._shared[uri] = self._unsaved[uri] = file
        else:
            self._write(uri, file)

    def close(self) -> None:
        while self._unsaved:
            self._write(*self._unsaved.popitem())

    def _write(self, uri: Uri, file: MemoryFile) -> None:
        files.put(self.tx, uri, files.prepare(uri, file.render()))
