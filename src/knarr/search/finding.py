"""`find`: one flat search over words and vectors."""

from collections.abc import Collection

from knarr.answers import Hit, Hits
from knarr.engine import Engine
from knarr.search import currency, directories, ranking
from knarr.search.found import Found
from knarr.search.query import Query
from knarr.search.scoping import scope_of
from knarr.search.searcher import Searcher, opened
from knarr.store import Identity

CONTENT_LEVEL = 2
# A few more passages are read than are wanted, since feedback may lift one, and many more if memories take places.
SPARE = 2
DEEPER = 3


def find(engine: Engine, who: Identity, query: Query, limit: int, levels: Collection[int]) -> Hits:
    with opened(engine, who, query.now) as searcher:
        ranked = ranking.rank(searcher.evidence(query.text, scope_of(searcher.tx, query), limit))
        hits: list[Hit] = []
        if CONTENT_LEVEL in levels:
            hits += [each.as_hit() for each in _content(searcher, ranked, query, limit)]
        for level in sorted(set(levels) - {CONTENT_LEVEL}):
            hits += directories.best(searcher, ranked, query.under, level, limit)
    hits = sorted((hit for hit in hits if hit.score >= query.min_score), key=lambda hit: -hit.score)
    return Hits(tuple(hits[:limit]), notes=tuple(searcher.notes))


def _content(searcher: Searcher, ranked: ranking.Ranking, query: Query, limit: int) -> list[Found]:
    found = searcher.read(ranked, ranked.best_of_each(limit + SPARE))
    if any(each.memory_type for each in found):
        found += searcher.read(ranked, ranked.best_of_each(DEEPER * (limit + SPARE))[limit + SPARE :])
    found = sorted((each for each in found if each.score >= query.min_score), key=lambda each: -each.score)
    return currency.best(searcher.tx, currency.current_first(searcher.tx, query, found), limit)
