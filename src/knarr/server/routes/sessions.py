"""Conversations."""

import json
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from knarr.conversations import SessionInfo
from knarr.errors import Exists, Invalid, NotFound
from knarr.server import messages
from knarr.server.messages import Said
from knarr.server.protocol import Body, Count, Json, Options, about, actor_peer, caller, timestamp, unsupported
from knarr.server.routing import Call, Parameters, route
from knarr.session import Session
from knarr.uri import check_name

MOST_IN_BATCH = 100
_RULES = {
    "message_count_threshold": "messages",
    "pending_token_threshold": "tokens",
    "idle_timeout_seconds": "idle_seconds",
    "keep_recent_count": "keep",
}


class Switch(Parameters):
    enabled: bool = True


class MemoryPolicy(Parameters):
    own: Switch = msgspec.field(default_factory=Switch, name="self")
    peer: Switch = msgspec.field(default_factory=Switch)
    working_memory: Switch = msgspec.field(default_factory=Switch)
    memory_types: list[str] | None = None


class CommitPolicy(Options):
    unsupported: ClassVar = {"min_commit_interval_seconds": ""}

    message_count_threshold: Count | None = None
    pending_token_threshold: Count | None = None
    idle_timeout_seconds: Count | None = None
    keep_recent_count: Count | None = None
    min_commit_interval_seconds: Count | None = None


class Creating(Body):
    unsupported: ClassVar = {"memory_extraction_config": ""}

    session_id: str | None = None
    peer: str | None = None
    memory_policy: MemoryPolicy | None = None
    auto_commit_policy: CommitPolicy | msgspec.UnsetType | None = msgspec.UNSET  # null turns it off
    memory_extraction_config: Any = None


class Getting(Parameters):
    auto_create: bool = False


class Batch(Body):
    messages: Annotated[list[Said], msgspec.Meta(max_length=MOST_IN_BATCH)]


class Committing(Body):
    unsupported: ClassVar = {
        "reset_context": "Start a new session.",
        "min_raw_tail_steps": "",
        "extraction_metadata": "",
    }

    keep_recent_count: Count = 0
    retention_mode: Literal["turn_budget"] | None = None
    keep_recent_turn_count: Count | None = None
    retained_message_token_budget: Count | None = None
    enable_working_memory: bool | None = None
    reset_context: bool = False
    min_raw_tail_steps: int | None = None
    extraction_metadata: Any = None


class Resuming(Parameters):
    token_budget: int = 128_000


@route("POST", "sessions")
@about("session")
def create_session(call: Call, given: Creating) -> Json:
    """Start a conversation. `peer`, or the X-OpenViking-Actor-Peer header, names the project that it is about."""
    if given.session_id is not None and _find(call, given.session_id):
        raise Exists(f"There is a session {given.session_id!r} already.", resource=given.session_id)
    session = call.db.session(
        given.session_id,
        peer=given.peer or actor_peer(call),
        policy=_policy(given.memory_policy) if given.memory_policy else None,
        auto_commit=_rule(given.auto_commit_policy),
    )
    return _settings(call, session)


@route("GET", "sessions")
def list_sessions(call: Call, given: Parameters) -> list[Json]:
    """Your conversations, the most recently active first."""
    return [
        {"session_id": s.id, "uri": s.uri, "is_dir": True, "mod_time": timestamp(s.updated_at), "abstract": s.abstract}
        for s in call.db.sessions()
    ]


@route("GET", "sessions/{session_id}")
@about("session")
def get_session(call: Call, given: Getting) -> Json:
    """A conversation's counts and settings."""
    session, who = _session(call, create=given.auto_create), caller(call)
    info, commits, policy = session.info(), session.tasks(), session.policy
    return {
        **_settings(call, session),
        **_counts(info),
        "created_at": timestamp(info.created_at),
        "updated_at": timestamp(info.updated_at),
        "created_by_account_id": who.account,
        "created_by_user_id": who.user,
        "total_message_count": info.messages,
        "commit_count": info.commits,
        "last_commit_at": timestamp(commits[-1].created_at) if commits else "",
        "memory_policy": policy
        and MemoryPolicy(
            own=Switch(policy.scope != "peer"),
            peer=Switch(policy.scope != "self"),
            working_memory=Switch(policy.working_memory),
            memory_types=None if policy.types is None else list(policy.types),
        ),
    }


@route("DELETE", "sessions/{session_id}", waits=True)
@about("session")
def delete_session(call: Call, given: Parameters) -> Json:
    """Remove a conversation. The memories that came from it stay."""
    session = _session(call)
    call.db.rm(session.uri, recursive=True)
    return {"session_id": session.id}


@route("POST", "sessions/{session_id}/messages")
@about("session")
def add_message(call: Call, given: Said) -> Json:
    """Store a message, which can be found at once. The same `id` twice is stored once."""
    message, session = messages.taken(given), _session(call, create=True)
    content = message.pop("parts", None) or message.pop("text")
    added = session.add(message.pop("role"), content, **message)
    return _counts(session.info()) | {"message_id": added.id}


