"""The job that follows a commit: it writes the archive's working memory and saves the user's standing instructions."""

from knarr.layers.extractive import Summary
from knarr.memory import memories
from knarr.memory.instructions import standing_instructions
from knarr.sessions import conversation, working_memory
from knarr.sessions.working_memory import WorkingMemory
from knarr.store import Store, Transaction, messages, nodes, passages
from knarr.store.jobs import Claim
from knarr.store.nodes import Node
from knarr.store.passages import Cut, Place
from knarr.tree import files, reading, transcripts
from knarr.uri import with_lines

WORKING_MEMORY = ".overview.md"
DONE = ".done"


def consolidate(store: Store, job: Claim) -> None:
    with store.read(job.who) as tx:
        folder, archive = nodes.by_id(tx, job.node), messages.archive(tx, job.node)
        if folder is None or archive is None or nodes.find(tx, folder.address / DONE):
            return
        said = messages.between(tx, archive.session, archive.first_message, archive.last_message)
        earlier = _latest_working_memory(tx, nodes.get(tx, folder.address.parent.parent), before=archive.number)
        before = WorkingMemory.parse(reading.text_of(tx, earlier)) if earlier else None
    state = working_memory.update(before, said)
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
        if state and _latest_working_memory(tx, session, before=row.archives + 1) == written:
            _make_current(
                tx, session, row.peer, written, Summary(state.abstract, state.render()), said[-1].at.timestamp()
            )
            passages.drop_all(tx, [earlier.id] if earlier else [])
        files.put_unsearched(tx, folder.address / DONE, "", "This archive has been consolidated.")


def _latest_working_memory(tx: Transaction, session: Node, before: int) -> Node | None:
    for number in range(before - 1, 0, -1):
        if node := nodes.find(tx, session.address / transcripts.archive_name(number) / WORKING_MEMORY):
            return node
    return None


def _make_current(tx: Transaction, session: Node, peer: str, file: Node, summary: Summary, at: float) -> None:
    """Only a session's newest working memory is searched, and as one piece: it carries the older ones forward."""
    place = Place(session.owner, peer, "memory", "progress", folder=session.id, title="")
    lines = summary.overview.rstrip("\n").count("\n") + 1
    passages.append(tx, file.id, place, [Cut(summary.overview.rstrip("\n"), "", "", 1, lines)], at)
    conversation.describe(tx, session, summary.abstract, summary.overview)
