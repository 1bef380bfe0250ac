"""Where sessions and their commits stand, and what a session gives back to its own prompt."""

from typing import Any

from knarr import checks
from knarr.conversations import SessionContext, SessionInfo, Task, TaskResult
from knarr.errors import NotFound
from knarr.sessions import conversation, parts, retention
from knarr.store import Transaction, messages, nodes
from knarr.tokens import clip, count_tokens
from knarr.tree.reading import utc

WORKING_MEMORY = ".overview.md"
MEMORY_DIFF = "memory_diff.json"


def sessions(tx: Transaction, node: int | None = None) -> list[SessionInfo]:
    rows = tx.rows("sessions.list", node=node)
    return [
        SessionInfo(uri.rpartition("/")[2], uri, peer or None, abstract, utc(created), utc(updated), *counts)
        for uri, peer, abstract, created, updated, *counts in rows
    ]


def task(tx: Transaction, id: str) -> Task:
    if row := tx.row("sessions.task", task=checks.text("The task id", id, longest=255)):
        return _task(tx, row)
    raise NotFound(f"There is no task {id!r}. A commit returns its id, and a session lists its tasks.")


def tasks(tx: Transaction, session: int) -> list[Task]:
    return [_task(tx, row) for row in tx.rows("sessions.tasks", session=session)]


def context(tx: Transaction, session_id: str, working_memory: str, max_tokens: int) -> SessionContext:
    """The newest working memory, then as many as fit of the latest messages that it does not cover."""
    checks.number("max_tokens", max_tokens, 1)
    node, session = conversation.get(tx, session_id)
    latest = messages.latest_consolidated(tx, node.id, before=session.archives + 1)
    memory = clip(working_memory, max_tokens)
    covered = latest.last_message if latest and memory else 0

    room = max_tokens - count_tokens(memory)
    recent = messages.between(tx, node.id, max(covered + 1, session.messages - room), session.messages)
    fitting = tuple(recent[retention.start_within(recent, room) :])
    tokens = count_tokens(memory) + sum(map(parts.tokens_in, fitting))
    return SessionContext(memory, fitting, tokens, left_out=session.messages - covered - len(fitting))


def _task(tx: Transaction, row: Any) -> Task:
    id, node, archived, is_done, job, state, cause = row
    folder = nodes.by_id(tx, node)
    assert folder is not None
    result = None
    if is_done:
        written = {child.name: child.uri for child in nodes.children(tx, folder)}
        result = TaskResult(archived, written.get(WORKING_MEMORY), written.get(MEMORY_DIFF))
        job, state, cause = None, "done", None
    session_id = folder.address.parent.parent.name
    return Task(id, session_id, folder.uri, state, utc(folder.created_at), job, cause, result)
