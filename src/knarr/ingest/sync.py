"""Makes a part of the tree match a source, touching only what differs and only what came from a source."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from knarr.errors import Conflict, Invalid, NotFound, Unavailable
from knarr.ingest import folder
from knarr.ingest.folder import SourceFile, Unreadable
from knarr.results import Added, Skipped
from knarr.store import Identity, Store, Transaction, blobs, nodes
from knarr.store.nodes import Node
from knarr.tree import directories, files, moving
from knarr.uri import Uri

# Short transactions let other writers in during a long import.
BATCH_FILES = 200
BATCH_BYTES = 2 * 2**20
WRITTEN_BY_HAND = "the copy in the store was written by other means; replace=True (--replace) overwrites it"

Progress = Callable[[int, int], None]


def add(
    store: Store, who: Identity, source: str | os.PathLike[str], to: str | None, replace: bool, progress: Progress
) -> Added:
    given, path = _source_path(source)
    name = folder.printable(given.name)
    target = Uri.parse(to, who.user) if to is not None else Uri(("resources", name or "root"))
    if target.parts in ((), ("user",)):
        raise Invalid(f"Nothing can be added straight to {target}. Use viking://resources or viking://~/resources.")
    if path.is_dir():
        return _Sync(store, who, path, target, replace).sync_folder(folder.walk(path), progress)

    if to is not None and _means_directory(store, who, to, target, given):
        target /= name
    file = folder.single(target.name, path, given.name)
    added = _Sync(store, who, path, target.parent, replace).sync_files([file], progress)
    for skipped in added.skipped:
        kind = Conflict if skipped.reason == WRITTEN_BY_HAND else Invalid
        raise kind(f"{given} was not added: {skipped.reason}.")
    return Added(str(target), added.new, added.changed, added.unchanged, 0, (), ())


def _source_path(source: str | os.PathLike[str]) -> tuple[Path, Path]:
    """The path as the caller named it, and where it really is."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise Invalid(f"The source must be the path of a file or a folder, not {source!r}.")
    given = Path(os.path.abspath(os.path.expanduser(source)))  # noqa: PTH100, PTH111 (these keep links, and never raise)
    try:
        path = given.resolve(strict=True)
        if path.is_dir():
            os.scandir(path).close()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise NotFound(f"There is no file or folder at {os.fspath(source)}.") from None
    except (OSError, RuntimeError) as error:
        raise Unavailable(f"Cannot read {os.fspath(source)}: {error}") from None
    return given, path


def _means_directory(store: Store, who: Identity, to: str, target: Uri, file: Path) -> bool:
    with store.read(who) as tx:
        existing = nodes.find(tx, target)
    if existing:
        return existing.is_dir
    return to.endswith("/") or (bool(file.suffix) and "." not in target.name)


class _Sync:
    def __init__(self, store: Store, who: Identity, location: Path, root: Uri, replace: bool) -> None:
        directories.check_writable(who, root)
        self._store, self._who, self._root, self._replace = store, who, root, replace
        self._location = folder.printable(str(location))
        self._counts: Counter[str] = Counter()
        self._skipped: list[Skipped] = []
        self._removed: list[str] = []
        self._stored: dict[str, Node] = {}

    def sync_folder(self, found: list[SourceFile | Skipped], progress: Progress) -> Added:
        # Removing comes first, because a file may have given way to a folder of the same name.
        with self._store.change(self._who, "sync", self._root) as tx:
            root = directories.ensure(tx, self._root)
            self._stored = {node.uri.removeprefix(self._root.prefix): node for node in nodes.below(tx, root)}
            self._remove_missing(tx, found)
        return self.sync_files(found, progress)

    def sync_files(self, found: list[SourceFile | Skipped], progress: Progress) -> Added:
        self._skipped += [each for each in found if isinstance(each, Skipped)]
        wanted = [each for each in found if isinstance(each, SourceFile)]
        batch: list[tuple[SourceFile, files.Prepared]] = []
        for done, file in enumerate(wanted, 1):
            if prepared := self._prepare(file):
                batch.append((file, prepared))
            full = len(batch) >= BATCH_FILES or sum(prepared.body.size for _, prepared in batch) >= BATCH_BYTES
            if batch and (full or done == len(wanted)):
                self._store_batch(batch)
                batch = []
            progress(done, len(wanted))

        skipped = tuple(Skipped(each.path, each.reason) for each in self._skipped)
        new, changed, unchanged = (self._counts[outcome] for outcome in ("new", "changed", "unchanged"))
        removed = tuple(sorted(self._removed))
        return Added(str(self._root), new, changed, unchanged, len(removed), removed, skipped)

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
                return files.Prepared(stored.body, blobs=(), cuts=[], overview="")  # only its stamp is new
            return files.prepare(uri, content)
        except OSError as error:
            self._skipped.append(Skipped(file.name, f"it cannot be read: {error.strerror}"))
        except Invalid as error:
            self._skipped.append(Skipped(file.name, str(error).rstrip(".")))
        return None

    def _store_batch(self, batch: list[tuple[SourceFile, files.Prepared]]) -> None:
        with self._store.change(self._who, "sync", self._root) as tx:
            source = self._source(tx)
            for file, prepared in batch:
                try:
                    self._counts[self._store_file(tx, file, prepared, source)] += 1
                except Conflict as error:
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
        root = directories.ensure(tx, self._root)
        source: int = tx.value("nodes.source", id=root.id, owner=root.owner, location=self._location)
        return source
