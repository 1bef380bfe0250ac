"""The measurements that signals are made from: one array each, with a value for every passage of the pool."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from knarr.index.pool import Array, Pool
from knarr.index.rows import FIELDS
from knarr.index.scope import label
from knarr.index.traits import Trait
from knarr.search.question import Question

# BM25's usual constants: how fast repeats of a word stop counting, and how much length is held against a text.
SATURATION = 1.2
LENGTH_BIAS = 0.75
# A few passages say little about what is usual, so their figures are mixed with those of this many typical ones.
PRIOR_PASSAGES = 30
TYPICAL_COSINE_MEAN, TYPICAL_COSINE_SPREAD = 0.08, 0.1
LEAST_COSINE_SPREAD = 0.06
FULL_CLOSENESS = 7  # about as rare as a passage that has every word of a question
CODE_WORD_DOUBT = 0.5
TINY = 1e-9


class Evidence:
    def __init__(
        self, question: Question, pool: Pool, average_length: float, folder_words: Mapping[int, frozenset[str]],
        english_only: bool,
    ) -> None:  # fmt: skip
        self.question, self.pool, self.rows, self.folder_words = question, pool, pool.rows, folder_words
        self.size = len(pool.rows)
        self.is_message = pool.rows["message"] > 0
        self.has_messages, self.has_files = bool(self.is_message.any()), not self.is_message.all()
        self.confidence = pool.population / (pool.population + PRIOR_PASSAGES)
        self._traits = pool.rows["traits"].copy()
        self._english_only = english_only
        self.has_vector = pool.cosine == pool.cosine
        self.measured_cosine = np.where(self.has_vector, pool.cosine, 0)

        # counts[field, word, passage]
        width = len(question.words)
        cells = question.term_places[pool.occurrences.term] * self.size + pool.occurrences.passage
        self.counts = np.bincount(cells, minlength=len(FIELDS) * width * self.size).reshape(
            len(FIELDS), width, self.size
        )
        self.weights = question.rarity * question.is_known * ~question.names_speaker
        if self.has_files or not self.weights.any():
            self.weights = question.rarity * question.is_known
        self.shares = self.weights / (self.weights.sum() + TINY)

        # A word of a file's name counts as if its text said it once more.
        frequency = self.counts[0] + self.counts[1]
        length = SATURATION * (1 - LENGTH_BIAS + LENGTH_BIAS * pool.rows["terms"] / max(average_length, 1))
        self.saturated = frequency * (SATURATION + 1) / (frequency + length)
        self.present = frequency > 0
        self.bm25 = self.weights @ self.saturated
        self.best_bm25 = float(self.bm25.max(initial=0)) + TINY

    def has(self, trait: Trait) -> Array:
        found: Array = (self._traits & trait.value) > 0
        return found

    def is_form(self, form: str) -> Array:
        found: Array = self.rows["form"] == label(form)
        return found

    @cached_property
    def coverage(self) -> Array:
        """The share of the question that a passage has. Words that the store lacks count against it."""
        rarity = self.question.rarity * ~self.question.names_speaker if self.has_messages else self.question.rarity
        coverage: Array = rarity @ self.present / (rarity.sum() + TINY)
        return coverage

    @cached_property
    def trust(self) -> Array:
        """How far a passage's vector can be believed: not at all where it is missing, or the model cannot read."""
        trust: Array = self.has_vector.astype(np.float32)
        if self._english_only:
            trust *= ~self.has(Trait.FOREIGN) * (0.4 if self.question.in_another_language else 1)
        return trust

    @cached_property
    def cosine(self) -> Array:
        """Where the vector cannot be believed, the words stand in for it."""
        if self.trust.all() and not self.question.in_another_language:
            return self.measured_cosine
        guess = (
            TYPICAL_COSINE_MEAN + 0.3 * self.coverage + 0.3 * self.coverage.max(initial=0) * self.bm25 / self.best_bm25
        )
        cosine: Array = self.trust * self.measured_cosine + (1 - self.trust) * guess
        return cosine

    @cached_property
    def closeness(self) -> Array:
        """The cosine in standard deviations above what is usual in the scope."""
        known = self.confidence * float(self.trust.sum()) / self.size
        mean = known * self.pool.cosine_mean + (1 - known) * TYPICAL_COSINE_MEAN
        spread = known * self.pool.cosine_spread + (1 - known) * TYPICAL_COSINE_SPREAD
        closeness: Array = (self.cosine - mean) / max(spread, LEAST_COSINE_SPREAD)
        return closeness

    @cached_property
    def word_trust(self) -> Array:
        """Code and a plain question about it share few words, and those often by accident."""
        is_plain = len(self.question.words) > 1 and not self.question.identifiers.any()
        trust: Array = 1 - self.is_form("code") * self.trust * (CODE_WORD_DOUBT if is_plain else 0)
        return trust

    def as_far_as_words_count(self, match: Array) -> Array:
        """A match of words from 0 to 1. Where words count for less, meaning makes up the rest."""
        mixed: Array = self.word_trust * match + self._meaning_for_words
        return mixed

    @cached_property
    def _meaning_for_words(self) -> Array:
        rest: Array = (1 - self.word_trust) * self.closeness / FULL_CLOSENESS
        return rest

    @cached_property
    def first_impression(self) -> Array:
        """Words and meaning alone, as a distance below the best: what a passage lends to its file or session."""
        impression: Array = 2 * self.bm25 / self.best_bm25 + 0.5 * self.closeness
        impression -= impression.max()
        return impression

    @cached_property
    def group_coverage(self) -> Array:
        covered: Array = (self.shares @ self.groups.best(self.present))[self.groups.number]
        return covered

    @cached_property
    def shared_words(self) -> Array:
        """The share of the question that a passage has, of what any passage has."""
        shared: Array = self.shares @ self.present
        return shared

    def closeness_lent(self, offset: int) -> Array:
        return self.neighbour(self._closeness_by_item, offset)

    @cached_property
    def _closeness_by_item(self) -> Array:
        return self.items.best(np.maximum(self.closeness, 0))

    @cached_property
    def _saturated_by_item(self) -> Array:
        return self.items.best(self.saturated)

    def words_lent(self, offset: int) -> Array:
        """The BM25 of the words that a neighbouring message has and this passage lacks."""
        theirs = self.neighbour(self._saturated_by_item, offset)
        lent: Array = self.weights @ np.maximum(theirs - self.saturated, 0) / self.best_bm25
        return lent

    @cached_property
    def groups(self) -> "Grouping":
        """By file or session."""
        return Grouping(self.rows["node"])

    @cached_property
    def items(self) -> "Grouping":
        """By file or message."""
        return Grouping((self.rows["node"] << 28) + self.rows["message"])

    def neighbour(self, per_item: Array, offset: int) -> Array:
        """For each passage, the value of the message `offset` places from its own, or 0 if that is not in the pool."""
        place, exists = self._neighbours[offset]
        values: Array = per_item.take(place, axis=-1) * exists
        return values

    @cached_property
    def _neighbours(self) -> dict[int, tuple[Array, Array]]:
        offsets = np.array([-2, -1, 1])
        keys = self.items.keys
        wanted = keys[self.items.number] + offsets[:, None]
        places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        exists = (keys[places] == wanted) & self.is_message
        return {offset: (places[at], exists[at]) for at, offset in enumerate(offsets.tolist())}


class Grouping:
    """The pool's passages, grouped by a key."""

    def __init__(self, keys: Array) -> None:
        self._order = np.argsort(keys, kind="stable")
        in_order = keys[self._order]
        is_first = np.ones(len(keys), np.bool_)
        is_first[1:] = in_order[1:] != in_order[:-1]
        self._starts = np.flatnonzero(is_first)
        self.keys = in_order[self._starts]
        self.number = np.empty(len(keys), np.int64)  # each passage's group
        self.number[self._order] = np.cumsum(is_first) - 1
        self.sizes = np.bincount(self.number)

    def best(self, values: Array) -> Array:
        best: Array = np.maximum.reduceat(values.take(self._order, axis=-1), self._starts, axis=-1)
        return best

    def total(self, values: Array) -> Array:
        total: Array = np.add.reduceat(values.take(self._order, axis=-1), self._starts, axis=-1)
        return total
