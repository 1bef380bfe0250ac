"""Tasks: the background work that follows a request. They are in the store, so any worker process can answer."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

import msgspec

from knarr import checks
from knarr.conversations import TaskResult
from knarr.server.protocol import Json, caller
from knarr.server.routing import Call
from knarr.store import nodes
from knarr.uri import Uri

KEPT_SECONDS = 7 * 86_400
MOST_LISTED = 5000
COMMIT = "session_commit"


class Row(NamedTuple):
    id: str
    type: str
    uri: str
    change: int
    created_at: float

    @property
    def resource(self) -> str:
        return Uri.stored(self.uri).session if self.type == COMMIT else self.uri


def record(call: Call, type: str, uri: str, result: Json) -> str:
    """Make a task of the jobs at and below `uri`, and return its id. It gives `result` when they are done."""
    id = str(uuid4())
    with call.engine.store.update(caller(call)) as tx:
        tx.run("tasks.expire", seconds=KEPT_SECONDS)
        stored = msgspec.json.encode(result).decode()
        tx.run("tasks.record", id=id, type=type, uri=uri, change=tx.value("log.head"), result=stored)
    return id


def get(call: Call, id: str) -> Json:
    with call.engine.store.read(caller(call)) as tx:
        row = tx.row("tasks.get", id=checks.text("The task id", id, longest=255))
    return shown(call, Row(*row)) if row else _of_commit(call, id)


def latest(call: Call) -> Iterator[Row]:
    with call.engine.store.read(caller(call)) as tx:
        return map(Row._make, tx.rows("tasks.latest", limit=MOST_LISTED))


def shown(call: Call, task: Row) -> Json:
    if task.type == COMMIT:
        return _of_commit(call, task.id)
    kinds = call.engine.runnable()
    with call.engine.store.read(caller(call)) as tx:
        below = nodes.span(Uri.stored(task.uri))
        if job := tx.row("tasks.job_left", change=task.change, kinds=kinds, uri=task.uri, **below):
            state, error = job
            return _shape(task, "failed", error=error) if state == "failed" else _shape(task, "running")
        return _shape(task, "completed", msgspec.json.decode(tx.value("tasks.result", id=task.id)))


def _of_commit(call: Call, id: str) -> Json:
    task = call.db.task(id)
    row = Row(id, COMMIT, task.archive_uri, 0, task.created_at.timestamp())
    if task.result is None:
        return _shape(row, task.state, error=task.cause if task.state == "failed" else None)
    result = {
        "session_id": task.session_id,
        "archive_uri": task.archive_uri,
        "memories_extracted": _memories_by_type(call, task.result),
        "memory_diff_uri": task.result.memory_diff_uri,
        "working_memory_uri": task.result.working_memory_uri,
    }
    return _shape(row, "completed", result)


def _memories_by_type(call: Call, result: TaskResult) -> dict[str, int]:
    if result.memory_diff_uri is None:
        return {}
    diff = call.db.memory_diff(result.memory_diff_uri.rpartition("/")[0])
    return Counter(change.type for change in diff.changes if change.action != "skipped")


def _shape(task: Row, status: str, result: Json | None = None, error: str | None = None) -> Json:
    """A job leaves no trace when it is done, so there is no time but that of the request."""
    at = datetime.fromtimestamp(task.created_at, UTC).isoformat()
    return {
        "task_id": task.id,
        "task_type": task.type,
        "status": status,
        "stage": status,
        "resource_id": task.resource,
        "meta": {},
        "result": result,
        "error": error,
        "created_at": task.created_at,
        "updated_at": task.created_at,
        "created_at_iso": at,
        "updated_at_iso": at,
        "processing_seconds": None,
    }
