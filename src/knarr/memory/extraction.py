"""From a commit's messages to memories: `propose` does the slow part, and `apply` changes the store."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from knarr.conversations import Message
from knarr.engine import Engine
from knarr.errors import Conflict
from knarr.memory import reconciling, rules
from knarr.memory.candidates import Candidate, Rejected
from knarr.memory.policy import Policy, types_of
from knarr.memory.results import MemoryChange, MemoryDiff
from knarr.memory.shelf import Shelf
from knarr.memory.types import FROM_EXPERIENCE, MemoryType
from knarr.store import Identity, Transaction
from knarr.uri import Uri, with_lines


@dataclass(frozen=True, slots=True)
class Proposal:
    session: str
    peer: str
    policy: Policy
    extractor: str = "rules"
    candidates: Sequence[Candidate] = ()
    rejected: Sequence[Rejected] = ()


def propose(
    engine: Engine, who: Identity, session_uri: Uri | str, peer: str, policy: Policy, messages: Sequence[Message]
) -> Proposal:
    """Raises an `Error` if the model is down or its reply is unusable, so that the messages get another try."""
    with engine.store.read(who) as tx:
        types = [each for name, each in types_of(tx).items() if policy.allows(name) and name not in FROM_EXPERIENCE]
    if not types:
        return Proposal(str(session_uri), peer, policy)
    if engine.chat is None:
        return Proposal(str(session_uri), peer, policy, candidates=rules.candidates(messages))
    from knarr.memory.llm import Extractor

    found, rejected = Extractor(engine, engine.chat, who, peer, policy, types).extract(messages)
    return Proposal(str(session_uri), peer, policy, engine.chat.model, found, rejected)


def apply(tx: Transaction, proposal: Proposal, archive_uri: Uri | str) -> str:
    """Reconcile each candidate with what the store holds now, and return the text of `memory_diff.json`."""
    shelf, types = Shelf(tx), types_of(tx)
    outcomes: list[MemoryChange | Rejected] = [*proposal.rejected]
    for candidate in sorted(proposal.candidates, key=lambda each: each.evidence[-1].at):
        try:
            outcomes.append(_outcome(shelf, proposal, types[candidate.type], candidate))
        except Conflict as error:  # a file stands where its folder should be
            outcomes.append(Rejected(candidate.type, candidate.text, str(error)))
    shelf.close()

    changes = tuple(each for each in outcomes if isinstance(each, MemoryChange))
    rejected = tuple(each for each in outcomes if isinstance(each, Rejected))
    diff = MemoryDiff(str(archive_uri), proposal.extractor, tx.change, changes, rejected)
    return msgspec.json.format(msgspec.json.encode(diff)).decode() + "\n"


def _outcome(shelf: Shelf, proposal: Proposal, type: MemoryType, candidate: Candidate) -> MemoryChange | Rejected:
    if not proposal.policy.allows(type.name):
        return Rejected(type.name, candidate.text, "the policy leaves out this type")
    peer = proposal.policy.filed_with(proposal.peer, is_general=candidate.is_general or type.is_general)
    if peer is None:
        return Rejected(type.name, candidate.text, "the policy keeps nothing about the peer")
    evidence = [with_lines(proposal.session, (each.number, each.number)) for each in candidate.evidence]
    fact = reconciling.fact_of(candidate, max(each.at for each in candidate.evidence), evidence)
    return reconciling.reconcile(shelf, peer, type, candidate, fact)
