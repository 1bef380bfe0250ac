"""Makes a part of the tree match a source, touching only what differs and only what came from a source."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from knarr.errors import Conflict, Forbidden, Invalid
from knarr.ingest import folder
from knarr.ingest.folder import SourceFile, Unreadable
from knarr.results import Added, Skipped
from knarr.store import Identity, Store, Transaction, blobs, nodes
from knarr.store.clearance import WRITE
from knarr.store.nodes import Node
from knarr.tree import directories, files, moving
from knarr.uri import Uri

# Short transactions let other writers in during a long import.
BATCH_FILES = 200
BATCH_BYTES = 2 * 2**20
INDEXING_SECONDS = 0.5
WRITTEN_BY_HAND = "the copy in the store was written by other means; replace=True (--replace) overwrites it"

Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Manner:
    """How one sync goes about its work."""

    replace: bool = False
    progress: Progress = lambda done, total: None
    vectors_only: bool | None = None  # None leaves the target as it is set
    cause: int | None = None  # the change that a refresh follows from
    update_index: Callable[[], object] = lambda: None  # a long import does this itself, so that no search has to
    anchor: Node | None = None  # a watch's target, which has to stay where it is


class Sync:
    def __init__(self, store: Store, who: Identity, origin: str, root: Uri, manner: Manner) -> None:
        directories.check_writable(who, root)
        self._store, self._who, self._origin, self._root, self._manner = store, who, origin, root, manner
        self._replace = manner.replace
        self._is_one_file = False
        self._counts: Counter[str] = Counter()
        self._skipped: list[Skipped] = []
        self._unread: list[Skipped] = []
        self._removed: list[str] = []
        self._stored: dict[str, Node] = {}
        self.kept_old: list[Skipped] = []  # what could not be read this time, and whose earlier copy stays

    def folder(self, found: list[SourceFile | Skipped], is_complete: bool) -> Added:
        # Removing comes first, because a file may have given way to a folder of the same name.
        with self._change() as tx:
            tx.clearance.check(self._root, WRITE)
            root = directories.ensure(tx, self._root)
            self._set_mode(tx, root)
            self._stored = {node.uri.removeprefix(self._root.prefix): node for node in nodes.below(tx, root)}
            found = list(map(self._spare_unpacked, found))
            if is_complete:
                self._remove_missing(tx, found)
        return self._files(found)

    def file(self, file: SourceFile | Skipped) -> Added:
        self._is_one_file = True
        if isinstance(file, SourceFile) and not self._replace and self._manner.vectors_only is None:
            with self._store.read(self._who) as tx:
                stored = nodes.find(tx, self._root / file.name)
            self._stored = {file.name: stored} if stored else {}
        return self._files([file])

    def _set_mode(self, tx: Transaction, node: Node) -> None:
        if self._manner.vectors_only is not None:
            from knarr.layers.modes import set_vectors_only

            set_vectors_only(tx, node, self._manner.vectors_only)

    def _spare_unpacked(self, found: SourceFile | Skipped) -> SourceFile | Skipped:
        """An archive that has become unreadable does not take the place of what it held."""
        if isinstance(found, SourceFile) and found.problem:
            stored = self._stored.get(found.name)
            if stored and stored.is_dir:
                return Unreadable(found.name, found.problem)
        return found

    def _files(self, found: list[SourceFile | Skipped]) -> Added:
        self._skipped += [each for each in found if isinstance(each, Skipped)]
        wanted = [each for each in found if isinstance(each, SourceFile)]
        batch: list[tuple[SourceFile, files.Prepared]] = []
        indexed_at = time.monotonic()
        for done, file in enumerate(wanted, 1):
            self._store.courtesy.give_way()
            if prepared := self._prepare(file):
                batch.append((file, prepared))
            full = len(batch) >= BATCH_FILES or sum(prepared.body.size for _, prepared in batch) >= BATCH_BYTES
            if batch and (full or done == len(wanted)):
                self._store_batch(batch)
                batch = []
                if full and time.monotonic() > indexed_at + INDEXING_SECONDS:
                    self._manner.update_index()
                    indexed_at = time.monotonic()
            self._manner.progress(done, len(wanted))
        self._acknowledge()

        self.kept_old = [each for each in self._skipped if isinstance(each, Unreadable) and each.path in self._stored]
        skipped = tuple(Skipped(each.path, each.reason) for each in self._skipped)
        new, changed, unchanged = (self._counts[outcome] for outcome in ("new", "changed", "unchanged"))
        removed = tuple(sorted(self._removed))
        return Added(str(self._root), new, changed, unchanged, len(removed), removed, skipped, tuple(self._unread))

    def _acknowledge(self) -> None:
        """From this entry of the log on, every search must see the batches before it."""
        if self._counts["new"] or self._counts["changed"]:
            with self._store.change(self._who, "synced", self._root, self._manner.cause) as tx:
                tx.log()

    def _prepare(self, file: SourceFile) -> files.Prepared | None:
        """The file ready to store, or None when it is unchanged or has to be left out."""
        uri, stored = self._root / file.name, self._stored.get(file.name)
        if stored and file.stamp and stored.stamp == file.stamp:
            self._counts["unchanged"] += 1
            return None
        try:
            directories.check_writable(self._who, uri)
            content = file.path.read_bytes()
            if folder.holds_private_key(content):
                raise Invalid(folder.SECRET)
            if stored and stored.content == blobs.hash_of(content):
                if stored.source is not None and stored.stamp == file.stamp and self._manner.anchor:
                    self._counts["unchanged"] += 1
                    return None
                return files.Prepared(stored.body, blobs=(), cuts=[], overview="")  # only its stamp is new
            return files.prepare(uri, content)
        except OSError as error:
            self._skipped.append(Unreadable(file.name, f"it cannot be read: {error.strerror}"))
        except Invalid as error:
            self._skipped.append(Skipped(file.name, str(error).rstrip(".")))
        return None

    def _store_batch(self, batch: list[tuple[SourceFile, files.Prepared]]) -> None:
        with self._change() as tx:
            source = self._source(tx)
            for file, prepared in batch:
                try:
                    self._counts[self._store_file(tx, file, prepared, source)] += 1
                    if self._is_one_file:
                        self._set_mode(tx, nodes.get(tx, self._root / file.name))
                except (Conflict, Forbidden) as error:
                    self._skipped.append(Skipped(file.name, str(error).rstrip(".")))

    def _store_file(self, tx: Transaction, file: SourceFile, prepared: files.Prepared, source: int) -> str:
        uri = self._root / file.name
        stored = nodes.find(tx, uri)
        if stored and stored.content == prepared.body.content:
            if stored.source is not None or self._replace:
                tx.run("nodes.set_source", id=stored.id, source=source, stamp=file.stamp)
            return "unchanged"
        if stored and not stored.is_dir and stored.source is None and not self._replace:
            raise Conflict(WRITTEN_BY_HAND)
        if not prepared.blobs:
            raise Conflict("it was changed in the store during this sync")
        files.put(tx, uri, prepared, source=source, stamp=file.stamp)
        if problem := file.problem or prepared.problem:
            self._unread.append(Skipped(file.name, problem.rstrip(".")))
        return "changed" if stored else "new"

    def _remove_missing(self, tx: Transaction, found: list[SourceFile | Skipped]) -> None:
        source = self._source(tx)
        present = {each.name for each in found if isinstance(each, SourceFile)}
        unreadable = tuple(f"{each.path}/" for each in found if isinstance(each, Unreadable))
        for name, node in reversed(list(self._stored.items())):  # children before their parents
            is_ours = node.source == source or (self._replace and not directories.purpose(node.address))
            if not is_ours or node.address.session or f"{name}/".startswith(unreadable):
                continue
            if tx.row("nodes.has_children", id=node.id) if node.is_dir else name in present:
                continue
            moving.remove(tx, node)
            del self._stored[name]
            if not node.is_dir:
                self._removed.append(node.uri)

    def _source(self, tx: Transaction) -> int:
        tx.clearance.check(self._root, WRITE)
        root = directories.ensure(tx, self._root)
        source: int = tx.value("nodes.source", id=root.id, owner=root.owner, location=self._origin)
        return source

    @contextmanager
    def _change(self) -> Iterator[Transaction]:
        with self._store.change(self._who, "sync", self._root, self._manner.cause) as tx:
            if anchor := self._manner.anchor:
                now = nodes.by_id(tx, anchor.id)
                if not now or now.uri != anchor.uri:
                    raise Conflict("The target was moved or removed during the refresh.")
            yield tx
