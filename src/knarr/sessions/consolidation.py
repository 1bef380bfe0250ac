"""The second phase of a commit: the archive's working memory, and the memories in its messages.

Each step lands in one transaction together with the record that it is over. So a kill or a retry repeats no finished
step, and one step's failure does not cost the other its work.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from knarr.engine import Engine
from knarr.errors import Unavailable
from knarr.memory import extraction, policy
from knarr.models.failures import LimitReached
from knarr.sessions import conversation, model_notes, working_memory
from knarr.sessions.standing import MEMORY_DIFF, WORKING_MEMORY
from knarr.sessions.working_memory import WorkingMemory
from knarr.store import Transaction, messages, nodes, passages
from knarr.store.jobs import Claim
from knarr.store.messages import Archive
from knarr.store.nodes import Node, Provenance
from knarr.store.passages import Cut, Place
from knarr.tree import files, reading
from knarr.uri import with_lines
from knarr.workers import POLL_SECONDS, GaveUp, Interrupted, cause_of

DONE = ".done"
FAILED = ".failed.json"


class _Removed(Exception):
    """The session was removed meanwhile, and its job with it."""


def consolidate(engine: Engine, job: Claim) -> None:
    try:
        with engine.store.read(job.who) as tx:
            work = _Consolidation(engine, job, tx)
        if not work.archive.done:
            work.run()
    except _Removed:
        pass


class _Consolidation:
    def __init__(self, engine: Engine, job: Claim, tx: Transaction) -> None:
        folder, archive = nodes.by_id(tx, job.node), messages.archive(tx, job.node)
        row = archive and messages.session(tx, archive.session)
        if not (folder and archive and row):
            raise _Removed
        self.engine, self.job, self.folder, self.archive, self.peer = engine, job, folder, archive, row.peer
        self.session_uri = folder.address.parent.parent
        self.policy = conversation.policy_of(row) or policy.of_store(tx)
        self.said = messages.between(tx, archive.session, archive.first_message, archive.last_message)
        self.failures: dict[str, Exception] = {}

    def run(self) -> None:
        wants_notes = self.policy.working_memory and not self.archive.summarised
        if wants_notes:
            # With a model this is a draft, so that the work can be resumed while the model is slow or down.
            with self._step("working_memory"):
                self._write_notes(by_model=False)
        self._await_model()
        if not self.archive.extracted:
            with self._step("extraction"):
                self._extract()
        if wants_notes and self.engine.chat:
            with self._step("working_memory"):
                self._write_notes(by_model=True)
        self._finish()

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        self.failures.pop(name, None)
        try:
            yield
        except (_Removed, Interrupted):
            raise
        except Exception as error:
            self.failures[name] = error

    @contextmanager
    def _change(self) -> Iterator[Transaction]:
        with self.engine.store.change(self.job.who, "consolidate", self.folder.address, cause=self.job.change) as tx:
            if nodes.by_id(tx, self.folder.id) is None:
                raise _Removed
            yield tx

    def _await_model(self) -> None:
        """After an outage the model is left alone for a while. Each archive gets a real try, and not the old error."""
        while self.engine.chat and self.engine.chat.endpoint.outage:
            if self.engine.workers.are_stopping:
                raise Interrupted("the store was closed")
            time.sleep(POLL_SECONDS)

    def _extract(self) -> None:
        proposal = extraction.propose(self.engine, self.job.who, self.session_uri, self.peer, self.policy, self.said)
        with self._change() as tx:
            if tx.row("sessions.set_extracted", node=self.folder.id):
                diff = extraction.apply(tx, proposal, self.folder.address)
                files.put_unsearched(tx, self.folder.address / MEMORY_DIFF, diff, "What this commit did to memories.")

    def _write_notes(self, *, by_model: bool) -> None:
        if self.archive.consolidated and self.engine.chat and not by_model:
            return  # the draft is there from an earlier attempt
        with self.engine.store.read(self.job.who) as tx:
            earlier = messages.latest_consolidated(tx, self.archive.session, before=self.archive.number)
            before = WorkingMemory.parse(reading.text_of(tx, _notes_of(tx, earlier)) if earlier else "")
            # Archives in between may have failed. What they said still counts.
            start = earlier.last_message + 1 if earlier else 1
            said = messages.between(tx, self.archive.session, start, self.archive.first_message - 1) + self.said

        writer = self.engine.chat.model if self.engine.chat and by_model else ""
        if writer:
            notes = model_notes.update(self.engine, self.job.who, before, said)
            evidence = with_lines(str(self.session_uri), (1, self.archive.last_message))
            text = notes.render(source=f"Written by the model {writer} from {evidence}")
        else:
            notes = working_memory.update(before, said)
            text = notes.render()
        with self._change() as tx:
            self._store_notes(tx, notes.abstract, text, writer)
            tx.run("sessions.set_consolidated", node=self.folder.id, summarised=by_model or not self.engine.chat)

    def _store_notes(self, tx: Transaction, abstract: str, text: str, writer: str) -> None:
        """Only a session's newest working memory is searched, and as one piece: it carries the older ones forward."""
        file = files.put_unsearched(tx, self.folder.address / WORKING_MEMORY, text, abstract)
        nodes.set_summary(tx, nodes.get(tx, self.folder.address), abstract, text, Provenance(writer))
        session, row = conversation.get(tx, self.session_uri.name)
        current = messages.latest_consolidated(tx, session.id, before=row.archives + 1)
        if current and current.number > self.archive.number:
            return
        passages.drop_all(tx, [_notes_of(tx, current).id] if current else [])
        if text:
            place = Place(session.owner, self.peer, "memory", "progress", folder=session.id, title="")
            cut = Cut(text, "", "", 1, text.count("\n") + 1)
            passages.append(tx, file.id, place, [cut], self.said[-1].at.timestamp())
            conversation.describe(tx, session, abstract, text, writer)

    def _finish(self) -> None:
        errors = list(self.failures.values())
        if errors and all(isinstance(error, LimitReached) for error in errors):
            raise errors[0]  # which holds the job, and is no failure
        with self._change() as tx:
            if errors:
                steps = {name: cause_of(error) for name, error in self.failures.items()}
                record = json.dumps({"task": self.archive.task, "cause": cause_of(errors[0]), "steps": steps}, indent=2)
                files.put_unsearched(tx, self.folder.address / FAILED, record, "Why this archive is unfinished.")
            else:
                if failed := nodes.find(tx, self.folder.address / FAILED):
                    nodes.remove(tx, [failed.id])
                tx.run("sessions.set_done", node=self.folder.id)
                files.put_unsearched(tx, self.folder.address / DONE, "", "This archive has been consolidated.")
        if errors and isinstance(errors[0], Unavailable) and self.engine.chat and self.engine.chat.endpoint.outage:
            raise GaveUp(cause_of(errors[0]))  # the client has tried several times already
        if errors:
            raise errors[0]


def _notes_of(tx: Transaction, archive: Archive) -> Node:
    folder = nodes.by_id(tx, archive.node)
    if folder is None:
        raise _Removed
    return nodes.get(tx, folder.address / WORKING_MEMORY)
