"""From a source to the tree: fetch it, decide where it goes, and sync."""

from dataclasses import replace
from typing import NamedTuple

from knarr.engine import Engine
from knarr.errors import Conflict, Invalid
from knarr.ingest import fetching, folder, sync
from knarr.ingest.fetching import Fetched
from knarr.ingest.folder import SourceFile
from knarr.ingest.locations import Location
from knarr.ingest.options import Options
from knarr.results import Added, Skipped
from knarr.store import Identity, Store, nodes
from knarr.store.downloads import Downloads
from knarr.tree import directories
from knarr.uri import Uri


class Outcome(NamedTuple):
    added: Added
    kept_old: list[Skipped]


def add(
    engine: Engine,
    who: Identity,
    location: Location,
    to: str | None,
    asked: Options,
    manner: sync.Manner,
    origin: str | None = None,
) -> Added:
    """`origin` is for a copy, which is at a new place every time and yet is the same source."""
    named = None if to is None else Uri.parse(to, who.user)
    if named:  # before anything is downloaded
        directories.check_writable(who, named)
        if named.parts in ((), ("user",)):
            raise Invalid(f"Nothing can be added straight to {named}. Use viking://resources or viking://~/resources.")
    store = engine.store
    manner = replace(manner, update_index=lambda: engine.index(who.account).view())
    with fetching.fetcher(location, asked, engine.settings) as fetcher:
        fetched = fetcher.fetch(Downloads(store, who))
        fetched = replace(fetched, origin=origin or fetched.origin)
        target = named or Uri(("resources",)) / fetched.place
        if fetched.path.is_dir():
            return put_folder(store, who, fetched, fetcher.walk(fetched), target, manner).added
        if to is not None and _means_directory(store, who, to, target, fetched.name):
            target /= fetched.name
        return put_file(store, who, fetched, target, manner)


def put_folder(
    store: Store, who: Identity, fetched: Fetched, found: list[SourceFile | Skipped], target: Uri, manner: sync.Manner
) -> Outcome:
    syncing = sync.Sync(store, who, fetched.origin, target, manner)
    return Outcome(syncing.folder(found, fetched.is_complete), syncing.kept_old)


def put_file(store: Store, who: Identity, fetched: Fetched, target: Uri, manner: sync.Manner) -> Added:
    file = folder.single(target.name, fetched.path, fetched.name, fetched.problem)
    added = sync.Sync(store, who, fetched.origin, target.parent, manner).file(file)
    for skipped in added.skipped:
        kind = Conflict if skipped.reason == sync.WRITTEN_BY_HAND else Invalid
        raise kind(f"{fetched.origin} was not added: {skipped.reason}.")
    return replace(added, uri=str(target))


def _means_directory(store: Store, who: Identity, to: str, target: Uri, name: str) -> bool:
    with store.read(who) as tx:
        existing = nodes.find(tx, target)
    if existing:
        return existing.is_dir
    return to.endswith("/") or ("." in name[1:] and "." not in target.name)
