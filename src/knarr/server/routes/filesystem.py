"""Listing and changing the tree."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal
from uuid import uuid4

from knarr.errors import Conflict, Invalid
from knarr.results import Entry
from knarr.server import entries, tasks
from knarr.server.protocol import (
    USE_ACL_ROUTES,
    Count,
    Json,
    Limit,
    Options,
    about,
    address,
    drain,
    exists,
    require_directory,
)
from knarr.server.routing import Call, Parameters, Reply, route
from knarr.uri import Uri


class Place(Parameters):
    uri: str


class Showing(Parameters, kw_only=True):
    uri: str
    output: Literal["agent", "original"] = "agent"
    abs_limit: Count = 256
    show_all_hidden: bool = False
    node_limit: Limit = 1000
    offset: Count = 0
    limit: Limit | None = None
    include_abstract: bool | None = None
    include_overview: bool | None = None
    overview_limit: Count = 4000
    extra_fields: list[str] | None = None
    tags: list[str] | None = None
    include_tags: bool = False


class Ls(Showing):
    simple: bool = False
    recursive: bool = False
    sort_by: Literal["name", "mtime"] | None = None
    sort_order: Literal["asc", "desc"] = "asc"


class Tree(Showing):
    level_limit: Limit = 3
    directories_only: bool = False


class Making(Options):
    unsupported: ClassVar = {"description": "An abstract is made from what is in the directory.", "acl": USE_ACL_ROUTES}

    uri: str
    description: str | None = None
    acl: Any = None


class Moving(Parameters):
    from_uri: str
    to_uri: str


class Copying(Moving):
    recursive: bool = False


class Removing(Place):
    recursive: bool = False
    wait: bool = False
    timeout: float | None = None


@route("GET", "fs/ls")
@about("directory")
def ls(call: Call, given: Ls) -> Reply:
    """What is in a directory: directories first, then files."""
    found = _below(call, given, None) if given.recursive else _children(call, given)
    if given.sort_by or given.sort_order == "desc":
        by_time = given.sort_by == "mtime"
        found = sorted(found, key=lambda each: each.updated_at.timestamp() if by_time else each.name.casefold())
        found = sorted(found[::-1] if given.sort_order == "desc" else found, key=lambda each: not each.is_dir)
    return _page(call, given, found, with_paths=given.recursive, simple=given.simple)


@route("GET", "fs/tree")
@about("directory")
def tree(call: Call, given: Tree) -> Reply:
    """What is below a directory, depth first, as a flat list."""
    found = [each for each in _below(call, given, given.level_limit) if each.is_dir or not given.directories_only]
    return _page(call, given, found, with_paths=True)


@route("GET", "fs/stat")
@about("file")
def stat(call: Call, given: Place) -> Json:
    """One entry, with its version and how far it is indexed."""
    found = call.db.stat(given.uri)
    own = {name: getattr(found, name) for name in ("abstract", "version", "summarised", "embedded")}
    return entries.original(found) | entries.extras(call, found, entries.EXTRA_FIELDS) | own


@route("GET", "fs/attrs")
@about("file")
def attrs(call: Call, given: Place) -> Json:
    """An entry's kind and tags."""
    found = call.db.stat(given.uri)
    return {"uri": found.uri, "context_type": found.kind, "attrs": {"tags": entries.tags_of(call, found.uri)}}


@route("POST", "fs/mkdir")
@about("directory")
def mkdir(call: Call, given: Making) -> Json:
    """Make a directory and its parents."""
    uri = address(call, given.uri)
    if exists(call, uri):
        raise Conflict(f"{uri} exists already.", resource=str(uri))
    call.db.mkdir(given.uri)
    return {"uri": str(uri)}


@route("POST", "fs/mv", waits=True)
@about("file")
def mv(call: Call, given: Moving) -> Json:
    """Move a file or a directory. A file that is in the way is replaced, and stays in the history."""
    old, new = _ends(call, given)
    call.db.mv(str(old), str(new), overwrite=True)
    return {"from": str(old), "to": str(new)}


