"""`find`: one flat search over words and vectors."""

from collections.abc import Collection

from knarr.answers import Hit, Hits
from knarr.engine import Engine
from knarr.search import directories, ranking
from knarr.search.query import Query
from knarr.search.scoping import scope_of
from knarr.search.searcher import opened
from knarr.store import Identity

CONTENT_LEVEL = 2


def find(engine: Engine, who: Identity, query: Query, limit: int, levels: Collection[int]) -> Hits:
    with opened(engine, who, query.now) as searcher:
        ranked = ranking.rank(searcher.evidence(query.text, scope_of(searcher.tx, query), limit))
        hits: list[Hit] = []
        if CONTENT_LEVEL in levels:
            hits += [each.as_hit() for each in searcher.read(ranked, ranked.best_of_each(limit))]
        for level in sorted(set(levels) - {CONTENT_LEVEL}):
            hits += directories.best(searcher, ranked, query.under, level, limit)
    hits = sorted((hit for hit in hits if hit.score >= query.min_score), key=lambda hit: -hit.score)
    return Hits(tuple(hits[:limit]), notes=tuple(searcher.notes))
