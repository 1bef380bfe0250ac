"""One refresh of a watch. Nobody is there to confirm a loss, so in doubt the old content stays."""

from collections.abc import Callable

import msgspec

from knarr.engine import Engine
from knarr.errors import Unavailable
from knarr.ingest import adding, fetching
from knarr.ingest.folder import SourceFile
from knarr.ingest.locations import locate
from knarr.ingest.options import Options
from knarr.ingest.sync import Manner
from knarr.store import Identity, nodes, watches
from knarr.store.downloads import Downloads
from knarr.store.jobs import Claim

_NAMED = 5


def follow_source(engine: Engine, job: Claim, watch: watches.Row, check: Callable[[], None]) -> None:
    who = Identity(job.account, job.owner or watch.owner)
    asked = msgspec.json.decode(watch.options, type=Options)
    with fetching.fetcher(locate(watch.source, is_git=watch.kind == "git"), asked, engine.settings, check) as fetcher:
        revision, problem = fetcher.revision(), None
        if not revision or revision != watch.revision or watch.problem:
            problem = _sync(engine, who, job, watch, fetcher)
    with engine.store.update(who) as tx:
        target = nodes.by_id(tx, watch.node)
        revision = target.content if target and target.content else revision
        tx.run("watches.succeeded", id=watch.id, revision=revision, problem=problem)


def _sync(engine: Engine, who: Identity, job: Claim, watch: watches.Row, fetcher: fetching.Fetcher) -> str | None:
    store = engine.store
    fetched = fetcher.fetch(Downloads(store, who))
    found = fetcher.walk(fetched) if fetched.path.is_dir() else []
    fetcher.check()
    with store.read(who) as tx:
        target = nodes.by_id(tx, watch.node)
        if target is None or watches.on_node(tx, watch.node) is None:
            return None
        has_files = tx.row("nodes.has_children", id=target.id)
    if target.is_dir != fetched.path.is_dir():
        change = fetched.problem or f"it is no longer a {'folder' if target.is_dir else 'file'}"
        raise Unavailable(f"Cannot use {watch.source}: {change}.")
    if has_files and not any(isinstance(each, SourceFile) for each in found):
        raise Unavailable(f"{watch.source} has no files any more. If that is right, add it again to remove them here.")

    # Moving a file makes it the user's own, but a watched one that still has the source's bytes was not edited.
    was_only_moved = target.source is None and target.content == watch.revision
    manner = Manner(was_only_moved, lambda done, total: fetcher.check(), cause=job.change, anchor=target)
    if not target.is_dir:
        adding.put_file(store, who, fetched, target.address, manner)
        return None
    kept = adding.put_folder(store, who, fetched, found, target.address, manner).kept_old
    causes = "; ".join(f"{each.path} ({each.reason})" for each in kept[:_NAMED])
    more = f" and {len(kept) - _NAMED:,} more" if len(kept) > _NAMED else ""
    return f"The old content is kept for {causes}{more}." if kept else None
