"""Following the work that a request left to the background."""

from itertools import dropwhile, islice
from typing import Annotated, ClassVar, Literal

import msgspec
from starlette.responses import Response

from knarr.server import envelope, tasks
from knarr.server.protocol import Json, Options, about, unsupported
from knarr.server.routing import Call, Parameters, route


class Following(Options):
    unsupported: ClassVar = {"include_events": ""}

    include_events: bool = False


class TaskListing(Parameters):
    task_type: str | None = None
    status: str | None = None
    resource_id: str | None = None
    q: str = ""
    limit: Annotated[int, msgspec.Meta(ge=1, le=200)] = 50
    include_internal: bool = False  # no task is internal
    pagination: Literal["cursor"] | None = None
    cursor: str | None = None


@route("GET", "tasks/{task_id}")
@about("task")
def get_task(call: Call, given: Following) -> Json:
    """How one of your tasks stands."""
    return tasks.get(call, call.path["task_id"])


@route("GET", "tasks")
def list_tasks(call: Call, given: TaskListing) -> list[Json] | Json:
    """Your tasks, newest first."""
    rows = dropwhile(lambda row: given.cursor not in (None, "", row.id), tasks.latest(call))
    wanted = (
        tasks.shown(call, row)
        for row in rows
        if given.task_type in (None, row.type)
        and given.resource_id in (None, row.resource)
        and given.q.casefold() in f"{row.id} {row.type} {row.resource}".casefold()
    )
    matching = (task for task in wanted if given.status in (None, task["status"]))
    page = list(islice(matching, given.limit))
    if given.pagination is None:
        return page
    following = next(matching, None)
    return {"items": page, "has_more": following is not None, "next_cursor": following and following["task_id"]}


@route("POST", "tasks/{task_id}/cancel")
@about("task")
def cancel_task(call: Call, given: Parameters) -> Response:
    """Always refused: the content is stored by the time that a task has an id."""
    status = tasks.get(call, call.path["task_id"])["status"]
    if status in ("completed", "failed"):
        return envelope.refusal(412, "FAILED_PRECONDITION", f"The task has {status} already.")
    raise unsupported("cancelling a task", "Its content is stored already. Remove that, and its work ends too.")
