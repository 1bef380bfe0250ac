"""A session's `messages.jsonl` files, which are views of its rows: one line of JSON for each message."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from knarr.store import Transaction, messages
from knarr.store.nodes import Node

if TYPE_CHECKING:
    from knarr.conversations import Message

FILE_NAME = "messages.jsonl"


def line(message: "Message") -> str:
    record = {"id": message.id, "role": message.role, "speaker": message.speaker, "at": message.at.isoformat()}
    parts = {"parts": list(map(asdict, message.parts))} if message.parts else {}
    return json.dumps({**record, "text": message.text, **parts}, ensure_ascii=False) + "\n"


def render(selected: "Iterable[Message]") -> str:
    return "".join(map(line, selected))


def messages_in(tx: Transaction, transcript: Node) -> "list[Message]":
    """The messages of an archive, or those of a session that are in no archive yet."""
    if archive := messages.archive(tx, transcript.parent):
        return messages.between(tx, archive.session, archive.first_message, archive.last_message)
    session = messages.session(tx, transcript.parent)
    assert session is not None
    return messages.between(tx, session.node, session.archived + 1, session.messages)


def archive_name(number: int) -> str:
    return f"history/archive_{number:03}"
