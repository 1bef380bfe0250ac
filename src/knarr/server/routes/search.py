"""Finding by meaning, and gathering context."""

import base64
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from knarr import checks
from knarr.answers import Context, Hit, Hits
from knarr.errors import Invalid
from knarr.search.query import MAX_HITS, RELEVANT
from knarr.server import entries
from knarr.server.protocol import Body, Json, about, actor_peer, unsupported
from knarr.server.routes import sessions
from knarr.server.routing import Call, route
from knarr.tree.front_matter import without_header
from knarr.uri import SCHEME, Uri

USUAL_LIMIT = 10
MOST_TARGETS = 32
# How many more hits are asked for, when those that share no word with the query are to be dropped.
KEYWORD_SPARE = 5
_LISTS = {"memory": "memories", "resource": "resources", "skill": "skills"}

HitCount = Annotated[int, msgspec.Meta(ge=1, le=MAX_HITS)]


class Finding(Body, kw_only=True):
    unsupported: ClassVar = {
        "time_field": "since and until go by the last change.",
        "include_provenance": "search/search gives a trace.",
        "events_time_decay_protection": "",
    }

    query: str = ""
    target_uri: str | Annotated[list[str], msgspec.Meta(max_length=MOST_TARGETS)] | None = ""
    limit: HitCount = USUAL_LIMIT
    node_limit: HitCount | None = None
    score_threshold: float | None = None
    context_type: str | list[str] | None = None
    level: int | str | list[int] | None = None
    tags: list[str] | None = None
    since: str | None = None
    until: str | None = None
    filter: Json | None = None
    read_content: bool = False
    image_url: str | None = None
    time_field: str | None = "updated_at"
    include_provenance: bool = False
    events_time_decay_protection: Any = None

    @property
    def most(self) -> int:
        return self.node_limit or self.limit

    @property
    def targets(self) -> list[str]:
        return list(filter(None, checks.one_or_many(self.target_uri))) or [SCHEME]


class Searching(Finding, kw_only=True):
    unsupported: ClassVar = {"other_peer_penalty": "Use peer_scope."}

    session_id: str | None = None
    search_type: Literal["semantic", "keywords"] = "semantic"
    mode: Literal["list", "context"] = "list"
    max_tokens: int | None = None
    purpose: Literal["chat", "coding"] | None = None
    quotas: dict[str, int] | None = None
    detail: str | dict[str, str] | None = None
    query_expansion: Literal["auto", "off"] | None = None
    dedup_turns: int | None = None
    exclude_uris: list[str] | None = None
    peer_scope: Literal["all", "actor"] | None = None
    rewrite: bool | Literal["auto"] | None = None
    rewrite_max_bullets: int | None = None
    other_peer_penalty: Any = None


_CONTEXT_ONLY = Searching.__struct_fields__[Searching.__struct_fields__.index("max_tokens") :]


@route("POST", "search/find")
@about("directory")
def find(call: Call, given: Finding) -> Json:
    """The best files and messages for a question. Each hit has its best passage as `text` and `lines`."""
    return _listed(call, given, _found(call, given, given.most))


@route("POST", "search/search", waits=True)
@about("directory")
def search(call: Call, given: Searching) -> Json:
    """As find, but it works out from the session what is meant and gives a `trace`. Mode "context" fills a prompt."""
    if given.mode == "context":
        return recall(call, given)
    for name in _CONTEXT_ONLY:
        if getattr(given, name) is not None:
            raise Invalid(f'{name} needs mode "context".')
    if given.search_type == "semantic" and not given.image_url and _levels(given) == [2]:
        asked: Json = _narrowing(given) | {"session": _session(call, given), "peer": actor_peer(call)}
        return _listed(call, given, [call.db.search(given.query, uri, given.most, **asked) for uri in given.targets])
    if given.session_id:
        raise unsupported("a session together with keywords, an image or the levels 0 and 1")
    return _listed(call, given, _by_keywords(call, given)) if given.search_type == "keywords" else find(call, given)


@route("POST", "search/recall")
@about("directory")
def recall(call: Call, given: Searching) -> Json:
    """What a prompt needs, within `max_tokens`. The same as search in mode "context"."""
    from knarr.context.options import USUAL_BULLETS
    from knarr.context.pieces import CATEGORIES

    if given.image_url or given.level is not None or given.read_content or given.search_type == "keywords":
        raise unsupported("an image, level, read_content or keywords in context mode")
    if len(given.targets) > 1:
        raise unsupported("several targets in context mode")
    if given.query_expansion == "off" and given.dedup_turns:
        raise unsupported('dedup_turns with query_expansion "off"', "A session always informs the query.")
    ceilings = {} if given.most == USUAL_LIMIT else dict.fromkeys(CATEGORIES, given.most)
    session = None if given.query_expansion == "off" else _session(call, given)
    context = call.db.context(
        given.query,
        1600 if given.max_tokens is None else given.max_tokens,
        under=given.targets[0],
        session=session,
        peer=actor_peer(call) if given.peer_scope == "actor" else None,
        purpose=given.purpose,
        quotas=ceilings | (given.quotas or {}),
        detail=given.detail or "auto",
        exclude_uris=given.exclude_uris or (),
        dedup_turns=given.dedup_turns or 0,
        rewrite=(given.rewrite_max_bullets or USUAL_BULLETS) if given.rewrite else False,
        **_narrowing(given, min_score=RELEVANT),
    )
    shown = [
        msgspec.to_builtins(entry) | {"origin": _origin(Uri.stored(entry.uri).peer, actor_peer(call))}
        for entry in context.entries
    ]
    stats = _stats(given, context, Counter(entry["origin"] for entry in shown))
    return {"entries": shown, "rendered": context.rendered, "digest": context.digest, "stats": stats}


