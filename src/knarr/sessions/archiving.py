"""The first phase of a commit. It only moves a watermark, so no message can be lost or archived twice."""

import uuid

from knarr.conversations import Commit
from knarr.sessions import parts, retention
from knarr.sessions.retention import Keep
from knarr.store import Identity, Store, Transaction, jobs, messages, nodes
from knarr.store.access import NOBODY
from knarr.store.messages import Archive, SessionRow
from knarr.store.nodes import Body, Node
from knarr.tree import directories, transcripts


def archive(tx: Transaction, node: Node, session: SessionRow, keep: Keep) -> Commit:
    pending = messages.between(tx, node.id, session.archived + 1, session.messages) if any(keep) else []
    tail = pending[retention.tail_start(pending, keep) :]
    first, last = session.archived + 1, session.messages - len(tail)
    if last < first:
        return Commit(task_id=None, archive_uri=None, archived=0, kept=len(tail))

    live = nodes.get(tx, node.address / transcripts.FILE_NAME)
    tail_size = len(transcripts.render(tail).encode())
    folder = directories.ensure(tx, node.address / transcripts.archive_name(session.archives + 1))
    body = Body(nodes.TRANSCRIPT, live.size - tail_size, abstract=f"Messages {first} to {last}.")
    nodes.create(tx, folder.address / live.name, folder.id, body)
    tx.run("nodes.touch", id=live.id, size=tail_size)

    made = Archive(folder.id, node.id, session.archives + 1, first, last, str(uuid.uuid4()))
    messages.add_archive(tx, made, tokens_left=sum(map(parts.tokens_in, tail)))
    # At this cost it is a batch by itself, and so fails by itself.
    jobs.queue(tx, "consolidate", folder.id, tx.who.user, priority=jobs.CONSOLIDATE, cost=jobs.BATCH_COST)
    return Commit(made.task, folder.uri, last - first + 1, len(tail))


def archive_idle(store: Store, idle_seconds: float) -> None:
    """Commit every session that has gone quiet, whichever process wrote it, and keep no tail."""
    with store.read(NOBODY) as tx:
        idle = messages.idle_sessions(tx, idle_seconds)
    for account, owner, id in idle:
        who = Identity(account, owner)
        with store.read(who) as tx:
            node = nodes.by_id(tx, id)
        if node is None:
            continue
        with store.change(who, "commit", node.address) as tx:
            is_still_idle = tx.row("sessions.is_idle", node=id, idle_seconds=idle_seconds)
            if is_still_idle and (session := messages.session(tx, id)):
                archive(tx, node, session, Keep())
