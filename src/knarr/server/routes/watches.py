"""Sources that are added again at intervals. One watch is named by its id in the path, or by `to_uri`."""

from typing import ClassVar

from knarr.errors import Invalid, NotFound
from knarr.results import Watch
from knarr.server.protocol import Json, Options, about, address, caller
from knarr.server.routing import Call, Parameters, route


class Watched(Parameters):
    to_uri: str | None = None


class WatchListing(Watched):
    active_only: bool = False


class Adjusting(Options):
    unsupported: ClassVar = {"reason": "", "instruction": ""}

    to_uri: str | None = None
    watch_interval: float | None = None  # minutes
    is_active: bool | None = None
    reason: str | None = None
    instruction: str | None = None


@route("GET", "watches")
@about("watch_task")
def list_watches(call: Call, given: WatchListing) -> Json:
    """The watches on all that you can see or, with `to_uri`, that one."""
    if given.to_uri:
        return _shown(call, _named(call, given.to_uri))
    shown = [_shown(call, watch) for watch in call.db.watches() if not (given.active_only and watch.paused)]
    return {"tasks": shown, "total": len(shown)}


@route("GET", "watches/{task_id}")
@about("watch_task")
def get_watch(call: Call, given: Watched) -> Json:
    """One watch."""
    return _shown(call, _named(call, given.to_uri))


@route("PATCH", "watches")
@route("PATCH", "watches/{task_id}")
@about("watch_task")
def update_watch(call: Call, given: Adjusting) -> Json:
    """Pause a watch, resume it, or change its interval."""
    watch = _named(call, given.to_uri)
    is_active = not watch.paused if given.is_active is None else given.is_active
    if is_active or given.watch_interval is not None:
        every = None if given.watch_interval is None else given.watch_interval * 60
        watch = call.db.resume_watch(watch.uri, every=every)
    return _shown(call, watch if is_active else call.db.pause_watch(watch.uri))


@route("DELETE", "watches")
@route("DELETE", "watches/{task_id}")
@about("watch_task")
def delete_watch(call: Call, given: Watched) -> Json:
    """End a watch. The content stays."""
    watch = _named(call, given.to_uri)
    call.db.remove_watch(watch.uri)
    return {"task_id": str(watch.id), "to_uri": watch.uri, "deleted": True}


@route("POST", "watches/trigger")
@route("POST", "watches/{task_id}/trigger")
@about("watch_task")
def trigger_watch(call: Call, given: Watched) -> Json:
    """Refresh a watch now, in the background."""
    watch = _named(call, given.to_uri)
    call.db.trigger_watch(watch.uri)
    return {"task_id": str(watch.id), "to_uri": watch.uri, "scheduled": True}


def _named(call: Call, to_uri: str | None) -> Watch:
    id, to_uri = call.path.get("task_id"), to_uri or call.query.get("to_uri")
    if not id and not to_uri:
        raise Invalid("Name the watch by its id, or by to_uri.")
    uri = str(address(call, to_uri)) if to_uri else None
    for watch in call.db.watches():
        if id in (None, str(watch.id)) and uri in (None, watch.uri):
            return watch
    raise NotFound("There is no such watch. GET watches lists them.", resource=id or uri)


def _shown(call: Call, watch: Watch) -> Json:
    return {
        "task_id": str(watch.id),
        # A watch that was made on the server's own command line may be of a folder there.
        "path": watch.source if watch.source.startswith(("http://", "https://")) else "(local to the server)",
        "to_uri": watch.uri,
        "parent_uri": None,
        "reason": "",
        "instruction": "",
        "watch_interval": watch.every / 60,
        "is_active": not watch.paused,
        "created_at": watch.created_at,
        "last_execution_time": watch.refreshed_at,
        "next_execution_time": watch.next_at,
        "account_id": caller(call).account,
        "problem": watch.problem,
    }
