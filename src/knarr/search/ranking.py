"""Scores a pool of passages: words and meaning, each standardised, and added."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knarr.index.view import Pool

NAME_WEIGHT = 0.5
# A few passages say little about the spread of scores, so it is pulled towards what is usual.
PRIOR_PASSAGES = 20
USUAL_COSINE_MEAN, USUAL_COSINE_SPREAD = 0.1, 0.1


def scores(pool: Pool) -> NDArray[Any]:
    """From 0 to 1. A passage that is not embedded yet is judged by its words alone."""
    words = _standardised_words(pool)
    meaning = _standardised_meaning(pool)
    total = np.maximum(words + np.where(np.isnan(meaning), words, meaning), 0)
    squashed: NDArray[Any] = total / (total + 4)
    return squashed


def _standardised_words(pool: Pool) -> NDArray[Any]:
    bm25 = pool.body + NAME_WEIGHT * pool.name
    spread = np.sqrt(np.square(bm25).sum() / (pool.population + PRIOR_PASSAGES))
    standardised: NDArray[Any] = bm25 / max(spread, 1e-9)
    return standardised


def _standardised_meaning(pool: Pool) -> NDArray[Any]:
    trust = pool.population / (pool.population + PRIOR_PASSAGES)
    mean = trust * pool.cosine_mean + (1 - trust) * USUAL_COSINE_MEAN
    spread = trust * pool.cosine_spread + (1 - trust) * USUAL_COSINE_SPREAD
    standardised: NDArray[Any] = (pool.cosine - mean) / spread
    return standardised
