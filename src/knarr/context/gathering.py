"""`context`: gathers across memories, sessions, resources and skills, and fits the best into the budget."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import Literal

import numpy as np

from knarr.answers import Context, ContextEntry, ContextStats, PlannedQuery
from knarr.context import packing, pieces, rendering, sifting
from knarr.context.options import Options
from knarr.context.pieces import Piece
from knarr.engine import Engine
from knarr.errors import Invalid
from knarr.index.scope import Scope
from knarr.search import currency, planning, ranking, situation
from knarr.search.found import Found
from knarr.search.query import Query
from knarr.search.ranking import Ranking
from knarr.search.scoping import scope_of
from knarr.search.searcher import Searcher, opened
from knarr.search.situation import Situation
from knarr.sessions import conversation
from knarr.store import Identity, Transaction
from knarr.tokens import count_tokens
from knarr.uri import with_lines

# Candidates are read until they have this many words for each token of the budget, which leaves a choice.
WORDS_PER_TOKEN = 1.1
ADDRESS_WORDS = 8
FEWEST_CANDIDATES = 10
USUAL_PIECE_TOKENS = 100
PASSAGES_PER_FILE = 3
# Scores fall off gently, and the chance of being the evidence falls this many times as fast.
WORTH_POWER = 6


def gather(engine: Engine, who: Identity, query: Query, options: Options) -> Context:
    if options.dedup_turns:
        if query.session is None:
            raise Invalid("dedup_turns needs a session, which is where the turns are recorded.")
        conversation.open_session(engine.store, who, query.session, None, create=True)

    left_out: Counter[str] = Counter()
    with opened(engine, who, query.now) as searcher:
        tx, standing = searcher.tx, situation.of(searcher, query)
        excluded = sifting.Exclusions(tx, options.excluded)
        scope = scope_of(tx, standing.query) + excluded.scope
        _, plan = planning.plan(searcher, standing, use_llm=False)
        recent = set(tx.column("recall.recent", session=standing.session, turns=options.dedup_turns))
        found = _candidates(searcher, standing, plan, scope, options, recent, left_out)
        found = currency.current_first(tx, standing.query, found, len(standing.resumed))
        found += [each for each in excluded.memories(tx) if each.memory_type]
        found = currency.said_once(tx, found, {each.id for each in standing.resumed}, left_out)
        kept = sifting.sift(found, query.text, excluded, recent, left_out)
        chosen = packing.pack(tx, [_piece(tx, each, options, recent) for each in kept], options, left_out)

    pieces.omit_repeats(chosen)
    rendered = rendering.render(chosen)
    entries = tuple(map(_entry, chosen))
    if options.dedup_turns:
        with engine.store.update(who) as tx:
            _record_turn(tx, standing.session, chosen)

    rewrite: Literal["off", "extract", "llm"] = "off"
    digest = ""
    if options.bullets:
        from knarr.context import digests

        rewrite, digest = digests.digest(
            engine.chat, query.text, entries, options.bullets, options.max_tokens, searcher.notes
        )
    spent: Counter[str] = Counter()
    for entry in entries:
        spent[entry.category] += entry.tokens
    stats = ContextStats(
        max_tokens=options.max_tokens,
        used_tokens=count_tokens(rendered),
        candidates=len(entries) + left_out.total(),
        returned=len(entries),
        left_out=dict(+left_out),
        tokens_by_category=dict(spent),
        queries=tuple(dict.fromkeys(planned.text for planned in plan)),
        rewrite=rewrite,
        notes=tuple(searcher.notes),
    )
    return Context(rendered, entries, digest, stats)


def _candidates(
    searcher: Searcher,
    standing: Situation,
    plan: Sequence[PlannedQuery],
    scope: Scope,
    options: Options,
    recent: Set[int],
    left_out: Counter[str],
) -> list[Found]:
    """Best first, after whatever is being resumed."""
    found: list[Found] = []
    for planned in plan:
        narrowed = planning.scope_for(planned, scope, standing)
        ranked = ranking.rank(searcher.evidence(planned.text, narrowed, options.max_tokens // USUAL_PIECE_TOKENS))
        weight = planning.WEIGHT_BY_PRIORITY[planned.priority]
        places = _enough(ranked, options, recent)
        relevant = [place for place in places if ranked.scores[place] * weight >= standing.query.min_score]
        left_out["irrelevant"] += len(places) - len(relevant)
        found += searcher.read(ranked, relevant, weight)

    best: dict[object, Found] = {}
    for each in [*standing.resumed, *sorted(found, key=lambda each: -each.score)]:
        best.setdefault((each.node, each.message) if each.message else each.id, each)
    return list(best.values())


def _enough(ranked: Ranking, options: Options, recent: Set[int]) -> list[int]:
    """The best places, as far down as the budget could reach. Quotas and other depths can make that any distance."""
    rows = ranked.evidence.rows
    places = ranked.best_of_each(len(rows), PASSAGES_PER_FILE)
    if options.quotas or options.excluded or set(options.details.values()) - {"auto"}:
        return places
    words = rows["terms"][places] + ADDRESS_WORDS
    if recent:
        words[np.isin(rows["id"][places], list(recent))] = 0
    return places[: max(FEWEST_CANDIDATES, int(np.searchsorted(words.cumsum(), WORDS_PER_TOKEN * options.max_tokens)))]


def _piece(tx: Transaction, found: Found, options: Options, recent: Set[int]) -> Piece:
    category = pieces.category_of(found)
    detail = options.details.get(category, "auto")
    worth = found.score**WORTH_POWER * options.emphasis.get(category, 1)
    may_deepen = detail == "auto" and not (recent and found.kind == "resource")  # the rest may have been shown
    may_deepen &= not (found.memory_type and found.text.startswith("- "))  # a profile's other lines have other dates
    return Piece(found, category, worth, pieces.at_detail(tx, found, detail, options.max_tokens), may_deepen)


def _record_turn(tx: Transaction, session: int, chosen: Sequence[Piece]) -> None:
    turn = {"session": session, "turn": tx.value("recall.next_turn", session=session)}
    shown = {0: ""}
    for piece in chosen:
        found, lines = piece.found, piece.depth.lines
        passages = [found.id] if lines else tx.column("passages.ids_of_nodes", nodes=[found.node])
        shown |= dict.fromkeys(passages, with_lines(found.uri, lines))
    tx.run_many("recall.record", (turn | {"passage": passage, "uri": uri} for passage, uri in shown.items()))


def _entry(piece: Piece) -> ContextEntry:
    found, depth = piece.found, piece.depth
    said = found.stands_for or found
    return ContextEntry(
        uri=found.uri,
        kind=found.kind,
        category=piece.category,
        detail=depth.detail,
        score=found.score,
        text=depth.text,
        lines=depth.lines,
        tokens=depth.tokens,
        session_id=said.uri.rpartition("/")[2] if said.message else None,
        message_id=said.message_id,
        superseded=bool(found.superseded_by),
    )
