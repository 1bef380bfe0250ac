"""Adding files, folders and URLs."""

from typing import Any, ClassVar, Literal
from urllib.parse import unquote, urlsplit

from knarr.errors import Invalid
from knarr.facade.sources import AddOptions
from knarr.results import Added
from knarr.server import tasks, uploads
from knarr.server.protocol import (
    USE_ACL_ROUTES,
    Json,
    Options,
    Tagging,
    about,
    address,
    caller,
    drain,
    refuse_others,
    require_directory,
    unsupported,
)
from knarr.server.routing import Call, Upload, route

MOST_FILES_NAMED = 1000


class Sending(Options):
    unsupported: ClassVar = {"telemetry": ""}

    file: Upload
    upload_mode: Literal["local", "shared"] = "local"  # alike here: any worker process can use any upload
    telemetry: bool = False


class Adding(Tagging):
    unsupported: ClassVar = {
        "reason": "Tag the resource, or link it with a reason.",
        "instruction": "Summaries take no instructions.",
        "strict": "Any file is kept, and the result names those that were left out.",
        "directly_upload_media": "Media are always stored as they are.",
        "preserve_structure": "Files always keep their paths.",
        "add_type": "",
        "internal_task": "",
        "acl": USE_ACL_ROUTES,
    }

    path: str | None = None
    temp_file_id: str | None = None
    source_name: str | None = None
    to: str | None = None
    parent: str | None = None
    create_parent: bool = False
    wait: bool = False
    timeout: float | None = None
    ignore_dirs: str | None = None
    include: str | None = None
    exclude: str | None = None
    args: Json | None = None
    watch_interval: float = 0.0  # minutes
    is_active: bool = True
    processing_mode: Literal["semantic_and_vectors", "vectors_only"] | None = None
    reason: str | None = ""
    instruction: str | None = ""
    strict: bool = False
    directly_upload_media: bool = True
    preserve_structure: bool | None = True
    add_type: str | None = None
    internal_task: bool = False
    acl: Any = None


@route("POST", "resources/temp_upload", waits=True)
def temp_upload(call: Call, given: Sending) -> Json:
    """Send a file, or a folder as a zip, to be added within the hour."""
    return {"temp_file_id": uploads.save(call.engine, caller(call), given.file.name, given.file.file)}


@route("POST", "resources", waits=True)
@about("resource")
def add_resource(call: Call, given: Adding) -> Json:
    """Add an upload or a URL. It can be read and found once this answers; the task is its summaries and vectors."""
    uri, added = _add(call, given)
    given.tag(call, uri)
    # Where a file was put into the directory `to`, clients go on to list that directory.
    root = str(address(call, given.to)) if given.to else uri
    brief = {"status": "success", "source_path": _source_path(given), "root_uri": root, "uri": uri}
    result: Json = brief | {"errors": [], **_outcome(call, added)}
    task = tasks.record(call, "add_resource", uri, result)
    if given.wait:
        return result | {"task_id": task, "queue_status": drain(call, timeout=given.timeout)}
    return brief | {"task_id": task, "added": added}


def _add(call: Call, given: Adding) -> tuple[str, Added | None]:
    if bool(given.path) == bool(given.temp_file_id):
        raise Invalid("Give either path, which is a URL, or the temp_file_id of an upload.")
    if given.path and given.source_name:
        raise unsupported("source_name for a URL", "Name its place with to.")
    if given.watch_interval < 0 or (given.watch_interval and not given.path):
        raise Invalid("watch_interval is a positive number of minutes, and only a URL can be watched.")
    if not given.is_active and not given.watch_interval:
        raise Invalid("is_active pauses a watch, and there is none without watch_interval.")
    to, options = _target(call, given), _options(given)
    if given.watch_interval:
        uri = call.db.watch(given.path or "", to, every=given.watch_interval * 60, **options).uri
        if not given.is_active:
            call.db.pause_watch(uri)
        return uri, None
    if given.temp_file_id:
        who = caller(call)
        added = uploads.add_upload(call.engine, who, given.temp_file_id, given.source_name, to, **options)
    else:
        added = call.db.add(given.path or "", to, **options)
    return added.uri, added


def _target(call: Call, given: Adding) -> str | None:
    from knarr.ingest import archives, locations

    if not given.parent:
        return given.to or None
    if given.to:
        raise Invalid("Give to or parent, not both.")
    parent = address(call, given.parent)
    if not given.create_parent:
        require_directory(call, parent)
    if not given.path:
        return parent.prefix + archives.stem(given.source_name or given.temp_file_id or "")
    location = locations.locate(given.path, is_git=_options(given)["ref"] is not None)
    name = unquote(urlsplit(location.address).path.rpartition("/")[2])
    is_folder = location.kind == "git" or archives.is_archive(name)
    return parent.prefix + (archives.stem(name).removesuffix(".git") if is_folder else "")


def _options(given: Adding) -> AddOptions:
    args = given.args or {}
    refuse_others("args", args, ("parse_mode", "branch", "commit"))
    if args.get("parse_mode") not in (None, "no_split"):
        raise unsupported("that parse_mode", "Files are always kept whole, as with no_split.")
    return AddOptions(
        include=_listed(given.include),
        exclude=_listed(given.exclude) + [f"{name.rstrip('/')}/" for name in _listed(given.ignore_dirs)],
        ref=args.get("commit") or args.get("branch") or None,
        vectors_only=given.processing_mode == "vectors_only" if given.processing_mode else None,
        remote_caller=True,
    )


def _listed(with_commas: str | None) -> list[str]:
    return [each.strip() for each in (with_commas or "").split(",") if each.strip()]


def _source_path(given: Adding) -> str | None:
    from knarr.ingest.locations import locate

    return str(locate(given.path)) if given.path else given.source_name or given.temp_file_id  # without any password


def _outcome(call: Call, added: Added | None) -> Json:
    if added is None:
        return {"meta": {}}
    count = added.new + added.changed + added.unchanged
    meta = {}
    if (stored := call.db.stat(added.uri)).is_dir:
        files = [each.uri for each in call.db.tree(added.uri, limit=MOST_FILES_NAMED) if not each.is_dir]
        meta = {
            "file_count": count,
            "dir_name": stored.name,
            "total_processable": count,
            "processed_files": [{"path": uri.removeprefix(f"{added.uri}/"), "parser": "knarr"} for uri in files],
            "failed_files": [],
            "unsupported_files": added.unread,
            "skipped_files": added.skipped,
        }
    return {"meta": meta, "context_count": count, "added": added}
