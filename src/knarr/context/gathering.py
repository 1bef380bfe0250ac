"""`context`: gathers across memories, sessions, resources and skills, and fits the best into the budget."""

import re

from knarr.context import packing, pieces, rendering
from knarr.context.pieces import Piece
from knarr.engine import Engine
from knarr.memory import memories
from knarr.memory.keys import key_of
from knarr.results import Context, ContextEntry, ContextStats
from knarr.search import finding, found
from knarr.search.found import Found
from knarr.sessions import conversation
from knarr.sessions.working_memory import WorkingMemory
from knarr.store import Identity, Transaction, messages, nodes
from knarr.tokens import count_tokens
from knarr.uri import Uri

CANDIDATES = 40
# A candidate that scores less than this share of the best is left out, even when there is room for it.
LEAST_SHARE = 0.6

_RESUMES = re.compile(r"\b(carry on|continue|resume|pick up|where were we|left off)\b|继续|接着", re.IGNORECASE)


def gather(
    engine: Engine, who: Identity, query: str, under: Uri, session: str | None, peer: str | None, max_tokens: int
) -> Context:
    with engine.store.read(who) as tx:
        asking = None if session is None else conversation.find(tx, session)
    peer = peer or (asking[1].peer if asking else None)
    ranked, notes = finding.find(engine, who, query, under, peer, CANDIDATES)
    relevant = [each for each in ranked if each.score >= LEAST_SHARE * ranked[0].score]
    resumed = finding.find(engine, who, query, under, peer, 1, form="progress")[0] if _RESUMES.search(query) else []

    with engine.store.read(who) as tx:
        first = [each for progress in resumed for each in (progress._replace(score=1.0), *_rules_of(tx, progress))]
        distinct = {each.id: each for each in relevant if each.id not in {one.id for one in first}}
        candidates = [
            Piece(each, pieces.category_of(each), each.score, pieces.passage(each))
            for each in (*first, *distinct.values())
        ]
        chosen = packing.pack(tx, candidates, max_tokens, {}, deepen=True)
    rendered = rendering.render(chosen)
    stats = ContextStats(max_tokens, count_tokens(rendered), len(candidates), len(chosen), notes)
    return Context(rendered, tuple(map(_entry, chosen)), "", stats)


def _rules_of(tx: Transaction, progress: Found) -> list[Found]:
    """The standing instructions given in the work that is resumed. They apply whatever the question's words."""
    session = messages.session(tx, nodes.get(tx, Uri(Uri.stored(progress.uri).parts[:4])).id)
    folder = memories.folder(tx.who, session.peer if session else "") / "preferences"
    files = (nodes.find(tx, folder / f"{key_of(rule)}.md") for rule in WorkingMemory.parse(progress.text).constraints)
    ids = [tx.value("passages.newest", node=file.id) for file in files if file]
    return found.read(tx, ids, [1.0] * len(ids))


def _entry(piece: Piece) -> ContextEntry:
    found, depth = piece.found, piece.depth
    return ContextEntry(
        uri=found.uri,
        kind=found.kind,
        category=piece.category,
        detail=depth.detail,
        score=found.score,
        text=depth.text,
        lines=depth.lines,
        tokens=depth.tokens,
        session_id=found.uri.rpartition("/")[2] if found.message else None,
        message_id=found.message_id,
    )
