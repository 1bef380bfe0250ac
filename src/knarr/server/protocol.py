"""What the routes of OpenViking's protocol share: refusing options, naming what is missing, and small shapes."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import cache, wraps
from typing import Annotated, Any, ClassVar, Literal, cast

import msgspec

from knarr.errors import Exists, InvalidUri, JobsFailed, NotFound, Unsupported
from knarr.relations import tags as tagging
from knarr.results import Job
from knarr.server.routing import Call, Handler, Parameters
from knarr.store import Identity
from knarr.uri import Uri

Json = dict[str, Any]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]
Limit = Annotated[int, msgspec.Meta(ge=1, le=2**31)]
TagMode = Literal["replace", "append", "clear"]

USE_ACL_ROUTES = "Set access with the acl routes."
# OpenViking's queues, each with the kinds of job that do its work here.
QUEUES = {
    "Embedding": ("embed",),
    "Semantic": ("summarise", "describe"),
    "ExternalParse": ("caption", "transcribe"),
    "AddResource": ("refresh",),
    "SessionCommit": ("consolidate",),
    "Reindex": (),
    "ContentWrite": (),
    "ExternalTask": (),
    "UserDeletion": (),
}


class Options(Parameters, kw_only=True):
    """Parameters of which some pass only when they ask for nothing. `unsupported` gives the advice for each."""

    unsupported: ClassVar[Mapping[str, str]] = {}

    def __post_init__(self) -> None:
        for name, default, advice in _unsupported_fields(type(self)):
            value = getattr(self, name)
            if value is not None and value != default and (value or default):
                raise unsupported(name, advice)


class Body(Options, kw_only=True):
    unsupported: ClassVar = {"telemetry": "The time is in the X-Process-Time header, and more at /metrics."}

    telemetry: bool | Json | None = False


class Tagging(Body, kw_only=True):
    tags: list[str] | None = None
    tag_mode: TagMode = "replace"

    def __post_init__(self) -> None:
        super().__post_init__()
        tagging.checked(self.tags, bare_keys=self.tag_mode == "clear")  # before anything is stored

    def tag(self, call: Call, uri: str) -> None:
        if self.tags is not None or self.tag_mode == "clear":
            call.db.tag(uri, self.tags, self.tag_mode)


def unsupported(what: str, advice: str = "") -> Unsupported:
    return Unsupported(f"knarr does not support {what}. {advice}".rstrip())


def refuse_others(what: str, given: Mapping[str, Any], known: Iterable[str]) -> None:
    """For an object whose fields the protocol leaves open."""
    for name in sorted(given.keys() - set(known)):
        if given[name]:
            raise unsupported(f"{name!r} in {what}")


def about(kind: str) -> Callable[[Handler], Handler]:
    """OpenViking's clients word some errors themselves, from details that say what the request was about."""

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        def detailed(call: Call, given: Parameters) -> Any:
            try:
                return handler(call, given)
            except (NotFound, Exists, InvalidUri) as error:
                fields = (getattr(given, name, None) for name in ("uri", "from_uri", "target_uri", "to_uri"))
                subject = str(next(filter(None, (*call.path.values(), *fields)), ""))
                is_uri = isinstance(error, InvalidUri)
                usual = {"uri": subject, "reason": str(error)} if is_uri else {"type": kind, "resource": subject}
                error.details = usual | error.details
                raise

        return cast(Handler, detailed)

    return decorate


def caller(call: Call) -> Identity:
    assert call.who is not None
    return call.who


def address(call: Call, uri: str) -> Uri:
    return Uri.parse(uri, caller(call).user)


def actor_peer(call: Call) -> str | None:
    return call.headers.get("x-openviking-actor-peer") or None


def exists(call: Call, uri: Uri) -> bool:
    try:
        call.db.stat(str(uri))
    except NotFound:
        return False
    return True


def require_directory(call: Call, uri: Uri) -> None:
    if not exists(call, uri):
        raise NotFound(f"There is no directory {uri}. Make it first.", type="directory", resource=str(uri))


def timestamp(at: datetime, precision: str = "milliseconds") -> str:
    return at.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def drain(call: Call, queues: Iterable[str] = ("Semantic", "Embedding"), timeout: float | None = None) -> Json:
    """Wait for the background work so far, and say by queue how much there was and what failed."""
    before = [job for job in call.db.jobs() if job.state != "failed"]
    failed: tuple[Job, ...] = ()
    try:
        call.db.wait(timeout)
    except JobsFailed as error:
        failed = error.jobs
    left = {job.id for job in call.db.jobs()}

    def status(kinds: tuple[str, ...]) -> Json:
        errors = [{"message": f"{job.uri}: {job.error}"} for job in failed if job.kind in kinds]
        done = sum(job.kind in kinds and job.id not in left for job in before)
        return {"processed": done, "requeue_count": 0, "error_count": len(errors), "errors": errors}

    return {name: status(QUEUES[name]) for name in queues}


@cache
def _unsupported_fields(shape: type[Options]) -> list[tuple[str, object, str]]:
    advice = {name: text for base in shape.__mro__ for name, text in vars(base).get("unsupported", {}).items()}
    return [(f.name, f.default, advice[f.name]) for f in msgspec.structs.fields(shape) if f.name in advice]