@route("POST", "fs/cp", waits=True)
@about("file")
def cp(call: Call, given: Copying) -> Json:
    """Copy a file or a directory."""
    old, new = _ends(call, given)
    call.db.cp(str(old), str(new), recursive=given.recursive, overwrite=True)
    return {
        "operation_id": uuid4().hex,
        "operation": "copy",
        "from": str(old),
        "to": str(new),
        "recursive": given.recursive,
        "phase": "completed",
        "files_created": _files_at(call, new),
        "semantic_root_uri": str(new.parent),
        "semantic_status": "queued",
    }


@route("DELETE", "fs", waits=True)
@about("file")
def rm(call: Call, given: Removing) -> Json:
    """Remove a file or a directory. It is no error if there is none."""
    uri = address(call, given.uri)
    result: Json = {"uri": str(uri), "estimated_deleted_count": 0, "semantic_root_uri": str(uri.parent)}
    if not exists(call, uri):
        return result | {"semantic_status": "skipped"}
    result["estimated_deleted_count"] = _files_at(call, uri)
    call.db.rm(given.uri, recursive=given.recursive)
    if given.wait:
        return result | {"semantic_status": "complete", "queue_status": drain(call, timeout=given.timeout)}
    return result | {"semantic_status": "queued", "task_id": tasks.record(call, "fs_rm", str(uri), result)}


def _children(call: Call, given: Showing) -> Sequence[Entry]:
    return call.db.ls(given.uri, hidden=given.show_all_hidden, tags=given.tags)


def _below(call: Call, given: Showing, depth: int | None) -> Sequence[Entry]:
    found = call.db.tree(given.uri, depth=depth, tags=given.tags)
    if not given.show_all_hidden:
        return found
    root = address(call, given.uri)
    folders = [each.uri for each in found if each.is_dir]
    opened = [uri for uri in folders if depth is None or len(Uri.stored(uri).parts) - len(root.parts) < depth]
    hidden = [each for uri in (str(root), *opened) for each in call.db.ls(uri, hidden=True, tags=given.tags)]
    return sorted({*found, *hidden}, key=lambda each: each.uri.split("/"))


def _page(call: Call, given: Showing, found: Sequence[Entry], *, with_paths: bool, simple: bool = False) -> Reply:
    entries.check_extras(given.extra_fields)
    end = given.offset + (given.limit or given.node_limit)
    prefix = address(call, given.uri).prefix if with_paths else None
    page = [each.uri if simple else _shown(call, given, each, prefix) for each in found[given.offset : end]]
    return Reply(page, beside={"has_more": end < len(found)})


def _shown(call: Call, given: Showing, entry: Entry, prefix: str | None) -> Json:
    is_for_agents = given.output == "agent"
    shown = entries.for_agents(entry) if is_for_agents else entries.original(entry)
    if prefix:
        shown["rel_path"] = entry.uri.removeprefix(prefix)
    if is_for_agents if given.include_abstract is None else given.include_abstract:
        shown["abstract"] = entry.abstract[: given.abs_limit]
    if given.include_overview:
        shown["overview"] = call.db.overview(entry.uri)[: given.overview_limit]
    return shown | entries.extras(call, entry, given.extra_fields or (), given.include_tags)


def _ends(call: Call, given: Moving) -> tuple[Uri, Uri]:
    old, new = address(call, given.from_uri), address(call, given.to_uri)
    is_file = not call.db.stat(given.from_uri).is_dir
    require_directory(call, new.parent)
    if is_file and exists(call, new) and call.db.stat(given.to_uri).is_dir:
        raise Invalid(f"{new} is a directory. Give the whole new address, such as {new / old.name}.")
    return old, new


def _files_at(call: Call, uri: Uri) -> int:
    return sum(not each.is_dir for each in call.db.tree(str(uri))) if call.db.stat(str(uri)).is_dir else 1
