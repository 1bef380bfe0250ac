"""The rows of sessions, their messages and their archives."""

from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from knarr.results import Message
from knarr.store.transaction import Transaction


class SessionRow(NamedTuple):
    node: int
    peer: str
    messages: int
    archived: int  # messages up to this number are in archives
    archives: int


class Archive(NamedTuple):
    node: int
    session: int
    number: int
    first_message: int
    last_message: int
    task: str


def session(tx: Transaction, node: int) -> SessionRow | None:
    row = tx.row("sessions.get", node=node)
    return SessionRow._make(row) if row else None


def archive(tx: Transaction, node: int) -> Archive | None:
    row = tx.row("sessions.archive", node=node)
    return Archive._make(row) if row else None


def latest_consolidated(tx: Transaction, session: int, *, before: int) -> Archive | None:
    row = tx.row("sessions.latest_consolidated", session=session, before=before)
    return Archive._make(row) if row else None


def by_id(tx: Transaction, session: int, id: str) -> Message | None:
    row = tx.row("sessions.message_by_id", session=session, id=id)
    return _message(row) if row else None


def between(tx: Transaction, session: int, first: int, last: int) -> list[Message]:
    return [_message(row) for row in tx.rows("sessions.messages", session=session, first=first, last=last)]


def append(tx: Transaction, session: int, message: Message) -> None:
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
    )
    tx.run("sessions.set_message_count", session=session, number=message.number)


def add_archive(tx: Transaction, archive: Archive) -> None:
    tx.run("sessions.insert_archive", **archive._asdict())
    tx.run("sessions.set_archived", **archive._asdict())


def local_time(at: float, utc_offset: int) -> datetime:
    """A message's time in the zone that it was said in, where "yesterday" has its meaning."""
    return datetime.fromtimestamp(at, timezone(timedelta(seconds=utc_offset)))


def _message(row: Any) -> Message:
    id, role, text, at, utc_offset, speaker, number = row
    return Message(id, role, text, local_time(at, utc_offset), speaker, number)
