"""An index at one moment, and the candidates that it offers for a query."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knarr.index.scope import COLUMNS, Scope
from knarr.index.vectors import Vectors
from knarr.index.words import Matches, WordSearcher

ROW = np.dtype(
    [
        ("id", np.int64),
        *((column, np.int64) for column in COLUMNS),
        ("message", np.int64),
        ("at", np.float64),
        ("digest", np.int64),
        ("role", np.int64),
        ("speaker", np.int64),
        ("alive", np.bool_),
    ],
    align=True,
)
REMEMBERED_SCOPES = 32


@dataclass(frozen=True, slots=True)
class Pool:
    """The passages that are worth ranking for a query, with their raw scores."""

    rows: NDArray[Any]
    body: NDArray[Any]  # BM25 of the text
    name: NDArray[Any]  # BM25 of the file's name and of the names defined
    cosine: NDArray[Any]  # NaN where there is no vector
    population: int  # how many passages the scope holds
    cosine_mean: float
    cosine_spread: float


class View:
    def __init__(self, heads: tuple[int, int], rows: NDArray[Any], words: WordSearcher, vectors: Vectors | None):
        self.heads, self.words = heads, words
        self._rows, self._vectors = rows, vectors
        self._alive = rows["alive"].copy()  # the file's own column moves on with later changes
        self._members: dict[Scope, tuple[NDArray[Any], NDArray[Any]]] = {}

    @property
    def has_vectors(self) -> bool:
        return self._vectors is not None

    def pool(self, terms: Mapping[str, float], vector: NDArray[Any] | None, scope: Scope, depth: int) -> Pool:
        """The best `depth` passages in the scope by each measure."""
        mask, members = self._members_of(scope)
        body, name = (self._best_words(field, terms, scope, mask, len(members), depth) for field in ("body", "name"))
        cosines = self._cosines(vector, members)
        known = np.flatnonzero(cosines == cosines)
        nearest = known if len(known) <= depth else known[np.argpartition(cosines[known], -depth)[-depth:]]

        chosen = np.unique(np.concatenate([body.rows, name.rows, members[nearest]]))
        return Pool(
            rows=self._rows[chosen],
            body=_spread_over(chosen, body),
            name=_spread_over(chosen, name),
            cosine=cosines[np.searchsorted(members, chosen)],
            population=len(members),
            cosine_mean=float(cosines[known].mean()) if len(known) else 0.0,
            cosine_spread=float(cosines[known].std()) if len(known) else 0.0,
        )

    def _members_of(self, scope: Scope) -> tuple[NDArray[Any], NDArray[Any]]:
        if (remembered := self._members.get(scope)) is None:
            mask = self._alive.copy()
            for condition in scope:
                mask &= np.isin(self._rows[condition.column], condition.values, invert=condition.negated)
            if len(self._members) >= REMEMBERED_SCOPES:
                self._members = {}
            remembered = self._members[scope] = mask, np.flatnonzero(mask)
        return remembered

    def _best_words(
        self, field: str, terms: Mapping[str, float], scope: Scope, mask: NDArray[Any], members: int, depth: int
    ) -> Matches:
        if members * 2 > self.words.size:
            # Without a filter tantivy can skip most postings. That is as exact, if enough of its answer is in scope.
            asked = depth if members == self.words.size else 2 * depth
            found = self.words.best(field, terms, asked)
            inside = np.flatnonzero(mask[found.rows])[:depth]
            if len(inside) == depth or len(found.rows) < asked:
                return Matches(found.rows[inside], found.scores[inside])
        return self.words.best(field, terms, depth, scope)

    def _cosines(self, vector: NDArray[Any] | None, members: NDArray[Any]) -> NDArray[Any]:
        if vector is None or self._vectors is None or not len(members):
            return np.full(len(members), np.nan, np.float32)
        if len(members) * 4 < len(self._rows):
            return self._vectors.cosines(vector, members)
        cosines: NDArray[Any] = self._vectors.cosines(vector, slice(None))[members]
        return cosines


def _spread_over(chosen: NDArray[Any], matches: Matches) -> NDArray[Any]:
    scores = np.zeros(len(chosen), np.float32)
    scores[np.searchsorted(chosen, matches.rows)] = matches.scores
    return scores
