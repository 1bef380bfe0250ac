"""The job that follows a commit: it writes the archive's working memory and saves the user's standing instructions."""

from knarr.layers.extractive import Summary
from knarr.memory import memories
from knarr.memory.instructions import standing_instructions
from knarr.sessions import conversation, working_memory
from knarr.sessions.working_memory import WorkingMemory
from knarr.store import Store, Transaction, messages, nodes, passages
from knarr.store.jobs import Claim
from knarr.store.messages import Archive
from knarr.store.nodes import Node
from knarr.store.passages import Cut, Place
from knarr.tree import files, reading
from knarr.uri import with_lines

WORKING_MEMORY = ".overview.md"
DONE = ".done"


def consolidate(store: Store, job: Claim) -> None:
    with store.read(job.who) as tx:
        folder, archive = nodes.by_id(tx, job.node), messages.archive(tx, job.node)
        if folder is None or archive is None or nodes.find(tx, folder.address / DONE):
            return
        said = messages.between(tx, archive.session, archive.first_message, archive.last_message)
        earlier = messages.latest_consolidated(tx, archive.session, before=archive.number)
        before = WorkingMemory.parse(reading.text_of(tx, _working_memory_of(tx, earlier))) if earlier else None
        # Archives in between may have failed, or be in another process's hands. What they said still counts.
        start = earlier.last_message + 1 if earlier else 1
        passed_over = messages.between(tx, archive.session, start, archive.first_message - 1)
    state = working_memory.update(before, [*passed_over, *said])
    instructions = standing_instructions(said)

    # Everything lands together with `.done`, so a job that runs twice takes effect once.
    with store.change(job.who, "consolidate", folder.address, cause=job.change) as tx:
        session, row = nodes.by_id(tx, archive.session), messages.session(tx, archive.session)
        if session is None or row is None or nodes.find(tx, folder.address / DONE):
            return
        for each in instructions:
            evidence = with_lines(session.uri, (each.message.number, each.message.number))
            memories.save(tx, each.text, type="preferences", peer=row.peer, at=each.message.at, evidence=[evidence])

        written = files.put_unsearched(tx, folder.address / WORKING_MEMORY, state.render(), state.abstract)
        nodes.set_summary(tx, folder, state.abstract, state.render())
        current = messages.latest_consolidated(tx, session.id, before=row.archives + 1)
        if current is None or current.number < archive.number:
            passages.drop_all(tx, [_working_memory_of(tx, current).id] if current else [])
            if state:
                summary = Summary(state.abstract, state.render())
                _make_current(tx, session, row.peer, written, summary, said[-1].at.timestamp())
        tx.run("sessions.set_consolidated", node=archive.node)
        files.put_unsearched(tx, folder.address / DONE, "", "This archive has been consolidated.")


def _working_memory_of(tx: Transaction, archive: Archive) -> Node:
    folder = nodes.by_id(tx, archive.node)
    assert folder is not None, "a session is removed only whole"
    return nodes.get(tx, folder.address / WORKING_MEMORY)


def _make_current(tx: Transaction, session: Node, peer: str, file: Node, summary: Summary, at: float) -> None:
    """Only a session's newest working memory is searched, and as one piece: it carries the older ones forward."""
    place = Place(session.owner, peer, "memory", "progress", folder=session.id, title="")
    lines = summary.overview.rstrip("\n").count("\n") + 1
    passages.append(tx, file.id, place, [Cut(summary.overview.rstrip("\n"), "", "", 1, lines)], at)
    conversation.describe(tx, session, summary.abstract, summary.overview)
