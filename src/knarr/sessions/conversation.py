"""Opening a session, adding to it and committing it. Each is one transaction."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from knarr.conversations import AutoCommit, Commit, Message
from knarr.errors import Conflict, NotFound
from knarr.parse import cut_text
from knarr.sessions import archiving, auto_commit, parts
from knarr.sessions.parts import Draft
from knarr.sessions.retention import Keep
from knarr.settings import Settings
from knarr.store import Identity, Store, Transaction, blobs, messages, nodes, passages
from knarr.store.messages import SessionRow
from knarr.store.nodes import Body, Node, Provenance
from knarr.store.passages import Cut, Place
from knarr.tree import directories, transcripts
from knarr.uri import Uri, check_name, home

if TYPE_CHECKING:
    from knarr.memory.policy import Policy


def address(who: Identity, id: str) -> Uri:
    return home(who.user) / "sessions" / check_name("The session id", id)


def find(tx: Transaction, id: str) -> tuple[Node, SessionRow] | None:
    node = nodes.find(tx, address(tx.who, id))
    row = node and messages.session(tx, node.id)
    return (node, row) if node and row else None


def open_session(
    store: Store,
    who: Identity,
    id: str,
    peer: str | None,
    create: bool,
    policy: "Policy | Mapping[str, object] | None" = None,
    rule: AutoCommit | None = None,
) -> str:
    """Create the session if it is new, store what is given, and return its peer."""
    if peer is not None:
        check_name("The peer", peer)
    with store.read(who) as tx:
        found = find(tx, id) if create else get(tx, id)
    if found and peer in (None, found[1].peer) and policy is None and rule is None:
        return found[1].peer

    with store.change(who, "session", address(who, id)) as tx:
        node, session = find(tx, id) or _create(tx, id)
        if policy is not None:
            _set_policy(tx, node, policy)
        if rule is not None:
            stored = json.dumps(asdict(rule))
            tx.run("sessions.set_auto_commit", node=node.id, rule=stored, idle_seconds=rule.idle_seconds)
        if peer in (None, session.peer):
            return session.peer
        if session.messages:
            about = f"is about {session.peer!r}" if session.peer else "has no peer"
            raise Conflict(f"The session {id!r} {about}, and that cannot change. Start another for {peer!r}.")
        tx.run("sessions.set_peer", node=node.id, peer=peer)
        return peer or ""


def policy_of(session: SessionRow) -> "Policy | None":
    from knarr.memory.policy import Policy

    return Policy.from_json(session.policy) if session.policy else None


def add(store: Store, who: Identity, session_id: str, drafts: Sequence[Draft], settings: Settings) -> list[Message]:
    """Store messages and, if they make enough pending, archive them in the same transaction."""
    prepared = [(draft, _cuts(draft.message), parts.tokens_in(draft.message)) for draft in drafts]
    added = []
    with store.change(who, "message", address(who, session_id)) as tx:
        for draft, cuts, tokens in prepared:
            node, session = get(tx, session_id)
            if stored := messages.by_id(tx, node.id, draft.message.id):
                added.append(stored)
                continue
            added.append(_append(tx, node, session, draft, cuts, tokens))
            session = session._replace(messages=session.messages + 1, pending_tokens=session.pending_tokens + tokens)
            rule = auto_commit.of_session(session, settings)
            if auto_commit.is_due(session, rule):
                # A kept tail that is over the limit by itself would make an archive of every message.
                most_tokens = rule.tokens // 2 if rule.keep else 0
                archiving.archive(tx, node, session, Keep(rule.keep, tokens=most_tokens, open_calls=True))
    return added


def commit(store: Store, who: Identity, session_id: str, keep: Keep) -> Commit:
    with store.change(who, "commit", address(who, session_id)) as tx:
        return archiving.archive(tx, *get(tx, session_id), keep)


def history(tx: Transaction, session_id: str) -> list[Message]:
    node, session = get(tx, session_id)
    return messages.between(tx, node.id, 1, session.messages)


def describe(tx: Transaction, session: Node, abstract: str, overview: str, writer: str = "") -> None:
    nodes.set_summary(tx, session, abstract, overview, Provenance(writer))
    directories.mark_stale(tx, nodes.get(tx, session.address.parent))


def get(tx: Transaction, id: str) -> tuple[Node, SessionRow]:
    if found := find(tx, id):
        return found
    raise NotFound(f"There is no session {id!r}. List viking://~/sessions to see which there are.")


def _cuts(message: Message) -> list[Cut]:
    return [Cut(each.text, "", "", each.first_line, each.last_line) for each in cut_text(parts.shown(message))]


def _append(tx: Transaction, node: Node, session: SessionRow, draft: Draft, cuts: list[Cut], tokens: int) -> Message:
    message = replace(draft.message, number=session.messages + 1)
    messages.append(tx, node.id, message, tokens)
    place = Place(node.owner, session.peer, "memory", "message", folder=node.id, title="")
    passages.append(tx, node.id, place, cuts, message.at.timestamp(), message.number)
    for attachment in draft.attachments:
        if not nodes.find(tx, attachment.uri):
            blobs.put(tx, attachment.blob)
            nodes.create(tx, attachment.uri, directories.ensure(tx, attachment.uri.parent).id, attachment.body)

    transcript = nodes.get(tx, node.address / transcripts.FILE_NAME)
    tx.run("nodes.touch", id=transcript.id, size=transcript.size + len(transcripts.line(message).encode()))
    tx.run("nodes.touch", id=node.id, size=0)
    if not node.abstract and message.role == "user" and message.text and cuts:
        describe(tx, node, opening := " ".join(cuts[0].text.split())[:256], opening)
    return message


def _set_policy(tx: Transaction, node: Node, given: "Policy | Mapping[str, object]") -> None:
    from knarr.memory import policy

    checked = policy.Policy.checked(given)
    policy.check_types(tx, checked)
    tx.run("sessions.set_policy", node=node.id, policy=checked.as_json())


def _create(tx: Transaction, id: str) -> tuple[Node, SessionRow]:
    node = directories.ensure(tx, address(tx.who, id))
    live = Body(nodes.TRANSCRIPT, abstract="The messages since the last commit.")
    nodes.create(tx, node.address / transcripts.FILE_NAME, node.id, live)
    tx.run("sessions.insert", node=node.id, peer="")
    return get(tx, id)
