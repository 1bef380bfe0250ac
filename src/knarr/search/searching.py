"""`search`: plans queries, drills down for each, and merges what they find, keeping a trace of it all."""

from typing import NamedTuple

from knarr.answers import Explanation, Hits, Trace
from knarr.engine import Engine
from knarr.errors import Error
from knarr.search import currency, planning, situation
from knarr.search.descent import descend
from knarr.search.finding import DEEPER, SPARE
from knarr.search.found import Found
from knarr.search.query import Query
from knarr.search.scoping import scope_of
from knarr.search.searcher import Searcher, opened
from knarr.store import Identity, Transaction

RERANKED = 30
# The two orders are blended by rank, since rerankers share no scale. The first knows speakers and dates; it does not.
RERANKER_SHARE = 0.6


class _Result(NamedTuple):
    found: Found
    query: str
    shares: dict[str, float]


def search(engine: Engine, who: Identity, query: Query, limit: int, parent_share: float, rerank: bool) -> Hits:
    reranks = rerank and engine.reranker is not None
    wanted = max(limit, RERANKED) if reranks else limit
    with opened(engine, who, query.now) as searcher:
        standing = situation.of(searcher, query)
        scope = scope_of(searcher.tx, standing.query)
        planner, plan = planning.plan(searcher, standing, use_llm=True)

        results, descents = [], []
        for planned in plan:
            narrowed = planning.scope_for(planned, scope, standing)
            ranked, descent = descend(searcher, planned, narrowed, standing.query, wanted, parent_share)
            descents.append(descent)
            places = ranked.best_of_each(DEEPER * (wanted + SPARE))
            read = searcher.read(ranked, places, planning.WEIGHT_BY_PRIORITY[planned.priority])
            results += [_Result(f, planned.text, ranked.shares_of(at)) for at, f in zip(places, read, strict=True)]

    best = _best_of_each(results, [_Result(found, query.text, {"resumed": 1.0}) for found in standing.resumed])
    reranked = _reranked(searcher, query.text, best, len(standing.resumed)) if reranks and best else None
    best = [result for result in reranked or best if result.found.score >= query.min_score]
    with engine.store.read(who) as tx:
        best = _current(tx, standing, best, limit)

    hits = tuple(result.found.as_hit() for result in best)
    explained = tuple(Explanation(hit.uri, each.query, each.shares) for hit, each in zip(hits, best, strict=True))
    reranker = engine.reranker.name if reranked and engine.reranker else None
    notes = tuple(searcher.notes)
    return Hits(hits, notes=notes, trace=Trace(planner, tuple(plan), tuple(descents), explained, reranker, notes))


def _best_of_each(results: list[_Result], first: list[_Result]) -> list[_Result]:
    best: dict[tuple[int, int], _Result] = {}
    for result in [*first, *sorted(results, key=lambda result: -result.found.score)]:
        best.setdefault((result.found.node, result.found.message), result)
    return list(best.values())


def _current(tx: Transaction, standing: situation.Situation, results: list[_Result], limit: int) -> list[_Result]:
    by_id, fixed = {result.found.id: result for result in results}, len(standing.resumed)
    ordered = currency.current_first(tx, standing.query, [result.found for result in results], fixed)
    return [
        by_id.get(found.id, _Result(found, standing.query.text, {"supersedes": 1.0}))._replace(found=found)
        for found in currency.best(tx, ordered, limit, fixed)
    ]


def _reranked(searcher: Searcher, query: str, results: list[_Result], fixed: int) -> list[_Result] | None:
    """The reranker reorders the hits, and each place keeps its calibrated score."""
    assert searcher.engine.reranker is not None
    head = results[fixed : fixed + RERANKED]
    texts = [f"{each.found.speaker or each.found.heading}\n{each.found.text or each.found.abstract}" for each in head]
    try:
        scores = searcher.engine.reranker.scores(query, [text.strip() for text in texts])
    except Error as error:
        searcher.note(f"Reranking failed, so the first order stands: {error}")
        return None
    by_reranker = sorted(range(len(head)), key=lambda at: -scores[at])
    lent = {at: RERANKER_SHARE / (rank + 2) for rank, at in enumerate(by_reranker)}
    order = sorted(lent, key=lambda at: -lent[at] - (1 - RERANKER_SHARE) / (at + 2))
    reordered = [
        _Result(
            head[at].found._replace(score=place.found.score), head[at].query, head[at].shares | {"reranker": lent[at]}
        )
        for at, place in zip(order, head, strict=True)
    ]
    return [*results[:fixed], *reordered, *results[fixed + RERANKED :]]
