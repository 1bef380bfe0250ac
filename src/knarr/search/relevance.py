"""The chance that a passage is about a question at all.

Ranking only compares passages with each other, and some passage always comes first. This weighs each one's evidence
in absolute terms, against what luck gives in a store of that size. It is a logistic model, fitted on questions that a
store can answer and questions that it cannot, in stores of one passage and more.
"""

from collections.abc import Mapping

import numpy as np

from knarr.index.pool import Array
from knarr.search import cues
from knarr.search.evidence import Evidence

WITH_VECTORS = {
    "base": -2.62,
    "cosine": 30.0,
    "every word": 3.0,
    "words matched": 1.72,
    "a speaker is named": 4.63,
    "a party is meant": 3.55,
    "rivals": -4.08,
}
WORDS_ALONE = {
    "base": -1.49,
    "coverage": 6.61,
    "every word": 3.0,
    "words matched": 5.62,
    "a speaker is named": 6.18,
    "a party is meant": 2.07,
    "rivals": -3.04,
}


def chances(e: Evidence) -> Array:
    measures = measures_of(e)
    odds = _weighed(measures, WITH_VECTORS)
    if e.trust.min() < 1:
        odds = e.trust * odds + (1 - e.trust) * _weighed(measures, WORDS_ALONE)
    chance: Array = 1 / (1 + np.exp(-odds))
    return chance


def _weighed(measures: Mapping[str, Array | float], weights: Mapping[str, float]) -> Array:
    return np.asarray(sum(weight * measures[name] for name, weight in weights.items()))


def measures_of(e: Evidence) -> dict[str, Array | float]:
    question = e.question
    is_subject = ~question.names_speaker
    parties = (cues.ABOUT_THE_USER, cues.ABOUT_THE_ASSISTANT)
    asks_about_a_party = e.has_messages and any(party.search(question.text) for party in parties)
    return {
        "base": 1.0,
        "cosine": e.measured_cosine,
        "coverage": e.coverage,
        "every word": e.coverage > 0.999,
        "words matched": np.log1p((question.word_sizes * is_subject) @ e.present),
        "a speaker is named": e.is_message * float(question.names_speaker.any()),
        "a party is meant": e.is_message * float(asks_about_a_party),
        "rivals": np.sqrt(np.log1p(e.pool.rivals)),  # how the luckiest of so many grows
    }
