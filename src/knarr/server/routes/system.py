"""How the store and its background work stand, as far as the caller can see them."""

from collections.abc import Mapping
from typing import Literal

from knarr.errors import NotFound
from knarr.results import Status
from knarr.server.protocol import QUEUES, Json, caller, drain
from knarr.server.routing import Call, Parameters, route


class Waiting(Parameters):
    timeout: float | None = None


class Observing(Parameters):
    format: Literal["table", "json"] = "table"


@route("GET", "system/status")
def system_status(call: Call, given: Parameters) -> Json:
    """Who the caller is."""
    return {"initialized": True, "user": caller(call).user}


@route("POST", "system/wait", waits=True)
def wait(call: Call, given: Waiting) -> Json:
    """Answers when the background work for all changes so far is done."""
    return drain(call, QUEUES, given.timeout)


@route("GET", "observer/system")
def observe_system(call: Call, given: Observing) -> Json:
    """All the components."""
    components = _components(call.db.status(), given.format)
    errors = [f"{name} has errors" for name, each in components.items() if each["has_errors"]]
    return {"is_healthy": not errors, "errors": errors, "components": components}


@route("GET", "observer/{component}")
def observe(call: Call, given: Observing) -> Json:
    """One of queue, vikingdb, models, lock, retrieval and filesystem."""
    components, name = _components(call.db.status(), given.format), call.path["component"]
    if name not in components:
        raise NotFound(f"There is no component {name!r}. They are {', '.join(components)}.")
    return components[name]


def _components(status: Status, format: str) -> dict[str, Json]:
    def component(name: str, facts: Mapping[str, object], has_errors: bool = False) -> Json:
        shown = facts if format == "json" else "\n".join(f"{key}: {value}" for key, value in facts.items())
        return {"name": name, "is_healthy": not has_errors, "has_errors": has_errors, "status": shown}

    components = [
        component("queue", status.jobs, has_errors=status.jobs["failed"] > 0),
        component("vikingdb", status.stages),
        component("models", {"embedder": status.model or "none", "notes": " ".join(status.notes) or "none"}),
        component("lock", {"locks": "none, since every change is a transaction"}),
        component("retrieval", {"passages": status.counts["passages"]}),
        component("filesystem", status.counts),
    ]
    return {each["name"]: each for each in components}
