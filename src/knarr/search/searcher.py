"""Runs queries against one moment of a store and its index."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from knarr.engine import Engine
from knarr.errors import Unavailable
from knarr.index import analysis, traits
from knarr.index.pool import Array, Request
from knarr.index.rows import Sort
from knarr.index.scope import Scope
from knarr.index.view import View
from knarr.search import found, question
from knarr.search.evidence import Evidence
from knarr.search.found import Found
from knarr.search.ranking import Ranking
from knarr.store import Identity, Transaction
from knarr.uri import Uri

DEPTH = 80
MOST_DEPTH = 20_000
# People tell of a day's events for some time after it.
TELLING_SECONDS = 7 * 86400


class Searcher:
    def __init__(self, engine: Engine, tx: Transaction, view: View, now: datetime) -> None:
        self.engine, self.tx, self.now = engine, tx, now
        self.notes: list[str] = []
        self._view = view
        self._vectors: dict[str, Array | None] = {}

    def evidence(self, query: str, scope: Scope, wanted: int = 10, folders: Sequence[int] = ()) -> Evidence:
        """On enough passages to choose `wanted` files or messages from."""
        view, model = self._view, self.engine.model
        asked = question.read(query, self.now, view.words.frequency, view.words.size)
        english_only = bool(model and model.english_only)
        vector = None if english_only and traits.is_foreign(asked.to_embed) else self._vector(asked.to_embed)
        periods = [(first, last + TELLING_SECONDS) for first, last, _ in asked.periods]
        request = Request(asked.terms, vector, scope, max(DEPTH, wanted), periods, folders)
        while True:
            pool = view.pool(request)
            names = {id: _words_of(uri) for id, uri in self.folders_of(pool.rows).items()}
            evidence = Evidence(asked, pool, view.average_length, names, english_only)
            # One long file can fill a pool by itself.
            is_all = evidence.size < request.depth or request.depth >= min(pool.population, MOST_DEPTH)
            if is_all or len(evidence.items.keys) >= wanted:
                return evidence
            request = replace(request, depth=4 * request.depth)

    def folders_of(self, rows: Array) -> dict[int, str]:
        """The addresses of the directories that hold these rows' files."""
        ids = set(rows["folder"][rows["sort"] != Sort.MESSAGE.value].tolist())
        known = self._view.addresses
        if missing := ids - known.keys():
            known.update(self.tx.rows("index.addresses", ids=missing))
        return {id: known[id] for id in ids}

    def read(self, ranking: Ranking, places: list[int], weight: float = 1.0) -> list[Found]:
        ids, scores = ranking.evidence.rows["id"][places], ranking.scores[places] * weight
        return found.read(self.tx, ids.tolist(), scores.tolist())

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _vector(self, text: str) -> Array | None:
        if text not in self._vectors:
            self._vectors[text] = self._embed(text)
        return self._vectors[text]

    def _embed(self, text: str) -> Array | None:
        try:
            if self.engine.model:
                return self.engine.model.embed_query(text)
        except Unavailable as error:
            self.note(self.engine.why_no_embedding() or f"This search ran on words alone: {error}")
        except Exception as error:
            self.note(f"The query could not be embedded, so this search ran on words alone: {error}")
        else:
            self.note(self.engine.why_no_embedding())
        return None


@contextmanager
def opened(engine: Engine, who: Identity, now: datetime) -> Iterator[Searcher]:
    with engine.index(who.account).reading(who) as (tx, view):
        yield Searcher(engine, tx, view, now)


@lru_cache(maxsize=4096)
def _words_of(folder: str) -> frozenset[str]:
    """Of the folders that users named, which start below the fixed ones."""
    uri = Uri.stored(folder)
    return analysis.vocabulary(" ".join(uri.in_home[1:] if uri.owner else uri.parts[1:]))
