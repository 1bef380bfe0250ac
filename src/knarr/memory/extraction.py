"""From a commit's messages to memories: `propose` does the slow part, and `apply` changes the store."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from knarr.engine import Engine
from knarr.memory import memories
from knarr.memory.instructions import standing_instructions
from knarr.memory.policy import Policy
from knarr.results import Message
from knarr.store import Identity, Transaction
from knarr.uri import Uri, with_lines


@dataclass(frozen=True, slots=True)
class Proposal:
    session: str
    peer: str
    messages: Sequence[Message]


def propose(
    engine: Engine, who: Identity, session_uri: Uri | str, peer: str, policy: Policy, messages: Sequence[Message]
) -> Proposal:
    return Proposal(str(session_uri), peer, messages if policy.allows("preferences") else ())


def apply(tx: Transaction, proposal: Proposal, archive_uri: Uri | str) -> str:
    changes = []
    for each in standing_instructions(proposal.messages):
        evidence = [with_lines(proposal.session, (each.message.number, each.message.number))]
        saved = memories.save(
            tx, each.text, type="preferences", peer=proposal.peer, at=each.message.at, evidence=evidence
        )
        changes.append({"uri": saved.uri, "after": each.text, "evidence": evidence})
    return json.dumps({"archive": str(archive_uri), "changes": changes, "rejected": []})
