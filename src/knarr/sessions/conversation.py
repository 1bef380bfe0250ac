"""Opening a session, adding to it and archiving it. Each is one transaction."""

import os
from dataclasses import replace
from datetime import datetime

from knarr import checks
from knarr.errors import Conflict, NotFound
from knarr.parse import cut_text
from knarr.results import Commit, Message
from knarr.store import Identity, Store, Transaction, jobs, messages, nodes, passages
from knarr.store.messages import Archive, SessionRow
from knarr.store.nodes import Body, Node
from knarr.store.passages import Cut, Place
from knarr.tree import directories, transcripts
from knarr.uri import Uri, check_name, home

ROLES = ("user", "assistant", "system", "tool")
MAX_MESSAGE_CHARACTERS = 16 * 2**20


def address(who: Identity, id: str) -> Uri:
    return home(who.user) / "sessions" / check_name("The session id", id)


def find(tx: Transaction, id: str) -> tuple[Node, SessionRow] | None:
    node = nodes.find(tx, address(tx.who, id))
    row = node and messages.session(tx, node.id)
    return (node, row) if node and row else None


def open_session(store: Store, who: Identity, id: str, peer: str | None, create: bool) -> str:
    """Create the session if it is new, and return its peer."""
    if peer is not None:
        check_name("The peer", peer)
    with store.read(who) as tx:
        found = find(tx, id) if create else _get(tx, id)
    if found and peer in (None, found[1].peer):
        return found[1].peer

    with store.change(who, "session", address(who, id)) as tx:
        node, session = find(tx, id) or _create(tx, id)
        if peer in (None, session.peer):
            return session.peer
        if session.messages:
            about = f"is about {session.peer!r}" if session.peer else "has no peer"
            raise Conflict(f"The session {id!r} {about}, and that cannot change. Start another for {peer!r}.")
        tx.run("sessions.set_peer", node=node.id, peer=peer)
        return peer or ""


def new_message(role: str, text: str, speaker: str | None, at: datetime | None, id: str | None) -> Message:
    return Message(
        id=f"msg_{os.urandom(16).hex()}" if id is None else checks.text("The message id", id, longest=255),
        role=checks.choice("role", role, ROLES),
        text=checks.text("The message", text, longest=MAX_MESSAGE_CHARACTERS, blank=True),
        at=checks.moment("at", at),
        speaker=None if speaker in (None, "") else checks.text("speaker", speaker, longest=255),
    )


def add(store: Store, who: Identity, session_id: str, message: Message) -> Message:
    cuts = [Cut(passage.text, "", "", passage.first_line, passage.last_line) for passage in cut_text(message.text)]
    with store.change(who, "message", address(who, session_id)) as tx:
        node, session = _get(tx, session_id)
        if stored := messages.by_id(tx, node.id, message.id):
            return stored
        message = replace(message, number=session.messages + 1)
        messages.append(tx, node.id, message)
        place = Place(who.user, session.peer, "memory", "message", folder=node.id, title="")
        passages.append(tx, node.id, place, cuts, message.at.timestamp(), message.number)

        transcript = nodes.get(tx, node.address / transcripts.FILE_NAME)
        tx.run("nodes.touch", id=transcript.id, size=transcript.size + len(transcripts.line(message).encode()))
        tx.run("nodes.touch", id=node.id, size=0)
        if not node.abstract and message.role == "user" and cuts:
            describe(tx, node, opening := " ".join(cuts[0].text.split())[:256], opening)
    return message


def commit(store: Store, who: Identity, session_id: str) -> Commit:
    """Archiving only moves a watermark, so no message can be lost or archived twice."""
    with store.change(who, "commit", address(who, session_id)) as tx:
        node, session = _get(tx, session_id)
        count = session.messages - session.archived
        if not count:
            return Commit(task_id=None, archive_uri=None, archived=0)

        live = nodes.get(tx, node.address / transcripts.FILE_NAME)
        folder = directories.ensure(tx, node.address / transcripts.archive_name(session.archives + 1))
        span = f"Messages {session.archived + 1} to {session.messages}."
        nodes.create(tx, folder.address / live.name, folder.id, Body(nodes.TRANSCRIPT, live.size, abstract=span))
        tx.run("nodes.touch", id=live.id, size=0)

        task = os.urandom(16).hex()
        archive = Archive(folder.id, node.id, session.archives + 1, session.archived + 1, session.messages, task)
        messages.add_archive(tx, archive)
        jobs.queue(tx, "consolidate", folder.id, who.user, priority=jobs.CONSOLIDATE)
    return Commit(task, folder.uri, count)


def history(tx: Transaction, session_id: str) -> list[Message]:
    node, session = _get(tx, session_id)
    return messages.between(tx, node.id, 1, session.messages)


def describe(tx: Transaction, session: Node, abstract: str, overview: str) -> None:
    nodes.set_summary(tx, session, abstract, overview)
    directories.mark_stale(tx, nodes.get(tx, session.address.parent))


def _get(tx: Transaction, id: str) -> tuple[Node, SessionRow]:
    if found := find(tx, id):
        return found
    raise NotFound(f"There is no session {id!r}. List viking://~/sessions to see which there are.")


def _create(tx: Transaction, id: str) -> tuple[Node, SessionRow]:
    node = directories.ensure(tx, address(tx.who, id))
    live = Body(nodes.TRANSCRIPT, abstract="The messages since the last commit.")
    nodes.create(tx, node.address / transcripts.FILE_NAME, node.id, live)
    tx.run("sessions.insert", node=node.id, peer="")
    return _get(tx, id)