def _found(call: Call, given: Finding, most: int) -> list[Hits]:
    if given.image_url:
        return _by_image(call, given, given.image_url)
    asked: Json = _narrowing(given) | {"level": _levels(given), "peer": actor_peer(call)}
    return [call.db.find(given.query, uri, most, **asked) for uri in given.targets]


def _by_image(call: Call, given: Finding, url: str) -> list[Hits]:
    header, _, data = url.partition(";base64,")
    if not header.startswith("data:image/"):
        raise unsupported("fetching an image", "Send it as a data: URL.")
    if given.query or given.level is not None or any(_narrowing(given).values()):
        raise unsupported("a query or filters together with an image")
    try:
        image = base64.b64decode(data, validate=True)
    except ValueError:
        raise Invalid("The data: URL of the image is not valid base64.") from None
    return [call.db.find_by_image(image, uri, given.most) for uri in given.targets]


def _by_keywords(call: Call, given: Finding) -> list[Hits]:
    from knarr.index.analysis import vocabulary

    words = set(vocabulary(given.query))
    return [
        Hits(tuple(hit for hit in hits if words.intersection(vocabulary(f"{hit.uri} {hit.text}"))), notes=hits.notes)
        for hits in _found(call, given, min(given.most * KEYWORD_SPARE, MAX_HITS))
    ]


def _session(call: Call, given: Searching) -> str | None:
    """A host asks for context before it stores its first message, and so before there is a session."""
    return sessions.opened(call, given.session_id).id if given.session_id else None


def _narrowing(given: Finding, min_score: float = 0.0) -> Json:
    kinds = checks.one_or_many(given.context_type or None)
    if given.filter:
        if kinds or given.filter | {"conds": None} != {"op": "must", "field": "context_type", "conds": None}:
            raise unsupported("that filter", "Use context_type, target_uri, tags, since and until.")
        kinds = checks.one_or_many(given.filter.get("conds"))
    score = min_score if given.score_threshold is None else given.score_threshold
    return {"kind": kinds, "tags": given.tags, "since": given.since, "until": given.until, "min_score": score}


def _levels(given: Finding) -> list[int]:
    if isinstance(given.level, str):
        return [int(checks.choice("level", each.strip(), ("0", "1", "2"))) for each in given.level.split(",")]
    return checks.one_or_many(given.level) or [2]


def _listed(call: Call, given: Finding, by_target: Sequence[Hits]) -> Json:
    hits = list(by_target[0])
    if len(by_target) > 1:
        hits = sorted({hit for each in by_target for hit in each}, key=lambda hit: (-hit.score, hit.uri))
    result: Json = {name: [] for name in _LISTS.values()}
    for hit in hits[: given.most]:
        result[_LISTS[hit.kind]].append(_shown(call, hit, given.read_content))
    result |= {"total": min(len(hits), given.most), "notes": by_target[0].notes}
    if trace := by_target[0].trace:
        queries = [
            {"query": each.text, "context_type": each.kind, "intent": each.reason, "priority": each.priority}
            for each in trace.plan
        ]
        result |= {"query_plan": {"reasoning": f"Planned by {trace.planner}.", "queries": queries}, "trace": trace}
    return result


def _shown(call: Call, hit: Hit, with_content: bool) -> Json:
    shown = {name: value for name in hit.__slots__ if (value := getattr(hit, name)) is not None}
    shown["context_type"] = shown.pop("kind")
    shown["tags"] = entries.tags_of(call, hit.uri)
    if with_content:
        text = hit.text if hit.message_id or hit.level < 2 else call.db.read(hit.uri)
        shown["content"] = without_header(text) if hit.kind == "memory" else text
    return shown


def _origin(peer: str, actor: str | None) -> str:
    return "self" if not peer else "actor_peer" if peer == actor else "other_peer"


def _stats(given: Searching, context: Context, origins: Counter[str]) -> Json:
    stats, left_out = context.stats, Counter(context.stats.left_out)
    return msgspec.to_builtins(stats) | {  # type: ignore[no-any-return]
        "searched": {"all": stats.candidates},
        "excluded": left_out["excluded"],
        "dropped": left_out["budget"] + left_out["quota"],
        "deduped": left_out["duplicate"],
        "origins": {name: origins[name] for name in ("actor_peer", "self", "other_peer")},
        "peer_scope": given.peer_scope or "all",
        "quotas": given.quotas,
        "detail": given.detail,
        "purpose": given.purpose,
        "tier_counts": Counter(entry.detail for entry in context.entries),
        "query_expansion": given.query_expansion or "auto",
        "planned_queries": stats.queries,
        "score_threshold": given.score_threshold,
    }
