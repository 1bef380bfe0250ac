"""`find`: one flat search over words and vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knarr.engine import Engine
from knarr.errors import Unavailable
from knarr.index import analysis
from knarr.index.scope import one_of
from knarr.search import found, ranking
from knarr.search.found import Found
from knarr.search.scoping import scope_of
from knarr.store import Identity
from knarr.uri import Uri

DEPTH = 200
MOST_TERMS = 64
EMBEDDED_CHARACTERS = 1000


def find(
    engine: Engine, who: Identity, query: str, under: Uri, peer: str | None, limit: int, form: str | None = None
) -> tuple[list[Found], tuple[str, ...]]:
    """The best passage of each of the best files and messages, and notes on what the search had to do without."""
    with engine.store.read(who) as tx:
        scope = scope_of(tx, under, peer) + ((one_of("form", form),) if form else ())
    vector, notes = _embed(engine, query)
    terms = dict.fromkeys(analysis.query_terms(query)[:MOST_TERMS], 1.0)
    pool = engine.index(who.account).view().pool(terms, vector, scope, max(DEPTH, 4 * limit))
    scores = ranking.scores(pool)

    best: dict[tuple[int, int], int] = {}
    for at in np.argsort(-scores, kind="stable").tolist():
        if len(best) == limit or scores[at] <= 0:
            break
        best.setdefault((pool.rows["node"][at], pool.rows["message"][at]), at)
    chosen = list(best.values())
    with engine.store.read(who) as tx:
        return found.read(tx, pool.rows["id"][chosen].tolist(), scores[chosen].tolist()), notes


def _embed(engine: Engine, query: str) -> tuple[NDArray[Any] | None, tuple[str, ...]]:
    try:
        if engine.model:
            return engine.model.embed([query[:EMBEDDED_CHARACTERS]])[0], ()
    except Unavailable:
        pass
    except Exception as error:
        return None, (f"The query could not be embedded, so this search ran on words alone: {error}",)
    return None, (engine.why_no_embedding(),)
