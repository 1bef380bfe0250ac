"""The rows of sessions, their messages and their archives."""

import json
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, NamedTuple

from knarr.store.transaction import Transaction

if TYPE_CHECKING:
    from knarr.conversations import Message


class SessionRow(NamedTuple):
    node: int
    peer: str
    messages: int
    archived: int  # messages up to this number are in archives
    archives: int
    pending_tokens: int
    policy: str | None
    auto_commit: str | None


class Archive(NamedTuple):
    node: int
    session: int
    number: int
    first_message: int
    last_message: int
    task: str
    consolidated: bool = False  # it has a working memory, if only a draft
    summarised: bool = False
    extracted: bool = False
    done: bool = False


def session(tx: Transaction, node: int) -> SessionRow | None:
    row = tx.row("sessions.get", node=node)
    return SessionRow._make(row) if row else None


def archive(tx: Transaction, node: int) -> Archive | None:
    row = tx.row("sessions.archive", node=node)
    return Archive._make(row) if row else None


def latest_consolidated(tx: Transaction, session: int, *, before: int) -> Archive | None:
    row = tx.row("sessions.latest_consolidated", session=session, before=before)
    return Archive._make(row) if row else None


def by_id(tx: Transaction, session: int, id: str) -> "Message | None":
    row = tx.row("sessions.message_by_id", session=session, id=id)
    return _message(row) if row else None


def between(tx: Transaction, session: int, first: int, last: int) -> "list[Message]":
    return [_message(row) for row in tx.rows("sessions.messages", session=session, first=first, last=last)]


def append(tx: Transaction, session: int, message: "Message", tokens: int) -> None:
    offset = message.at.utcoffset() or timedelta()
    tx.run(
        "sessions.insert_message",
        session=session,
        number=message.number,
        id=message.id,
        role=message.role,
        speaker=message.speaker,
        at=message.at.timestamp(),
        utc_offset=int(offset.total_seconds()),
        text=message.text,
        parts=json.dumps(list(map(asdict, message.parts)), ensure_ascii=False) if message.parts else None,
    )
    tx.run("sessions.set_message_count", session=session, number=message.number, tokens=tokens)


def add_archive(tx: Transaction, archive: Archive, tokens_left: int) -> None:
    tx.run("sessions.insert_archive", **archive._asdict())
    tx.run("sessions.set_archived", **archive._asdict(), tokens_left=tokens_left)


def idle_sessions(tx: Transaction, idle_seconds: float) -> list[tuple[str, str, int]]:
    """The account, owner and node of each session whose pending messages have waited long enough."""
    return tx.rows("sessions.idle", idle_seconds=idle_seconds)


def local_time(at: float, utc_offset: int) -> datetime:
    """A message's time in the zone that it was said in, where "yesterday" has its meaning."""
    return datetime.fromtimestamp(at, timezone(timedelta(seconds=utc_offset)))


def _message(row: Any) -> "Message":
    from knarr.conversations import PART_TYPES, Message

    id, role, text, at, utc_offset, speaker, number, stored = row
    parts = tuple(PART_TYPES[part["type"]](**part) for part in json.loads(stored)) if stored else ()
    return Message(id, role, text, local_time(at, utc_offset), speaker, number, parts)