@route("POST", "sessions/{session_id}/messages/batch")
@about("session")
def add_messages(call: Call, given: Batch) -> Json:
    """Store all of several messages, or none."""
    batch, session = list(map(messages.taken, given.messages)), _session(call, create=True)
    ids = [message.id for message in session.add_many(batch)]
    return _counts(session.info()) | {"added": len(ids), "message_ids": ids}


@route("POST", "sessions/{session_id}/commit")
@about("session")
def commit(call: Call, given: Committing) -> Json:
    """Archive the messages so far. The task is the working memory and the memories that follow."""
    session = _session(call)
    has_working_memory = (session.policy or call.db.memory_policy()).working_memory
    if given.enable_working_memory not in (None, has_working_memory):
        raise unsupported("choosing working memory for one commit", "Set it in the session's memory_policy.")
    turns, tokens = given.keep_recent_turn_count or 0, given.retained_message_token_budget or 0
    if given.retention_mode and not (turns or tokens):
        raise Invalid("turn_budget needs keep_recent_turn_count or retained_message_token_budget.")
    made = session.commit(keep=given.keep_recent_count, keep_turns=turns, keep_tokens=tokens)
    result = {
        "session_id": session.id,
        "task_id": made.task_id,
        "archive_uri": made.archive_uri,
        "archived": made.archived > 0,
        "effective_enable_working_memory": has_working_memory,
        "trace_id": "",
    }
    if not made.archived:
        return result | {"status": "skipped", "reason": "all_within_keep_window" if made.kept else "no_messages"}
    left = session.info().pending_tokens
    return result | {"status": "accepted", "estimated_active_tokens": left, "budget_exceeded": 0 < tokens < left}


@route("GET", "sessions/{session_id}/context")
@about("session")
def session_context(call: Call, given: Resuming) -> Json:
    """What to resume from: the working memory, then the most recent messages that fit."""
    from knarr.tokens import count_tokens

    session = _session(call)
    context, commits = session.context(given.token_budget), session.tasks()
    summarised, included = count_tokens(context.working_memory), int(bool(context.working_memory))
    failed = sum(task.state == "failed" for task in commits)
    return {
        "latest_archive_overview": context.working_memory,
        "pre_archive_abstracts": [],
        "messages": list(map(messages.shown, context.messages)),
        "estimatedTokens": context.tokens,
        "left_out": context.left_out,
        "stats": {
            "totalArchives": len(commits),
            "includedArchives": included,
            "droppedArchives": max(len(commits) - included - failed, 0),
            "failedArchives": failed,
            "activeTokens": context.tokens - summarised,
            "archiveTokens": summarised,
        },
    }


@route("GET", "sessions/{session_id}/archives/{archive_id}")
@about("session")
def get_archive(call: Call, given: Parameters) -> Json:
    """The messages of one commit, with the working memory that followed it."""
    session, name = _session(call), check_name("The archive", call.path["archive_id"])
    uri = f"{session.uri}/history/{name}"
    ids = {json.loads(line)["id"] for line in call.db.read(f"{uri}/messages.jsonl").split("\n") if line}
    archived = [messages.shown(message) for message in session.messages() if message.id in ids]
    summaries = {"abstract": call.db.abstract(uri), "overview": call.db.overview(uri)}
    return {"archive_id": name, **summaries, "messages": archived}


def _find(call: Call, id: str) -> Session | None:
    try:
        return call.db.session(id, create=False)
    except NotFound:
        return None


def _session(call: Call, *, create: bool = False) -> Session:
    id = call.path["session_id"]
    return opened(call, id) if create else call.db.session(id, create=False)


def opened(call: Call, id: str) -> Session:
    """The session, which is about the caller's peer if it is new."""
    return _find(call, id) or call.db.session(id, peer=actor_peer(call))


def _counts(info: SessionInfo) -> Json:
    live = info.messages - info.archived
    return {"session_id": info.id, "message_count": live, "pending_tokens": info.pending_tokens}


def _settings(call: Call, session: Session) -> Json:
    who, rule = caller(call), session.auto_commit
    commits_itself = rule.messages or rule.tokens or rule.idle_seconds
    shown_rule = {theirs: int(getattr(rule, ours)) for theirs, ours in _RULES.items()}
    return {
        "session_id": session.id,
        "uri": session.uri,
        "user": {"account_id": who.account, "user_id": who.user},
        "peer": session.peer,
        "auto_commit_policy": shown_rule if commits_itself else None,
        "memory_extraction_config": {"events": {"tags": []}},
    }


def _policy(given: MemoryPolicy) -> Json:
    own, peer = given.own.enabled, given.peer.enabled
    return {
        "types": given.memory_types if own or peer else [],
        "scope": "both" if own == peer else "self" if own else "peer",
        "working_memory": given.working_memory.enabled,
    }


def _rule(given: CommitPolicy | msgspec.UnsetType | None) -> dict[str, float] | bool | None:
    if not isinstance(given, CommitPolicy):
        return False if given is None else None
    return {ours: value for theirs, ours in _RULES.items() if (value := getattr(given, theirs)) is not None}
