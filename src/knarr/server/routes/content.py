"""Reading and writing files."""

import hashlib
import time
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import quote

import msgspec
from starlette.responses import Response

from knarr.errors import Conflict, Invalid
from knarr.server import tasks
from knarr.server.protocol import (
    USE_ACL_ROUTES,
    Body,
    Count,
    Json,
    Options,
    Tagging,
    TagMode,
    about,
    address,
    drain,
    exists,
)
from knarr.server.routing import Call, Parameters, route
from knarr.tree.front_matter import without_header
from knarr.uri import Uri

MOST_OPERATIONS = 256


class Naming(Parameters):
    uri: str


class Reading(Naming):
    offset: Count = 0
    limit: Annotated[int, msgspec.Meta(ge=-1, le=2**31)] = -1
    raw: bool = False


class Downloading(Options):
    unsupported: ClassVar = {"token": "Send the uri, with your key."}

    uri: str = ""
    token: str | None = None


class Storing(Tagging, kw_only=True):
    unsupported: ClassVar = {
        "processing_mode": "Add a folder with vectors_only, and what is written there follows it.",
        "edit_source": "The history names the user.",
        "acl": USE_ACL_ROUTES,
    }

    processing_mode: str | None = "semantic_and_vectors"
    edit_source: str | None = "agent"
    acl: Any = None


class Writing(Storing):
    uri: str
    content: str
    mode: Literal["replace", "append", "create"] = "replace"
    wait: bool = False
    timeout: float | None = None
    if_version: int | None = None


class Operation(Storing):
    uri: str
    content: str | None = None
    content_base64: bytes | None = None
    mode: Literal["replace", "append", "create", "upsert"] = "replace"
    expected_sha256: str | None = None


class BatchWriting(Storing):
    unsupported: ClassVar = {"tags": "Put them on the operations.", "defer_processing": "Use wait=false."}

    root_uri: str
    operations: Annotated[list[Operation], msgspec.Meta(min_length=1, max_length=MOST_OPERATIONS)]
    wait: bool = True
    timeout: float | None = None
    skip_conflicts: bool = False
    defer_processing: bool = False


class SettingTags(Body):
    uri: str
    tags: list[str] | None = None
    mode: TagMode = "replace"
    recursive: bool = False


class Reindexing(Tagging):
    unsupported: ClassVar = {"force": "The indexes follow the store, and a new embedder renews the vectors by itself."}

    uri: str
    mode: Literal["vectors_only", "semantic_and_vectors"] = "vectors_only"
    force: bool = False
    wait: bool = True
    recursive: bool = True


@route("GET", "content/read")
@about("file")
def read(call: Call, given: Reading) -> str:
    """A file's text. `offset` and `limit` count lines from 0, and `raw` keeps a memory's bookkeeping."""
    text = call.db.read(given.uri)
    if not given.raw and address(call, given.uri).kind == "memory":
        text = without_header(text)
    if (given.offset, given.limit) == (0, -1):
        return text
    *ended, last = text.split("\n")  # not splitlines, whose numbers would differ from those of hits
    lines = [f"{line}\n" for line in ended] + [last]
    return "".join(lines[given.offset : None if given.limit < 0 else given.offset + given.limit])


@route("GET", "content/abstract")
@about("file")
def abstract(call: Call, given: Naming) -> str:
    """What a file or a directory is, in at most 256 characters."""
    return call.db.abstract(given.uri)


@route("GET", "content/overview")
@about("file")
def overview(call: Call, given: Naming) -> str:
    """What is in a file or a directory, in at most 4,000 characters."""
    return call.db.overview(given.uri)


