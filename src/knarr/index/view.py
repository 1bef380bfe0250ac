"""An embedded index at one moment, and the pool that it offers for a request."""

import math
import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from knarr.index.pool import Array, Pool, Request, occurrences
from knarr.index.rows import NO_ROW, Sort
from knarr.index.scope import Condition, Scope
from knarr.index.vectors import Vectors
from knarr.index.words import WordSearcher

REMEMBERED_SCOPES = 32
SAMPLE = 256
FEW = 8
NO_ROWS = np.zeros(0, np.int64)


class _Members:
    """The rows of one scope."""

    def __init__(self, mask: Array, sorts: Array, vectors: Vectors | None) -> None:
        self.mask, self.rows = mask, np.flatnonzero(mask)
        own_sorts = sorts[self.rows]
        self.sort_sizes = np.bincount(own_sorts, minlength=len(Sort))
        self.curated = np.flatnonzero(own_sorts == Sort.CURATED.value)
        self._vectors = vectors

    @cached_property
    def centre(self) -> tuple[Array, float]:
        """The direction of the mean vector in int8, and its length, from an even sample."""
        assert self._vectors is not None
        mean = self._vectors.centre(self.rows[:: len(self.rows) // SAMPLE + 1])
        direction = np.rint(mean * (127 / max(np.abs(mean).max(), 1e-9))).astype(np.int8)
        return direction, float(np.sqrt(mean @ mean))


class View:
    def __init__(
        self, heads: tuple[int, int], rows: Array, terms: Array, words: WordSearcher, vectors: Vectors | None
    ) -> None:
        self.heads, self.words = heads, words
        self.made_at = time.monotonic()
        self.average_length = len(terms) / max(len(rows), 1)
        self._rows, self._terms, self._vectors = rows, terms.data, vectors
        self._alive = rows["alive"].copy()  # the file's own column moves on with later changes
        self._members: dict[Scope, _Members] = {}
        self.addresses: dict[int, str] = {}  # of folders that searches have met, which hold as long as the view does

    def pool(self, request: Request) -> Pool:
        members = self._members_of(request.scope)
        cosines = self._cosines(request.vector, members.rows)
        by_words = self._best_by_words(request, members)
        by_meaning = members.rows[_highest(cosines, request.depth)]
        leaders = np.concatenate([by_words[: request.depth // 3], by_meaning[: request.depth // 3]])
        in_time = self._best_in(request.periods, members.rows, cosines, request.depth // 2)
        # Memories and skills are few, and must not be crowded out by a large import.
        curated = members.rows[members.curated[_highest(cosines[members.curated], FEW)]]
        found = [by_words, by_meaning, in_time, curated, self._beside(leaders, members.mask)]
        found += [self._best_of_folder(request, folder, members, cosines) for folder in request.folders]
        chosen = np.sort(np.concatenate(found))
        chosen = np.concatenate([chosen[:1], chosen[1:][chosen[1:] > chosen[:-1]]])

        rows = self._rows.take(chosen)
        spans = zip(rows["first_term"].tolist(), (rows["first_term"] + rows["terms"]).tolist(), strict=True)
        codes = np.frombuffer(b"".join([self._terms[start:end] for start, end in spans]), np.uint32)
        usual = cosines[:: len(cosines) // (8 * SAMPLE) + 1]
        usual = usual[usual == usual]
        mean = float(usual.sum()) / max(len(usual), 1)
        commonness = np.zeros(len(rows), np.float32)
        if len(usual) and self._vectors:
            direction, length = members.centre
            commonness = self._vectors.cosines(direction, chosen) * length
        return Pool(
            rows=rows,
            occurrences=occurrences(codes, rows["terms"], request.terms),
            cosine=cosines[np.searchsorted(members.rows, chosen)],
            commonness=commonness,
            population=len(members.rows),
            rivals=members.sort_sizes[rows["sort"]],
            cosine_mean=mean,
            cosine_spread=math.sqrt(np.square(usual - mean).sum() / max(len(usual), 1)),
        )

    def _members_of(self, scope: Scope) -> _Members:
        if (members := self._members.get(scope)) is None:
            mask = self._alive.copy()
            for condition in scope:
                mask &= condition.holds_for(self._rows[condition.column])
            if len(self._members) >= REMEMBERED_SCOPES:
                self._members = {}
            members = self._members[scope] = _Members(mask, self._rows["sort"], self._vectors)
        return members

    def _best_by_words(self, request: Request, members: _Members) -> Array:
        if len(members.rows) * 2 > self.words.size:
            # Without a filter tantivy can skip most postings. That is as exact, if enough of its answer is in scope.
            asked = request.depth * (1 if len(members.rows) == self.words.size else 2)
            found = self.words.best(request.terms, asked)
            inside: Array = found[members.mask[found]][: request.depth]
            if len(inside) == request.depth or len(found) < asked:
                return inside
        return self.words.best(request.terms, request.depth, self._for_words(request.scope, members))

    def _for_words(self, scope: Scope, members: _Members) -> Scope:
        """The word index knows a passage by its row, not by its id."""
        is_by_id = any(condition.column == "id" for condition in scope)
        return (Condition("row", tuple(members.rows.tolist())),) if is_by_id else scope

    def _cosines(self, vector: Array | None, rows: Array) -> Array:
        if vector is None or self._vectors is None or not len(rows):
            return np.full(len(rows), np.nan, np.float32)
        if len(rows) * 4 < len(self._rows):
            return self._vectors.cosines(vector, rows)
        cosines = self._vectors.cosines(vector, slice(None))
        return cosines if len(rows) == len(cosines) else cosines[rows]

    def _best_in(self, periods: Sequence[tuple[float, float]], rows: Array, cosines: Array, count: int) -> Array:
        if not periods:
            return NO_ROWS
        at = self._rows["at"][rows]
        during = np.any([(first <= at) & (at < last) for first, last in periods], axis=0)
        places = np.flatnonzero(during & (self._rows["sort"][rows] != Sort.RESOURCE.value))
        best: Array = rows[places[_highest(np.nan_to_num(cosines[places]), count)]]
        return best

    def _best_of_folder(self, request: Request, folder: int, members: _Members, cosines: Array) -> Array:
        places = np.flatnonzero(self._rows["folder"][members.rows] == folder)
        by_words = self.words.best(
            request.terms, FEW, (*self._for_words(request.scope, members), Condition("folder", (folder,)))
        )
        return np.concatenate([by_words, members.rows[places[_highest(cosines[places], FEW)]]])

    def _beside(self, rows: Array, mask: Array) -> Array:
        """An answer often shares no word with a question, but stands next to a message that does."""
        following = self._step(rows, "after")
        found = np.concatenate([following, self._step(following, "after"), self._step(rows, "before")])
        beside: Array = found[mask[found]]
        return beside

    def _step(self, rows: Array, direction: str) -> Array:
        reached = self._rows[direction][rows]
        known: Array = reached[(reached != NO_ROW) & (reached < len(self._rows))]
        return known


def _highest(values: Array, count: int) -> Array:
    """The places of the highest values, best first. NaN sorts last, and is left out."""
    if not len(values):
        return NO_ROWS
    lowered = -values
    places = np.argpartition(lowered, count)[:count] if len(values) > count else np.arange(len(values))
    places = places[np.argsort(lowered[places])]
    known: Array = places[values[places] == values[places]]
    return known