@route("GET", "content/download")
@about("file")
def download(call: Call, given: Downloading) -> Response:
    """A file's bytes, with no envelope."""
    content, name = call.db.download(given.uri), quote(address(call, given.uri).name, safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


@route("POST", "content/write", waits=True)
@about("file")
def write(call: Call, given: Writing) -> Json:
    """Write a file and make its parents. With `if_version`, only if it still has that version."""
    written = call.db.write(given.uri, given.content, given.mode, if_version=given.if_version)
    given.tag(call, written.uri)
    uri = Uri.stored(written.uri)
    result = {
        "uri": written.uri,
        "root_uri": str(uri.parent),
        "context_type": uri.kind,
        "mode": given.mode,
        "written_bytes": len(given.content.encode()),
        "content_updated": True,
        "version": written.version,
    }
    return _followed_up(call, given, "content_write", uri, result)


@route("POST", "content/batch-write", waits=True)
@about("file")
def batch_write(call: Call, given: BatchWriting) -> Json:
    """Write several files below `root_uri`. All are checked first, and then each is stored by itself."""
    root = address(call, given.root_uri)
    outcomes: dict[str, list[str]] = {"created": [], "updated": [], "unchanged": [], "skipped": []}
    planned = {}
    for operation in given.operations:
        uri = address(call, operation.uri)
        if uri == root or not root.contains(uri) or uri in planned:
            raise Invalid(f"Each operation needs a file of its own below {root}, and {uri} is not one.")
        try:
            planned[uri] = operation, _content(operation), _checked_version(call, uri, operation)
        except Conflict:
            if not given.skip_conflicts:
                raise
            outcomes["skipped"].append(str(uri))
    for uri, (operation, content, version) in planned.items():
        mode: Literal["replace", "append"] = "append" if operation.mode == "append" else "replace"
        is_guarded = operation.expected_sha256 or operation.mode == "create"
        written = call.db.write(str(uri), content, mode, if_version=version if is_guarded else None)
        operation.tag(call, written.uri)
        outcomes["unchanged" if written.version == version else "updated" if version else "created"].append(str(uri))
    return _followed_up(call, given, "content_batch_write", root, {"root_uri": str(root), **outcomes})


@route("POST", "content/set_tags")
@route("POST", "fs/attrs/set_tags")
@about("file")
def set_tags(call: Call, given: SettingTags) -> Json:
    """Set `key=value` tags. What is below a directory inherits them, with or without `recursive`."""
    uri = address(call, given.uri)
    tags = call.db.tag(given.uri, given.tags, given.mode)
    is_dir = call.db.stat(given.uri).is_dir
    updated = [str(uri)]
    for entry in call.db.tree(given.uri) if is_dir and given.recursive else ():
        if call.db.tags(entry.uri, inherited=False):  # its own would hide those that it inherits
            call.db.tag(entry.uri, given.tags, given.mode)
        updated.append(entry.uri)
    return {
        "uri": str(uri),
        "updated_uris": updated,
        "root_uri": str(uri if is_dir else uri.parent),
        "context_type": uri.kind,
        "tags": tags,
        "mode": given.mode,
        "success_count": len(updated),
        "skipped_count": 0,
        "failed_count": 0,
        "tags_updated": True,
    }


@route("POST", "content/reindex", waits=True)
@about("file")
def reindex(call: Call, given: Reindexing) -> Json:
    """Run again whatever indexing has failed. The rest is up to date by itself."""
    began, root = time.monotonic(), address(call, given.uri)
    is_dir = call.db.stat(given.uri).is_dir
    given.tag(call, given.uri)
    inside = call.db.tree(given.uri, depth=None if given.recursive else 1) if is_dir else ()
    covered = {str(root), *(each.uri for each in inside)}

    def failed() -> list[int]:
        jobs = (job for job in call.db.jobs("failed") if job.uri in covered)
        return [job.id for job in jobs if job.kind == "embed" or given.mode != "vectors_only"]

    retried = sum(map(call.db.retry, failed()))
    result = {"status": "completed", "uri": str(root), "object_type": root.kind, "mode": given.mode}
    if not given.wait:
        return result | {"status": "accepted", "task_id": tasks.record(call, "admin_reindex", str(root), result)}
    queues = drain(call)
    return result | {
        "scanned_records": len(covered),
        "rebuilt_records": retried,
        "deleted_records": 0,
        "unsupported_records": 0,
        "failed_records": len(failed()),
        "duration_ms": round((time.monotonic() - began) * 1000),
        "warnings": [],
        "queue_status": queues,
    }


def _followed_up(call: Call, given: Writing | BatchWriting, task_type: str, uri: Uri, result: Json) -> Json:
    def statuses(word: str) -> Json:
        return {"semantic_status": word, "vector_status": word if call.engine.model else "skipped"}

    done = result | statuses("complete")
    if given.wait:
        return done | {"queue_status": drain(call, timeout=given.timeout)}
    return (
        result | statuses("queued") | {"queue_status": None, "task_id": tasks.record(call, task_type, str(uri), done)}
    )


def _content(operation: Operation) -> str | bytes:
    given = [each for each in (operation.content, operation.content_base64) if each is not None]
    if len(given) != 1:
        raise Invalid(f"The operation on {operation.uri} needs either content or content_base64.")
    return given[0]


def _checked_version(call: Call, uri: Uri, operation: Operation) -> int:
    """The file's version, which is 0 if there is none yet."""
    version = call.db.stat(str(uri)).version if exists(call, uri) else 0
    if version and operation.mode == "create":
        raise Conflict(f"{uri} exists already, and create does not overwrite.", resource=str(uri))
    expected = operation.expected_sha256
    if expected and not (version and hashlib.sha256(call.db.download(str(uri))).hexdigest() == expected.lower()):
        raise Conflict(f"{uri} does not have the expected_sha256. Read it again.", resource=str(uri))
    return version
